"""The commands `compare` and `play`."""

import argparse
import os

import pyspiel

import skull_spiel
from skull_spiel.algorithms.arguments.specs import split_specs, whole_number
from skull_spiel.cli.output import (
    Commands,
    add_command,
    add_seed,
    chosen_games,
    given,
    load,
    report,
)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "compare", compare)
    parser.add_argument("games", metavar="GAME", nargs="*", help="default: our full-size games")
    parser.add_argument("--random-games", type=whole_number, help="how many to play of each")
    parser.add_argument("--bot", default="random", help="who plays them; default: random")
    parser.add_argument("--search-games", type=whole_number, help="for skill and for peeking")
    add_seed(parser)

    parser = add_command(commands, "play", play, has_json=False)
    parser.add_argument("game", metavar="GAME", help="or a file of recorded games, to show one")
    parser.add_argument("bots", metavar="BOT", nargs="*", help="one, or one a seat; `human` is you")
    parser.add_argument("--player", type=whole_number, default=0, help="your seat; default: 0")
    parser.add_argument("--seed", type=whole_number, help="default: a new one each time")
    parser.add_argument("--number", type=whole_number, default=1, help="of the game in the file")


def compare(arguments: argparse.Namespace) -> None:
    """Show games side by side: size, length, hidden information, luck and value."""
    from skull_spiel.games.core import registry

    names = split_specs(",".join(arguments.games)) or [
        name for name in registry.listings() if name == registry.family(name)
    ]
    options = given(arguments, "random_games", "bot", "search_games", "seed")
    table = skull_spiel.compare(list(map(load, names)), **options)
    report(arguments, table, table.reset_index().to_dict("records"))
    if "stopped_by" in table:
        raise KeyboardInterrupt


def play(arguments: argparse.Namespace) -> None:
    """Play against bots in the terminal."""
    from skull_spiel.display.interactive_game import InteractiveGame
    from skull_spiel.display.terminal import play_in_terminal

    is_file = arguments.game.lower().endswith((".json", ".jsonl")) or (
        os.path.isfile(arguments.game) and arguments.game not in pyspiel.registered_names()
    )
    game = (
        next(chosen_games(arguments.game, arguments.number))[1] if is_file else load(arguments.game)
    )
    play_in_terminal(
        InteractiveGame(game, arguments.bots or None, arguments.player, arguments.seed)
    )
