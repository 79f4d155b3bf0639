"""The commands `match` and `reproduce`."""

import argparse
import importlib
import warnings
from typing import Any

import skull_spiel
from skull_spiel.algorithms.support.specs import whole_number
from skull_spiel.cli.output import (
    FAILED,
    INTERRUPTED,
    add_command,
    add_seed,
    check_outputs,
    cluster,
    complain,
    load,
    report,
    save_plot,
)

PAPERS = ("skull_roses", "piskvorky", "mini_tichu", "hanafuda", "truco")
# Only this paper's report has a figure.
PLOTTED = "truco"


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "match", match)
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("bots", metavar="BOT", nargs="+", help="such as 'ismcts(simulations=500)'")
    parser.add_argument(
        "--games", type=whole_number, default=1000, help="for each pair; default: 1000"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    parser.add_argument("--rows", action="store_true", help="keep a row for every game")
    parser.add_argument("--output", metavar="FILE", help="write a .csv or .json file")
    _add_shared(parser)

    parser = add_command(commands, "reproduce", reproduce)
    parser.add_argument("paper", choices=PAPERS)
    parser.add_argument("--full", action="store_true", help="use the paper's sample size, if any")
    parser.add_argument("--plot", metavar="FILE", help=f"for {PLOTTED}: save the heat maps")
    _add_shared(parser)


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=whole_number, help="default: all cores, if the work is long"
    )
    add_seed(parser)


def match(arguments: argparse.Namespace) -> int:
    """Play two bots against each other, or more in a tournament."""
    from skull_spiel.algorithms.support.jobs import WorkerError
    from skull_spiel.api.matches.series import BotError

    game, output = load(arguments.game), arguments.output
    check_outputs(output)
    if output and not output.lower().endswith((".csv", ".json")):
        raise ValueError("--output must end in .csv or .json")
    options = {name: getattr(arguments, name) for name in ("games", "seed", "workers")}
    play: Any = skull_spiel.match
    if len(arguments.bots) <= 2:
        options["rows"] = arguments.rows
    elif arguments.rows:
        raise ValueError("--rows is for a match of two bots")
    else:
        play = skull_spiel.tournament
    try:
        with cluster(arguments.scheduler) as client, warnings.catch_warnings():
            # The result says so itself, once it is saved.
            warnings.filterwarnings("ignore", r"\w+ was stopped by")
            result = play(game, arguments.bots, executor=client, **options)
    except (BotError, WorkerError) as error:
        complain(error)
        return FAILED
    try:
        if output:
            (result.to_csv if output.lower().endswith(".csv") else result.to_json)(output)
    finally:
        report(arguments, result, result.to_dict())
    return INTERRUPTED if result.stopped_by else 0


def reproduce(arguments: argparse.Namespace) -> int:
    """Print a paper's figures beside ours."""
    from skull_spiel.algorithms.support.jobs import WorkerError
    from skull_spiel.reproduce.report import Effort

    check_outputs(plot=arguments.plot)
    if arguments.plot and arguments.paper != PLOTTED:
        raise ValueError(f"only {PLOTTED} has a plot")
    paper = importlib.import_module(f"skull_spiel.reproduce.{arguments.paper}")
    try:
        found = paper.reproduce(Effort(arguments.full, arguments.seed, arguments.workers))
    except WorkerError as error:
        complain(error)
        return FAILED
    try:
        if arguments.plot and found.plot:
            save_plot(found.plot(), arguments.plot)
    finally:
        report(arguments, found, found.to_dict())
    return INTERRUPTED if found.stopped_by else 0
