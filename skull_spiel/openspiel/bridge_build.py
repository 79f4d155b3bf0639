"""Builds `bridge.cc` against the installed OpenSpiel, once, and keeps it in the cache."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import open_spiel
import pyspiel

from skull_spiel.games.jit.cache import announce_compiling, cache_folder, digest

SOURCE = Path(__file__).with_name("bridge.cc")
FLAGS = ("-std=c++20", "-O2", "-DNDEBUG", "-shared", "-fPIC")
TIMEOUT_SECONDS = 600

# A mismatch with OpenSpiel's own build shows as a crash, which must not take the user's process.
_TRIAL = """
import ctypes, sys
sys.path[:] = sys.argv[2:]
import pyspiel
game_type = pyspiel.load_game("kuhn_poker").get_type().__getstate__()
library = ctypes.CDLL(sys.argv[1])
library.skull_spiel_connect(ctypes.create_string_buffer(1024), game_type.encode())
try:
    pyspiel.load_game("kuhn_poker")
except pyspiel.SpielError as error:
    sys.exit("private to skull_spiel" not in str(error))
sys.exit("the bridge did not register with OpenSpiel")
"""


class BuildError(Exception):
    """Why the native backend cannot run here."""


def load_bridge() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(_cached() or _build()))
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BuildError(str(error)) from error


def _stem() -> str:
    library = Path(pyspiel.__file__)
    build = library, library.stat().st_size, library.stat().st_mtime_ns, pyspiel.__version__
    return f"bridge-{digest(SOURCE.read_bytes(), FLAGS, build)}"


def _name_for(library: Path) -> str:
    """A build is named after its own checksum, so a damaged one is never loaded."""
    return f"{_stem()}-{digest(library.read_bytes())}.so"


def _cached() -> Path | None:
    builds = cache_folder().glob(f"{_stem()}-*.so")
    return next((path for path in builds if path.name == _name_for(path)), None)


def _build() -> Path:
    compiler = _find_compiler()
    announce_compiling()
    headers = Path(open_spiel.__file__).parent
    includes = headers.parent, headers / "abseil-cpp", headers / "json" / "include"
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix="building-") as folder:
        built = Path(folder) / "bridge.so"
        inputs = *(f"-I{path}" for path in includes), str(SOURCE), pyspiel.__file__
        _run("compiling the bridge", [*compiler, *FLAGS, *inputs, "-o", str(built)])
        _run("trying the bridge", [sys.executable, "-c", _TRIAL, str(built), *sys.path])
        return built.replace(cache_folder() / _name_for(built))


def _find_compiler() -> list[str]:
    if sys.platform == "win32":
        raise BuildError("OpenSpiel's Windows build cannot be linked against")
    chosen = shlex.split(os.environ.get("CXX", ""))
    for command in [chosen] if chosen else [["c++"], ["g++"], ["clang++"]]:
        if shutil.which(command[0]):
            return command
    raise BuildError(f"no C++ compiler was found ({chosen[0] if chosen else 'c++'})")


def _run(purpose: str, command: list[str]) -> None:
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS
    )
    if done.returncode != 0:
        lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise BuildError(f"{purpose} failed: {cause}")
