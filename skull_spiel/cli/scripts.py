"""`skull-spiel run`: OpenSpiel's example scripts, which import no plugins, with our games."""

import importlib.util
import runpy
import sys

from skull_spiel.cli.output import MISTAKE, complain

EXAMPLES = "open_spiel.python.examples"


def run_module(name: str, arguments: list[str]) -> None:
    module = next(filter(_exists, (name, f"{EXAMPLES}.{name}")), None)
    if module is None:
        complain(f"there is no module {name}, here or in {EXAMPLES}")
        sys.exit(MISTAKE)
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _exists(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False
