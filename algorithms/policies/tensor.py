"""A policy that is a function of tensors, and is asked about many states at once."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np
import pyspiel
from scipy.sparse import csr_array

from skull_spiel.algorithms.arguments.checks import as_floats
from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.game_access.requirements import require_sequential
from skull_spiel.algorithms.gpu.choice import gpu_named
from skull_spiel.algorithms.policies.base import ASKED_AGAIN, QuickPolicy
from skull_spiel.algorithms.policies.walked import walked
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import VIEWS, AnyBatch
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.games.core.contract import Array

if TYPE_CHECKING:
    from skull_spiel.algorithms.gpu.device import Device

# How far a row may be from summing to 1. A softmax in float32 is well within this.
TOLERANCE = 1e-4
# A dense batch has at most about this many entries. It is quickest if it fits the processor's
# cache, but a call costs too, so it has some rows at least.
MAX_DENSE_ENTRIES, CACHED_ENTRIES, LEAST_ROWS = 1 << 25, 1 << 19, 256


@pickled_by_name
class TensorPolicy(QuickPolicy):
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
        device: With `"cuda"`, the function is handed dense PyTorch tensors on [the GPU](gpu.md).
    """

    _gpu: "Device | None" = None

    def __init__(
        self,
        game: GameLike,
        function: Callable[[Any, Array], Any],
        view: str = "observation",
        sparse: bool = False,
        device: str = "cpu",
    ) -> None:
        game = as_game(game)
        require_sequential(game)
        view = read_view(game, view)
        if not callable(function):
            raise TypeError(f"function must be callable, and a {type(function).__name__} is not")
        if (gpu := gpu_named(device)) and sparse:
            raise ValueError("on a GPU the tensors are dense: leave out sparse")
        super().__init__(game)
        self._gpu = gpu
        self.function, self.view, self.sparse = function, view, bool(sparse)

    def in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        tensors, legal = batch.observe(rows, self.view), batch.legal[rows]
        tensors = self._gpu.sparse(tensors) if self._gpu else tensors
        return self._answer(tensors, legal, lambda row: batch.text(rows[row], self.view))

    def on_kept_tree(self, players: Collection[int] | None) -> tuple[Tree, Array] | None:
        if not (self.is_compiled and (game := walked(self.game, self.view))):
            return None
        answers, samples = [np.ones(1)], len(game.tree.keys) > limits.QUICK
        try:
            for tensors, movers, legal in game.questions(self._gpu):
                if (asked := np.isin(movers, list(players or self.player_ids))).all():
                    chances = self._answer_twice(tensors, legal, samples)
                else:
                    chances = legal / legal.sum(axis=1, keepdims=True)
                    if asked.any():
                        chances[asked] = self._answer_twice(tensors[asked], legal[asked], samples)
                answers.append(chances[legal])
        except ValueError:
            return None  # a new walk meets the fault again, and can name its state
        return game.tree, np.concatenate(answers)[game.places]

    def _answer_twice(self, tensors: csr_array, legal: Array, samples: bool) -> Array:
        def ask(places: Array) -> Array:
            some = tensors if len(places) == len(legal) > ASKED_AGAIN else tensors[places]
            return self._answer(some, legal[places], str)

        return self.asked_twice(ask, len(legal), str, samples)

    def _answer(self, tensors: csr_array, legal: Array, name_of: Callable[[int], str]) -> Array:
        entries = min(max(CACHED_ENTRIES, LEAST_ROWS * tensors.shape[1]), MAX_DENSE_ENTRIES)
        step = max(1, (MAX_DENSE_ENTRIES if self._gpu else entries) // tensors.shape[1])
        if self.sparse:
            chances = self._call(tensors, legal)
        else:
            parts = (slice(first, first + step) for first in range(0, len(legal), step))
            chances = np.concatenate(
                [self._call(tensors[part].toarray(), legal[part]) for part in parts]
            )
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
                    f"the policy's probabilities {fault} at the state {name_of(row)!r}: it gave "
                    f"{given}, and the legal actions are {np.flatnonzero(legal[row]).tolist()}"
                )
        return chances / totals

    def _call(self, tensors: object, legal: Array) -> Array:
        mask = self._gpu.tensor(legal) if self._gpu else legal.copy()
        answer = self.function(tensors, mask)
        if str(getattr(answer, "dtype", "")).endswith("float16"):
            raise ValueError(
                f"the policy's function returned {answer.dtype}, which is too coarse for "
                "probabilities: take the softmax in float32, as in logits.float().softmax(1)"
            )
        chances = as_floats(answer).copy()  # it may fill one buffer again and again
        if chances.shape != legal.shape:
            raise ValueError(
                f"the policy's function must return probabilities of shape {legal.shape} "
                f"(games, actions), not {chances.shape}"
            )
        return chances

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<policy for {game}, a function of the {self.view} tensor>"


def read_view(game: pyspiel.Game, view: str) -> str:
    view = read_choice("view", view, VIEWS)
    if not getattr(game.get_type(), f"provides_{view}_tensor", compiled_game.is_ours(game)):
        raise ValueError(f"{game} has no {view} tensor")
    return view
