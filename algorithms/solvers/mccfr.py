"""The sampling solvers, for our games at any size."""

import math
from abc import abstractmethod
from contextlib import nullcontext

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.policies.abstract import table_by
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.runtime import hash_table as tables
from skull_spiel.algorithms.runtime.abstraction_kernels import NO_VIEW
from skull_spiel.algorithms.runtime.abstractions import Abstraction, AnyKey, as_key
from skull_spiel.algorithms.runtime.batches import has_fresh_hands
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, BY_OBSERVATION, Key
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.solvers import sampling_kernels as kernels
from skull_spiel.algorithms.solvers.external_sampling import sample_externally
from skull_spiel.algorithms.solvers.outcome_sampling import sample_outcomes
from skull_spiel.algorithms.solvers.solver import Schedule, Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.system.memory import budget

# Growing the table, saving it and making the policy each need a copy of much of it.
TABLE_SHARE = 0.5
# Outcome sampling's share of uniform moves. It is OpenSpiel's.
EXPLORATION = 0.6
DEFAULT_KEY = BY_INFORMATION_STATE.name
# A large tree takes as long to measure as many iterations do, so its curve has few points.
LARGE_FIRST_MARK = 100_000
# The default limit on a large match that is walked a hand at a time.
MATCH_SECONDS = 60.0
# In a checkpoint, the names of the arrays of scores' values start with this.
_VALUES = "score_"


def checked_exploration(exploration: float) -> float:
    """With none, an action that the strategy has dropped would never be tried again."""
    if not 0 < exploration <= 1:
        raise ValueError(f"exploration must be above 0 and at most 1, not {exploration}")
    return float(exploration)


