"""The version of a compiled function, which changes whenever its machine code could.

Ours is a digest of the source files that its module imports. A function from outside may have no
file, as in a notebook, so its version is its fingerprint, with that of what it calls of ours.
"""

import ast
import functools
import sys
from collections.abc import Callable
from pathlib import Path

from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.fingerprints import PACKAGE, fingerprint


def is_shipped(function: Callable[..., object]) -> bool:
    """Whether it is a top-level function of this package. The first call reads the sources."""
    return function.__closure__ is None and _of_module(function.__module__) is not None


def version_of(function: Callable[..., object], with_lines: bool = False) -> str | None:
    """None for a function that must not be cached."""
    if is_shipped(function):
        return digest(_of_module(function.__module__), with_lines and function.__code__.co_filename)
    found = fingerprint(function, is_compiled=True, with_lines=with_lines)
    ours = map(_of_module, sorted({f"{__package__}.intrinsics", *found.modules}))
    return digest(found.digest, *filter(None, ours)) if found.is_whole else None


@functools.cache
def _of_module(module: str) -> str | None:
    """Identifies the source of a module and of all that it imports from this package."""
    if _read(module) is None:
        return None
    found, waiting = {}, [module, f"{__package__}.hooks"]
    while waiting:
        name = waiting.pop()
        if name not in found and (source := _read(name)):
            found[name], imports = source
            waiting += imports
    return digest(sorted(found.items()))


@functools.cache
def _read(module: str) -> tuple[str, list[str]] | None:
    """A module's digest and the names that it imports, or None if it is not ours."""
    package, *parts = module.split(".")
    if package != PACKAGE or not parts:
        return None
    # An editable install keeps `games` and `algorithms` outside the package's own folder.
    top = sys.modules.get(f"{package}.{parts[0]}")
    if top is None or top.__file__ is None or not hasattr(top, "__path__"):
        return None
    place = Path(top.__file__).parent.joinpath(*parts[1:])
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    if not path.is_file():
        return None
    source = path.read_bytes()
    imports = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return digest(source), imports
