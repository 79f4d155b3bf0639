"""The commands `analyse` and `review`."""

import argparse
import warnings
from typing import Any

import pyspiel

import skull_spiel
from skull_spiel.algorithms.arguments.specs import whole_number
from skull_spiel.cli.output import add_command, add_seed, chosen_games, given, load, report, status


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
    parser.add_argument("--seconds", type=float, help="a time limit")
    _add_effort(parser)

    parser = add_command(commands, "review", review)
    parser.add_argument("file", metavar="FILE", help="recorded games, one a line")
    parser.add_argument("--number", type=whole_number, help="only this game, from 1; default: all")
    parser.add_argument("--player", type=whole_number, help="only this seat's decisions")
    _add_effort(parser)


def _add_effort(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bot", help="how everyone plays; default: the best policy that ships")
    parser.add_argument(
        "--simulations", type=whole_number, help="for each action; default: up to 2000"
    )
    add_seed(parser)


def analyse(arguments: argparse.Namespace) -> int:
    """Show each legal action's probability and value, after these moves."""
    state = _state_after(load(arguments.game), arguments.actions)
    options = {name: getattr(arguments, name) for name in ("bot", "simulations", "seconds", "seed")}
    with warnings.catch_warnings():
        # The result says this itself, though its JSON does not.
        if not arguments.json:
            warnings.filterwarnings("ignore", "Few samples")
        result = skull_spiel.analyse(state, **options)
    report(arguments, result)
    return status(result.stopped_by)


def review(arguments: argparse.Namespace) -> int:
    """Show what each move of recorded games gave away."""
    options, reviews = given(arguments, "player", "bot", "simulations", "seed"), []
    for number, record in chosen_games(arguments.file, arguments.number):
        reviews.append(found := skull_spiel.review(record, **options))
        if not arguments.json:
            players = f" ({' v '.join(record.players)})" if record.players else ""
            print(f"Game {number}{players}, {found}\n", flush=True)
        if found.stopped_by:
            break
    if arguments.json:
        report(arguments, "", [each.to_dict() for each in reviews])
    return status(reviews[-1].stopped_by)


def _state_after(game: pyspiel.Game, words: list[str]) -> pyspiel.State:
    """Numbers are ids only if all the words are numbers, and they are not a game by name."""
    try:
        return skull_spiel.replay(game, words)
    except pyspiel.SpielError:
        if not all(word.isdecimal() for word in words):
            raise
        return skull_spiel.replay(game, map(int, words))
