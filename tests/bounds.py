"""Fails unless the cache holds code for every compiled function of the package.

`.ci/run` runs the tests with bounds checks on and an empty cache, and then this. One that is
missing here was never run with the checks. One that is here was called, or else a function that can
call it was: it may lie on a branch that no test takes.
"""

import ast
import sys

from skull_spiel.games.jit.cache import cache_folder
from tests.support import ROOT

DECORATORS = {"compiled", "inlined", "allocating"}


def kernels(package):
    """Each by the name that the cache gives it."""
    folders = [package, package / "games", package / "algorithms"]  # the last two are links
    for path in {path for folder in folders for path in folder.rglob("*.py")}:
        module = ".".join(path.relative_to(package).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef):
                used = {ast.unparse(each).rpartition(".")[2] for each in node.decorator_list}
                if used & DECORATORS:
                    yield f"{module.removesuffix('.__init__')}.{node.name}"


def never_compiled(package, cache):
    return sorted(set(kernels(package)) - {path.name.split("-")[0] for path in cache.iterdir()})


if __name__ == "__main__":
    if missed := never_compiled(ROOT / "skull_spiel", cache_folder()):
        sys.exit("\n  ".join(["No quick test compiles these compiled functions:", *missed]))
    print("The tests compiled every function, with bounds checks on.")
