"""Turn what callers pass into validated float64 or complex128 data, without modifying it."""

import math
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

# An array, a scipy.sparse array or a LinearOperator. Naming SciPy's types here would import it for everyone.
Matrix: TypeAlias = Any


def is_sparse(A: Matrix) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(A)


def is_operator(A: Matrix) -> bool:
    return hasattr(A, "matvec") and hasattr(A, "rmatvec")


def adjoint_product(A: Matrix, u: np.ndarray) -> np.ndarray:
    """A*u, without a conjugated copy of A."""
    if is_operator(A):
        return A.H @ u
    return (A.T @ u.conj()).conj()


def as_array(value: ArrayLike, name: str) -> np.ndarray:
    """A finite float64 or complex128 array, which shares memory with `value` where it can."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill or remove them")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biufc":
        raise ValueError(f"{name} must hold numbers, but its dtype is {array.dtype}")
    array = array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, copy=False)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        kind = "NaN" if np.isnan(np.atleast_1d(array)[tuple(index)]) else "infinity"
        raise ValueError(f"{name} contains {kind} at index {index}")
    return array


def as_matrix(A: Matrix, name: str = "A") -> Matrix:
    """A dense array, a compressed sparse array, or the operator as it is."""
    if is_sparse(A):
        import scipy.sparse

        if A.ndim == 2:
            A = scipy.sparse.csr_array(A) if A.format == "csr" else scipy.sparse.csc_array(A)
            A = A.astype(as_array(A.data, f"the stored data of {name}").dtype, copy=False)
    elif not is_operator(A):
        A = as_array(A, name)
    if len(A.shape) != 2 or 0 in A.shape:
        raise ValueError(f"{name} must be a matrix with at least one row and column, but has shape {A.shape}")
    return A


def as_vector(value: ArrayLike, name: str, length: int, counted: str) -> np.ndarray:
    """A vector with one entry for each of the `length` things `counted`. A single row or column is a vector."""
    array = as_array(value, name)
    if array.size != length or array.ndim > 2 or max(array.shape, default=1) != length:
        raise ValueError(f"{name} has shape {array.shape}, but needs one entry for each of the {length} {counted}")
    return array.reshape(length)


def as_columns(value: ArrayLike, name: str, rows: int, counted: str) -> np.ndarray:
    """A matrix with `rows` rows. A vector is one column."""
    array = as_array(value, name)
    if array.ndim not in (1, 2) or array.shape[0] != rows or array.size == 0:
        raise ValueError(f"{name} has shape {array.shape}, but needs one row for each of the {rows} {counted}")
    return array.reshape(rows, -1)


def as_weights(weights: ArrayLike | None, length: int) -> np.ndarray:
    if weights is None:
        return np.ones(length)
    w = as_vector(weights, "weights", length, "columns of A")
    if w.dtype.kind == "c":
        raise ValueError("weights must be real and positive, but are complex")
    if w.min() <= 0:
        raise ValueError(f"weights must be positive, but weights[{w.argmin()}] is {w.min():g}")
    return w


def as_parameter(value: Any, name: str, *, positive: bool = False) -> float:
    """A finite real number that is non-negative, or `positive`."""
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be one real number, but is {value!r}")
    number = float(array.item())
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, but is {'NaN' if math.isnan(number) else 'infinity'}")
    if number < 0 or (positive and number == 0):
        wanted, found = "positive" if positive else "non-negative", "negative" if number else "zero"
        raise ValueError(f"{name} must be {wanted}, but is {found} ({number:g})")
    return number
