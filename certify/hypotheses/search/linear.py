"""Search for the matrix H of a linear certificate."""

from bisect import bisect_left
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from certify.rigor import normalised, quietly, times_power_of_two
from solvers.inputs import Matrix

from ..budget import Budget
from ..certificate import Certificate
from ..dense import as_dense
from ..levels import Levels
from ..verify.linear import verify_linear
from .coupling import coupled
from .minimax import Minimax
from .rowspace import RowSpace

BLOCK = 256  # rows that stay in cache
FIRST_ROUNDS, MOST_ROUNDS, ITERATIONS = 3, 12, 10
HOPEFUL = 0.56  # the α after the first rounds from which the later ones can still reach ½
COUPLED_ROWS = 14  # for each unit of sparsity


def linear_certificate(A: Matrix, levels: Levels) -> Certificate | None:
    """Verified ρ and γ for `levels`, chosen to make γ/(1−ρ) small, or None if the search finds none."""
    A = as_dense(A)
    levels.require_length(A.shape[1])
    return LinearSearch(A, levels, Budget()).certificate(levels)


class LinearSearch:
    """Makes the entries of I − H̃A/w small, for any sparsities on these levels. H is H̃ with its rows over w."""

    def __init__(self, A: np.ndarray, levels: Levels, budget: Budget, space: RowSpace | None = None) -> None:
        """`space` is that of A, if the caller has it."""
        self.A, self.budget, self.exponent = A, budget, 0
        self.w = levels.entry_weights / min(levels.weights)
        if space is None or self.w.max() > 1:
            scaled, self.exponent = normalised(A)
            space = RowSpace(scaled / self.w)
        N = len(self.w)
        identity = sliding_window_view(np.eye(1, 2 * N - 1, N - 1, space.Vh.dtype)[0], N)[
            ::-1
        ]  # in 2N entries
        self.space, self.minimax = space, Minimax(space, identity)
        # Least squares, with each row scaled to balance its diagonal entry, stands until the search replaces it.
        sizes = np.abs(self.minimax.state)
        diagonal = 1 - sizes.diagonal()
        np.fill_diagonal(sizes, 0)
        self.minimax.C /= np.maximum(diagonal + sizes.max(1), 1e-6)[:, None]
        self.sizes = sizes  # |B_ij|/w_j at [j, i]
        self._measure(np.arange(N), self.minimax.C)
        for _ in range(FIRST_ROUNDS):
            self._advance(np.arange(N), 0.0)

    def largest(self, family: Levels, top: int) -> Certificate | None:
        """The certificate of the highest order up to `top` that the search reaches."""
        orders = range(family.orders.start, top + 1)
        low, high = (
            orders.start - 1 + bisect_left(orders, limit, key=lambda t: self._alpha(family.at_order(t)))
            for limit in (0.499, HOPEFUL)
        )
        best = None
        while low < high and not self.budget.spent():
            order = (low + high + 1) // 2
            if (C := self._tuned(family.at_order(order))) is None:
                high = order - 1
            else:
                low, best = order, C
        if best is not None:
            return self._verified(family.at_order(low), best)
        return self.certificate(family.at_order(low)) if low in orders else None

    def certificate(self, levels: Levels) -> Certificate | None:
        C = self._tuned(levels)
        return None if C is None else self._verified(levels, C)

    @quietly
    def _verified(self, levels: Levels, C: np.ndarray) -> Certificate | None:
        H = times_power_of_two(self.space.combination(C) / self.w[:, None], -self.exponent)
        return verify_linear(self.A, levels, H)

    def _tuned(self, levels: Levels) -> np.ndarray | None:
        """Coordinates that make h/(1 − 2α) small, or None if α stays above ½. The worst rows get the work."""
        best, score, stalls = self.minimax.C.copy(), self._score(levels, self.minimax.C), 0
        N = len(best)
        for _ in range(MOST_ROUNDS):
            if stalls == 2 or self.budget.spent():
                break
            lengths = self._lengths(self.minimax.C)
            # This penalty gives the rows' objectives the same stationary points as h/(1 − 2α).
            penalty = max(1 - 2 * self._alpha(levels), 0) / (2 * np.sum(levels.largest(lengths) ** 2) + 1e-30)
            costs = self.sizes.max(0) * self.w + penalty * (lengths * self.w) ** 2 / 2
            self._advance(np.sort(np.argsort(-costs)[: max(N // 3, BLOCK // 2)]), penalty)
            new = self._score(levels, self.minimax.C)
            stalls = 0 if new[0] < score[0] - 0.002 or new[1] < 0.98 * score[1] else stalls + 1
            if new < score:
                best, score = self.minimax.C.copy(), new
        if len(levels.sizes) == 1 and levels.sparsity > 1 and not self.budget.spent():
            best, score = self._coupled(levels, best, score)
        return best if score[0] <= 0.5 else None

    def _coupled(
        self, levels: Levels, best: np.ndarray, score: tuple[float, float]
    ) -> tuple[np.ndarray, tuple[float, float]]:
        moved = np.flatnonzero((best != self.minimax.C).any(1))
        self._measure(moved, best[moved])
        rows = np.argsort(-self.sizes.max(0))[: COUPLED_ROWS * levels.sparsity]
        trial = best.copy()
        for C in islice(coupled(self.space, self.minimax.targets[rows], best[rows], levels.sparsity), 20):
            trial[rows] = C
            self._measure(rows, C)
            if (new := self._score(levels, trial)) >= score or self.budget.spent():
                break
            best[rows], score = C, new
        moved = np.union1d(moved, rows)
        self._measure(moved, self.minimax.C[moved])
        return best, score

    def _advance(self, rows: np.ndarray, penalty: float) -> None:
        for start in range(0, len(rows), BLOCK):
            if self.budget.spent():
                return
            block = rows[start : start + BLOCK]
            self.minimax.advance(block, ITERATIONS, penalty)
            self._measure(block, self.minimax.C[block])

    def _measure(self, rows: np.ndarray, C: np.ndarray) -> None:
        self.sizes[:, rows] = np.abs(self.minimax.targets[rows] - C @ self.space.Vh).T / self.w[rows]

    def _lengths(self, C: np.ndarray) -> np.ndarray:
        return np.linalg.norm(C / self.space.sigma, axis=1) / self.w

    def _alpha(self, levels: Levels) -> float:
        column = float(np.linalg.norm(levels.largest(self.sizes), axis=1).max())
        return column * levels.xi**0.5 / min(levels.weights)

    def _score(self, levels: Levels, C: np.ndarray) -> tuple[float, float]:
        """Less is better: α until it is under ½, and from there h/(1 − 2α), with h from the rows' lengths."""
        alpha = self._alpha(levels)
        if not alpha < 0.49999:
            return alpha + 0.0001, np.inf
        return 0.5, float(np.linalg.norm(levels.largest(self._lengths(C))) / (1 - 2 * alpha))
