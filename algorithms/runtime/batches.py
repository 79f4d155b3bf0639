"""Many games at once. Chance is played inside, so each waits for a player.

`AnyBatch` is the one way to play games out. Its compiled form is here, and `state_batch.py` has the
one for other people's games.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Self, SupportsInt, TypeAlias

import numpy as np
import pyspiel
from scipy import sparse

from skull_spiel.algorithms.runtime import batch_kernels as kernels
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE, STATUS, Advance, Games
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, Key, word_keys
from skull_spiel.algorithms.runtime.position_stack import log_size
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.tensors import MAX_ONES
from skull_spiel.games.jit.failures import RulesError

# `position` is the observation without its last piece, the words of the present chapter.
INFORMATION_STATE, OBSERVATION, POSITION = VIEWS = "information_state", "observation", "position"
# A search's batch has at most so many games, and spans about so many bytes, of which it uses few.
MAX_GAMES, MAX_BYTES = 4096, 200_000_000
TRIAL_GAMES = 256


def view_size(engine: Engine, view: str) -> int:
    record = engine.record
    piece = record["history" if view == INFORMATION_STATE else "recent"]
    return int(record.pieces_size + (view != POSITION) * piece["rows"] * piece["width"])


@functools.lru_cache(maxsize=32)
def most_ones(engine: Engine, view: str) -> int:
    """No tensor of this view has more entries set."""
    record = engine.record
    piece = record["history" if view == INFORMATION_STATE else "recent"]
    a_row = (view != POSITION) * (piece["width"] if piece["is_binary"] else 1)
    return int(min(record.pieces_size, MAX_ONES) + piece["rows"] * a_row)


def bytes_a_game(engine: Engine) -> int:
    record, actions = engine.record, len(engine.definition.action_names)
    words = record.position_size + record.players
    return int(STATUS.itemsize + 8 * words + 4 * (log_size(engine) + record.max_moves) + actions)


def games_a_batch(engine: Engine) -> int:
    """At least one for each action."""
    fitting = min(MAX_GAMES, MAX_BYTES // bytes_a_game(engine))
    return max(fitting, len(engine.definition.action_names))


def state_after(game: pyspiel.Game, history: Array) -> pyspiel.State:
    """An illegal action raises an error."""
    return game.deserialize_state("".join(f"{action}\n" for action in history.tolist()))


def illegal_action(action: object, row: int, legal: Array) -> pyspiel.SpielError:
    actions = np.flatnonzero(legal).tolist()
    return pyspiel.SpielError(
        f"Illegal action {action} in game {row}; the legal actions are {actions}"
    )


class AnyBatch(ABC):
    """Its methods take `rows`, the numbers of some of the games. They trust their caller."""

    rows: Array
    # By game: who is to act, the mask of their actions, its latest returns, and its `STATUS`.
    to_act: Array
    legal: Array
    returns: Array
    statuses: Array

    @abstractmethod
    def begin(self, rows: Array) -> None:
        """Like `start`, but it stops before the deal."""

    @abstractmethod
    def play(self, rows: Array, actions: Array) -> None:
        """Makes these moves in order, each with chance's that follow it."""

    @abstractmethod
    def advance(self, rows: Array, actions: Array, one_chapter: bool = False) -> Array:
        """Like `play`, for searches, which skip all they can. Returns the rows with a choice."""

    @abstractmethod
    def finish_at_random(self, rows: Array) -> int:
        """Like `follow` for uniform play, but much faster. It leaves only the returns."""

    @abstractmethod
    def copy_from(self, source: Self, originals: Array) -> Array:
        """Fills the first rows, and returns them. Copies of one game share its random numbers."""

    @abstractmethod
    def replay(self, row: int, history: Sequence[int] | Array) -> None:
        """Puts one game after these legal actions, even if chance is then to move."""

    @abstractmethod
    def spread_decisions(self, history: Sequence[int]) -> Array:
        """Fills a row for each decision of this game, and returns them. It needs one more."""

    @abstractmethod
    def history(self, row: SupportsInt) -> Array: ...

    @abstractmethod
    def text(self, row: int, view: str) -> str:
        """The acting player's information state or observation, as a string."""

    @abstractmethod
    def observe(self, rows: Array, view: str) -> sparse.csr_array:
        """The acting players' tensors."""

    @abstractmethod
    def keys(self, rows: Array, key: Key = BY_INFORMATION_STATE) -> Array:
        """Those of the acting players."""

    def state(self, game: pyspiel.Game, row: SupportsInt) -> pyspiel.State:
        return state_after(game, self.history(row))

    def deal(self, chance: Array, players: Array) -> None:
        """Starts every game. Those with one `chance` get the same cards, chapter by chapter."""
        self.set_streams(chance, players)
        self.start(self.rows)

    def seed(self, *seeds: int) -> None:
        """The first games are the same in a batch of any size."""
        entropy = np.random.SeedSequence([len(seeds), *seeds])
        streams = entropy.generate_state(2 * len(self.rows), np.uint64)
        self.set_streams(streams[::2], streams[1::2])

    def set_streams(self, chance: Array, players: Array) -> None:
        """For the first games. Those with the same `chance` share a deal."""
        statuses = self.statuses[: len(chance)]
        statuses["chance"]["state"], statuses["players"]["state"] = chance, players

    def start(self, rows: Array) -> None:
        self.begin(rows)
        self.play(rows, np.full(len(rows), NO_MOVE))

    def follow(self, rows: Array, policy: "PolicyFunction", one_chapter: bool = False) -> int:
        """From their choices on, all players follow a policy. Returns how often it was asked."""
        asked = 0
        while len(rows):
            asked += len(rows)
            rows = self.advance(rows, self.draw(rows, policy(self, rows)), one_chapter)
        return asked

    def play_out(self, rows: Array, player: "BatchPlayer") -> None:
        """To the end, with one player in every seat."""
        while len(rows := rows[self.to_act[rows] != GAME_OVER]):
            self.play(rows, player(self, rows))

    def uniform(self, rows: Array) -> Array:
        """The probabilities of random play."""
        legal = self.legal[rows]
        return legal / legal.sum(axis=1, keepdims=True)

    def draw(self, rows: Array, probabilities: Array) -> Array:
        """An action for each game, by its row of probabilities."""
        actions = np.empty(len(rows), np.int64)
        kernels.draw(self.statuses, rows, np.ascontiguousarray(probabilities, np.float32), actions)
        if len(rows) and actions.min() == NO_MOVE:
            raise ValueError("a network's probabilities are not numbers: its training has diverged")
        return actions

    def restore(self, histories: Sequence[Sequence[int] | Array]) -> None:
        """Puts the first games after these legal actions."""
        for row, history in enumerate(histories):
            self.replay(row, history)
        self.play(self.rows[: len(histories)], np.full(len(histories), NO_MOVE))


