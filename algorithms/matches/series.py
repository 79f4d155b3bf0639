"""Plays a match's games. This is what runs in the workers."""

import functools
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
from skull_spiel.algorithms.storage.game_lines import LineWriter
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
    """One game, from one bot's side."""

    deal: int
    # Which replay of the deal it is, which is the team or seat that the first bot took.
    side: int
    payoff: float
    # 1, 0 or -1: the bot's return against the best of the others.
    outcome: int
    moves: int
    length: int
    seconds: float
    all_seconds: float


class Played(NamedTuple):
    """What a task gives."""

    # For the first bot or, at a mixed table, for each.
    by_bot: list[list[PlayedGame]]
    lines: str


class Ending(NamedTuple):
    deal: int
    side: int
    returns: list[float]
    # By bot.
    moves: list[int]
    seconds: list[float]
    # Only if the match is recorded.
    history: list[int]


@dataclass(frozen=True)
class MatchSetup:
    """All that decides a match's games. It has two bots, or at a mixed table one for each seat."""

    game: pyspiel.Game
    entrants: Sequence[Entrant]
    names: tuple[str, ...]
    seed: int
    is_recorded: bool

    @functools.cached_property
    def teams(self) -> tuple[int, ...]:
        return teams_of(self.game)

    @functools.cached_property
    def seatings(self) -> dict[int, list[int]]:
        """For each replay of a deal, the bot in each seat."""
        seats = range(len(self.teams))
        if len(self.entrants) > 2:
            return {side: [(seat - side) % len(seats) for seat in seats] for side in seats}
        return {side: [int(team != side) for team in self.teams] for side in sorted({*self.teams})}

    @property
    def reported(self) -> range:
        return range(len(self.entrants) if len(self.entrants) > 2 else 1)

    def played(self, endings: list[Ending]) -> Played:
        by_bot = [[self._seen_by(bot, each) for each in endings] for bot in self.reported]
        if not self.is_recorded:
            return Played(by_bot, "")
        lines = (self._writers[each.side](each.history, each.returns) for each in endings)
        return Played(by_bot, "".join(lines))

    @functools.cached_property
    def _writers(self) -> dict[int, LineWriter]:
        return {
            side: LineWriter(self.game, [self.names[bot] for bot in bots])
            for side, bots in self.seatings.items()
        }

    def _seen_by(self, bot: int, ending: Ending) -> PlayedGame:
        deal, side, returns, moves, seconds, _ = ending
        result = result_for(self.teams[self.seatings[side].index(bot)], self.teams, returns)
        return PlayedGame(deal, side, *result, moves[bot], sum(moves), seconds[bot], sum(seconds))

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


def play_deals(setup: MatchSetup, deals: range, count: int, first: int) -> Played:
    """One task. Its bots are fresh and seeded by `first`, so any worker gets the same games."""
    return Series(setup, first).play(deals[first : first + count])


class Series:
    """Deals that one set of bots plays in order."""

    def __init__(self, setup: MatchSetup, first_deal: int) -> None:
        self._setup, self._first_deal = setup, first_deal
        self._bots: dict[tuple[int, int], pyspiel.Bot] = {}

    def play(self, deals: range) -> Played:
        sides = self._setup.seatings
        return self._setup.played([self._play(deal, side) for deal in deals for side in sides])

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

    def _play(self, deal: int, side: int) -> Ending:
        owners, bots = self._setup.seatings[side], len(self._setup.entrants)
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
        moves, seconds = [0] * bots, [0.0] * bots
        for seat, owner in enumerate(owners):
            moves[owner] += seated.moves[seat]
            seconds[owner] += seated.seconds[seat]
        history = state.history() if self._setup.is_recorded else []
        return Ending(deal, side, state.returns(), moves, seconds, history)


def result_for(side: int, teams: Sequence[int], returns: Sequence[float]) -> tuple[float, int]:
    """That team's mean return, and the game's outcome for it."""
    own = [paid for team, paid in zip(teams, returns, strict=True) if team == side]
    best_other = max(paid for team, paid in zip(teams, returns, strict=True) if team != side)
    payoff = sum(own) / len(own)
    return payoff, (payoff > best_other) - (payoff < best_other)
