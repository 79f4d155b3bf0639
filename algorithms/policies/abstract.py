"""A table over an abstraction's keys, as a policy of the real game."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.game_access.game_identity import Identity
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies.base import QuickPolicy
from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.abstraction_kernels import NO_ACTION
from skull_spiel.algorithms.runtime.abstractions import Abstraction, AnyKey
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.system.atomic import PathLike


@pickled_by_name
class AbstractPolicy(QuickPolicy):
    """A row follows the kept actions. A key without one plays them uniformly."""

    FORMAT, VERSION = "policy by abstraction", 1

    def __init__(self, game: pyspiel.Game, rows: Rows, abstraction: Abstraction) -> None:
        super().__init__(game)
        self.rows, self.abstraction, self._engine = rows, abstraction, engine_of(game)

    def in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        keys, actions = self.abstraction.in_batch(batch, rows)
        chances = np.zeros(actions.shape)
        _look_up(keys, actions, self.rows, chances)
        return chances

    def lacks(self, batch: AnyBatch, rows: Array) -> Array:
        keys, actions = self.abstraction.in_batch(batch, rows)
        return self.rows.lacks(keys) & (actions[:, 1] != NO_ACTION)

    def write(self, path: PathLike) -> None:
        facts = {"key": self.abstraction.name, **self.abstraction.identity(self._engine)._asdict()}
        files.save(path, self.FORMAT, self.VERSION, self.game, self.rows._asdict(), facts)

    @staticmethod
    def read_under(saved: files.Saved, abstraction: Abstraction) -> "AbstractPolicy":
        stored = Identity(str(saved.facts.get("play")), saved.facts.get("rules"))
        if not stored.admits(abstraction.identity(engine_of(saved.game))):
            raise ValueError(
                f"{saved.path} was made under another abstraction named {abstraction.name}: "
                "its code, or a value that it uses, has changed"
            )
        return AbstractPolicy(saved.game, Rows.read(saved), abstraction)

    def __repr__(self) -> str:
        game, name = short_name(self.game), self.abstraction.name
        return f"<policy for {game}: {len(self.rows.keys):,} keys of the abstraction {name}>"


def table_by(key: AnyKey, game: pyspiel.Game, rows: Rows) -> KeyedPolicy | AbstractPolicy:
    if isinstance(key, Abstraction):
        return AbstractPolicy(game, rows, key)
    return KeyedPolicy(game, rows, key)


@compiled
def _look_up(keys: Array, actions: Array, table: Rows, chances: Array) -> None:
    for number in range(len(keys)):
        kept = 1
        while kept < actions.shape[1] and actions[number, kept] != NO_ACTION:
            kept += 1
        start = find_row(table, keys[number], kept)
        for place in range(kept):
            chance = 1 / kept if start == NOT_FOUND else table.probabilities[start + place]
            chances[number, actions[number, place]] = chance
