"""No run replaces what it should not, and a failing disk costs only the file."""

import os
import shutil
import signal
from pathlib import Path

import pytest

import skull_spiel
from tests.support import ROOT, run_code

TYPED = '{"game": "kuhn_poker", "actions": [0, 1]}\n'
PAIR = ["random", "random"]


def typed():
    Path("file").write_text(TYPED)


def written():
    skull_spiel.write_games("file", skull_spiel.replay("kuhn_poker", [0, 1]))


def added_to():
    skull_spiel.match("kuhn_poker", PAIR, games=2, record="file")
    Path("file").write_text(Path("file").read_text() + TYPED)


def policy():
    skull_spiel.solve("kuhn_poker", iterations=1).save("file")


def older():
    shutil.copy(ROOT / "tests" / "fixtures" / "games_v1.jsonl", "file")


@pytest.mark.parametrize("call", [skull_spiel.match, skull_spiel.tournament])
@pytest.mark.parametrize("make", [typed, written, added_to, policy, older])
def test_a_record_replaces_no_other_file(make, call):
    make()
    before = Path("file").read_bytes()
    with pytest.raises(ValueError, match="would replace"):
        call("kuhn_poker", {"a": "random", "b": "random"}, games=2, record="file")
    assert Path("file").read_bytes() == before and os.listdir() == ["file"]


def test_a_record_replaces_one_that_a_kill_cut_short():
    skull_spiel.match("kuhn_poker", PAIR, games=4, record="file")
    Path("file").write_text(Path("file").read_text() + '{"format":"sku')
    skull_spiel.match("kuhn_poker", PAIR, games=2, record="file")
    assert len(list(skull_spiel.read_games("file"))) == 2


def test_a_second_run_on_one_file_is_refused_at_its_start():
    def second(point):
        with pytest.raises(ValueError, match="another run is writing"):
            skull_spiel.solve("kuhn_poker", iterations=1, checkpoint="./link")
        with pytest.raises(ValueError, match="another run is writing"):
            skull_spiel.match("kuhn_poker", PAIR, record="file")

    Path("link").symlink_to("file")
    assert len(
        skull_spiel.solve("kuhn_poker", iterations=2, checkpoint="file", callback=second).curve
    )
    assert skull_spiel.solve("kuhn_poker", iterations=3, checkpoint="file").iterations == 3


def test_a_killed_run_leaves_no_lock():
    code = """
    import os, signal
    from skull_spiel.system.atomic import reserved
    with reserved("file"):
        os.kill(os.getpid(), signal.SIGKILL)
    """
    run_code(code, status=-signal.SIGKILL)
    skull_spiel.match("kuhn_poker", PAIR, games=2, record="file")
    assert os.listdir() == ["file"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no full device here")
def test_a_full_disk_costs_only_the_record():
    with pytest.warns(RuntimeWarning, match="the record /dev/full could not be written") as told:
        assert skull_spiel.match("kuhn_poker", PAIR, games=3000, record="/dev/full").games == 3000
    assert len(told) == 1
