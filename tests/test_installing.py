"""The package installs from a wheel, an sdist and a git URL, and runs outside the checkout."""

import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support import ROOT, run

PROGRAM = """
import sys
sys.path.insert(0, sys.argv[1])
import skull_spiel, skull_spiel.algorithms.solvers, skull_spiel.games.skull_roses
for module in skull_spiel, skull_spiel.games.skull_roses, skull_spiel.algorithms.solvers:
    assert module.__file__.startswith(sys.argv[1]), module
"""
SOLVE = f"""{PROGRAM}
solution = skull_spiel.solve("tiny_skull_roses", target=5e-4)
start = solution.policy.game.new_initial_state()
from open_spiel.python.algorithms.expected_game_score import policy_value
assert skull_spiel.backend() == "native"
assert skull_spiel.exploitability("tiny_skull_roses", solution.policy) < 1e-3
assert abs(policy_value(start, [solution.policy] * 2)[0] - 19 / 194) < 2e-3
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


def install(way, with_links, tmp_path):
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
    files = [path for name in SOURCES[:3] for path in (ROOT / name).rglob("*.*")]
    for data in (path for path in files if path.suffix not in (".py", ".pyc", ".pyi")):
        place = data.relative_to(ROOT).as_posix().removeprefix("skull_spiel/")
        assert (site / "skull_spiel" / place).read_bytes() == data.read_bytes()
    return str(site)


@pytest.mark.slow
def test_the_wheel_solves_a_game_outside_the_checkout(tmp_path):
    """`.ci/run` runs this one."""
    run("-I", "-c", SOLVE, install("wheel", True, tmp_path), SKULL_SPIEL_BACKEND="")


@pytest.mark.slow
@pytest.mark.parametrize("with_links", [True, False])
@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_installs_and_imports_elsewhere(way, with_links, tmp_path):
    run("-I", "-c", PROGRAM, install(way, with_links, tmp_path))


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the lowest versions are for Python 3.11")
def test_the_lowest_versions_solve(tmp_path):
    """PyTorch is left out, as its lowest version comes with 3 GB of CUDA libraries."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lowest = [each.partition(",")[0].replace(">=", "==") for each in project["dependencies"]]
    site = install("wheel", True, tmp_path)
    run("-m", "pip", "install", "--no-compile", "--upgrade", "--target", site, *lowest)
    program = f"""{SOLVE}
import numpy
assert numpy.__version__.startswith("1.")
for name in ("truco", "mini_tichu", "hanafuda", "koi_koi", "piskvorky"):
    assert skull_spiel.check(name, histories=50).ok
print(solution.policy.table(), skull_spiel.match("truco", ["network", "random"], games=4).table)
solution.plot().figure.savefig("curve.png")
"""
    run("-I", "-S", "-c", program, site, SKULL_SPIEL_BACKEND="", SKULL_SPIEL_CACHE=str(tmp_path))
    shutil.rmtree(site)
