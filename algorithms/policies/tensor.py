"""A policy that is a function of tensors, and is asked about many states at once."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeGuard

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy
from scipy.sparse import csr_array

from skull_spiel.algorithms.policies.tabular import (
    MAX_TABULAR_HISTORIES,
    KeyedPolicy,
    Rows,
    choices,
    require_state_of,
)
from skull_spiel.algorithms.runtime.batches import VIEWS, GameBatch
from skull_spiel.algorithms.runtime.keys import key_of
from skull_spiel.algorithms.support import compiled_game, memory
from skull_spiel.algorithms.support.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.support.specs import read_choice
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.compiled_walk import Walker
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array

# How far a row may be from summing to 1. A softmax in float32 is well within this.
TOLERANCE = 1e-4
# How far two answers for one state may be apart. This allows for float32's rounding.
ROUNDING = 2e-5
STATES_A_CALL = 4096
# A dense batch has at most about this many entries.
MAX_DENSE_ENTRIES = 1 << 25


class TensorPolicy(Policy):
    """Your own network as an OpenSpiel `Policy`. Our calls ask it about many states at once.

    Args:
        game: A game, or a game string.
        function: Takes `observation` (games × size, float32) and `legal_action_mask` (games ×
            actions, booleans), for any number of games, and returns probabilities, games × actions.
            Those that are negative, not finite, on illegal actions or not summing to 1 get an
            error that names the state.
        view: The tensor that it reads: `"observation"`, `"information_state"` or, in our games,
            `"position"`, which is the observation without its piece `recent`.
        sparse: Whether `observation` is a SciPy CSR array, which is faster.
    """

    def __init__(
        self,
        game: GameLike,
        function: Callable[[Any, Array], Any],
        view: str = "observation",
        sparse: bool = False,
    ) -> None:
        game = as_game(game)
        compiled_game.require_sequential(game)
        view = read_view(game, view)
        if not callable(function):
            raise TypeError(f"function must be callable, and a {type(function).__name__} is not")
        super().__init__(game, list(range(game.num_players())))
        self.function, self.view, self.sparse = function, view, bool(sparse)

    def action_probabilities(
        self, state: pyspiel.State, player_id: int | None = None
    ) -> dict[int, float]:
        actions = state.legal_actions() if player_id is None else state.legal_actions(player_id)
        if len(actions) < 2 or state.is_chance_node():
            return {action: 1 / len(actions) for action in actions}
        require_state_of(self.game, state)
        return dict(zip(actions, self.at_states([state])[0, actions].tolist(), strict=True))

    def at_states(self, states: Sequence[pyspiel.State]) -> Array:
        # The probabilities, by state and action.
        if compiled_game.is_ours(self.game):
            batch = GameBatch(compiled_game.engine_of(self.game), len(states))
            batch.restore(state.history() for state in states)
            return self.in_batch(batch, batch.rows)
        name = f"{self.view}_tensor"
        tensors = np.array([getattr(state, name)() for state in states], np.float32)
        legal = np.array([state.legal_actions_mask() for state in states], bool)
        return self._ask(csr_array(tensors), legal, lambda row: f"{states[row].history()}")

    def in_batch(self, batch: GameBatch, rows: Array) -> Array:
        # The same for these games of a batch.
        tensors, legal = batch.observe(rows, self.view), batch.games.legal[rows]
        return self._ask(tensors, legal, lambda row: repr(batch.text(rows[row], self.view)))

    def tabulated(self) -> KeyedPolicy:
        # A copy in our arrays, if the game's tree can be walked.
        game = self.game
        limit = building.most_histories(game, memory.default_budget())
        histories = compiled_game.is_ours(game) and histories_within(game, limit)
        if histories:
            return KeyedPolicy(game, self.rows_by_walk(histories, perfect_recall=True))
        keys, answers, waiting = [], [], choices(game)
        while states := list(itertools.islice(waiting, STATES_A_CALL)):
            for state, chances in zip(states, self.at_states(states), strict=True):
                answers.append(chances[state.legal_actions()])
                keys.append(key_of(state.information_state_string(), len(answers[-1])))
        return KeyedPolicy(game, Rows.joined(keys, list(map(len, answers)), answers))

    def table(self, *, reach: bool = False, values: bool = False, depth: int | None = None) -> Any:
        """Lists the policy, in a game or an opening of up to 5 million histories.

        Args:
            reach: Add the probability that play leads to each state, and put the likeliest first.
            values: Add each action's exact value. The whole game must be small enough.
            depth: Only the states in the players' first so many moves.

        Returns:
            A DataFrame with a row for each state with a choice, and a column for each action.
        """
        from skull_spiel.algorithms.policies.listing import policy_table

        is_small = histories_within(self.game, MAX_TABULAR_HISTORIES)
        return policy_table(self.game, self.tabulated() if is_small else self, reach, values, depth)

    def rows_by_walk(
        self, histories: int, perfect_recall: bool, openings: Iterable[Array] | None = None
    ) -> Rows:
        # For the whole game, or for one chapter from each of these positions.
        answers: list[Array] = []

        def visit(batch: GameBatch, rows: Array) -> None:
            answers.append(self._asked_twice(batch, rows)[batch.games.legal[rows]])

        engine = compiled_game.engine_of(self.game)
        walker = Walker(engine, histories, perfect_recall, openings is not None, visit)
        for position in [None] if openings is None else openings:
            list(walker.walk(position))
        found, _ = walker.result()
        return Rows.joined(found.keys, found.sizes, answers)

    def _asked_twice(self, batch: GameBatch, rows: Array) -> Array:
        """An exact figure is that of a table, so each state must have only one answer."""
        chances, order = self.in_batch(batch, rows), np.random.default_rng(0).permutation(len(rows))
        for part in filter(len, (*np.split(order, [len(rows) // 3]), order[:1])):
            gaps = abs(self.in_batch(batch, rows[part]) - chances[part]).max(axis=1)
            if gaps.max() > ROUNDING:
                state = batch.text(rows[part[gaps.argmax()]], self.view)
                raise ValueError(
                    f"the policy's function gave the state {state!r} two answers, {gaps.max():.2g} "
                    "apart. It must give a row the same answer each time, whatever else is in the "
                    "batch: turn off dropout and batch statistics, as PyTorch's eval() does"
                )
        return chances

    def _ask(self, tensors: csr_array, legal: Array, name_of: Callable[[int], str]) -> Array:
        step = len(legal) if self.sparse else max(1, MAX_DENSE_ENTRIES // tensors.shape[1])
        parts = [slice(first, first + step) for first in range(0, len(legal), step)]
        answers = [
            self._call(tensors[part] if parts[1:] else tensors, legal[part]) for part in parts
        ]
        chances = np.concatenate(answers)
        totals = chances.sum(axis=1, keepdims=True)
        for is_wrong, fault in (
            (~np.isfinite(totals), "are not finite"),
            (chances < 0, "are negative"),
            ((chances > 0) & ~legal, "are on illegal actions"),
            (abs(totals - 1) > TOLERANCE, "do not sum to 1"),
        ):
            if is_wrong.any():
                row = int(is_wrong.any(axis=1).argmax())
                given = {int(each): float(chances[row, each]) for each in chances[row].nonzero()[0]}
                raise ValueError(
                    f"the policy's probabilities {fault} at the state {name_of(row)}: it gave "
                    f"{given}, and the legal actions are {np.flatnonzero(legal[row]).tolist()}"
                )
        return chances / totals

    def _call(self, tensors: csr_array, legal: Array) -> Array:
        answer = self.function(tensors if self.sparse else tensors.toarray(), legal.copy())
        if hasattr(answer, "detach"):  # a PyTorch tensor, perhaps with a gradient or on a GPU
            answer = answer.detach().cpu()
        chances = np.asarray(answer).astype(np.float64)
        if chances.shape != legal.shape:
            raise ValueError(
                f"the policy's function must return probabilities of shape {legal.shape} "
                f"(games, actions), not {chances.shape}"
            )
        return chances

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<policy for {game}, a function of the {self.view} tensor>"


def is_batched(policy: object) -> TypeGuard[TensorPolicy]:
    """A subclass with its own `action_probabilities` may play otherwise than its function."""
    return getattr(type(policy), "action_probabilities", None) is TensorPolicy.action_probabilities


def read_view(game: pyspiel.Game, view: str) -> str:
    view = read_choice("view", view, VIEWS)
    if not (
        compiled_game.is_ours(game) or getattr(game.get_type(), f"provides_{view}_tensor", False)
    ):
        raise ValueError(f"{game} has no {view} tensor")
    return view
