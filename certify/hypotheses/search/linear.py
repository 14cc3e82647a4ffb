"""Search for the matrix H of a linear certificate."""

from bisect import bisect_left

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from certify.rigor import normalised, quietly, times_power_of_two
from solvers.inputs import Matrix

from ..budget import Budget
from ..certificate import Certificate, best_of
from ..dense import as_dense
from ..levels import Levels
from ..verify.linear import verify_linear
from .minimax import Minimax
from .rowspace import RowSpace, row_spaces
from .tradeoff import traded

BLOCK = 256  # rows that stay in cache
ROUNDS, ITERATIONS = 3, 10
HOPEFUL = 0.56  # the α after those rounds from which trading can still reach ½
TIGHT, TIGHT_ROWS = 0.45, 24  # above this α only the worst rows matter: so many for each unit of sparsity
TRADED_ENTRIES, MOST_TRADES, PATIENCE = 2**21, 24, 3
LIMIT = 0.49999  # leaves room for single precision

Score = tuple[float, float]  # less is better: α until it is under the limit, and from there h/(1 − 2α)


def linear_certificate(A: Matrix, levels: Levels) -> Certificate | None:
    """Verified ρ and γ for `levels`, chosen to make γ/(1−ρ) small, or None if the search finds none."""
    A = as_dense(A)
    levels.require_length(A.shape[1])
    return best_of(*(LinearSearch(A, space, levels, Budget()).certificate(levels) for space in row_spaces(A)))


class LinearSearch:
    """Makes the entries of I − H̃A/w small, for any sparsities on these levels. H is H̃ with its rows over w."""

    def __init__(self, A: np.ndarray, space: RowSpace, levels: Levels, budget: Budget) -> None:
        self.A, self.budget, self.exponent = A, budget, 0
        self.w = levels.entry_weights / min(levels.weights)
        if self.w.max() > 1:
            scaled, self.exponent = normalised(A)
            space = RowSpace(scaled / self.w, space.evened)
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
        for _ in range(ROUNDS):
            self._advance(np.arange(N))
        for _ in range(ROUNDS):
            self._advance(np.sort(np.argsort(-self.sizes.max(0) * self.w)[: N // 3 + 1]))

    def largest(self, family: Levels, top: int) -> Certificate | None:
        """The certificate of the highest order up to `top` that the search reaches."""
        orders = range(family.orders.start, top + 1)
        low, high = (
            orders.start - 1 + bisect_left(orders, limit, key=lambda t: self._alpha(family.at_order(t)))
            for limit in (LIMIT, HOPEFUL)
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

    @quietly
    def _tuned(self, levels: Levels) -> np.ndarray | None:
        """Coordinates that make h/(1 − 2α) small, or None if α stays above ½."""
        start, alpha = self.minimax.C, self._alpha(levels)
        if alpha > HOPEFUL:
            return None
        count = TIGHT_ROWS * levels.sparsity
        if alpha < TIGHT:
            count = max(count, TRADED_ENTRIES // len(start))
        lengths = self._lengths(start)
        # Each row's part in log(h/(1 − 2α)), were it the worst.
        costs = np.log(lengths) + 2 * levels.sparsity * self.sizes.max(0) * self.w / max(1 - 2 * alpha, 0.01)
        rows = np.sort(np.argsort(-costs)[:count])
        best, scores = start.copy(), [self._score(levels, lengths)]
        others = self.sizes.max(0) * self.w
        others[rows] = 0
        trades = traded(self.space, levels, rows, self.minimax.targets[rows], start[rows], alpha, others)
        while len(scores) <= MOST_TRADES and not _stalled(scores) and not self.budget.spent():
            C = next(trades)
            self._measure(rows, C)
            lengths[rows] = self._lengths(C, rows)
            scores.append(self._score(levels, lengths))
            if scores[-1] < min(scores[:-1]):
                best[rows] = C
        self._measure(rows, start[rows])
        return best if min(scores)[1] < np.inf else None

    def _advance(self, rows: np.ndarray) -> None:
        for start in range(0, len(rows), BLOCK):
            if self.budget.spent():
                return
            block = rows[start : start + BLOCK]
            self.minimax.advance(block, ITERATIONS)
            self._measure(block, self.minimax.C[block])

    def _measure(self, rows: np.ndarray, C: np.ndarray) -> None:
        self.sizes[:, rows] = np.abs(self.minimax.targets[rows] - C @ self.space.Vh).T / self.w[rows]

    def _lengths(self, C: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.linalg.norm(C / self.space.sigma, axis=1) / self.w[rows] + 1e-300

    def _alpha(self, levels: Levels) -> float:
        column = float(np.linalg.norm(levels.largest(self.sizes), axis=1).max())
        return column * levels.xi**0.5 / min(levels.weights)

    def _score(self, levels: Levels, lengths: np.ndarray) -> Score:
        alpha = self._alpha(levels)
        if not alpha < LIMIT:
            return alpha, np.inf
        return LIMIT, float(np.linalg.norm(levels.largest(lengths)) / (1 - 2 * alpha))


def _stalled(scores: list[Score]) -> bool:
    """Whether the last few trades gained under 1% in the bound, or under a tenth of the way to α = ½."""
    if len(scores) <= PATIENCE + 1:
        return False
    (alpha, bound), (new_alpha, new_bound) = min(scores[1:-PATIENCE]), min(scores[-PATIENCE:])
    return not (new_bound < 0.99 * bound or alpha - new_alpha > 0.1 * (alpha - LIMIT))
