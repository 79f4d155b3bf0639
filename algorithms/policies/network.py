"""A trained network as a policy. It needs NumPy alone."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyspiel
from scipy.sparse import csr_array

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_identity import same_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.seating import Seating
from skull_spiel.algorithms.policies.tensor import TensorPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import (
    POSITION,
    VIEWS,
    AnyBatch,
    GameBatch,
    PolicyFunction,
    view_size,
)
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, scratch
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.cores import one_blas_thread

_LANES = 8
_SUMS = record_type(of=(np.float32, _LANES))


@pickled_by_name
class Layer(NamedTuple):
    # Inputs by outputs.
    weights: Array
    biases: Array


def arrays_of(layers: Sequence[Layer], prefix: str = "") -> dict[str, Array]:
    """By the names that files give them."""
    return {
        f"{prefix}{name}{number}": values
        for number, layer in enumerate(layers)
        for name, values in layer._asdict().items()
    }


@pickled_by_name
class Perceptron:
    """Layers with a ReLU between them, and a softmax over the legal actions."""

    def __init__(self, layers: Sequence[Layer], seating: Seating) -> None:
        self.seating = seating
        self.layers = [
            Layer(*(np.ascontiguousarray(a, np.float32) for a in each)) for each in layers
        ]

    def __call__(self, observation: csr_array, legal_action_mask: Array) -> Array:
        seats, values = self._first_layer(observation.indices, observation.indptr)
        with one_blas_thread():
            for weights, biases in self.layers[1:]:
                values = np.maximum(values, 0) @ weights + biases
        values = np.take_along_axis(values, self.seating.outputs[seats], axis=1)
        logits = np.where(legal_action_mask, values, -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def quickly(self, ones: Array, starts: Array, legal: Array) -> Array:
        """The same but for rounding, with a hidden layer. It works out only the legal actions."""
        _, *hidden, last = self.layers
        seats, values = self._first_layer(ones, starts)
        with one_blas_thread():
            for weights, biases in hidden:
                values = np.maximum(values, 0, out=values) @ weights
                values += biases
        chances = np.zeros(legal.shape, np.float32)
        np.maximum(values, 0, out=values)
        _softmax(values, self._by_output, last.biases, self.seating.outputs, seats, legal, chances)
        return chances

    def _first_layer(self, ones: Array, starts: Array) -> tuple[Array, Array]:
        """Whose view each tensor is, and the layer's values."""
        (weights, biases), seats = self.layers[0], self.seating.viewers(ones, starts)
        values = np.tile(biases, (len(seats), 1))
        add_rows(weights, self.seating.seen_from(seats, ones, starts), starts, values)
        return seats, values

    @functools.cached_property
    def _by_output(self) -> Array:
        return np.ascontiguousarray(self.layers[-1].weights.T)


@compiled
def add_rows(weights: Array, ones: Array, starts: Array, sums: Array) -> None:
    """Adds `tensors @ weights` to the sums, for tensors that are given by their ones."""
    for tensor in range(len(sums)):
        total, places = sums[tensor], ones[starts[tensor] : starts[tensor + 1]]
        # Four rows a pass, as storing the total takes longer than adding to it.
        while len(places) >= 4:
            first, second = weights[places[0]], weights[places[1]]
            third, fourth = weights[places[2]], weights[places[3]]
            for unit in range(len(total)):
                total[unit] = total[unit] + first[unit] + second[unit] + third[unit] + fourth[unit]
            places = places[4:]
        for one in places:
            row = weights[one]
            for unit in range(len(total)):
                total[unit] += row[unit]


@compiled
def _softmax(
    inputs: Array,
    by_output: Array,
    biases: Array,
    outputs: Array,
    seats: Array,
    legal: Array,
    chances: Array,
) -> None:
    """The last layer, for the legal actions."""
    options = scratch(OPTIONS)
    for game in range(len(inputs)):
        count, highest, total = 0, -math.inf, 0.0
        for action in range(legal.shape[1]):
            options.actions[count] = action
            count += legal[game, action]
        for index in range(count):
            output = outputs[seats[game], options.actions[index]]
            options.chances[index] = biases[output] + dot(inputs[game], by_output[output])
            highest = max(highest, options.chances[index])
        for index in range(count):
            options.chances[index] = math.exp(options.chances[index] - highest)
            total += options.chances[index]
        for index in range(count):
            chances[game, options.actions[index]] = options.chances[index] / total


