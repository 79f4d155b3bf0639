"""`make_bot` and `register_bot`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import pyspiel

from skull_spiel.algorithms.bots.entrants import Entrant, seat
from skull_spiel.algorithms.support.game_strings import GameLike, as_game
from skull_spiel.api.shipped import BOTS


def make_bot(
    spec: Entrant, game: GameLike, player: int, seed: int = 0, **options: Any
) -> pyspiel.Bot:
    """Makes a bot for one seat.

    Args:
        spec: A spec such as `"alpha_beta(depth=3)"`, an OpenSpiel `Policy`, or a function
            `(game, player, seed)` that makes a bot.
        game: A game, or a game string.
        player: The seat, from 0.
        seed: The same seed gives the same moves.
        options: More of a spec's options, for values that text cannot hold, such as the
            `evaluator` of `ismcts`.

    Returns:
        A `pyspiel.Bot`, which also works in OpenSpiel's `evaluate_bots`.
    """
    if options:
        spec = _with_options(spec, options)
    return seat(spec, as_game(game), player, seed)


def _with_options(spec: Any, options: dict[str, Any]) -> Entrant:
    name, given = BOTS.read(spec)
    for option in options:
        if option in given:
            raise ValueError(f"{name}: {option} is given twice")
        if option not in (known := BOTS.options(name)):
            listed = ", ".join(known) or "none"
            raise ValueError(f"{name} has no option {option!r}; its options are {listed}")
    return functools.partial(BOTS[name], **given, **options)


def first_to_play(game: pyspiel.Game, names: Sequence[str]) -> str:
    """The first of these shipped bots that plays the game."""
    agents: list[Any] = [BOTS[name] for name in names]
    return next(agent.name for agent in agents if agent.fits(game))


def register_bot(name: str, factory: Callable[..., pyspiel.Bot]) -> None:
    """Adds a bot that specs can name, in every call and command that takes a bot.

    Args:
        name: Letters, digits and `_`. A name that ships with skull_spiel or with OpenSpiel is
            refused. One of your own may be registered again.
        factory: A function or class `(game, player, seed, ...)` that makes a `pyspiel.Bot`. Each
            further parameter needs a default, and is an option of the spec, of its default's type.
    """
    BOTS.register(name, factory)
