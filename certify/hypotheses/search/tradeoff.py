"""Trade the size of B = I − HA against that of H, so that h/(1 − 2α) is least.

For a given α this is a convex problem: the shortest rows of H for which every column of B lies in a ball of
‖·‖_{s,M}. Douglas–Rachford solves it while α moves to where the two slopes balance, and while the weight
shifts to the longest rows, which alone determine h. As the rows move together, they also avoid being large in
the same column, which lowers α by a few per cent. Near ½ that is a large factor in the error bound.
"""

from collections.abc import Iterator

import numpy as np

from ..levels import Levels
from .rowspace import RowSpace

ITERATIONS, RELAXATION, AVERAGING = 8, 1.5, 0.15
RADIUS_RATE, WEIGHT_RATE = 0.2, 0.25
BISECTIONS = 5
HIGH_ODDS, MOST_ODDS, STEEPEST_FALL = 4, 80, 0.995


def traded(
    space: RowSpace,
    levels: Levels,
    rows: np.ndarray,
    targets: np.ndarray,
    C: np.ndarray,
    alpha: float,
    others: np.ndarray,
) -> Iterator[np.ndarray]:
    """Yield ever better coordinates for these `rows` (in increasing order) of H̃, from C, which has `alpha`.

    `others` holds the largest entry of each row of I − H̃A/w that stays as it is, and 0 for those that move.
    """
    w = np.array(levels.weights) / min(levels.weights)
    parts = [slice(*np.searchsorted(rows, [k.start, k.stop])) for k in levels.slices]
    balls = [
        _Ball(part, s, float(others[k].max()))
        for part, s, k in zip(parts, levels.sparsities, levels.slices, strict=True)
    ]
    level = np.repeat(np.arange(len(w)), [part.stop - part.start for part in parts])
    squares, s, xi = (
        (space.sigma**2).astype(np.float32),
        np.array(levels.sparsities),
        w**2 @ levels.sparsities,
    )
    Z, mean, weights = targets - C @ space.Vh, C.copy(), np.ones(len(rows))
    alpha = min(max(alpha, 0.1), 0.485)
    odds = 2 * alpha / (1 - 2 * alpha)
    shares = np.array([ball.norms(Z).max() for ball in balls]) ** 2 / w**2 + 1e-4 * s / (xi * s.sum())
    while True:
        for _ in range(ITERATIONS):
            shares = np.maximum(shares / shares.sum(), 1e-8)
            radii = w * odds / (2 + 2 * odds) * np.sqrt(shares / xi)
            X = np.concatenate([ball.nearest(Z, float(r)) for ball, r in zip(balls, radii, strict=True)])
            Z -= X  # now the dual variable
            lengths = (np.abs(C) ** 2 @ (1 / squares)) / w[level] ** 2 + 1e-30
            weights = np.clip(
                weights * (lengths / np.sort(lengths)[-min(s.sum(), len(rows))]) ** WEIGHT_RATE, 1e-3, 1
            )
            # The step is such that ⟨dual, X⟩ equals `balance` once α is right.
            sizes = np.maximum(np.abs(X).sum(1), radii[level]) * (radii / np.sqrt(s))[level]
            balance = 0.6 / (1 + odds) ** 0.85 * (weights @ sizes)
            penalties = balance / (odds * (weights @ lengths)) * weights / w[level] ** 2
            pressure = np.bincount(level, np.vecdot(Z, X).real, len(w)) / balance + 1e-9
            odds = _moved(odds, pressure.sum())
            shares *= np.clip(pressure / pressure.sum() / shares, 0.7, 1.4) ** (
                RADIUS_RATE / (1 + odds) ** 0.5
            )
            aim = targets - X
            C = (aim + Z) @ space.V
            C *= squares / (squares + penalties[:, None].astype(np.float32))
            Z += X + RELAXATION * (aim - C @ space.Vh)
            mean += AVERAGING * (C - mean)
        yield mean


def _moved(odds: float, pressure: float) -> float:
    """The next 2α/(1 − 2α). Near α = ½ the pressure lags, so α would overshoot and swing if it moved freely."""
    wanted = min(odds * np.clip(pressure, 0.3, 3) ** RADIUS_RATE, MOST_ODDS)
    least = STEEPEST_FALL * odds / (1 + odds)
    return max(wanted, least / (1 - least)) if odds > HIGH_ODDS else wanted


class _Ball:
    """The columns whose s largest entries, among the rows `part` and others of size `floor`, have a small 2-norm."""

    def __init__(self, part: slice, s: int, floor: float) -> None:
        self.part, self.s, self.floor = part, min(s, part.stop - part.start), floor
        self.upper = np.zeros(1, np.float32)

    def norms(self, Z: np.ndarray) -> np.ndarray:
        return np.linalg.norm(np.sort(np.abs(Z[self.part]), 0)[-self.s :], axis=0)

    def nearest(self, Z: np.ndarray, radius: float) -> np.ndarray:
        """Entries between θ and u are clipped to θ, and larger ones are scaled by θ/u.

        The radius gives θ from u, and u is where the clipped amounts add up to s(u − θ). It moves little between
        calls, so the bisection starts from its last value.
        """
        Z, s = Z[self.part], self.s
        if s <= 1:
            return Z * (radius / np.maximum(np.abs(Z), radius))
        sizes = np.maximum(np.abs(Z), min(max(self.floor, 1e-6 * radius), 0.99 * radius / s**0.5))
        top = np.partition(sizes, -s, 0)[-s:]

        def cap(u: np.ndarray) -> np.ndarray:
            return radius / np.sqrt(np.maximum((top / u) ** 2, 1).sum(0))

        middle = self.upper if self.upper.any() else top[0]
        low, high = middle / 2, middle * 2
        for _ in range(BISECTIONS):
            u = np.sqrt(low * high)
            theta = cap(u)
            too_low = (u <= theta) | (
                (np.minimum(np.maximum(sizes, theta), u) - theta).sum(0) > s * (u - theta)
            )
            low, high = np.where(too_low, u, low), np.where(too_low, high, u)
        inside, theta = np.linalg.norm(top, axis=0) <= radius, cap(high)
        self.upper = np.where(inside, top[0], high)
        theta[inside] = np.inf
        return Z * np.minimum(1, theta / np.minimum(sizes, high))
