"""The actor and the critic: perceptrons that read a sparse tensor as the places of its ones."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from skull_spiel.algorithms.learning.sparse import FLOATS, Dense, Ones, SomeOutputs, SumOfRows
from skull_spiel.algorithms.policies.network import Layer
from skull_spiel.games.core.contract import Array

# Each first-layer unit starts as a sum of a few dozen weights of this size.
FIRST_LAYER_SCALE = 0.1
# So that play starts uniform, and values start at zero.
LAST_LAYER_SCALE = 0.01


class Network(nn.Module):
    def __init__(self, sizes: Sequence[int], generator: torch.Generator) -> None:
        """`sizes` runs from the input's to the output's."""
        super().__init__()
        shapes = list(itertools.pairwise(sizes))
        scales = [FIRST_LAYER_SCALE, *((2 / size) ** 0.5 for size in sizes[1:-2]), LAST_LAYER_SCALE]
        self.weights = nn.ParameterList(
            scale * torch.randn(shape, generator=generator, **FLOATS)
            for shape, scale in zip(shapes, scales, strict=True)
        )
        self.biases = nn.ParameterList(torch.zeros(size, **FLOATS) for size in sizes[1:])

    def forward(self, ones: Ones | Dense, outputs: Array | None = None) -> Tensor:
        """Every output, or those that each tensor's row of `outputs` names."""
        weights, biases, values = self.weights[-1], self.biases[-1], self._hidden_layers(ones)[-1]
        if isinstance(outputs, np.ndarray) and weights.is_cpu:
            return SomeOutputs.apply(values, weights, biases, outputs)
        values = torch.addmm(biases, values, weights)
        if outputs is None:
            return values
        return values.gather(1, torch.as_tensor(outputs, device=values.device).clamp(min=0).long())

    def _hidden_layers(self, ones: Ones | Dense) -> list[Tensor]:
        (weights, biases), *hidden, _ = zip(self.weights, self.biases, strict=True)
        if isinstance(ones, Dense):
            values = torch.addmm(biases, ones.rows.float(), weights)
        elif weights.is_cpu:
            values = SumOfRows.apply(weights, biases, ones)
        else:
            places, starts = (torch.as_tensor(each, device=weights.device) for each in ones)
            values = nn.functional.embedding_bag(places, weights, starts[:-1], mode="sum") + biases
        layers = [values.relu_()]
        for weights, biases in hidden:
            layers.append(torch.addmm(biases, layers[-1], weights).relu_())
        return layers

    def mean_inputs(self, ones: Ones | Dense) -> list[Tensor]:
        """Each layer's, over these tensors."""
        means = [ones.mean(len(self.weights[0])).to(self.weights[0])]
        return means + [values.mean(dim=0) for values in self._hidden_layers(ones)]

    @contextlib.contextmanager
    def centred(self, mean_inputs: Sequence[Tensor]) -> Iterator[None]:
        """Within this, the weights and their gradients are those of inputs less their means.

        Inputs are never negative, so a plain step moves all of a unit's weights the same way, and
        most units soon stop firing for good. Centring (Schraudolph, 1998) prevents that.
        """
        layers = list(zip(self.weights, self.biases, mean_inputs, strict=True))
        for weights, biases, mean in layers:
            weights.grad.addr_(mean, biases.grad, alpha=-1)
            biases.detach().add_(mean @ weights.detach())
        yield
        for weights, biases, mean in layers:
            biases.detach().sub_(mean @ weights.detach())

    def fill(self, layers: Sequence[Layer]) -> None:
        for weights, biases, layer in zip(self.weights, self.biases, layers, strict=True):
            weights.detach().copy_(torch.tensor(layer.weights))
            biases.detach().copy_(torch.tensor(layer.biases))

    def layers(self) -> list[Layer]:
        pairs = zip(self.weights, self.biases, strict=True)
        return [Layer(*(each.detach().cpu().numpy().copy() for each in pair)) for pair in pairs]


def device_named(name: str) -> torch.device:
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:
        raise ValueError(f"PyTorch cannot use the device {name!r}: {error!s:.200}") from None


@contextlib.contextmanager
def own_settings(threads: int) -> Iterator[None]:
    """Whatever the caller's are: no gradients unless asked for, no inference mode and no autocast.

    PyTorch's threads spin while they wait for each other, so one busy core stalls them all.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with (
            torch.inference_mode(False),
            torch.no_grad(),
            torch.autocast("cpu", enabled=False),
            torch.autocast("cuda", enabled=False),
        ):
            yield
    finally:
        torch.set_num_threads(before)
