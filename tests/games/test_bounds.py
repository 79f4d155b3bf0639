"""The compiled rules have no bounds checks, so these runs add them."""

import shutil

import pytest

from tests.games.every_game import ALL_SIZES, FULL_SIZE
from tests.support import ROOT, run


@pytest.mark.parametrize(
    "family",
    # Each run compiles its game afresh.
    [n if n == "skull_roses" else pytest.param(n, marks=pytest.mark.slow) for n in FULL_SIZE],
)
def test_random_play_stays_in_bounds(family, tmp_path):
    games = [game for game in ALL_SIZES if game.removeprefix("tiny_").split("(")[0] == family]
    run("-m", "tests.bounds", *games, NUMBA_BOUNDSCHECK="1", SKULL_SPIEL_CACHE=str(tmp_path))


def test_a_planted_bad_index_is_caught(tmp_path):
    shutil.copytree(ROOT / "skull_spiel", tmp_path / "skull_spiel")
    rules = tmp_path / "skull_spiel" / "games" / "skull_roses" / "rules.py"
    sound = "position.owned[seat, SKULL] = tables.skulls"
    assert sound in rules.read_text()
    rules.write_text(rules.read_text().replace(sound, sound.replace("seat", "seat + 1")))
    variables = {"NUMBA_BOUNDSCHECK": "1", "SKULL_SPIEL_CACHE": str(tmp_path / "cache")}
    done = run("-m", "tests.bounds", "skull_roses(players=12)", status=1, **variables)
    assert "IndexError" in done.stderr
