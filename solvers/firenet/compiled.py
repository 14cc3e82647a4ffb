"""FIRENET on NumPy arrays, with compiled twins of the two proximal steps: one pass each, in place."""

import math
from itertools import cycle
from typing import Any

import numpy as np
from numba import njit

from ..inputs import Matrix, as_array, is_operator
from .kernels import Kernels, Map
from .model import Model

# Enough to vectorise. Reciprocals stay exact, so an entry below its threshold becomes exactly zero.
_compile = njit(cache=True, nogil=True, error_model="numpy", fastmath={"nnan", "nsz", "reassoc", "contract"})


def common_arrays(given: dict[str, Any], is_complex: bool) -> list[np.ndarray]:
    """The values as finite contiguous arrays of one type."""
    arrays = [as_array(value, name) for name, value in given.items()]
    dtype = np.result_type(complex if is_complex else float, *arrays)
    return [np.asarray(array, dtype, order="C") for array in arrays]


def kernels_for(model: Model, y: np.ndarray, count: int) -> Kernels:
    """Kernels for `count` rows of the type of y. They own scratch space, so each call gets its own."""
    if model.is_ours:
        maps = _planned_maps(model.A, y.dtype, count)
    else:
        maps = model.kept((y.dtype,), lambda: row_maps(model.A, y.dtype))
    return CompiledKernels(np, *maps, model.penalties, model.thresholds, model.L)


def row_maps(A: Matrix, dtype: np.dtype) -> tuple[Map, Map]:
    """A and A* on the rows of an array."""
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


def _planned_maps(A: Matrix, dtype: np.dtype, count: int) -> tuple[Map, Map]:
    """Products into fixed buffers. The iteration holds Ax and its predecessor, so two of those take turns."""
    from ..operators.stage import workspace

    plan, (m, N) = A.plan(dtype, count), A.shape
    products, gradient = cycle([workspace(count, m, dtype) for _ in range(2)]), workspace(count, N, dtype)
    return lambda x: plan.forward(x, next(products)), lambda u: plan.adjoint(u, gradient)


class CompiledKernels(Kernels):
    def zeros(self, like: np.ndarray) -> np.ndarray:
        return np.zeros(like.shape, like.dtype)

    def primal(self, x: np.ndarray, gradient: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _shrink(x, gradient, total, self.thresholds, 1 / self.L)
        return x, total

    def dual(self, u: np.ndarray, Ax: np.ndarray, previous: np.ndarray, y: np.ndarray) -> np.ndarray:
        _project(u, Ax, previous, y, 1 / self.L)
        return u


@_compile
def _shrink(
    x: np.ndarray, gradient: np.ndarray, total: np.ndarray, thresholds: np.ndarray, step: float
) -> None:
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            v = x[i, j] - step * gradient[i, j]
            size = math.sqrt(v.real * v.real + v.imag * v.imag)
            v *= 1 - thresholds[j] / max(size, thresholds[j])
            x[i, j] = v
            total[i, j] += v


@_compile
def _project(u: np.ndarray, Ax: np.ndarray, previous: np.ndarray, y: np.ndarray, step: float) -> None:
    for i in range(u.shape[0]):
        square = 0.0
        for j in range(u.shape[1]):
            v = u[i, j] + step * (2.0 * Ax[i, j] - previous[i, j] - y[i, j])
            u[i, j] = v
            square += v.real * v.real + v.imag * v.imag
        if square > 1:
            factor = 1 / math.sqrt(square)
            for j in range(u.shape[1]):
                u[i, j] *= factor
