"""Plays a match's games. This is what runs in the workers."""

import random
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.algorithms.support.compiled_game import teams_of
from skull_spiel.algorithms.support.random_moves import sample_chance
from skull_spiel.games.core.contract import GAME_OVER

_SEED_BITS = 31


class BotError(RuntimeError):
    """A bot raised an error or played an illegal move.

    `replay(game, error.history)` is the state, and the same match with `error.seed` meets it again.
    """

    def __init__(self, message: str, seed: int, history: list[int]) -> None:
        super().__init__(message, seed, history)
        self.seed, self.history = seed, history

    def __str__(self) -> str:
        return str(self.args[0])


class Played(NamedTuple):
    """One game. Each pair is for the first bot, then the second."""

    deal: int
    # The team or seat that the first bot took.
    side: int
    returns: tuple[float, float]
    # 1, 0 or -1: the first bot's return against the best of the others.
    outcome: int
    moves: tuple[int, int]
    seconds: tuple[float, float]


@dataclass(frozen=True)
class Fixture:
    game: pyspiel.Game
    entrants: tuple[Any, ...]
    names: tuple[str, ...]
    seed: int

    def seed_for(self, *purpose: object) -> int:
        return random.Random(repr((self.seed, *purpose))).getrandbits(_SEED_BITS)


def play_deals(fixture: Fixture, deals: range) -> list[Played]:
    """With fresh bots whose seeds depend on the deals, so that any worker gets the same games."""
    return Series(fixture, deals.start).play(deals)


class Series:
    def __init__(self, fixture: Fixture, first_deal: int) -> None:
        self._fixture, self._first_deal = fixture, first_deal
        self._teams = teams_of(fixture.game)
        self._bots: dict[tuple[int, int], pyspiel.Bot] = {}

    def play(self, deals: range) -> list[Played]:
        return [self._play(deal, side) for deal in deals for side in sorted(set(self._teams))]

    def bot(self, entrant: int, player: int) -> pyspiel.Bot:
        fixture = self._fixture
        first = self._bots.get((entrant, 0)) if player == 0 else self.bot(entrant, 0)
        # One of our learners takes its lessons from seat to seat. They play two-player games only.
        if isinstance(first, Agent) and first.learns and fixture.game.num_players() == 2:
            first.player = player
            return first
        if (entrant, player) not in self._bots:
            seed = fixture.seed_for("bot", self._first_deal, entrant, player)
            bot = entrants.seat(fixture.entrants[entrant], fixture.game, player, seed)
            self._bots[entrant, player] = bot
        return self._bots[entrant, player]

    def _play(self, deal: int, side: int) -> Played:
        owners = [int(team != side) for team in self._teams]
        bots = [self.bot(owner, player) for player, owner in enumerate(owners)]
        listeners = [player for player, bot in enumerate(bots) if entrants.listens(bot)]
        chance = random.Random(repr((self._fixture.seed, "deal", deal)))
        state, moves, seconds = self._fixture.game.new_initial_state(), [0, 0], [0.0, 0.0]
        culprit = 0
        try:
            for culprit in range(len(bots)):
                bots[culprit].restart()
            while (mover := state.current_player()) != GAME_OVER:
                if mover < 0:
                    action = sample_chance(state, chance)
                else:
                    culprit, began = mover, time.perf_counter()
                    action = entrants.legal_step(bots[mover], state)
                    seconds[owners[mover]] += time.perf_counter() - began
                    moves[owners[mover]] += 1
                for culprit in listeners:
                    if culprit != mover:
                        bots[culprit].inform_action(state.clone(), mover, action)
                state.apply_action(action)
        except Exception as error:
            if str(error) == "Interrupted":
                raise KeyboardInterrupt from None
            raise self._failure(owners[culprit], culprit, deal, state, error) from error
        payoffs = list(zip(owners, state.returns(), strict=True))
        own, others = ([paid for owner, paid in payoffs if owner == which] for which in (0, 1))
        means = sum(own) / len(own), sum(others) / len(others)
        outcome = (means[0] > max(others)) - (means[0] < max(others))
        return Played(deal, side, means, outcome, (moves[0], moves[1]), (seconds[0], seconds[1]))

    def _failure(
        self, entrant: int, player: int, deal: int, state: pyspiel.State, error: Exception
    ) -> BotError:
        fixture, history = self._fixture, state.history()
        return BotError(
            f"{fixture.names[entrant]} failed as player {player} in deal {deal} of the match with "
            f"seed={fixture.seed}: {type(error).__name__}: {error}. "
            f"The state is replay({str(fixture.game)!r}, {history})",
            fixture.seed,
            history,
        )
