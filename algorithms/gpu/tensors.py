"""Sparse tensors that stay on a GPU, and are made dense there."""

from dataclasses import dataclass

import torch
from torch import Tensor

from skull_spiel.games.core.contract import Array


@dataclass(frozen=True)
class DeviceTensors:
    """As much of a CSR array as a `TensorPolicy` needs. Short rows are padded with zeros."""

    places: Tensor
    entries: Tensor
    size: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.places), self.size

    def __getitem__(self, rows: Array | slice) -> "DeviceTensors":
        return DeviceTensors(self.places[rows], self.entries[rows], self.size)

    def toarray(self) -> Tensor:
        dense = torch.zeros(self.shape, dtype=torch.float32, device=self.places.device)
        return dense.scatter_add_(1, self.places.long(), self.entries.float())
