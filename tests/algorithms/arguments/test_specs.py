import pytest
from hypothesis import given
from hypothesis import strategies as st

from skull_spiel.algorithms.arguments.specs import read_options, whole_number

DEFAULTS = {"path": "", "seed": 0, "rate": 0.5, "learn": True}


@given(st.integers(0, 10**15))
def test_a_whole_number_reads_the_same_however_it_is_written(number):
    spaced = f"{number:,}".replace(",", " ")
    for text in (
        f" {number} ",
        f"{number:,}",
        f"{number:_}",
        f"{number}.0",
        f"{number:.15e}",
        spaced,
    ):
        assert whole_number(text) == number


@pytest.mark.parametrize("text", ["1.5", "1,5", "1.000", "1e-3", "nan", "inf", "1e999999", ""])
def test_what_is_not_surely_whole_is_refused(text):
    with pytest.raises(ValueError, match="not a whole number"):
        whole_number(text)


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ('bot(path="a,seed=1.npz")', {"path": "a,seed=1.npz"}),
        ("bot(path='a (1).npz' , SEED = 1e4,)", {"path": "a (1).npz", "seed": 10_000}),
        ("bot(path=a,b.npz,learn=False)", {"path": "a,b.npz", "learn": False}),
        ("bot(path=it's.npz,rate=1)", {"path": "it's.npz", "rate": 1.0}),
        ("bot( )", {}),
    ],
)
def test_options_read_as_people_type_them(spec, options):
    assert read_options(spec, DEFAULTS) == options


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bot(3)", "Each value needs its name"),
        ("bot(seed=1,2)", "seed must be a whole number"),
        ("bot(rate=0,5)", "rate must be a number"),
        ("bot(seed=1,Seed=2)", "given twice"),
        ("bot(seed=1)(rate=2)", "seed must be a whole number"),
    ],
)
def test_no_part_is_dropped_in_silence(spec, cause):
    with pytest.raises(ValueError, match=cause):
        read_options(spec, DEFAULTS)
