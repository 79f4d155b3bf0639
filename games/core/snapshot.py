"""A game in progress, for Python callers: a position, its log and the moves that led there."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, new_record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.core.words import MAX_NEWS, NEWS, ONLOOKER
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import scratch

# Who moved, and the action.
Move = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Never changed in place, so it can be shared. It trusts its caller, as the rules do."""

    engine: Engine
    position: Array
    log: Array
    history: Array

    @staticmethod
    def after(engine: Engine, actions: Sequence[int] | Array = ()) -> "Snapshot":
        """The snapshot that these legal actions reach from the start."""
        history = np.array(actions, np.int64)
        position = engine.new_position()
        log = np.empty(MAX_NEWS, np.int32)
        while (length := _replay(engine.record, history, position, log)) > len(log):
            log = np.empty(length, np.int32)
        return Snapshot(engine, position, log[:length], history)

    @property
    def to_act(self) -> int:
        return int(self.position[0])

    @property
    def fields(self) -> Position:
        """The position under the game's own field names, hidden cards and all."""
        return self.engine.fields(self.position)

    def legal_actions(self) -> list[int]:
        if self.to_act == GAME_OVER:
            return []
        options = self._options()
        return options["actions"][: options["count"]].tolist()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        options = self._options()
        count = options["count"]
        outcomes, chances = options["actions"][:count], options["chances"][:count]
        return list(zip(outcomes.tolist(), chances.tolist(), strict=True))

    def is_legal(self, action: int) -> bool:
        return (
            self.to_act != GAME_OVER
            and 0 <= action < len(self.engine.definition.names_for(self.to_act, len(self.history)))
            and dispatch.is_legal(self.engine.record, self.position, action)
        )

    def child(self, action: int) -> "Snapshot":
        position, news = self.position.copy(), np.empty(1, NEWS)[0]
        dispatch.apply(self.engine.record, position, action, news)
        log = np.concatenate((self.log, news["entries"][: news["count"]]))
        return Snapshot(self.engine, position, log, np.concatenate((self.history, (action,))))

    def returns(self) -> list[float]:
        payoffs = np.zeros(self.engine.definition.players)
        if self.to_act == GAME_OVER:
            dispatch.returns(self.engine.record, self.position, payoffs)
        return payoffs.tolist()

    def words(self, player: int, perfect_recall: bool = True) -> Array:
        """The player's information state or observation, as word numbers."""
        words = np.empty(len(self.log) + MAX_NEWS, np.int32)
        record = self.engine.record
        count = views.write_words(record, self.position, self.log, player, perfect_recall, words)
        return words[:count]

    def text(self, player: int, perfect_recall: bool = True) -> str:
        words = self.words(player, perfect_recall).tolist()
        try:
            viewer = "public" if player == ONLOOKER else f"p{player}"
            return " ".join([viewer, *map(self.engine.words.__getitem__, words)])
        except KeyError as word:
            raise RulesError(f"The game uses word {word}, and gives it no text") from None

    def tensor(self, player: int, perfect_recall: bool = True) -> Array:
        size = sum(map(math.prod, self.engine.pieces(perfect_recall).values()))
        tensor = np.zeros(size, np.float32)
        record = self.engine.record
        if not views.write_tensor(record, self.position, self.log, player, perfect_recall, tensor):
            raise RulesError(
                "The game's tensor does not fit its pieces, max_words or max_recent_words"
            )
        return tensor

    def resampled_history(self, player: int, seed: int) -> list[int]:
        """A history that the player cannot tell from this one."""
        record = self.engine.record
        if not record.resample:
            return self.history.tolist()
        actions = np.empty(record.max_moves, np.int64)
        random, position = new_record(RANDOM, state=seed), self.engine.new_position()
        length = views.resample(record, player, self.words(player), random, position, actions)
        return actions[:length].tolist()

    def _options(self) -> Record:
        options = np.empty(1, OPTIONS)[0]
        dispatch.list_options(self.engine.record, self.position, options)
        return options


def describe(engine: Engine, position: Array, moves: Iterable[Move]) -> str:
    """The whole position for a person, then the history, which makes the text unique."""
    definition = engine.definition
    names = ", ".join(
        definition.names_for(player, number)[action]
        for number, (player, action) in enumerate(moves)
    )
    return f"{definition.describe(engine.fields(position), definition.tables)}\nHistory: {names}"


def as_dict(engine: Engine, position: Array, moves: Iterable[Move]) -> dict[str, Any]:
    definition, fields = engine.definition, engine.fields(position)
    to_act = int(fields.to_act)
    return {
        **definition.as_dict(fields, definition.tables),
        "current_player": {CHANCE: "chance", GAME_OVER: "terminal"}.get(to_act, to_act),
        "history": [action for _, action in moves],
    }


@compiled
def _replay(engine: Record, actions: Array, position: Array, log: Array) -> int:
    """Returns the log's whole length, having written as much of it as fits."""
    news = scratch(NEWS)
    length = 0
    for step in range(len(actions) + 1):
        if step == 0:
            dispatch.start(engine, position, news)
        else:
            dispatch.apply(engine, position, actions[step - 1], news)
        for index in range(news.count):
            if length < len(log):
                log[length] = news.entries[index]
            length += 1
    return length
