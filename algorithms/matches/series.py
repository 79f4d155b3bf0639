"""Plays a match's games. This is what runs in the workers.

A batch deals every game, so a seed gives the same cards whoever plays. A quick policy answers for
all its games at once, and a bot follows one game in a state of its own.
"""

import functools
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.bots.seated import SeatedBots, listens
from skull_spiel.algorithms.game_access.compiled_game import teams_of
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.state_batch import new_batch
from skull_spiel.algorithms.storage.game_lines import LineWriter
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.system.stopping import is_interrupt, keyboard_interrupts

_STREAM_BITS = 64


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
    # What the bot's side won above the sides' mean, and what all sides did.
    winnings: float
    stakes: float
    # Whether some return is not the game's least, its greatest or 0.
    varies: bool
    moves: int
    length: int
    seconds: float
    all_seconds: float


class Played(NamedTuple):
    """What a task gives."""

    # For the first bot or, at a mixed table, for each: a row a game, as in `PlayedGame`.
    by_bot: list[Array]
    lines: str


class Fixture(NamedTuple):
    """One game to play."""

    deal: int
    side: int
    # The bot in each seat.
    seating: tuple[int, ...]


@dataclass(frozen=True)
class MatchSetup:
    """All that decides a match's games. It has two bots, or at a mixed table one for each seat."""

    game: pyspiel.Game
    entrants: Sequence[Entrant]
    seed: int
    is_recorded: bool

    @functools.cached_property
    def teams(self) -> tuple[int, ...]:
        return teams_of(self.game)

    @property
    def is_mixed(self) -> bool:
        return len(self.entrants) > 2

    @functools.cached_property
    def sides(self) -> list[int]:
        """The first bot's seat or team, in each replay of a deal."""
        return list(range(len(self.teams))) if self.is_mixed else sorted({*self.teams})

    @functools.cached_property
    def has_learner(self) -> bool:
        return any(getattr(each.trial, "learns", False) for each in self.entrants)

    @functools.cached_property
    def batched(self) -> dict[int, BatchedPolicy]:
        """By entrant, the policies that are asked about many games at once."""
        policies = enumerate(each.policy for each in self.entrants)
        quick = {entrant: policy for entrant, policy in policies if policy and policy.is_quick}
        pays = len(quick) == len(self.entrants) or any(
            each.gains_from_batches for each in quick.values()
        )
        return quick if pays and not self.has_learner else {}

    def fixtures(self, deal: int) -> list[Fixture]:
        """At a mixed table, each deal has its own order round the table."""
        if not self.is_mixed:
            return [
                Fixture(deal, side, tuple(int(team != side) for team in self.teams))
                for side in self.sides
            ]
        others = self.sides[1:]
        order = (0, *self.random_for("order", deal).sample(others, len(others)))
        return [Fixture(deal, side, order[-side:] + order[:-side]) for side in self.sides]

    def random_for(self, *purpose: object) -> random.Random:
        return random.Random(repr((self.seed, *purpose)))

    def failure(
        self, fixture: Fixture, seat: int, history: list[int], error: Exception
    ) -> BotError:
        return BotError(
            f"{self.entrants[fixture.seating[seat]].name} failed as player {seat} in deal "
            f"{fixture.deal} of the match with seed={self.seed}: {type(error).__name__}: {error}. "
            f"The state is replay({str(self.game)!r}, {history})",
            self.seed,
            history,
        )


def play_deals(setup: MatchSetup, deals: range, count: int, first: int) -> Played:
    """One task. Its bots are fresh and seeded by `first`, so any worker gets the same games."""
    return Series(setup, first).play(deals[first : first + count])


