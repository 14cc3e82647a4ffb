"""What all FIRENETs on one problem share: A, λw and L, and how a caller's arrays meet them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import Matrix, as_array, as_matrix, as_parameter, as_weights, is_operator
from .kernels import Array, Kernels, Map
from .norm import step_norm


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


@dataclass(frozen=True)
class Batch:
    """Measurements and starts as the rows of two arrays of one type, and the leading shape they came in."""

    kernels: Kernels
    y: Array
    x: Array
    shape: tuple[int, ...]
    warm: bool = True

    def vectors(self, rows: Array) -> Array:
        return rows.reshape(*self.shape, rows.shape[-1])

    def numbers(self, column: Array) -> Array:
        return column.reshape(self.shape)[()]


class Model:
    """The square-root LASSO ‖Az − y‖ + λ‖z‖_w without its y."""

    def __init__(self, A: Matrix, lam: float, weights: Any, L: float | None) -> None:
        self.A = as_matrix(_constant(A, "A"))
        self.lam = as_parameter(lam, "lam", positive=True)
        self.weights = as_weights(_constant(weights, "weights"), self.A.shape[1])
        self.L = step_norm(self.A, L)
        self._kernels: dict[Any, Kernels] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_kernels": {}}

    def batch(self, y: Any, start: Any = None, name: str = "start") -> Batch:
        """Validate y and the start (zero by default), and choose the kernels that suit them."""
        m, N = self.A.shape
        given = {"y": y} if start is None else {"y": y, name: start}
        is_complex = np.dtype(self.A.dtype).kind == "c"
        if is_tensor(y) or is_tensor(start):
            from .tensors import common_tensors, tensor_kernels

            arrays = common_tensors(given, is_complex)
            kernels = self._cached((arrays[0].dtype, arrays[0].device), tensor_kernels)
        else:
            arrays = [as_array(value, label) for label, value in given.items()]
            dtype = np.result_type(complex if is_complex else float, *arrays)
            arrays = [np.ascontiguousarray(array, dtype) for array in arrays]
            kernels = self._cached((dtype,), _array_kernels)
        shape = _leading_shape(arrays[0], "y", m, "rows")
        y = arrays[0].reshape(-1, m)
        if start is None:
            zero = kernels.xp.zeros((len(y), N), dtype=y.dtype, device=y.device)
            return Batch(kernels, y, zero, shape, warm=False)
        starts, x = _leading_shape(arrays[1], name, N, "columns"), arrays[1].reshape(-1, N)
        if len(y) == 1 < len(x):
            return Batch(kernels, kernels.xp.tile(y, (len(x), 1)), x, starts)
        if len(x) == 1:
            return Batch(kernels, y, kernels.xp.tile(x, (len(y), 1)), shape)
        if starts != shape:
            raise ValueError(f"{name} is a batch of shape {starts}, but y is a batch of shape {shape}")
        return Batch(kernels, y, x, shape)

    def _cached(self, key: tuple, build: Callable[..., Kernels]) -> Kernels:
        if key not in self._kernels:
            self._kernels[key] = build(self, *key)
        return self._kernels[key]


def _constant(value: Any, name: str) -> Any:
    if not is_tensor(value):
        return value
    if value.requires_grad:
        raise ValueError(f"{name} is a constant of the network and gets no gradient; pass {name}.detach()")
    return value.to_dense().numpy(force=True)


def _leading_shape(array: Array, name: str, length: int, counted: str) -> tuple[int, ...]:
    shape = tuple(array.shape)
    if shape[-1:] == (length,):
        return shape[:-1]
    if shape == (length, 1):
        return ()
    hint = (
        f"; a batch has one vector a row, so pass {name}.T" if len(shape) == 2 and shape[0] == length else ""
    )
    raise ValueError(
        f"{name} has shape {shape}, but needs one entry for each of the {length} {counted} of A{hint}"
    )


def _array_kernels(model: Model, dtype: np.dtype) -> Kernels:
    from .compiled import CompiledKernels

    penalties = model.lam * model.weights
    return CompiledKernels(np, *row_maps(model.A, dtype), penalties, penalties / model.L, model.L)


def row_maps(A: Matrix, dtype: np.dtype) -> tuple[Map, Map]:
    """A and A* on the rows of a NumPy array."""
    if is_operator(A):
        return _each_row(A.matvec, A.shape[0]), _each_row(A.rmatvec, A.shape[1])
    A = A.astype(dtype, copy=False)
    transpose, conjugate = A.T, A.conj() if dtype.kind == "c" else A
    if isinstance(A, np.ndarray):
        return lambda x: x.dot(transpose), lambda u: u.dot(conjugate)
    adjoint = conjugate.T
    return lambda x: np.ascontiguousarray((A @ x.T).T), lambda u: np.ascontiguousarray((adjoint @ u.T).T)


def _each_row(product: Map, length: int) -> Map:
    def apply(rows: np.ndarray) -> np.ndarray:
        # Always a copy: a foreign operator may return its input, or one buffer again and again.
        out = np.empty((len(rows), length), rows.dtype)
        for i, row in enumerate(rows):
            out[i] = product(row)
        return out

    return apply
