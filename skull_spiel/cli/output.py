"""What the commands share."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyspiel

import skull_spiel
from skull_spiel.algorithms.arguments.checks import install_command
from skull_spiel.algorithms.arguments.specs import Options, whole_number
from skull_spiel.algorithms.game_access.game_strings import as_game
from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.system.atomic import atomic_writer, require_writable
from skull_spiel.system.interrupts import interrupt_deferred
from skull_spiel.system.quiet import quiet_openspiel
from skull_spiel.system.stopping import INTERRUPT

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.figure import Figure

Commands: TypeAlias = argparse._SubParsersAction

FAILED = 1
MISTAKE = 2
INTERRUPTED = 130
CONNECT_SECONDS = 10
PLOT_FORMATS = ("png", "svg", "pdf")


def add_command(
    commands: Commands,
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


def _explained(read: Callable[[str], object], kind: str) -> Callable[[str], object]:
    """By itself, argparse would give only the name of the function that failed."""

    def read_or_explain(text: str) -> object:
        try:
            return read(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a {kind}") from None

    return read_or_explain


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0, help="default: 0")


def add_workers(parser: argparse.ArgumentParser, has_cluster: bool = True) -> None:
    parser.add_argument("--workers", type=whole_number, help="default: all cores, for long work")
    if has_cluster:
        parser.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster")


def given(arguments: argparse.Namespace, *names: str) -> Options:
    return {name: getattr(arguments, name) for name in names}


def word(text: str) -> str:
    """One of an option's choices, as it was typed."""
    return text.strip().lower().replace("-", "_")


def load(game: str) -> pyspiel.Game:
    with quiet_openspiel():
        return as_game(game)


def chosen_games(path: str, number: int | None) -> Iterator[tuple[int, "skull_spiel.GameRecord"]]:
    """A file's games with their numbers, or only that one."""
    count = 0
    for count, record in enumerate(skull_spiel.read_games(path), start=1):
        if number in (None, count):
            yield count, record
        if number == count:
            return
    if number is not None or not count:
        raise ValueError(
            f"{path} has {count:,} games" + f", so none is number {number}" * bool(count)
        )


def cluster(address: str | None) -> AbstractContextManager["Client | None"]:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(f"--scheduler needs Dask: {install_command('cluster')}") from None
    return Client(address, timeout=CONNECT_SECONDS)


def report(arguments: argparse.Namespace, result: Any, facts: object = None) -> None:
    print(as_json(result.to_dict() if facts is None else facts) if arguments.json else result)


def complain(error: object) -> None:
    print(f"skull-spiel: {' '.join(str(error).split())}", file=sys.stderr)


def check_outputs(*paths: str | None, plot: str | None = None) -> None:
    """Fails before the work, if a result could not be saved after it."""
    places = [require_writable(path).resolve() for path in (*paths, plot) if path is not None]
    if len(set(places)) < len(places):
        raise ValueError("each output needs a file of its own")
    if plot and _extension(plot) not in PLOT_FORMATS:
        raise ValueError(f"--plot must end in one of {', '.join(PLOT_FORMATS)}")


def is_csv(path: str | None) -> bool:
    if path and _extension(path) not in ("csv", "json"):
        raise ValueError("--output must end in .csv or .json")
    return _extension(path or "") == "csv"


def save(path: str | None, write: Callable[[str], None]) -> bool:
    """Says what went wrong, as one file's failure must not cost another, or the figures."""
    try:
        if path is not None:
            with interrupt_deferred():
                write(path)
    except Exception as error:
        complain(f"{path} was not saved: {error}")
        return False
    return True


def status(stopped_by: str | None, is_well: bool = True) -> int:
    return INTERRUPTED if stopped_by == INTERRUPT else 0 if is_well else FAILED


def save_plot(figure: "Figure", path: str) -> None:
    with atomic_writer(path) as file:
        figure.savefig(file, format=_extension(path))


def _extension(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")
