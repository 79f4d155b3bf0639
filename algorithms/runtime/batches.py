"""Many games at once, in flat arrays. Chance is played inside, so each waits for a player."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, SupportsInt, TypeAlias

import numpy as np
import pyspiel
from scipy import sparse

from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    TOO_MANY_MOVES,
    TOO_MANY_WORDS,
    PositionStack,
    log_size,
)
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM, uniform
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.tensors import MAX_MARKS
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# `position` is the observation without its last piece, the words of the present chapter.
VIEWS = ("information_state", "observation", "position")
INFORMATION_STATE, OBSERVATION, POSITION = range(len(VIEWS))

# Each game has its own random numbers, so it does not depend on the others, or on threads.
STATUS = record_type(
    deals=np.int64, log_end=np.int64, moves=np.int64, chance=RANDOM, players=RANDOM
)


class Games(NamedTuple):
    """A row a game."""

    statuses: Array
    positions: Array
    logs: Array
    histories: Array
    legal: Array
    # Those of the row's latest finished game.
    returns: Array
    # Whether a player's only legal action is played inside, as chance is.
    skips_forced: bool


def view_size(engine: Engine, view: str) -> int:
    record = engine.record
    piece = record["history" if view == VIEWS[INFORMATION_STATE] else "recent"]
    return int(record.pieces_size + (view != VIEWS[POSITION]) * piece["rows"] * piece["width"])


def most_ones(engine: Engine, view: str) -> int:
    """No tensor of this view has more entries set."""
    record = engine.record
    piece = record["history" if view == VIEWS[INFORMATION_STATE] else "recent"]
    a_row = (view != VIEWS[POSITION]) * (piece["width"] if piece["is_binary"] else 1)
    return int(min(record.pieces_size, MAX_MARKS) + piece["rows"] * a_row)


def bytes_a_game(engine: Engine) -> int:
    record, actions = engine.record, len(engine.definition.action_names)
    words = record.position_size + record.players
    return int(STATUS.itemsize + 8 * words + 4 * (log_size(engine) + record.max_moves) + actions)


def state_after(game: pyspiel.Game, history: Array) -> pyspiel.State:
    """An illegal action raises an error."""
    return game.deserialize_state("".join(f"{action}\n" for action in history.tolist()))


class GameBatch:
    """Its methods take `rows`, the numbers of some of the games. They trust their caller."""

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

    @property
    def to_act(self) -> Array:
        return self.games.positions[:, 0]

    def seed(self, *seeds: int) -> None:
        """The first games are the same in a batch of any size."""
        entropy = np.random.SeedSequence([len(seeds), *seeds])
        streams = entropy.generate_state(2 * len(self.rows), np.uint64)
        self.set_streams(streams[::2], streams[1::2])

    def set_streams(self, chance: Array, players: Array) -> None:
        """Games with the same `chance` share a deal."""
        statuses = self.games.statuses
        statuses["chance"]["state"], statuses["players"]["state"] = chance, players

    def start(self, rows: Array) -> None:
        _start(self.engine.record, self.games, rows)

    def play(self, rows: Array, actions: Array) -> None:
        _play(self.engine.record, self.games, rows, actions)

    def play_out(self, rows: Array, player: "BatchPlayer") -> None:
        """To the end, with one player in every seat."""
        while len(rows := rows[self.to_act[rows] != GAME_OVER]):
            self.play(rows, player(self, rows))

    def restart_finished(self, rows: Array) -> Array:
        """Returns the rows that were finished. A game that no player moves in is dealt again."""
        finished = waiting = rows[self.to_act[rows] == GAME_OVER]
        returns = self.games.returns[finished]
        while len(waiting):
            self.start(waiting)
            waiting = waiting[self.to_act[waiting] == GAME_OVER]
        self.games.returns[finished] = returns
        return finished

    def restore(self, histories: Iterable[Sequence[int] | Array]) -> None:
        """Puts the first games after these legal actions."""
        for row, history in enumerate(histories):
            _replay(self.engine.record, self.games, row, np.asarray(history, np.int64))

    def history(self, row: SupportsInt) -> Array:
        return self.games.histories[int(row), : self.games.statuses["moves"][int(row)]]

    def text(self, row: int, view: str) -> str:
        """The acting player's information state or observation, as a string."""
        log = self.games.logs[row, : self.games.statuses["log_end"][row]]
        now = Snapshot(self.engine, self.games.positions[row], log, self.history(row))
        return now.text(now.to_act, view == VIEWS[INFORMATION_STATE])

    def observe(self, rows: Array, view: str, players: Array | None = None) -> sparse.csr_array:
        """The tensors of these players, or of those who act."""
        size = view_size(self.engine, view)
        ones, starts = self.ones(rows, view, players)
        return sparse.csr_array((np.ones(len(ones), np.float32), ones, starts), (len(rows), size))

    def ones(self, rows: Array, view: str, players: Array | None = None) -> tuple[Array, Array]:
        """The places of the tensors' ones, joined end to end, and where each tensor's start."""
        players = self.to_act[rows] if players is None else players
        ones = np.empty(len(rows) * most_ones(self.engine, view) + MAX_MARKS, np.int32)
        starts, seen = (
            np.zeros(len(rows) + 1, np.int32),
            np.zeros(self.engine.record.pieces_size, int),
        )
        record = self.engine.record
        if not _list_ones(record, self.games, rows, players, VIEWS.index(view), ones, starts, seen):
            raise RulesError(
                "The game's tensor does not fit its pieces, max_words or max_recent_words"
            )
        return ones[: starts[-1]].copy(), starts

    def draw(self, rows: Array, probabilities: Array) -> Array:
        """An action for each game, by its row of probabilities."""
        actions = np.empty(len(rows), np.int64)
        _draw(self.games.statuses, rows, np.ascontiguousarray(probabilities, np.float32), actions)
        return actions