class GameBatch(AnyBatch):
    """For our games: flat arrays, and compiled loops."""

    _chapter_seeds = np.empty(0, np.uint64)

    def __init__(self, engine: Engine, size: int, skips_forced: bool = False) -> None:
        self.engine, self.rows = engine, np.arange(size)
        record = engine.record
        # Pages that are never written take no memory.
        self.games = Games(
            np.zeros(size, STATUS),
            np.zeros((size, record.position_size), np.int64),
            np.empty((size, log_size(engine)), np.int32),
            np.empty((size, record.max_moves), np.int32),
            np.zeros((size, len(engine.definition.action_names)), bool),
            np.zeros((size, record.players)),
            skips_forced,
        )

    to_act = property(lambda self: self.games.positions[:, 0])
    legal = property(lambda self: self.games.legal)
    returns = property(lambda self: self.games.returns)
    statuses = property(lambda self: self.games.statuses)

    def deal(self, chance: Array, players: Array) -> None:
        self._chapter_seeds = chance.copy()
        super().deal(chance, players)

    def begin(self, rows: Array) -> None:
        kernels.begin_games(self.engine.record, self.games, rows)

    def play(self, rows: Array, actions: Array) -> None:
        """It lists chance's outcomes, so a seed's deals do not depend on a game's quicker draws."""
        how = Advance(False, self.games.skips_forced, False, self._chapter_seeds)
        kernels.advance(self.engine.record, self.games, rows, actions, how, np.empty_like(rows))

    def advance(self, rows: Array, actions: Array, one_chapter: bool = False) -> Array:
        how, waiting = Advance(True, True, one_chapter, self._chapter_seeds), np.empty_like(rows)
        return waiting[
            : kernels.advance(self.engine.record, self.games, rows, actions, how, waiting)
        ]

    def finish_at_random(self, rows: Array) -> int:
        return kernels.finish_at_random(self.engine.record, self.games, rows)

    def copy_from(self, source: Self, originals: Array) -> Array:
        kernels.copy_games(source.games, originals, self.games)
        return self.rows[: len(originals)]

    def restart_finished(self, rows: Array) -> Array:
        """Returns the rows that were finished. A game that no player moves in is dealt again."""
        finished = waiting = rows[self.to_act[rows] == GAME_OVER]
        returns = self.games.returns[finished]
        for _ in range(kernels.MAX_DEALS):
            if not len(waiting):
                self.games.returns[finished] = returns
                return finished
            self.start(waiting)
            waiting = waiting[self.to_act[waiting] == GAME_OVER]
        raise ValueError(f"nobody acts: {kernels.MAX_DEALS:,} games running were all chance")

    def replay(self, row: int, history: Sequence[int] | Array) -> None:
        kernels.replay(self.engine.record, self.games, row, np.asarray(history, np.int64))

    def spread_decisions(self, history: Sequence[int]) -> Array:
        actions = np.asarray(history, np.int64)
        return self.rows[: kernels.spread_decisions(self.engine.record, self.games, actions)]

    def history(self, row: SupportsInt) -> Array:
        return self.games.histories[int(row), : self.games.statuses["moves"][int(row)]]

    def snapshot(self, row: int) -> Snapshot:
        log = self.games.logs[row, : self.games.statuses["log_end"][row]].copy()
        history = self.history(row).astype(np.int64)
        return Snapshot(self.engine, self.games.positions[row].copy(), log, history)

    def text(self, row: int, view: str) -> str:
        now = self.snapshot(row)
        return now.text(now.to_act, view == INFORMATION_STATE)

    def observe(self, rows: Array, view: str, players: Array | None = None) -> sparse.csr_array:
        """The tensors of these players, or of those who act."""
        size = view_size(self.engine, view)
        ones, starts = self.ones(rows, view, players)
        return sparse.csr_array((np.ones(len(ones), np.float32), ones, starts), (len(rows), size))

    def ones(self, rows: Array, view: str, players: Array | None = None) -> tuple[Array, Array]:
        """The places of the tensors' ones, joined end to end, and where each tensor's start."""
        players = self.to_act[rows] if players is None else players
        ones = np.empty(len(rows) * most_ones(self.engine, view) + MAX_ONES, np.int32)
        starts = np.zeros(len(rows) + 1, np.int32)
        seen = np.zeros(self.engine.record.pieces_size, int)
        record = self.engine.record
        if not kernels.list_ones(
            record,
            self.games,
            rows,
            players,
            view != POSITION,
            view == INFORMATION_STATE,
            ones,
            starts,
            seen,
        ):
            raise RulesError(
                "The game's tensor does not fit its pieces, max_words or max_recent_words"
            )
        return ones[: starts[-1]].copy(), starts

    def keys(self, rows: Array, key: Key = BY_INFORMATION_STATE) -> Array:
        keys = np.empty(len(rows), np.int64)
        kernels.write_keys(self.engine.record, self.games, rows, key, word_keys(self.engine), keys)
        return keys


