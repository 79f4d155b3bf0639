"""Any entrant as a policy, which can be asked about any state, in any order."""

import inspect
import random
from typing import Any

import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.policies.tabular import as_keyed

_SEED_BITS = 31


class BotPolicy:
    """Asks a bot. Where the bot searches at random, each answer is only a sample of its policy."""

    def __init__(self, game: pyspiel.Game, entrant: Any, seed: int) -> None:
        rng, seats = random.Random(seed), range(game.num_players())
        self._bots = [
            entrants.seat(entrant, game, seat, rng.getrandbits(_SEED_BITS)) for seat in seats
        ]
        for bot in self._bots:
            if getattr(bot, "learns", False):
                bot.learns = False  # these games are only imagined

    def action_probabilities(self, state: pyspiel.State) -> dict[int, float]:
        bot = self._bots[state.current_player()]
        entrants.restart_at(bot, state.clone())
        if inspect.isfunction(type(bot).step_with_policy) or bot.provides_policy():
            return dict(bot.step_with_policy(state.clone())[0])
        return {bot.step(state.clone()): 1.0}


def as_policy(game: pyspiel.Game, entrant: Any, seed: int) -> Any:
    """Its own policy if it has one, in our arrays if that is quick, or else a `BotPolicy`."""
    policy = entrants.policy_of(entrant, entrants.seat(entrant, game, 0, 0))
    if policy is None:
        return BotPolicy(game, entrant, seed)
    return as_keyed(game, policy) or policy