# Chooses an action for each of these games.
BatchPlayer: TypeAlias = Callable[[GameBatch, Array], Array]


@compiled
def _start(engine: Record, games: Games, rows: Array) -> None:
    for row in rows:
        begin_game(engine, games, row)
        _play_on(engine, games, row)


@compiled
def _play(engine: Record, games: Games, rows: Array, actions: Array) -> None:
    for index in range(len(rows)):
        make_move(engine, games, rows[index], actions[index])
        _play_on(engine, games, rows[index])


@compiled
def _replay(engine: Record, games: Games, row: int, history: Array) -> None:
    begin_game(engine, games, row)
    for action in history:
        make_move(engine, games, row, action)
    _play_on(engine, games, row)


@inlined
def begin_game(engine: Record, games: Games, row: int) -> None:
    news, status = scratch(NEWS), games.statuses[row]
    status.deals += 1
    status.log_end = status.moves = 0
    dispatch.start(engine, games.positions[row], news)
    _log(games, row, news)


@inlined
def make_move(engine: Record, games: Games, row: int, action: int) -> None:
    news, status = scratch(NEWS), games.statuses[row]
    if status.moves == engine.max_moves:
        raise RulesError(TOO_MANY_MOVES)
    dispatch.apply(engine, games.positions[row], action, news)
    games.histories[row, status.moves] = action
    status.moves += 1
    _log(games, row, news)


@inlined
def _log(games: Games, row: int, news: Record) -> None:
    status = games.statuses[row]
    if status.log_end + news.count > games.logs.shape[1]:
        raise RulesError(TOO_MANY_WORDS)
    for index in range(news.count):
        games.logs[row, status.log_end + index] = news.entries[index]
    status.log_end += news.count


@inlined
def _play_on(engine: Record, games: Games, row: int) -> None:
    """Until a player must choose, or the game is over."""
    options, position = scratch(OPTIONS), games.positions[row]
    while dispatch.to_act(position) != GAME_OVER:
        dispatch.list_options(engine, position, options)
        if dispatch.to_act(position) == CHANCE:
            action = options.actions[draw_outcome(options, games.statuses[row].chance)]
        elif options.count == 1 and games.skips_forced:
            action = options.actions[0]
        else:
            mark_legal(games.legal[row], options)
            return
        make_move(engine, games, row, action)
    dispatch.returns(engine, position, games.returns[row])


@inlined
def copy_from_stack(
    stack: PositionStack, level: int, options: Record, games: Games, row: int
) -> None:
    """All that the views need, which leaves out the history."""
    copy_into(games.positions[row], stack.positions[level])
    games.statuses[row].log_end = stack.memories[level].log_end
    for index in range(stack.memories[level].log_end):
        games.logs[row, index] = stack.log[index]
    mark_legal(games.legal[row], options)


@inlined
def mark_legal(legal: Array, options: Record) -> None:
    for action in range(len(legal)):
        legal[action] = False
    for index in range(options.count):
        legal[options.actions[index]] = True


@compiled
def _list_ones(
    engine: Record,
    games: Games,
    rows: Array,
    players: Array,
    view: int,
    ones: Array,
    starts: Array,
    seen: Array,
) -> bool:
    count = 0
    for number in range(len(rows)):
        row, player, listed = rows[number], players[number], ones[count:]
        log = games.logs[row][: 0 if view == POSITION else games.statuses[row].log_end]
        position, perfect_recall = games.positions[row], view == INFORMATION_STATE
        length = views.list_ones(engine, position, log, player, perfect_recall, listed)
        if length == views.MISFIT:
            return False
        # The rules may mark a place twice, and a sparse matrix would add the two.
        for place in listed[:length]:
            ones[count] = place
            if place < engine.pieces_size:
                count -= seen[place] == number + 1
                seen[place] = number + 1
            count += 1
        starts[number + 1] = count
    return True


@compiled
def _draw(statuses: Array, rows: Array, probabilities: Array, actions: Array) -> None:
    for index in range(len(rows)):
        left = uniform(statuses[rows[index]].players)
        for action in range(probabilities.shape[1]):
            # If rounding leaves something over, the last possible action takes it.
            if probabilities[index, action] > 0:
                actions[index] = action
                left -= probabilities[index, action]
                if left < 0:
                    break
