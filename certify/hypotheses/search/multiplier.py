"""Search for the multiplier d of a structured certificate."""

import numpy as np
from scipy.optimize import minimize

from ..budget import Budget
from ..masks import operator, wavelet
from ..sampling import HaarSampling

SQUARINGS = 3  # the largest entry of a level is smoothed to its 2^(SQUARINGS + 1)-norm
SOFTNESS = 8  # and the worst subband of a level to a norm of this order
FLOOR = 1e-10


class Multiplier:
    """Minimises a smooth stand-in for α² = Σ s_k b_k², taken on the first column of each subband."""

    def __init__(self, sampling: HaarSampling) -> None:
        subbands = wavelet(sampling).subbands
        self.A, self.sizes = operator(sampling), sampling.level_sizes
        self.firsts = [band.place.start for band in subbands]
        self.on_level = np.equal.outer(np.arange(sampling.depth) + 1, [band.level for band in subbands]) * 1.0
        self.spectra = np.array([self.A @ np.eye(1, sampling.mask.size, j)[0] for j in self.firsts])
        self.unit = self.d = self._equalised(np.array([np.prod(band.shape) for band in subbands]))

    def _equalised(self, counts: np.ndarray) -> np.ndarray:
        """A d that brings the diagonal of HA near 1. For Walsh it is each band's size over its samples."""
        power = np.abs(self.spectra) ** 2
        shares, d = counts[:, None] * power, np.ones(power.shape[1])
        for _ in range(20):
            d *= 1 / np.maximum(power @ d, FLOOR) @ shares
        return d

    def improve(self, sparsities: np.ndarray, iterations: int, budget: Budget) -> None:
        def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self._objective(self.unit * x, sparsities)
            return np.log(value), self.unit * gradient / value

        def stop_when_spent(_: np.ndarray) -> None:
            if budget.spent():
                raise StopIteration

        if iterations and not budget.spent():
            options = {"maxiter": iterations, "maxfun": 2 * iterations, "gtol": 0}
            found = minimize(
                objective,
                self.d / self.unit,
                jac=True,
                method="L-BFGS-B",
                options=options,
                callback=stop_when_spent,
            )
            self.d = self.unit * found.x

    def _objective(self, d: np.ndarray, sparsities: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(
            *(self._column(q, d, sparsities) for q in range(len(self.firsts))), strict=True
        )
        columns = np.array(values)
        worst = (self.on_level @ columns**SOFTNESS) ** (1 / SOFTNESS)
        slopes = (sparsities @ self.on_level) * (columns / (worst @ self.on_level)) ** (SOFTNESS - 1)
        return sparsities @ worst, slopes @ np.array(gradients)

    def _column(self, q: int, d: np.ndarray, sparsities: np.ndarray) -> tuple[float, np.ndarray]:
        """Σ s_l (largest entry on level l)² for one column of B, and its gradient."""
        column = self.A.H @ (d * self.spectra[q])
        column[self.firsts[q]] -= 1
        value = 0.0
        for part, s in zip(np.split(column, np.cumsum(self.sizes)[:-1]), sparsities, strict=True):
            squares = (part * part.conj()).real + FLOOR
            peak = squares.max()
            squares /= peak
            powers = squares.copy()
            for _ in range(SQUARINGS):
                powers *= powers
            total = powers.sum()
            norm = total**0.5**SQUARINGS
            value += s * peak * norm
            part *= (2 * s * norm / total) * powers / squares
        return value, (self.spectra[q].conj() * (self.A @ column)).real
