"""What the commands share."""

import argparse
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import pyspiel

from skull_spiel.algorithms.support.extras import install_command
from skull_spiel.algorithms.support.game_strings import as_game
from skull_spiel.algorithms.support.results import as_json
from skull_spiel.algorithms.support.specs import whole_number
from skull_spiel.games.jit.atomic import atomic_writer, require_writable
from skull_spiel.openspiel.quiet import quiet_openspiel

FAILED = 1
MISTAKE = 2
INTERRUPTED = 130
CONNECT_SECONDS = 10
PLOT_FORMATS = ("png", "svg", "pdf")


def add_command(
    commands: Any,
    name: str,
    command: Callable[[argparse.Namespace], int | None],
    has_json: bool = True,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name, help=command.__doc__, description=command.__doc__, inherited_absl_flags=None
    )
    parser.set_defaults(command=command)
    parser.register(
        "type", whole_number, _explained(whole_number, "whole number, such as 1000 or 1e6")
    )
    parser.register("type", float, _explained(float, "number, such as 0.5 or 1e-3"))
    if has_json:
        parser.add_argument("--json", action="store_true", help="print JSON, for programs")
    return parser


def _explained(read: Callable[[str], Any], kind: str) -> Callable[[str], Any]:
    """By itself, argparse would give only the name of the function that failed."""

    def read_or_explain(text: str) -> Any:
        try:
            return read(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a {kind}") from None

    return read_or_explain


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0, help="default: 0")


def load(game: str) -> pyspiel.Game:
    with quiet_openspiel():
        return as_game(game)


def cluster(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(f"--scheduler needs Dask: {install_command('cluster')}") from None
    return Client(address, timeout=CONNECT_SECONDS)


def report(arguments: argparse.Namespace, text: object, facts: object) -> None:
    print(as_json(facts) if arguments.json else text)


def complain(error: object) -> None:
    print(f"skull-spiel: {' '.join(str(error).split())}", file=sys.stderr)


def check_outputs(*paths: str | None, plot: str | None = None) -> None:
    """Fails before the work, if a result could not be saved after it."""
    places = [require_writable(path).resolve() for path in (*paths, plot) if path is not None]
    if len(set(places)) < len(places):
        raise ValueError("each output needs a file of its own")
    if plot and _extension(plot) not in PLOT_FORMATS:
        raise ValueError(f"--plot must end in one of {', '.join(PLOT_FORMATS)}")


def save_plot(figure: Any, path: str) -> None:
    with atomic_writer(path) as file:
        figure.savefig(file, format=_extension(path))


def _extension(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")
