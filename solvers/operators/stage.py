"""The elementary linear maps from which an `Operator` is chained."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

# kernel(source, target) fills target. Both are C-contiguous, of one dtype, and hold one vector a row.
Kernel: TypeAlias = Callable[[np.ndarray, np.ndarray], object]
Tensor: TypeAlias = Any

CACHE_LINE = 64


def workspace(batch: int, length: int, dtype: np.dtype) -> np.ndarray:
    """An empty (batch, length) array that starts on a cache line, so that no vector load straddles two."""
    size = batch * length * dtype.itemsize
    raw = np.empty(size + CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(batch, length)


class Stage(ABC):
    """A linear map, unitary unless it says otherwise, with a compiled form and a form for torch tensors."""

    shape: tuple[int, int]
    is_complex = False
    norm_bound = 1.0
    orthonormal_rows = True
    orthonormal_columns = True
    in_place = False  # whether source and target may be one array

    @abstractmethod
    def kernels(self, dtype: np.dtype, batch: int) -> tuple[Kernel, Kernel]:
        """The map and its adjoint, with any scratch space that they need."""

    @abstractmethod
    def on_tensor(self, x: Tensor, adjoint: bool) -> Tensor:
        """The map or its adjoint on the rows of a 2-D tensor, in operations that run on any device."""

    def adjoint(self) -> "Stage":
        return Adjoint(self)


class Adjoint(Stage):
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.shape = stage.shape[::-1]
        self.is_complex, self.norm_bound, self.in_place = stage.is_complex, stage.norm_bound, stage.in_place
        self.orthonormal_rows, self.orthonormal_columns = stage.orthonormal_columns, stage.orthonormal_rows

    def kernels(self, dtype: np.dtype, batch: int) -> tuple[Kernel, Kernel]:
        return self.stage.kernels(dtype, batch)[::-1]

    def on_tensor(self, x: Tensor, adjoint: bool) -> Tensor:
        return self.stage.on_tensor(x, not adjoint)

    def adjoint(self) -> Stage:
        return self.stage
