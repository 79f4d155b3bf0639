"""The package installs from a wheel, an sdist and a git URL, and runs outside the checkout."""

import shutil
import subprocess

import pytest

from tests.support import ROOT, run

PROGRAM = """
import sys
sys.path.insert(0, sys.argv[1])
import skull_spiel, skull_spiel.algorithms.solvers, skull_spiel.games.skull_roses
for module in skull_spiel, skull_spiel.games.skull_roses, skull_spiel.algorithms.solvers:
    assert module.__file__.startswith(sys.argv[1]), module
if "play" in sys.argv:
    state = skull_spiel.replay("tiny_skull_roses", ["rose", "rose", "bid 1", "pass"])
    assert (skull_spiel.backend(), state.returns()) == ("native", [1, -1])
"""
SOURCES = "skull_spiel", "games", "algorithms", "pyproject.toml", "setup.py", "README.md", "LICENSE"


def checkout(folder, with_links):
    folder.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            caches = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=caches)
        else:
            shutil.copy(ROOT / name, folder)
    if not with_links:
        for name in ("games", "algorithms"):
            # This is what git leaves where links are not supported.
            (folder / "skull_spiel" / name).unlink()
            (folder / "skull_spiel" / name).write_text(f"../{name}")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("with_links", [True, False])
@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_installs_and_runs_elsewhere(way, with_links, tmp_path):
    source, site = checkout(tmp_path / "source", with_links), tmp_path / "site"
    if way == "git":
        identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            subprocess.run(["git", *words], cwd=source, check=True, capture_output=True)
        package = f"git+{source.as_uri()}"
    else:
        run("-m", "build", f"--{way}", "--outdir", str(tmp_path / "dist"), str(source))
        (package,) = (tmp_path / "dist").iterdir()
    run("-m", "pip", "install", "--no-deps", "--target", str(site), str(package))
    shutil.rmtree(source)
    installed = {path.name for path in site.iterdir() if not path.name.endswith("-info")}
    assert installed == {"bin", "skull_spiel"}
    for data in [*ROOT.glob("algorithms/**/*.npz"), ROOT / "skull_spiel/openspiel/bridge.cc"]:
        assert next(site.rglob(data.name)).read_bytes() == data.read_bytes()
    play = ["play"] if way == "wheel" and with_links else []
    cache = {"SKULL_SPIEL_CACHE": str(tmp_path / "cache"), "SKULL_SPIEL_BACKEND": ""}
    run("-I", "-c", PROGRAM, str(site), *play, **cache)
