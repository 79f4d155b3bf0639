"""Compiled code has no bounds checks. `.ci/run` turns them on for the whole quick suite."""

import pytest

from skull_spiel.games.core.randomness import new_random, uniform
from skull_spiel.games.jit.cache import cache_folder
from tests.bounds import kernels, never_compiled
from tests.games.every_game import ALL_SIZES
from tests.support import ROOT, check_in_debug_mode


def test_a_kernel_that_never_ran_is_named(tmp_path):
    uniform(new_random(0))
    assert "games.core.randomness.uniform" in set(kernels(ROOT / "skull_spiel"))
    source = tmp_path / "games" / "core" / "randomness.py"
    source.parent.mkdir(parents=True)
    source.write_text("@compiled\ndef uniform(): ...\n@inlined\ndef added_later(): ...\n")
    assert never_compiled(tmp_path, cache_folder()) == ["games.core.randomness.added_later"]


@pytest.mark.slow
def test_every_game_stays_in_bounds_in_debug_mode():
    check_in_debug_mode(ALL_SIZES, histories=500)
