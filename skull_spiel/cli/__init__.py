"""The `skull-spiel` command. Results go to standard output, and progress to standard error."""

import argparse
import os
import sys
import traceback
import warnings
from typing import NoReturn

import pyspiel
from absl import app, flags
from absl.flags import argparse_flags

import skull_spiel
from skull_spiel.cli import analysis, display, games, matches, solving
from skull_spiel.cli.output import FAILED, INTERRUPTED, MISTAKE, complain
from skull_spiel.cli.scripts import run_module
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.openspiel import outside_games
from skull_spiel.system.stopping import keyboard_interrupts


class _Parser(argparse_flags.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(MISTAKE, f"{self.prog}: {message} (see --help)\n")


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="skull-spiel",
        description="Skull & Roses, Truco, Mini-Tichu, Hanafuda and piškvorky++ in OpenSpiel. "
        "A GAME is an OpenSpiel game string, such as 'skull_roses(players=3)'.",
        inherited_absl_flags=None,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (games, solving, matches, analysis, display):
        module.add_commands(commands)
    run = commands.add_parser("run", help="Run a Python module with our games registered.")
    run.add_argument("module", help="such as open_spiel.python.examples.cfr_cpp_example")
    run.add_argument("arguments", nargs="*", help="the module's own arguments")
    for each in (parser, *commands.choices.values()):
        _add_import(each)
    arguments = parser.parse_args(argv[1:] or ["--help"])
    flags.FLAGS.mark_as_parsed()
    return arguments


def _add_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--import",
        dest="modules",
        action="append",
        default=argparse.SUPPRESS,
        type=_import,
        metavar="MODULE",
        help="first import this module or .py file, with your own games, bots or solvers; "
        "may be repeated",
    )


def _import(name: str) -> None:
    try:
        module = outside_games.import_module(name)
        if outside_games.is_game(module):
            outside_games.register(module)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame for frame in frames if frame.name == "<module>"]
        place = f" ({lines[-1].filename}, line {lines[-1].lineno})" if lines else ""
        complain(f"cannot import {name}: {type(error).__name__}: {error}{place}")
        sys.exit(MISTAKE)


def _take_imports(words: list[str]) -> list[str]:
    """Runs each `--import` before anything reads a name. Returns the other words."""
    parser = argparse.ArgumentParser("skull-spiel", add_help=False, allow_abbrev=False)
    _add_import(parser)
    return parser.parse_known_args(words)[1]


def _run(arguments: argparse.Namespace) -> int:
    warnings.showwarning = _show_warning
    # The result says so itself, once it is saved, and the program does not go on.
    warnings.filterwarnings("ignore", r"\w+ was stopped by")
    try:
        with keyboard_interrupts():
            status = arguments.command(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError, RulesError, pyspiel.SpielError) as error:
        complain(error)
        return MISTAKE
    except RuntimeError as error:
        from skull_spiel.algorithms.parallel.jobs import WorkerError

        if not isinstance(error, skull_spiel.BotError | WorkerError):
            raise
        complain(error)
        return FAILED
    return status or 0


def _show_warning(message: object, *where: object, **more: object) -> None:
    complain(f"warning: {message}")


def main() -> None:
    try:
        sys.argv[1:] = _take_imports(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    # The module brings its own flags, and absl can be started only once.
    if sys.argv[1:2] == ["run"] and sys.argv[2:] and not sys.argv[2].startswith("-"):
        run_module(sys.argv[2], sys.argv[3:])
    else:
        app.run(_run, flags_parser=_parse)