class _Mccfr(Solver):
    schedule = Schedule(
        first_mark=100, mark_growth=1.5, first_proof=3_000_000, default_seconds=10.0
    )
    # Set when the memory limit allows no larger table.
    is_full = False

    key: AnyKey
    _tree: Tree | None

    def __init__(
        self, game: pyspiel.Game, seed: int, key: str, memory_mb: float | None, exploration: float
    ) -> None:
        """Without exploration, it samples externally."""
        if not compiled_game.is_ours(game):
            raise ValueError(
                f"our sampling solvers need one of our own games; for {game} use "
                "openspiel_external_mccfr or openspiel_outcome_mccfr"
            )
        super().__init__(game)
        self.key, self._engine = as_key(key), compiled_game.engine_of(game)
        most_bytes, is_external = budget(memory_mb), not exploration
        self._most_bytes, definition = most_bytes * TABLE_SHARE, self._engine.definition
        actions, depth = len(definition.action_names), definition.max_decisions + 2
        forks, spare = (depth, 1) if is_external else (1, depth * definition.players)
        self._stack, self._table = new_stack(self._engine, forks + 1), tables.new_table()
        self.can_measure, self._tree = building.can_walk(game, most_bytes // 4), None
        self._is_small = self.can_measure and bool(histories_within(game, limits.SAMPLER_MEASURED))
        if self.can_measure and not self._is_small:
            self.schedule = self.schedule._replace(first_mark=LARGE_FIRST_MARK, mark_growth=4)
        # An abstraction may remember earlier chapters. Only a small game can afford to weigh them.
        recall = self.key if isinstance(self.key, Key) else Key(self._is_small)
        self._sampler = kernels.Sampler(
            np.zeros(1, kernels.STATUS),
            recall,
            NO_VIEW,
            exploration,
            spare,
            2 * spare * actions,
            np.empty(depth, kernels.STEP),
            np.empty(forks, kernels.FORK),
            np.empty((forks, actions)),
            by_hand=False,
            span=float(definition.max_return - definition.min_return),
        )
        self._status = self._sampler.status[0]
        self._status.random.state = new_random(seed).state
        if isinstance(self.key, Abstraction):
            self.key.identity(self._engine)  # its mistakes show at once

    @abstractmethod
    def _sample(self, sampler: kernels.Sampler, most: int) -> None: ...

    def aim_at(self, target: float | None, is_measured: bool) -> None:
        """Walking the tree belongs to the set-up."""
        if self.can_measure:
            self._tree = best_response.exact_tree(self.game, self.average_policy().key)

    @property
    def iterations(self) -> int:
        return int(self._status.iterations)

    @property
    def is_between_iterations(self) -> bool:
        return not self._status.is_under_way

    def advance(self, most: int) -> None:
        sampler = self._sampler
        room = sampler.spare_states, sampler.spare_cells
        table = tables.with_room(self._table, *room, self._most_bytes)
        self.is_full = table is None
        if table is not None:
            self._table, key = table, self.key
            asking = (
                key.view(self._engine) if isinstance(key, Abstraction) else nullcontext(NO_VIEW)
            )
            with asking as view:
                self._sample(sampler._replace(abstraction=view), most)

    def average_policy(self) -> BatchedPolicy:
        states, cells, _ = self._table.counts
        rows = Rows(np.empty(states, np.int64), np.empty(states, np.int64), np.empty(cells // 2))
        states, cells = _average(self._table, rows)
        used = Rows(rows.keys[:states], rows.starts[:states], rows.probabilities[:cells])
        return table_by(self.key, self.game, used)

    def current_policy(self) -> BatchedPolicy:
        keys, sizes, regrets = self._regrets()
        states, weights = np.repeat(np.arange(len(keys)), sizes), regrets.clip(min=0)
        weights += np.bincount(states, weights)[states] == 0
        rows = Rows.joined(keys, sizes, [weights / np.bincount(states, weights)[states]])
        return table_by(self.key, self.game, rows)

    def regrets(self) -> Rows:
        keys, sizes, regrets = self._regrets()
        return Rows.joined(keys, sizes, [regrets])

    def _regrets(self) -> tuple[Array, Array, Array]:
        """Each state's key and number of actions, and all their regrets, end to end."""
        table = self.arrays()
        sizes = table["actions"].astype(np.int64)
        shifts = np.repeat(table["start"] - (np.cumsum(sizes) - sizes), sizes)
        return table["key"], sizes, table["cells"][shifts + np.arange(len(shifts))]

    def measure(self) -> Measurement:
        policy = self.average_policy()
        tree = self._tree = self._tree or best_response.exact_tree(self.game, policy.key)
        return best_response.measure(tree, best_response.strategy_of(tree, policy.tabulate()))

    def arrays(self) -> dict[str, Array]:
        status = self._status
        counts = np.array([status.iterations, status.chapters], np.int64)
        random = np.array([status.random.state], np.uint64)
        return {"counts": counts, "random": random, **tables.table_arrays(self._table)}

    def restore(self, saved: files.Saved) -> None:
        self._status.iterations, self._status.chapters = saved.array("counts", np.int64, (2,))
        self._status.random.state = saved.array("random", np.uint64, (1,))[0]
        self._table = tables.read_table(saved)


class ExternalMccfr(_Mccfr):
    """Monte Carlo CFR that tries all of one player's actions, and samples the other moves."""

    name = "external_mccfr"

    def __init__(
        self, game: pyspiel.Game, seed: int, key: str = DEFAULT_KEY, memory_mb: float | None = None
    ) -> None:
        super().__init__(game, seed, key, memory_mb, 0.0)
        self._values, self._whole_match = tables.new_table(), (self.key, self._sampler)
        # Where a hand's words are its observation, all that it forgets is earlier hands.
        can_forget = self.key != BY_INFORMATION_STATE or self._engine.record.recent.rows
        is_short = isinstance(self.key, Abstraction) and self._is_small
        if can_forget and not is_short and has_fresh_hands(self._engine):
            self._sampler = self._sampler._replace(key=BY_OBSERVATION, by_hand=True)
            self.key = self.key if isinstance(self.key, Abstraction) else BY_OBSERVATION
            if not self._is_small:
                self.schedule = self.schedule._replace(default_seconds=MATCH_SECONDS)

    def _sample(self, sampler: kernels.Sampler, most: int) -> None:
        room = 1, 2 * self.game.num_players()
        self._values = tables.with_room(self._values, *room, math.inf) or self._values
        sample_externally(
            self._engine.record, self._stack, self._table, self._values, sampler, most
        )

    def arrays(self) -> dict[str, Array]:
        values = tables.table_arrays(self._values, _VALUES) if self._sampler.by_hand else {}
        return super().arrays() | values

    def restore(self, saved: files.Saved) -> None:
        """A checkpoint without values is of a run that walks the whole match, and goes on so."""
        super().restore(saved)
        if f"{_VALUES}key" in saved.names:
            self._values = tables.read_table(saved, _VALUES)
        else:
            self.key, self._sampler = self._whole_match


class OutcomeMccfr(_Mccfr):
    """Monte Carlo CFR that samples one game for each player."""

    name = "outcome_mccfr"

    def __init__(
        self,
        game: pyspiel.Game,
        seed: int,
        key: str = DEFAULT_KEY,
        exploration: float = EXPLORATION,
        memory_mb: float | None = None,
    ) -> None:
        super().__init__(game, seed, key, memory_mb, checked_exploration(exploration))

    def _sample(self, sampler: kernels.Sampler, most: int) -> None:
        sample_outcomes(self._engine.record, self._stack, self._table, sampler, most)


@compiled
def _average(table: tables.Table, rows: Rows) -> tuple[int, int]:
    """Writes the states that have an average strategy. Returns how many, and their actions."""
    states = used = 0
    for index in range(len(table.slots)):
        slot = table.slots[index]
        first, total = np.int64(slot.start) + np.int64(slot.actions), 0.0
        for action in range(np.int64(slot.actions)):
            total += table.cells[first + action]
        if total > 0:
            # The slots are nearly in order, so inserting is the quickest sort.
            place = states
            while place > 0 and rows.keys[place - 1] > slot.key:
                rows.keys[place], rows.starts[place] = rows.keys[place - 1], rows.starts[place - 1]
                place -= 1
            rows.keys[place], rows.starts[place] = slot.key, used
            for action in range(np.int64(slot.actions)):
                rows.probabilities[used + action] = table.cells[first + action] / total
            states, used = states + 1, used + int(slot.actions)
    return states, used