@compiled
def dot(first: Array, second: Array) -> float:
    """Several sums run side by side, as one would have to wait for each addition."""
    sums, whole = blank(_SUMS).of, len(first) // _LANES * _LANES
    for start in range(0, whole, _LANES):
        ones, others = first[start:], second[start:]
        for lane in range(_LANES):
            sums[lane] += ones[lane] * others[lane]
    total = 0.0
    for lane in range(_LANES):
        total += sums[lane]
    for index in range(whole, len(first)):
        total += first[index] * second[index]
    return total


@pickled_by_name
class NetworkPolicy(TensorPolicy):
    """`training` records how it was made: the options, the seed and the steps."""

    FORMAT, VERSION = "network", 2

    def __init__(
        self,
        game: pyspiel.Game,
        layers: Sequence[Layer],
        view: str,
        training: files.Facts,
        seating: Seating | None = None,
    ) -> None:
        seating = seating or Seating.absolute(compiled_game.engine_of(game).definition)
        self._perceptron, self.training = Perceptron(layers, seating), dict(training)
        super().__init__(game, self._perceptron, view, sparse=True)

    @property
    def layers(self) -> list[Layer]:
        return self._perceptron.layers

    @property
    def seating(self) -> Seating:
        return self._perceptron.seating

    @property
    def shape(self) -> dict[str, object]:
        """The options of `ppo` that make such a network."""
        width, depth = len(self.layers[0].biases), len(self.layers) - 1
        return {"width": width, "depth": depth, "view": self.view}

    def for_search(self) -> PolicyFunction:
        """Without the checks of `in_batch`, which would cost more than the network."""
        return self._quickly if len(self.layers) > 1 else self.in_batch

    def _quickly(self, batch: AnyBatch, rows: Array) -> Array:
        assert isinstance(batch, GameBatch)
        return self._perceptron.quickly(*batch.ones(rows, self.view), batch.legal[rows])

    def for_game(self, game: pyspiel.Game) -> BatchedPolicy:
        """The position shows the score, so a network that reads it can start from any."""
        is_other = not same_game(self.game, game) and self.view == POSITION
        if not (is_other and same_game(self.game, game, but_for_start=True)):
            return super().for_game(game)
        moved = NetworkPolicy(game, self.layers, self.view, self.training, self.seating)
        return moved.stamped(self.stamp)

    def write(self, path: PathLike) -> None:
        arrays = arrays_of(self.layers) | self.seating.arrays()
        facts = {"view": self.view, "training": self.training}
        files.save(path, self.FORMAT, self.VERSION, self.game, arrays, facts, compress=True)

    @staticmethod
    def read(saved: files.Saved) -> "NetworkPolicy":
        view, training = saved.facts.get("view"), saved.facts.get("training")
        saved.require(view in VIEWS and isinstance(training, dict), "its header is incomplete")
        engine = compiled_game.engine_of(saved.game)
        seating = Seating.read(saved, engine.definition)
        inputs, layers = view_size(engine, str(view)), []
        in_layers = [name for name in saved.names if name.startswith("weights")]
        for number in range(max(1, len(in_layers))):
            biases = saved.array(f"biases{number}", np.float32)
            weights = saved.array(f"weights{number}", np.float32, (inputs, len(biases)))
            layers.append(Layer(weights, biases))
            inputs = len(biases)
        saved.require(inputs == saved.game.num_distinct_actions(), "it has the wrong actions")
        return NetworkPolicy(saved.game, layers, str(view), training or {}, seating)

    def __repr__(self) -> str:
        steps = self.training.get("steps", 0)
        game = short_name(self.game)
        return f"<network for {game}, on the {self.view} view, trained for {steps:,} steps>"
