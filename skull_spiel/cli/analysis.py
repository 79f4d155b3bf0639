"""The command `analyse`."""

import argparse
import warnings
from typing import Any

import pyspiel

import skull_spiel
from skull_spiel.algorithms.arguments.specs import whole_number
from skull_spiel.cli.output import INTERRUPTED, add_command, add_seed, load, report
from skull_spiel.system.stopping import INTERRUPT


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "analyse", analyse)
    parser.add_argument("game", metavar="GAME")
    # With nargs="*", argparse would take no actions after an option.
    actions = parser.add_argument(
        "actions",
        metavar="ACTION",
        nargs="+",
        default=[],
        help="the moves so far, chance's too, all by name or all by id; quote a name with a space",
    )
    actions.required = False
    parser.add_argument("--bot", help="how everyone plays; default: the best policy that ships")
    parser.add_argument(
        "--simulations", type=whole_number, help="for each action; default: up to 2000"
    )
    parser.add_argument("--seconds", type=float, help="a time limit")
    add_seed(parser)


def analyse(arguments: argparse.Namespace) -> int:
    """Show each legal action's probability and value, after these moves."""
    state = _state_after(load(arguments.game), arguments.actions)
    options = {name: getattr(arguments, name) for name in ("bot", "simulations", "seconds", "seed")}
    with warnings.catch_warnings():
        # The result says these itself, though its JSON gives no warning.
        warnings.filterwarnings("ignore", "analyse was stopped")
        if not arguments.json:
            warnings.filterwarnings("ignore", "Few samples")
        result = skull_spiel.analyse(state, **options)
    report(arguments, result, result.to_dict())
    return INTERRUPTED if result.stopped_by == INTERRUPT else 0


def _state_after(game: pyspiel.Game, words: list[str]) -> pyspiel.State:
    """Numbers are ids only if all the words are numbers, and they are not a game by name."""
    try:
        return skull_spiel.replay(game, words)
    except pyspiel.SpielError:
        if not all(word.isdecimal() for word in words):
            raise
        return skull_spiel.replay(game, map(int, words))