class Series:
    """Deals that one set of bots plays: all at once if a policy gains by that, or else in order."""

    def __init__(self, setup: MatchSetup, first_deal: int) -> None:
        self._setup, self._rng = setup, setup.random_for("bots", first_deal)
        self._bots: dict[tuple[int, int, int], pyspiel.Bot] = {}

    def play(self, deals: range) -> Played:
        setup = self._setup
        fixtures = [fixture for deal in deals for fixture in setup.fixtures(deal)]
        batch = new_batch(setup.game, len(fixtures) if setup.batched else 1)
        shuffles = {
            deal: setup.random_for("deal", deal).getrandbits(_STREAM_BITS) for deal in deals
        }
        streams = np.array(
            [(shuffles[each.deal], self._rng.getrandbits(_STREAM_BITS)) for each in fixtures],
            np.uint64,
        )
        # By game and seat.
        returns, moves, seconds = figures = np.zeros((3, len(fixtures), len(setup.teams)))
        writer, lines = functools.cache(self._writer), []
        for first in range(0, len(fixtures), len(batch.rows)):
            part = slice(first, first + len(batch.rows))
            batch.deal(*streams[part].T)
            self._play_out(batch, fixtures[part], *figures[1:, part])
            returns[part] = batch.returns
            for row, fixture in enumerate(fixtures[part] * setup.is_recorded):
                lines.append(
                    writer(fixture.seating)(
                        batch.history(row).tolist(), batch.returns[row].tolist()
                    )
                )
        bots = range(len(setup.entrants) if setup.is_mixed else 1)
        return Played(
            [_seen_by(bot, setup, fixtures, returns, moves, seconds) for bot in bots],
            "".join(lines),
        )

    def _writer(self, seating: tuple[int, ...]) -> LineWriter:
        names = [self._setup.entrants[entrant].name for entrant in seating]
        return LineWriter(self._setup.game, names, is_match=True)

    def _play_out(
        self, batch: AnyBatch, fixtures: list[Fixture], moves: Array, seconds: Array
    ) -> None:
        policies, seatings = self._setup.batched, np.array([each.seating for each in fixtures])
        has_bots, playing = len(policies) < len(self._setup.entrants), batch.rows
        tables = [self._seat_bots(row, fixture) for row, fixture in enumerate(fixtures * has_bots)]
        while len(playing := playing[batch.to_act[playing] != GAME_OVER]):
            owners = seatings[playing, batch.to_act[playing]]
            for entrant in set(owners.tolist()):
                rows = playing[owners == entrant]
                if entrant in policies:
                    began, movers = time.perf_counter(), (rows, batch.to_act[rows])
                    actions = self._ask(policies[entrant], batch, rows, fixtures)
                    moves[movers] += 1
                    seconds[movers] += (time.perf_counter() - began) / len(rows)
                else:
                    made = [tables[row](batch.history(row)) for row in rows]
                    rows, actions = rows.repeat(list(map(len, made))), np.concatenate(made)
                batch.play(rows, actions)
        for row, table in enumerate(tables):
            table(batch.history(row))  # a bot may learn from the last moves
            for seat, count in table.seated.moves.items():
                moves[row, seat], seconds[row, seat] = count, table.seated.seconds[seat]

    def _ask(
        self, policy: BatchedPolicy, batch: AnyBatch, rows: Array, fixtures: list[Fixture]
    ) -> Array:
        try:
            with keyboard_interrupts():
                return policy.play(batch, rows)
        except Exception as error:
            for row in rows if len(rows) > 1 else ():  # to find the game in which it arose
                self._ask(policy, batch, row[None], fixtures)
            where = int(batch.to_act[rows[0]]), batch.history(rows[0]).tolist()
            raise self._setup.failure(fixtures[rows[0]], *where, error) from error

    def _seat_bots(self, row: int, fixture: Fixture) -> "_Table":
        seats = (each for each in enumerate(fixture.seating) if each[1] not in self._setup.batched)
        return _Table(
            self._setup, fixture, {seat: self._bot(entrant, seat, row) for seat, entrant in seats}
        )

    def _bot(self, entrant: int, seat: int, row: int) -> pyspiel.Bot:
        own = self._setup.entrants[entrant]
        # One of our learners takes its lessons from seat to seat. They play two-player games only.
        moves_round = (
            isinstance(own.trial, Agent) and own.trial.learns and len(self._setup.teams) == 2
        )
        # A bot that follows the moves needs a game to itself.
        place = entrant, seat * (not moves_round), row * listens(own.trial)
        if place not in self._bots:
            self._bots[place] = own.bot(seat, self._rng.getrandbits(SEED_BITS))
        if moves_round:
            self._bots[place].player = seat
        return self._bots[place]


class _Table:
    """The bots of one game. Told its history, they move for as long as the turn is theirs."""

    def __init__(self, setup: MatchSetup, fixture: Fixture, bots: dict[int, pyspiel.Bot]) -> None:
        self._setup, self._fixture, self._has_begun = setup, fixture, False
        self.seated, self._state = SeatedBots(bots), setup.game.new_initial_state()

    def __call__(self, history: Array) -> list[int]:
        try:
            if not self._has_begun:
                self._has_begun = True
                self.seated.restart()
            return self.seated.follow(self._state, history.tolist())
        except Exception as error:
            if is_interrupt(error):
                raise KeyboardInterrupt from None
            where = self.seated.last_called, self._state.history()
            raise self._setup.failure(self._fixture, *where, error) from error


def _seen_by(
    bot: int,
    setup: MatchSetup,
    fixtures: list[Fixture],
    returns: Array,
    moves: Array,
    seconds: Array,
) -> Array:
    """A row for each game, with the fields of `PlayedGame`."""
    deals, sides, seatings = map(np.array, zip(*fixtures, strict=True))
    is_own = seatings == bot
    teams = np.unique(setup.teams, return_inverse=True)[1]
    game = setup.game
    by_team = np.stack(
        [returns[:, teams == team].mean(axis=1) for team in range(teams.max() + 1)], 1
    )
    own_team = teams[is_own.argmax(axis=1)]
    payoff = by_team[np.arange(len(deals)), own_team]
    best_other = np.where(teams == own_team[:, None], -np.inf, returns).max(axis=1)
    winnings = (by_team - by_team.mean(axis=1, keepdims=True)).clip(min=0)
    is_plain = np.isclose(returns[..., None], [game.min_utility(), 0, game.max_utility()])
    return np.column_stack(
        [
            *(deals, sides, payoff, np.sign(payoff - best_other)),
            *(
                winnings[np.arange(len(deals)), own_team],
                winnings.sum(axis=1),
                is_plain.max(axis=2).min(axis=1) == 0,
            ),
            *((moves * is_own).sum(axis=1), moves.sum(axis=1)),
            *((seconds * is_own).sum(axis=1), seconds.sum(axis=1)),
        ]
    )
