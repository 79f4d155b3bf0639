"""The commands `list`, `suite` and `check`."""

import argparse
import textwrap
from dataclasses import asdict

import skull_spiel
from skull_spiel.algorithms.arguments.specs import Options, whole_number
from skull_spiel.cli.output import Commands, add_command, add_seed, load, report, status
from skull_spiel.games.core import registry


def add_commands(commands: Commands) -> None:
    add_command(commands, "list", list_all)
    add_command(commands, "suite", suite)
    parser = add_command(commands, "check", check)
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("--histories", type=whole_number, help="how many to look at")
    add_seed(parser)


def suite(arguments: argparse.Namespace) -> None:
    """Show the standard games, with their sizes and proven values."""
    table = skull_spiel.suite()
    report(arguments, table, table.to_dict("index"))


def list_all(arguments: argparse.Namespace) -> None:
    """Show the games, the bots and the solvers."""
    from skull_spiel.api.bots import BOTS
    from skull_spiel.api.shipped import SOLVERS

    games: list[Options] = [
        {"name": name, "long_name": listing.long_name, "parameters": asdict(listing.defaults)}
        for name, listing in registry.listings().items()
    ]
    bots: list[Options] = [
        {
            "name": name,
            "summary": _summary(factory),
            "games": getattr(factory, "games", "the games that its author meant"),
            "options": BOTS.options(name),
        }
        for name, factory in BOTS.items()
    ]
    lines = ["Games"]
    for game in games:
        lines += _entry(game["name"], game["long_name"], _settings(game["parameters"]))
    lines += ["", "Bots"]
    for bot in bots:
        lines += _entry(
            bot["name"], f"{bot['summary']} For {bot['games']}.", _settings(bot["options"])
        )
    lines += ["", "Solvers"]
    options = {name: SOLVERS.options(name) for name in SOLVERS}
    for name, factory in SOLVERS.items():
        lines += _entry(name, _summary(factory), _settings(options[name]))
    facts = {"games": games, "bots": bots, "solvers": list(SOLVERS), "solver_options": options}
    report(arguments, "\n".join(lines), facts)


def _summary(factory: object) -> str:
    return (factory.__doc__ or "").strip().partition("\n")[0].replace("`", "")


def _settings(values: Options) -> str:
    return " ".join(f"{name}={str(value).lower()}" for name, value in values.items())


def _entry(name: object, *paragraphs: object) -> list[str]:
    lines = [line for text in paragraphs for line in textwrap.wrap(str(text), 72)] or [""]
    return [
        f"  {name if index == 0 else '':<24} {line}".rstrip() for index, line in enumerate(lines)
    ]


def check(arguments: argparse.Namespace) -> int:
    """Verify a game's rules, views, resampling and round trips."""
    found = skull_spiel.check(
        load(arguments.game), histories=arguments.histories, seed=arguments.seed
    )
    report(arguments, found, {"ok": found.ok, **asdict(found)})
    return status(found.stopped_by, found.ok)
