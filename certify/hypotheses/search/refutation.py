"""Search for the lowest order at which the property fails."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from certify.rigor import normalised

from ..budget import Budget
from ..certificate import Refutation
from ..levels import Levels
from ..verify.refutation import verify_dimension, verify_refutation
from .kernel import search_kernel
from .rowspace import RowSpace

PATIENCE, NEAR_PAIRS = 30, 2
NEGLIGIBLE = 2e-2  # of the largest entry, when a near tie is taken for a sparse null vector


class Outcome(NamedTuple):
    """The best verified refutation, and the lowest order that seemed broken or tied, verified or not."""

    refutation: Refutation | None
    suspect: int | None = None


def refute(
    A: np.ndarray, space: RowSpace, family: Levels, parallel: list[tuple[int, int]], budget: Budget
) -> Outcome:
    """`parallel` lists pairs of columns that may be multiples."""
    m, N = A.shape
    for v in _evident(A, space, parallel):
        if found := verify_refutation(A, family.at_order(family.orders.start), v):
            return Outcome(found)
    if len(space.sigma) == N:
        return Outcome(None)
    # The columns that the rows cover least have the most concentrated projections.
    count = min(N, 64 if m * N < 2**16 else 32)
    starts = np.zeros((count, N), space.Vh.dtype)
    starts[
        np.arange(count), np.argsort(np.linalg.norm(space.exact_Vh, axis=0).round(6), stable=True)[:count]
    ] = 1
    finds = search_kernel(space.null_part, starts, family, PATIENCE, budget)

    def candidates() -> Iterator[tuple[int, np.ndarray]]:
        for order, v in finds.ties + finds.vectors:
            yield order, space.null_part(space.null_part(v.astype(A.dtype)))
            if np.count_nonzero(sparse := _sparsified(v)) <= m + 1:
                yield order, sparse

    verified = (verify_refutation(A, family.at_order(order), v) for order, v in candidates())
    suspect = min((order for order, _ in finds.ties + finds.vectors), default=None)
    return Outcome(lowest(next(filter(None, verified), None), A.shape, family), suspect)


def lowest(found: Refutation | None, shape: tuple[int, ...], family: Levels) -> Refutation | None:
    """What was found, unless counting dimensions refutes a lower order."""

    orders = family.orders
    first = bisect_left(orders, True, key=lambda order: bool(verify_dimension(shape, family.at_order(order))))
    by_count = verify_dimension(shape, family.at_order(orders.start + first))
    return min(filter(None, [found, by_count]), key=lambda refutation: refutation.sparsity, default=None)


def _evident(A: np.ndarray, space: RowSpace, parallel: list[tuple[int, int]]) -> Iterator[np.ndarray]:
    """A zero column or a parallel pair, for the verifier to settle exactly; then a pair's nearest null vector."""
    for columns in [*np.flatnonzero(~A.any(0))[:1, None], *parallel]:
        v = np.zeros(A.shape[1])
        v[list(columns)] = 1
        yield v
    for i, j in parallel[:NEAR_PAIRS] if len(space.sigma) < A.shape[1] else ():
        v, row = np.zeros(A.shape[1], A.dtype), np.abs(A[:, i]).argmax()
        v[[i, j]] = normalised(np.array([A[row, j], -A[row, i]]))[0]
        yield space.null_part(v)


def _sparsified(v: np.ndarray) -> np.ndarray:
    v = v / v[np.abs(v).argmax()]
    return np.where(np.abs(v) > NEGLIGIBLE, v, 0).astype(np.result_type(v, float))