# Chooses an action for each of these games.
BatchPlayer: TypeAlias = Callable[[AnyBatch, Array], Array]
# Gives a policy's probabilities, by game and action, in these games. Each offers a choice.
PolicyFunction: TypeAlias = Callable[[AnyBatch, Array], Array]


def in_seats(is_own: Array, player: BatchPlayer, others: BatchPlayer) -> BatchPlayer:
    """One takes the seats that are marked in each game's row, and the other all the rest."""

    def play(batch: AnyBatch, rows: Array) -> Array:
        actions, acts = np.empty(len(rows), np.int64), is_own[rows, batch.to_act[rows]]
        for mover, chosen in (player, acts), (others, ~acts):
            if chosen.any():
                actions[chosen] = mover(batch, rows[chosen])
        return actions

    return play


@functools.lru_cache(maxsize=32)
def has_fresh_hands(engine: Engine) -> bool:
    """Whether it is a match of several hands, each dealt afresh. Random play shows the second."""
    if engine.definition.secrets_outlive_chapters:
        return False
    batch = GameBatch(engine, TRIAL_GAMES)
    batch.seed(0)
    batch.start(batch.rows)

    batch.follow(batch.rows[batch.to_act != GAME_OVER], AnyBatch.uniform, one_chapter=True)
    return bool((batch.to_act != GAME_OVER).any())
