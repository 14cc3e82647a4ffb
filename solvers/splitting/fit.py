"""The data term, as a function of Qx, and its proximal map.

With A = DQ, ‖Ax − y‖² = Σ d_i²|b − Qx|_i² + floor², where d² is the diagonal of D*D, b fits y best and `floor`
is what no x can fit. All three problems are ‖x‖_w + h(‖Ax − y‖), and the proximal map of τh moves Qx towards b
by the share t·d²/(1 + t·d²). They differ only in the multiplier t.

Everything here is in units where max d = 1, max |y| = 1 and max w = 1.
"""

import math

import numpy as np
from scipy.optimize import brentq

from ..errors import InfeasibleError
from ..problems import FEASIBILITY, QCBP, Lasso, Problem, norm
from .factors import Factors


def inner(u: np.ndarray, v: np.ndarray) -> float:
    return float(np.dot(u.reshape(-1).view(float), v.reshape(-1).view(float)))


class Fit:
    """Arrays hold one row for each column of y. A user's x is `x_unit` times ours."""

    def __init__(self, problem: Problem, factors: Factors) -> None:
        self.index = factors.index
        y = np.array(np.atleast_2d(problem.y.T), problem.dtype, order="C")
        y_unit, A_unit = float(np.abs(y).max()), float(np.abs(factors.scale).max())
        w_unit, y = float(problem.weights.max()), y / y_unit
        self.x_unit, self.scale = y_unit / A_unit, factors.scale / A_unit
        self.weights = problem.weights if w_unit == 1 else problem.weights / w_unit
        self.size, self.b, self.floor = norm(y), y, 0.0
        self.squares: np.ndarray | float = 1.0
        if self.index is not None:
            self.squares = np.bincount(self.index, self.scale**2)
            self.b = np.zeros((len(y), factors.rows), y.dtype)
            np.add.at(self.b, (slice(None), self.index), y * self.scale)
            self.b /= self.squares
            self.unfit = y - self.scale * self.b[:, self.index]
            self.floor = norm(self.unfit)
            self._distinct, self._group = np.unique(self.squares, return_inverse=True)
        self.eta, self.lam, self.power = math.inf, 1.0, 2 if isinstance(problem, Lasso) else 1
        self.constrained = isinstance(problem, QCBP)
        if self.constrained:
            self.eta = problem.parameter / y_unit
            if self.floor > self.eta + FEASIBILITY * self.size:
                raise infeasible(problem, self.floor * y_unit, self.unfit.T.reshape(problem.y.shape))
            if self.eta <= self.floor + FEASIBILITY * self.size / 2:  # the constraint is Qx = b
                self.eta = self.floor = 0.0
        else:
            self.lam = problem.parameter * w_unit / A_unit / y_unit ** (self.power - 1)

    def inner(self, r: np.ndarray, s: np.ndarray) -> float:
        """Re⟨Dr, Ds⟩."""
        return inner(r, s if self.index is None else s * self.squares)

    def misfit(self, residual: np.ndarray) -> float:
        """‖Ax − y‖, given b − Qx."""
        return math.sqrt(self.inner(residual, residual) + self.floor**2)

    def pull(self, residual: np.ndarray, step: float) -> tuple[np.ndarray | float, float]:
        """The share of b − Qx that the proximal map of τh removes, and its multiplier t."""
        if self.power == 2:
            t = 2 * step / self.lam
        elif self.index is None:
            length = math.sqrt(inner(residual, residual))
            kept = self.eta if self.constrained else length - step / self.lam
            t = max(length / kept - 1, 0.0) if kept > 0 else math.inf
        else:
            t = self._multiplier(residual, step)
        return (1.0 if t == math.inf else t * self.squares / (1 + t * self.squares)), t

    def _multiplier(self, residual: np.ndarray, step: float) -> float:
        """The t at which the misfit is η, or τ/(λt). Rows of one scale are summed first."""
        energy = np.bincount(self._group, (residual * residual.conj()).real.sum(axis=0)) * self._distinct

        def excess(log_t: float) -> float:
            t = math.exp(log_t)
            misfit = math.sqrt(energy @ (1 + t * self._distinct) ** -2.0 + self.floor**2)
            return misfit - self.eta if self.constrained else step / self.lam / t - misfit

        reach = 100.0
        if excess(reach) >= 0:
            return math.inf
        return math.exp(brentq(excess, -reach, reach, xtol=1e-14)) if excess(-reach) > 0 else 0.0

    def dual(self, c: np.ndarray, t: float) -> np.ndarray:
        """The u with D*u = c, up to a factor. It leans towards what cannot be fitted, as a residual does."""
        if self.index is None:
            return c
        u = self.scale * (c / self.squares)[:, self.index]
        return u + t * self.unfit if self.floor and t < math.inf else u

    def dual_value(self, c: np.ndarray, t: float, correlation: float) -> float:
        """The value of the best feasible multiple of `dual(c, t)`, given max |Q*c|/w."""
        lean = t * self.floor if t < math.inf else 0.0
        along = inner(c, self.b) + lean * self.floor
        length = math.sqrt(inner(c, c if self.index is None else c / self.squares) + lean**2)
        if along <= 0 or correlation <= 0:
            return 0.0
        if self.constrained:
            return (along - self.eta * length) / correlation
        if self.power == 1:
            return along / max(correlation, self.lam * length)
        multiple = min(1 / correlation, 2 * along / (self.lam * length**2))
        return multiple * along - self.lam * (multiple * length) ** 2 / 4

    def stretch(self, residual: np.ndarray) -> float | None:
        """The least α that makes αx feasible, if there is one. To first order no repair costs less."""
        fitted = self.b - residual
        along, square = self.inner(fitted, residual), self.inner(fitted, fitted)
        excess = self.misfit(residual) ** 2 - self.eta**2
        discriminant = along**2 - square * excess
        return 1 + (along - math.sqrt(discriminant)) / square if discriminant >= 0 and square else None


def infeasible(problem: Problem, least: float, dual: np.ndarray) -> InfeasibleError:
    message = f"no point is feasible: the least ‖Ax − y‖ is {least:.9g}, but eta is {problem.parameter:.9g}"
    return InfeasibleError(message, dual)
