"""Whatever can take a seat: a spec, a policy, or a function that makes bots."""

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.bots.any_game import PolicyAgent
from skull_spiel.algorithms.bots.roster import BOTS
from skull_spiel.algorithms.policies.tabular import require_policy_for
from skull_spiel.algorithms.support.results import as_count, as_seat

Entrant: TypeAlias = str | Policy | pyspiel.Policy | Callable[[pyspiel.Game, int, int], pyspiel.Bot]

PEEKING = " [sees hidden cards]"


def is_policy(entrant: object) -> bool:
    return hasattr(entrant, "action_probabilities") and not isinstance(entrant, type)


def resolve(entrant: Any) -> Any:
    """A spec as its factory, which also works in a process where the name is not registered."""
    return BOTS.factory_for(entrant) if isinstance(entrant, str) else entrant


def seat(entrant: Any, game: pyspiel.Game, player: int, seed: int) -> pyspiel.Bot:
    seed = as_count("seed", seed, least=0)
    player = as_seat(player, game.num_players())
    entrant = resolve(entrant)
    if is_policy(entrant):
        require_policy_for(game, entrant)
        return PolicyAgent(game, player, seed, entrant)
    if not callable(entrant):
        raise TypeError(
            "a bot is entered as a spec, a Policy, or a function (game, player, seed) that makes "
            f"one for any seat; not as a {type(entrant).__name__}"
        )
    bot = entrant(game, player, seed)
    if not isinstance(bot, pyspiel.Bot):
        raise TypeError(f"{name_of(entrant)} made a {type(bot).__name__}, not a pyspiel.Bot")
    return bot


def policy_of(entrant: Any, bot: pyspiel.Bot) -> Any:
    """The policy that the entrant plays in every seat, given one of its bots; or None."""
    # A function may give each seat another policy.
    factory = resolve(entrant)
    is_one_policy = is_policy(factory) or isinstance(getattr(factory, "func", None), type)
    return bot.policy if is_one_policy and isinstance(bot, PolicyAgent) else None


def name_of(entrant: Any) -> str:
    if isinstance(entrant, str):
        return entrant.strip()
    named = getattr(entrant, "func", entrant)  # a `functools.partial` hides the name
    return getattr(named, "__name__", "policy" if is_policy(named) else type(named).__name__)


def label(name: str, bot: pyspiel.Bot) -> str:
    peeks = getattr(bot, "peeks", False) and not name.endswith(PEEKING)
    return name + PEEKING if peeks else name


def require_restartable(bot: pyspiel.Bot) -> None:
    """Telling it the history would not do, as a bot learns of its own moves only by making them."""
    kind = type(bot)
    if inspect.isfunction(kind.inform_action) and not inspect.isfunction(kind.restart_at):
        raise ValueError(
            f"{kind.__name__} follows the game by inform_action, so it can be asked about another "
            "state only if it has the method restart_at(state)"
        )


def restart_at(bot: pyspiel.Bot, state: pyspiel.State) -> None:
    """OpenSpiel's default raises an error, though a bot that keeps no state needs nothing done."""
    require_restartable(bot)
    try:
        bot.restart_at(state)
    except pyspiel.SpielError as error:
        if "not implemented" not in str(error):
            raise
        bot.restart()
