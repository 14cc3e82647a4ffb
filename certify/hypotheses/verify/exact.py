"""Null vectors in integer arithmetic, for ties and for matrices with dependent rows."""

import math
from fractions import Fraction

import numpy as np
from flint import fmpz_mat

from ..levels import Levels

MAX_WORK = 3e10  # rows · columns · rank² · bits, which takes a few seconds
EXTRA_BITS = 64


def exact_squares(A: np.ndarray, v: np.ndarray) -> list[int] | None:
    """The squared moduli of a null vector of A, or None if that is too much work.

    Up to one factor, it agrees with v on the free columns of A's echelon form.
    """
    is_complex = np.iscomplexobj(A) or np.iscomplexobj(v)
    if is_complex:
        A, v = np.kron(A.real, np.eye(2)) + np.kron(A.imag, [[0, -1], [1, 0]]), np.c_[v.real, v.imag].ravel()
    work = A.size * min(A.shape) ** 2
    if work > MAX_WORK:
        return None
    rows = [_integers(row) for row in A]
    if work * max((entry.bit_length() for row in rows for entry in row), default=0) > MAX_WORK:
        return None
    matrix = fmpz_mat(*A.shape, [entry for row in rows for entry in row])
    echelon, denominator, rank = matrix.rref()
    # A pivot's row is `denominator` there and 0 on the other pivots, so this makes the row's product vanish.
    given = _integers(v)
    null, products = [denominator * entry for entry in given], echelon * fmpz_mat(len(v), 1, given)
    for i in range(rank):
        pivot = next(j for j in range(i, len(v)) if echelon[i, j])
        null[pivot] -= products[i, 0]
    if not (matrix * fmpz_mat(len(v), 1, null)).is_zero():
        return None
    squares = [int(entry) ** 2 for entry in null]
    return [a + b for a, b in zip(squares[::2], squares[1::2], strict=True)] if is_complex else squares


def _integers(values: np.ndarray) -> list[int]:
    """The least whole numbers in the same ratios."""
    ratios = [value.as_integer_ratio() for value in values.tolist()]
    scale = max(denominator for _, denominator in ratios)
    whole = [numerator * (scale // denominator) for numerator, denominator in ratios]
    divisor = math.gcd(*whole) or 1
    return [entry // divisor for entry in whole]


def breaks_exactly(levels: Levels, squares: list[int]) -> bool:
    """Whether v ≠ 0 and ξ‖v_Δ‖² ≥ ‖v_Δᶜ‖_w², given each |v_j|². Roots are rounded up, and whole ones are exact."""
    head, rest = 0, Fraction(0)
    for level, s, w in zip(levels.slices, levels.sparsities, levels.weights, strict=True):
        descending = sorted((square << 2 * EXTRA_BITS for square in squares[level]), reverse=True)
        head += sum(descending[:s])
        rest += Fraction(w) * sum(math.isqrt(square - 1) + 1 for square in descending[s:] if square)
    return head > 0 and sum(levels.shares) * head >= rest**2
