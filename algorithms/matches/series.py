"""Plays a match's games. This is what runs in the workers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.bots.seated import SeatedBots
from skull_spiel.algorithms.game_access.compiled_game import teams_of
from skull_spiel.algorithms.game_access.traversal import sample_chance
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.system.stopping import is_interrupt


@pickled_by_name
class BotError(RuntimeError):
    """A bot raised an error or played an illegal move.

    Attributes:
        seed: The same match with this seed meets the fault again.
        history: `replay(game, error.history)` is the state where it happened.
    """

    def __init__(self, message: str, seed: int, history: list[int]) -> None:
        super().__init__(message, seed, history)
        self.seed, self.history = seed, history

    def __str__(self) -> str:
        return str(self.args[0])


class PlayedGame(NamedTuple):
    """One game, from the first bot's side."""

    deal: int
    # The team or seat that the first bot took.
    side: int
    payoff: float
    # 1, 0 or -1: the first bot's return against the best of the others.
    outcome: int
    moves: int
    opponent_moves: int
    seconds: float
    opponent_seconds: float


@dataclass(frozen=True)
class MatchSetup:
    """All that decides a match's games. Each pair is for the first bot, then the second."""

    game: pyspiel.Game
    entrants: Sequence[Entrant]
    names: tuple[str, ...]
    seed: int

    def random_for(self, *purpose: object) -> random.Random:
        return random.Random(repr((self.seed, *purpose)))

    def failure(
        self, entrant: int, player: int, deal: int, history: list[int], error: Exception
    ) -> BotError:
        return BotError(
            f"{self.names[entrant]} failed as player {player} in deal {deal} of the match with "
            f"seed={self.seed}: {type(error).__name__}: {error}. "
            f"The state is replay({str(self.game)!r}, {history})",
            self.seed,
            history,
        )


def play_deals(setup: MatchSetup, deals: range, count: int, first: int) -> list[PlayedGame]:
    """One task. Its bots are fresh and seeded by `first`, so any worker gets the same games."""
    return Series(setup, first).play(deals[first : first + count])


class Series:
    """Deals that one set of bots plays in order."""

    def __init__(self, setup: MatchSetup, first_deal: int) -> None:
        self._setup, self._first_deal = setup, first_deal
        self._teams = teams_of(setup.game)
        self._bots: dict[tuple[int, int], pyspiel.Bot] = {}

    def play(self, deals: range) -> list[PlayedGame]:
        return [self._play(deal, side) for deal in deals for side in sorted(set(self._teams))]

    def _bot(self, entrant: int, player: int) -> pyspiel.Bot:
        setup = self._setup
        first = self._bots.get((entrant, 0)) if player == 0 else self._bot(entrant, 0)
        # One of our learners takes its lessons from seat to seat. They play two-player games only.
        if isinstance(first, Agent) and first.learns and setup.game.num_players() == 2:
            first.player = player
            return first
        if (entrant, player) not in self._bots:
            rng = setup.random_for("bot", self._first_deal, entrant, player)
            self._bots[entrant, player] = setup.entrants[entrant].bot(
                player, rng.getrandbits(SEED_BITS)
            )
        return self._bots[entrant, player]

    def _play(self, deal: int, side: int) -> PlayedGame:
        owners = [int(team != side) for team in self._teams]
        seated = SeatedBots({seat: self._bot(owner, seat) for seat, owner in enumerate(owners)})
        state, chance = self._setup.game.new_initial_state(), self._setup.random_for("deal", deal)
        try:
            seated.restart()
            seated.play(state, lambda state: sample_chance(state, chance))
        except Exception as error:
            if is_interrupt(error):
                raise KeyboardInterrupt from None
            culprit = seated.last_called
            where = culprit, deal, state.history()
            raise self._setup.failure(owners[culprit], *where, error) from error
        moves, seconds = [0, 0], [0.0, 0.0]
        for seat, owner in enumerate(owners):
            moves[owner] += seated.moves[seat]
            seconds[owner] += seated.seconds[seat]
        result = result_for(side, self._teams, state.returns())
        return PlayedGame(deal, side, *result, moves[0], moves[1], seconds[0], seconds[1])


def result_for(side: int, teams: Sequence[int], returns: Sequence[float]) -> tuple[float, int]:
    """That team's mean return, and the game's outcome for it."""
    own = [paid for team, paid in zip(teams, returns, strict=True) if team == side]
    best_other = max(paid for team, paid in zip(teams, returns, strict=True) if team != side)
    payoff = sum(own) / len(own)
    return payoff, (payoff > best_other) - (payoff < best_other)
