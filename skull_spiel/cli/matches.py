"""The commands `match` and `reproduce`."""

import argparse
import importlib

import skull_spiel
from skull_spiel.algorithms.arguments.specs import split_specs, whole_number
from skull_spiel.cli import output
from skull_spiel.cli.output import Commands, add_command, given

PAPERS = ("skull_roses", "piskvorky", "mini_tichu", "hanafuda", "truco")
# Only this paper's report has a figure.
PLOTTED = "truco"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "match", match)
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("bots", metavar="BOT", nargs="+", help="such as 'ismcts(simulations=500)'")
    parser.add_argument(
        "--games", type=whole_number, default=1000, help="for each pair; default: 1000"
    )
    parser.add_argument("--rows", action="store_true", help="keep a row for every game")
    parser.add_argument("--mixed", action="store_true", help="seat all the bots at one table")
    parser.add_argument("--record", metavar="FILE", help="write every game to a .jsonl file")
    parser.add_argument("--output", metavar="FILE", help="write a .csv or .json file")
    output.add_workers(parser)
    output.add_seed(parser)

    parser = add_command(commands, "reproduce", reproduce)
    parser.add_argument("paper", type=output.word, choices=PAPERS)
    parser.add_argument("--full", action="store_true", help="use the paper's sample size, if any")
    parser.add_argument("--plot", metavar="FILE", help=f"for {PLOTTED}: save the heat maps")
    output.add_workers(parser, has_cluster=False)
    output.add_seed(parser)


def match(arguments: argparse.Namespace) -> int:
    """Play two bots against each other, or more in a tournament or at a mixed table."""
    game, bots = output.load(arguments.game), split_specs(",".join(arguments.bots))
    output.check_outputs(arguments.output, arguments.record)
    is_csv, is_tournament = output.is_csv(arguments.output), len(bots) > 2 and not arguments.mixed
    options = given(arguments, "games", "seed", "workers", "record")
    if arguments.rows and is_tournament:
        raise ValueError("--rows is for a match of two bots, or a mixed table")
    with output.cluster(arguments.scheduler) as client:
        result = (
            skull_spiel.tournament(game, bots, executor=client, **options)
            if is_tournament
            else skull_spiel.match(game, bots, executor=client, rows=arguments.rows, **options)
        )
    is_saved = output.save(arguments.output, result.to_csv if is_csv else result.to_json)
    output.report(arguments, result)
    return output.status(result.stopped_by, is_saved)


def reproduce(arguments: argparse.Namespace) -> int:
    """Print a paper's figures beside ours."""
    from skull_spiel.reproduce.report import Effort

    output.check_outputs(plot=arguments.plot)
    if arguments.plot and arguments.paper != PLOTTED:
        raise ValueError(f"only {PLOTTED} has a plot")
    paper = importlib.import_module(f"skull_spiel.reproduce.{arguments.paper}")
    found = paper.reproduce(Effort(arguments.full, arguments.seed, arguments.workers))
    plot = found.plot and arguments.plot
    is_saved = output.save(plot, lambda path: output.save_plot(found.plot(), path))
    output.report(arguments, found)
    return output.status(found.stopped_by, is_saved)
