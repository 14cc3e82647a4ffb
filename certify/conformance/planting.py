"""Choose the minimiser first and build the data around it, so that no reference solve is needed.

x minimises each problem when, for some u and t, (A*u)_j = t w_j sgn(x_j) on the support of x, |A*u|_j ≤ t w_j
off it, and y − Ax is a multiple of u. The parameter then follows from t and the length of y − Ax.
"""

from dataclasses import dataclass, replace

import numpy as np

from certify.instances.draws import gaussian_matrix, normal
from solvers.inputs import adjoint_product
from solvers.problems import Problem, magnitudes, norm

from .case import PROBLEMS, Case

ROWS, COLUMNS, SIGNALS = 14, 30, 3


def largest_correlation(A: np.ndarray, u: np.ndarray, weights: np.ndarray | float = 1.0) -> float:
    return float((magnitudes(adjoint_product(A, u)) / weights).max())


def parameter_for(kind: str, misfit: float, threshold: float) -> float:
    """The parameter at which a residual r of length `misfit`, with max|A*r|/w = threshold·‖r‖, is optimal."""
    return {"qcbp": misfit, "sr-lasso": threshold}.get(kind, 2 * misfit * threshold)


def critical_parameter(problem: Problem) -> float:
    """The least parameter at which zero is a minimiser: λ_max, or ‖y‖ for QCBP."""
    size = norm(problem.y)
    return parameter_for(
        problem.name, size, largest_correlation(problem.A, problem.y / size, problem.weights)
    )


@dataclass(frozen=True)
class Planter:
    """Draws cases of one `kind` of problem, for a solver that aims at `tol`."""

    kind: str
    rng: np.random.Generator
    tol: float
    is_complex: bool = False

    @property
    def signals(self) -> tuple[int, ...]:
        """The trailing shape of x and y."""
        return (SIGNALS,) if self.kind == "joint" else ()

    def over(self, *, is_complex: bool) -> "Planter":
        return replace(self, is_complex=is_complex)

    def draw(self, *shape: int) -> np.ndarray:
        return normal(self.rng, shape, self.is_complex)

    def matrix(self, m: int = ROWS, n: int = COLUMNS) -> np.ndarray:
        return gaussian_matrix(self.rng, m, n, self.is_complex)

    def unitary(self, m: int) -> np.ndarray:
        return np.linalg.qr(self.draw(m, m))[0]

    def signs(self, count: int, *signals: int) -> np.ndarray:
        """Entries, or rows, of magnitude one."""
        values = self.draw(count, *signals)
        return (values.T / magnitudes(values)).T

    def plant(
        self,
        label: str,
        A: np.ndarray | None = None,
        *,
        sparsity: int | None = None,
        noise: float = 0.2,
        slant: float = 0.8,
        spread: float = 3.0,
        margin: float = 0.02,
        weights: np.ndarray | None = None,
        support: np.ndarray | None = None,
        signs: np.ndarray | None = None,
    ) -> Case:
        """A case on A, with the columns that would break the optimality conditions shortened.

        `noise` is ‖y − Ax‖/‖Ax‖, `slant` the tangent of the angle between the residual and the columns in use,
        `spread` the ratio of the largest entry of x to the smallest, and `margin` the least relative distance
        of an unused column from entering.
        """
        A = self.matrix() if A is None else A
        m, n = A.shape
        w = np.ones(n) if weights is None else weights
        if support is None:
            support = self.rng.choice(n, sparsity or max(1, min(m, n) // 3), replace=False)
        if signs is None:
            signs = self.signs(len(support), *self.signals)
        u = self._dual(A[:, support], (signs.T * w[support]).T, slant)
        ceiling = self.rng.uniform(0.8, 1, n) * (1 - margin) * w
        shortening = ceiling / np.maximum(magnitudes(adjoint_product(A, u)), ceiling)
        shortening[support] = 1
        x = np.zeros((n, *signs.shape[1:]), np.result_type(A, signs))
        x[support] = (signs.T * np.geomspace(1, 1 / spread, len(support)) * self.rng.uniform(1, 2)).T
        return self.around(label, A * shortening, x, u, noise * norm(A @ x), w)

    def around(
        self,
        label: str,
        A: np.ndarray,
        x: np.ndarray,
        u: np.ndarray,
        misfit: float,
        w: np.ndarray | None = None,
    ) -> Case:
        """The case whose residual has length `misfit`, given x and u that meet the conditions above."""
        u = u / norm(u)
        parameter = parameter_for(self.kind, misfit, largest_correlation(A, u, 1.0 if w is None else w))
        if self.kind == "sr-lasso" and not misfit:
            parameter /= 2  # any smaller λ keeps the residual at zero; this one is clear of the boundary
        return Case(PROBLEMS[self.kind](A, A @ x + misfit * u, parameter, w), x, u, label)

    def _dual(self, used: np.ndarray, target: np.ndarray, slant: float) -> np.ndarray:
        """A u with used* u = target."""
        inverse = np.linalg.pinv(used)
        u = inverse.conj().T @ target
        if used.shape[1] >= used.shape[0]:
            return u
        across = self.draw(*u.shape)
        across = across - used @ (inverse @ across)
        return u + across * (slant * norm(u) / norm(across))
