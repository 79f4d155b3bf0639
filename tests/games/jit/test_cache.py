"""The disk cache: never stale, never damaged, and bounded."""

import os
import shutil
import types

import pytest

from skull_spiel.games.jit import cache
from skull_spiel.games.jit.sources import version_of
from tests.support import ROOT, run_code

DRAW = """
from skull_spiel.games.cards.sets import draw_card
from skull_spiel.games.core.randomness import new_random
print(draw_card(new_random(0), 2**60 - 1))
"""
RULES = """
import numpy as np
from skull_spiel.games.core import compiled
STAKE, TABLE = 1, np.array([1, 2])
@compiled
def helper(number, scale=2):
    return number * scale + other.BONUS
@compiled
def rule(number):
    return helper(number) + TABLE[STAKE] if number < 1 else rule(number - 1)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    return tmp_path


def rule_of(source, bonus=0):
    other = types.ModuleType("other")
    other.BONUS = bonus
    names = {"__name__": "notebook", "other": other}
    exec(source, names)
    return names["rule"].py_func


@pytest.mark.parametrize(
    ("old", "new"),
    [("= 1,", "= 0,"), ("= 1,", "= 1.0,"), ("[1, 2]", "[1, 3]"), ("=2", "=3"), (" * ", " + ")],
)
def test_any_edit_that_an_outside_function_can_see_changes_its_version(old, new):
    assert version_of(rule_of(RULES)) != version_of(rule_of(RULES.replace(old, new)))


def test_a_constant_in_another_module_counts_and_a_comment_does_not():
    plain = version_of(rule_of(RULES))
    assert plain is not None
    assert version_of(rule_of("# A comment.\n" + RULES)) == plain
    assert version_of(rule_of(RULES, bonus=1)) != plain


def test_a_function_that_names_something_opaque_is_not_cached():
    assert version_of(rule_of(RULES, bonus=lambda: 0)) is None


def test_a_damaged_entry_is_a_miss(folder):
    cache.write_entry("name", "version", "variant", b"code")
    assert cache.read_entry("name", "version", "variant") == b"code"
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert cache.read_entry("name", "version", "variant") is None


def test_the_versions_used_last_are_kept(folder):
    cache.write_entry("name_too", "0", "a", b"code")
    for version in range(cache.VERSIONS_KEPT):
        for variant in "ab":
            cache.write_entry("name", str(version), variant, b"code")
            os.utime(folder / f"name-{version}-{variant}.code", (version, version))
    cache.read_entry("name", "0", "a")
    cache.write_entry("name", "new", "a", b"code")
    kept = {path.name for path in folder.iterdir()}
    assert len(kept) == 2 * cache.VERSIONS_KEPT
    assert kept >= {"name_too-0-a.code", "name-0-a.code", "name-0-b.code", "name-new-a.code"}
    assert not kept & {"name-1-a.code", "name-1-b.code"}


def test_an_edit_to_a_callee_in_another_file_is_never_missed(tmp_path):
    shutil.copytree(ROOT / "skull_spiel", tmp_path / "skull_spiel")
    variables = {"SKULL_SPIEL_CACHE": str(tmp_path / "cache")}
    assert run_code(DRAW, **variables).stdout != "1\n"
    callee = tmp_path / "skull_spiel/games/core/randomness.py"
    callee.write_text(callee.read_text().replace("int(uniform(random) * limit)", "1"))
    assert run_code(DRAW, **variables).stdout == "1\n"


def test_an_unwritable_cache_gives_way_to_a_folder_that_is_removed(tmp_path):
    (tmp_path / "file").touch()
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    code = """
    from skull_spiel.games.jit import cache
    cache.write_entry("name", "version", "variant", b"code")
    print(cache.read_entry("name", "version", "variant"))
    """
    done = run_code(code, SKULL_SPIEL_CACHE=str(tmp_path / "file/cache"), TMPDIR=str(temporary))
    assert done.stdout == "b'code'\n"
    assert "SKULL_SPIEL_CACHE" in done.stderr
    assert os.listdir(temporary) == []
