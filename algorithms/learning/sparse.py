"""Sparse tensors, a first layer that reads them, and a last one that gives few of its outputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import FunctionCtx

from skull_spiel.algorithms.policies.network import add_rows, dot
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined

# Fills up a short row of outputs.
NO_OUTPUT = -1
# The caller may have set other defaults.
FLOATS = {"dtype": torch.float32, "device": "cpu"}


class Ones(NamedTuple):
    """Tensors of zeros and ones: the places of the ones, and where each tensor's start."""

    places: Array
    starts: Array

    @staticmethod
    def joined(parts: Sequence["Ones"]) -> "Ones":
        offsets = np.cumsum([0, *(len(part.places) for part in parts)], dtype=np.int32)
        starts = [part.starts[:-1] + offset for part, offset in zip(parts, offsets, strict=False)]
        places = np.concatenate([part.places for part in parts])
        return Ones(places, np.concatenate([*starts, offsets[-1:]]))

    def take(self, tensors: Array) -> "Ones":
        starts = np.zeros(len(tensors) + 1, np.int32)
        np.cumsum(np.diff(self.starts)[tensors], out=starts[1:])
        taken = Ones(np.empty(starts[-1], np.int32), starts)
        _take(self, tensors, taken)
        return taken

    def mean(self, size: int) -> Tensor:
        return torch.as_tensor(np.bincount(self.places, minlength=size) / (len(self.starts) - 1))

    def padded(self) -> Array:
        """A row of places for each tensor."""
        counts = np.diff(self.starts)
        rows = np.full((len(counts), counts.max()), NO_OUTPUT, np.int32)
        rows[np.arange(rows.shape[1]) < counts[:, None]] = self.places
        return rows


class Dense(NamedTuple):
    """The same on a GPU, where whole rows are quicker. A row of outputs is padded already."""

    rows: Tensor

    @staticmethod
    def joined(parts: Sequence["Dense"]) -> "Dense":
        return Dense(torch.cat([part.rows for part in parts]))

    def take(self, tensors: Array) -> "Dense":
        return Dense(self.rows[torch.as_tensor(tensors, device=self.rows.device)])

    def mean(self, size: int) -> Tensor:
        return self.rows.float().mean(dim=0)

    def padded(self) -> Tensor:
        return self.rows


class SumOfRows(torch.autograd.Function):
    """`embedding_bag`, whose own gradient on a CPU takes longer than the rest of the network."""

    @staticmethod
    def forward(context: FunctionCtx, weights: Tensor, biases: Tensor, ones: Ones) -> Tensor:
        context.ones, context.shape = ones, weights.shape
        sums = biases.repeat(len(ones.starts) - 1, 1)
        add_rows(weights.detach().numpy(), *ones, sums.numpy())
        return sums

    @staticmethod
    def backward(context: FunctionCtx, by_sum: Tensor) -> tuple[Tensor, Tensor, None]:
        by_weight = torch.zeros(context.shape, **FLOATS)
        _add_to_rows(by_weight.numpy(), context.ones, by_sum.contiguous().numpy())
        return by_weight, by_sum.sum(0), None


class SomeOutputs(torch.autograd.Function):
    """A linear layer for the legal actions alone, which are often few among hundreds."""

    @staticmethod
    def forward(
        context: FunctionCtx, inputs: Tensor, weights: Tensor, biases: Tensor, outputs: Array
    ) -> Tensor:
        rows, columns = inputs.detach().numpy(), weights.detach().T.contiguous().numpy()
        context.arrays, values = (rows, columns, outputs), biases.detach().numpy()[outputs]
        _add_products(rows, columns, outputs, values)
        return torch.from_numpy(values)

    @staticmethod
    def backward(context: FunctionCtx, by_value: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        inputs, columns, _ = context.arrays
        gradients = [
            torch.zeros(shape, **FLOATS) for shape in (inputs.shape, columns.shape, len(columns))
        ]
        arrays = (each.contiguous().numpy() for each in (by_value, *gradients))
        _spread_gradient(*context.arrays, *arrays)
        by_input, by_column, by_bias = gradients
        return by_input, by_column.T, by_bias, None


@compiled
def _add_products(inputs: Array, columns: Array, outputs: Array, values: Array) -> None:
    for tensor in range(len(outputs)):
        for index, output in enumerate(outputs[tensor]):
            if output == NO_OUTPUT:
                break
            values[tensor, index] += dot(inputs[tensor], columns[output])


@compiled
def _spread_gradient(
    inputs: Array,
    columns: Array,
    outputs: Array,
    by_value: Array,
    by_input: Array,
    by_column: Array,
    by_bias: Array,
) -> None:
    for tensor in range(len(outputs)):
        for index, output in enumerate(outputs[tensor]):
            if output == NO_OUTPUT:
                break
            gradient = by_value[tensor, index]
            _add_scaled(by_input[tensor], gradient, columns[output])
            _add_scaled(by_column[output], gradient, inputs[tensor])
            by_bias[output] += gradient


@inlined
def _add_scaled(total: Array, scale: float, row: Array) -> None:
    for unit in range(len(total)):
        total[unit] += scale * row[unit]


@compiled
def _add_to_rows(by_weight: Array, ones: Ones, by_sum: Array) -> None:
    for tensor in range(len(by_sum)):
        gradient = by_sum[tensor]
        for place in ones.places[ones.starts[tensor] : ones.starts[tensor + 1]]:
            row = by_weight[place]
            for unit in range(len(row)):
                row[unit] += gradient[unit]


@compiled
def _take(ones: Ones, tensors: Array, taken: Ones) -> None:
    for number in range(len(tensors)):
        source = ones.places[ones.starts[tensors[number]] : ones.starts[tensors[number] + 1]]
        target = taken.places[taken.starts[number] :]
        for index in range(len(source)):
            target[index] = source[index]
