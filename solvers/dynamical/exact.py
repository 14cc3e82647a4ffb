"""The rank of the samples with no rounding at all.

A double is an integer times a power of two, so A has an exact image modulo an odd prime. Full rank there proves
full rank. A lower rank can be an accident of the prime, about once in a million, so a second prime must repeat it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..inputs import Matrix, is_sparse

MAX_DENOMINATOR = 360


@dataclass(frozen=True, eq=False)
class Span:
    """`ranks[k]` is the rank of the first k+1 steps. It stops growing for good at the last entry.

    `invisible` is a vector of small integers whose samples all vanish, if one was found.
    """

    ranks: list[int]
    invisible: np.ndarray | None = None


def exact_span(A: Matrix, sites: np.ndarray) -> Span:
    primes = _primes(A.shape[0])
    first = _span(A, sites, next(primes))
    if first.ranks[-1] == A.shape[0]:
        return first
    second = _span(A, sites, next(primes))
    if (
        first.invisible is not None
        and second.invisible is not None
        and (first.invisible == second.invisible).all()
    ):
        return first
    return Span(max(first.ranks, second.ranks, key=lambda ranks: ranks[-1]))


def _primes(states: int) -> Iterator[int]:
    """Primes at which −1 is a square, and so small that BLAS computes inner products of residues exactly."""
    for p in range(math.isqrt(2**53 // (states + 1)) // 4 * 4 - 3, 0, -4):
        if (p % np.arange(3, math.isqrt(p) + 1)).all():
            yield p


def _residues(A: Matrix, p: int) -> Matrix:
    if is_sparse(A):
        return type(A)((_residues(A.data, p), A.indices, A.indptr), A.shape)
    if np.iscomplexobj(A):
        i = next(root for base in range(2, p) if (root := pow(base, p // 4, p)) ** 2 % p == p - 1)
        return (_residues(A.real, p) + i * _residues(A.imag, p)) % p
    fractions, exponents = np.frexp(A)
    lowest = int(exponents.min(initial=0))
    powers = np.array([pow(2, e - 53, p) for e in range(lowest, int(exponents.max(initial=0)) + 1)])
    return (np.ldexp(fractions, 53).astype(np.int64) % p * powers[exponents - lowest] % p).astype(float)


def _span(A: Matrix, sites: np.ndarray, p: int) -> Span:
    """A site whose row adds nothing at one step adds nothing later, so about n rows are ever formed."""
    n, transposed = A.shape[0], _residues(A, p).T
    echelon, ranks = _Echelon(n, p), []
    rows = np.eye(n)[np.unique(sites)]
    while kept := [row for row in rows if echelon.rank < n and echelon.add(row)]:
        ranks.append(echelon.rank)
        rows = _reduced(transposed @ np.array(kept).T, p).T
    return Span(ranks, _small_integers(echelon.null_vector(), p) if echelon.rank < n else None)


def _reduced(values: np.ndarray, p: int) -> np.ndarray:
    return (values.astype(np.int64) % p).astype(float)


class _Echelon:
    """Independent rows modulo p. Their `pivots` columns form a unit triangular matrix, whose inverse is kept."""

    def __init__(self, n: int, p: int) -> None:
        self.p, self.rank = p, 0
        self.rows, self.inverse, self.pivots = np.zeros((n, n)), np.eye(n), np.zeros(n, int)

    def add(self, row: np.ndarray) -> bool:
        """Keep the row, if it is independent of the others."""
        p, r = self.p, self.rank
        coefficients = _reduced(row[self.pivots[:r]] @ self.inverse[:r, :r], p)
        rest = _reduced(row - coefficients @ self.rows[:r], p)
        if not rest.any():
            return False
        self.pivots[r] = pivot = rest.nonzero()[0][0]
        self.rows[r] = _reduced(rest * pow(int(rest[pivot]), -1, p), p)
        self.inverse[:r, r] = self._cancelling(pivot)
        self.rank += 1
        return True

    def null_vector(self) -> np.ndarray:
        vector = np.zeros(len(self.rows))
        free = np.setdiff1d(np.arange(len(vector)), self.pivots[: self.rank])[0]
        vector[free], vector[self.pivots[: self.rank]] = 1, self._cancelling(free)
        return vector

    def _cancelling(self, column: int) -> np.ndarray:
        """The combination of the pivot columns that cancels this one."""
        r = self.rank
        return _reduced(-(self.inverse[:r, :r] @ self.rows[:r, column].copy()), self.p)


def _small_integers(vector: np.ndarray, p: int) -> np.ndarray | None:
    """The first multiple of the vector whose residues are all small."""
    for multiple in range(1, MAX_DENOMINATOR + 1):
        centred = (multiple * vector + p // 2) % p - p // 2
        if np.abs(centred).max() < p / (2 * MAX_DENOMINATOR):
            return centred
    return None
