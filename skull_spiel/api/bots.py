"""`make_bot` and `register_bot`."""

from collections.abc import Callable
from typing import cast

import pyspiel

from skull_spiel.algorithms.arguments.registry import Registry
from skull_spiel.algorithms.bots import ismcts, searchers
from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.algorithms.bots.basic import Mcts, RandomAgent
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike
from skull_spiel.algorithms.bots.network import Network
from skull_spiel.algorithms.bots.network_search import NetworkSearch
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.policies.base import AnyPolicy
from skull_spiel.api.per_game import PER_GAME
from skull_spiel.api.saved_policies import SavedPolicy


class Ismcts(ismcts.Ismcts):
    """Information-set MCTS, compiled in our games. It sees no hidden cards unless peek=true."""

    def enter(self, entrant: str | AnyPolicy) -> Entrant:
        return enter(self.game, entrant)


_AGENTS: list[type[Agent]] = [RandomAgent, SavedPolicy, Mcts, Ismcts, Network, NetworkSearch]
_AGENTS += [*searchers.AGENTS, *(bot for game in PER_GAME for bot in game.bots)]
BOTS = Registry[pyspiel.Bot](
    "bot",
    ("game", "player", "seed"),
    {agent.name: agent for agent in _AGENTS},
    pyspiel.registered_bots(),
)


def enter(game: pyspiel.Game, entrant: EntrantLike, name: str = "") -> Entrant:
    """The door for whatever a user gives as a bot."""
    if isinstance(entrant, str):
        return Entrant(game, BOTS.factory_for(entrant), name or entrant.strip())
    return Entrant(game, entrant, name)


def default_bot(game: pyspiel.Game, kind: type[Agent] = Agent) -> str:
    """The strongest of this kind that ships for the game. None of them looks at hidden cards."""
    fitting = (each for each in _AGENTS if issubclass(each, kind) and each.is_default_for(game))
    return max(fitting, key=lambda each: each.rank).name


def make_bot(
    spec: EntrantLike, game: GameLike, player: int, seed: int = 0, **options: object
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
    entrant = BOTS.factory_for(cast(str, spec), **options) if options else spec
    return enter(as_game(game), entrant).bot(player, seed)


def register_bot(name: str, factory: Callable[..., pyspiel.Bot]) -> None:
    """Adds a bot that specs can name, in every call and command that takes a bot.

    Args:
        name: Letters, digits and `_`. A name that ships with skull_spiel or with OpenSpiel is
            refused. One of your own may be registered again.
        factory: A function or class `(game, player, seed, ...)` that makes a `pyspiel.Bot`. Each
            further parameter needs a default, and is an option of the spec, of its default's type.
    """
    BOTS.register(name, factory)
