"""Builds `bridge.cc` against the installed OpenSpiel, once, and keeps it in the cache."""

import ctypes
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import open_spiel
import pyspiel

from skull_spiel.games.jit import cache
from skull_spiel.games.jit.cache import cache_folder, digest

SOURCE = Path(__file__).with_name("bridge.cc")
# -O2 takes a quarter longer to build, and the rules, where the time goes, are not compiled here.
FLAGS = ("-std=c++20", "-O1", "-DNDEBUG", "-shared", "-fPIC")
TIMEOUT_SECONDS = 600
# A compiler that says one of these may do better next time.
_BAD_LUCK = re.compile("(?i)killed|terminated|no space|quota|(?:of|allocate|virtual) memory")
_GET_COMPILER = "Install a C++20 compiler (g++ 10 or later), or name one in CXX"
_TESTED_OPENSPIEL = "2.0.2"
# It compiles wherever the compiler is fit for the bridge.
_PROBE = "#include <concepts>\n#include <span>\nstatic_assert(std::integral<int>);"

_TRIAL = Path(__file__).with_name("bridge_trial.py")


class BuildError(Exception):
    """Why the native backend cannot run here."""


def load_bridge(retry: bool = False) -> ctypes.CDLL:
    """A build that failed is tried again only with another compiler, or with `retry`."""
    try:
        if sys.platform == "darwin":  # the bridge looks OpenSpiel's symbols up as it loads
            ctypes.CDLL(pyspiel.__file__, ctypes.RTLD_GLOBAL)
        return _cached() or ctypes.CDLL(str(_build(retry)))
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BuildError(str(error)) from error


def _stem() -> str:
    machine = platform.system(), platform.machine(), platform.libc_ver()
    openspiel = _identity(pyspiel.__file__), pyspiel.__version__
    return f"bridge-{digest(SOURCE.read_bytes(), FLAGS, openspiel, machine)}"


def _identity(program: str) -> tuple[object, ...]:
    path = Path(program).resolve()
    return path, path.stat().st_size, path.stat().st_mtime_ns


def _name_for(library: Path) -> str:
    """A build is named after its own checksum, so a damaged one is never loaded."""
    return f"{_stem()}-{digest(library.read_bytes())}.so"


def _cached() -> ctypes.CDLL | None:
    for path in cache_folder().glob(f"{_stem()}-*.so"):
        # One from a machine with a newer C++ library does not load here.
        with suppress(OSError):
            if path.name == _name_for(path):
                cache.mark_used(path)
                return ctypes.CDLL(str(path))
    return None


def _build(retry: bool) -> Path:
    compiler = _find_compiler()
    programs = [_identity(path) for word in compiler if (path := shutil.which(word))]
    failure = cache_folder() / f"{_stem()}-{digest(compiler, programs)}.failed"
    if failure.exists() and not retry:
        raise BuildError(f"{failure.read_text()} (SKULL_SPIEL_BACKEND=native tries it again)")
    cache.announce_compiling("the C++ bridge to OpenSpiel")
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix="building-") as folder:
        built = Path(folder) / "bridge.so"
        _run("compiling the bridge", [*compiler, *_arguments(), "-o", str(built)], failure)
        _run(
            "trying the bridge", [sys.executable, "-P", str(_TRIAL), str(built), *sys.path], failure
        )
        built = built.replace(cache_folder() / _name_for(built))
    cache.drop_stale_versions("bridge")
    return built


def _arguments() -> list[str]:
    headers = Path(open_spiel.__file__).parent
    includes = headers.parent, headers / "abseil-cpp", headers / "json" / "include"
    # On macOS `pyspiel.so` is a bundle, which cannot be linked against.
    linked = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else [pyspiel.__file__]
    return [*FLAGS, *(f"-I{path}" for path in includes), str(SOURCE), *linked]


def _find_compiler() -> list[str]:
    if sys.platform == "win32":
        raise BuildError("OpenSpiel's Windows build cannot be linked against. It works under WSL")
    chosen = shlex.split(os.environ.get("CXX", ""))
    for command in [chosen] if chosen else [["c++"], ["g++"], ["clang++"]]:
        if shutil.which(command[0]):
            return command
    raise BuildError(
        f"no C++ compiler was found ({chosen[0] if chosen else 'c++'}). {_GET_COMPILER}"
    )


def _run(purpose: str, command: list[str], failure: Path) -> None:
    """A failure that would happen again is noted in the file `failure`."""
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS
    )
    if done.returncode == 0:
        return
    status = signal.strsignal(-done.returncode) if done.returncode < 0 else done.returncode
    lines = done.stderr.strip().splitlines() or [f"exit status {status}"]
    cause = next((line for line in lines if "error" in line.lower()), lines[-1])
    if "interrupt" in cause.lower():
        raise KeyboardInterrupt
    if _BAD_LUCK.search(cause):
        raise BuildError(f"{purpose} failed: {cause}. Free some memory or disk, and try again")
    failure.write_text(message := f"{purpose} failed: {cause}. {_cure()}")
    raise BuildError(message)


def _cure() -> str:
    command = [*_find_compiler(), FLAGS[0], "-fsyntax-only", "-xc++", "-"]
    if subprocess.run(command, input=_PROBE, capture_output=True, text=True).returncode:
        return _GET_COMPILER
    if pyspiel.__version__ != _TESTED_OPENSPIEL:
        return (
            f"The compiler is sound, but the bridge does not fit OpenSpiel {pyspiel.__version__}: "
            f"upgrade skull_spiel, or run pip install open_spiel=={_TESTED_OPENSPIEL}"
        )
    return "The compiler is sound, but does not match OpenSpiel's build: name another in CXX"
