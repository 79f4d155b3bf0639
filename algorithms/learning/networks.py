"""The actor and the critic: perceptrons that read a sparse tensor as the places of its ones."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from skull_spiel.algorithms.policies.network import Layer, add_rows
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

# Each first-layer unit starts as a sum of a few dozen weights of this size.
FIRST_LAYER_SCALE = 0.1
# So that play starts uniform, and values start at zero.
LAST_LAYER_SCALE = 0.01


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


class Network(nn.Module):
    def __init__(self, sizes: Sequence[int], generator: torch.Generator) -> None:
        """`sizes` runs from the input's to the output's."""
        super().__init__()
        shapes = list(itertools.pairwise(sizes))
        scales = [FIRST_LAYER_SCALE, *((2 / size) ** 0.5 for size in sizes[1:-2]), LAST_LAYER_SCALE]
        self.weights = nn.ParameterList(
            scale * torch.randn(shape, generator=generator)
            for shape, scale in zip(shapes, scales, strict=True)
        )
        self.biases = nn.ParameterList(torch.zeros(size) for size in sizes[1:])

    def forward(self, ones: Ones) -> Tensor:
        (weights, biases), *others = zip(self.weights, self.biases, strict=True)
        if weights.is_cpu:
            values = _SumOfRows.apply(weights, biases, ones)
        else:
            places, starts = (torch.as_tensor(each, device=weights.device) for each in ones)
            values = nn.functional.embedding_bag(places, weights, starts[:-1], mode="sum") + biases
        for weights, biases in others:
            values = torch.addmm(biases, values.relu_(), weights)
        return values

    def layers(self) -> list[Layer]:
        pairs = zip(self.weights, self.biases, strict=True)
        return [Layer(*(each.detach().cpu().numpy().copy() for each in pair)) for pair in pairs]


def device_named(name: str) -> torch.device:
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:
        raise ValueError(f"PyTorch cannot use the device {name!r}: {error!s:.200}") from None


class _SumOfRows(torch.autograd.Function):
    """`embedding_bag`, whose own gradient on a CPU takes longer than the rest of the network."""

    @staticmethod
    def forward(context: Any, weights: Tensor, biases: Tensor, ones: Ones) -> Tensor:
        context.ones, context.shape = ones, weights.shape
        sums = biases.repeat(len(ones.starts) - 1, 1)
        add_rows(weights.detach().numpy(), *ones, sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, by_sum: Tensor) -> tuple[Tensor, Tensor, None]:
        by_weight = torch.zeros(context.shape)
        _add_to_rows(by_weight.numpy(), context.ones, by_sum.contiguous().numpy())
        return by_weight, by_sum.sum(0), None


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
