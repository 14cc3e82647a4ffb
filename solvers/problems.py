"""The convex problems, each with its objective and its dual.

These formulas judge every solver, ours included: any u, scaled until it is feasible, bounds the optimum.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .inputs import Matrix, adjoint_product, as_columns, as_matrix, as_parameter, as_vector, as_weights
from .solution import Solution

FEASIBILITY = 1e-9  # how far a QCBP answer may lie outside its constraint, as a share of ‖y‖


def norm(v: np.ndarray) -> float:
    """The 2-norm, or Frobenius norm."""
    return float(np.linalg.norm(v))


def magnitudes(x: np.ndarray) -> np.ndarray:
    """|x_j| for a vector, and the 2-norm of each row for a matrix."""
    return np.abs(x) if x.ndim == 1 else np.linalg.norm(x, axis=1)


class Problem(ABC):
    """The data (A, y, weights) and one `parameter`. A problem never holds the true signal."""

    name: ClassVar[str]
    _conform = staticmethod(as_vector)

    def __init__(self, A: Matrix, y: ArrayLike, parameter: float, weights: ArrayLike | None) -> None:
        self.A = as_matrix(A)
        self.y = self._conform(y, "y", self.A.shape[0], "rows of A")
        self.parameter = parameter
        self.weights = as_weights(weights, self.A.shape[1])

    def __repr__(self) -> str:
        return f"{type(self).__name__}(A of shape {self.A.shape}, {self.dtype}, parameter={self.parameter:g})"

    @property
    def dtype(self) -> np.dtype:
        """The type of the unknown: complex when A or y is."""
        return np.result_type(self.A.dtype, self.y.dtype)

    @property
    @abstractmethod
    def penalty_scale(self) -> float:
        """The factor on ‖x‖_w in the objective, which also bounds |A*u|_j / w_j in the dual."""

    @abstractmethod
    def loss(self, misfit: float) -> float:
        """The data term, given ‖Ax − y‖."""

    @abstractmethod
    def _best_multiple(self, inner: float, length: float, largest: float) -> tuple[float, float]:
        """The best t ≤ `largest` and the dual value of tu, given Re⟨u,y⟩ > 0 and ‖u‖."""

    def point(self, x: ArrayLike) -> np.ndarray:
        """A candidate, validated."""
        return self._shaped(x, "x", self.A.shape[1], "columns of A")

    def residual(self, x: ArrayLike) -> np.ndarray:
        """y − Ax."""
        return self.y - self.A @ self.point(x)

    def penalty(self, x: ArrayLike) -> float:
        """‖x‖_w."""
        return float(self.weights @ magnitudes(self.point(x)))

    def objective(self, x: ArrayLike) -> float:
        return self.loss(norm(self.residual(x))) + self.penalty_scale * self.penalty(x)

    def infeasibility(self, x: ArrayLike) -> float:
        """How far x lies outside the constraint, as a share of ‖y‖."""
        return 0.0

    def dual_bound(self, u: ArrayLike) -> tuple[np.ndarray, float]:
        """The best dual-feasible multiple of u, and its value: a lower bound on the optimum."""
        u = self._shaped(u, "dual", self.A.shape[0], "rows of A")
        inner = float(np.vdot(u, self.y).real)
        if inner <= 0:
            return np.zeros_like(u), 0.0
        correlation = float((magnitudes(adjoint_product(self.A, u)) / self.weights).max())
        largest = self.penalty_scale / correlation if correlation else np.inf
        multiple, value = self._best_multiple(inner, norm(u), largest)
        return multiple * u, value

    def gap(self, x: ArrayLike, dual: ArrayLike | None = None) -> float:
        """(objective − dual value)/objective, or infinity for an infeasible x.

        Without `dual` the residual serves, which is tight at a minimiser unless it is zero.
        """
        return self.assess(x, dual).gap

    def assess(self, x: ArrayLike, dual: ArrayLike | None = None, iterations: int = 0) -> Solution:
        """The candidate as a `Solution`, with its objective and gap measured here."""
        x = self.point(x)
        objective = self.objective(x)
        dual, value = self.dual_bound(self.residual(x) if dual is None else dual)
        gap = max(objective - value, 0.0) / objective if objective else 0.0
        return Solution(x, dual, objective, gap if self.infeasibility(x) <= FEASIBILITY else np.inf, iterations)

    def _shaped(self, value: ArrayLike, name: str, rows: int, counted: str) -> np.ndarray:
        array = self._conform(value, name, rows, counted)
        if array.shape[1:] != self.y.shape[1:]:
            raise ValueError(f"{name} has {array.shape[1]} columns, but Y has {self.y.shape[1]}")
        return array


class QCBP(Problem):
    """Minimise ‖z‖_w subject to ‖Az − y‖ ≤ η. Dual: maximise Re⟨u,y⟩ − η‖u‖ with |A*u| ≤ w."""

    name = "qcbp"

    def __init__(self, A: Matrix, y: ArrayLike, eta: float, weights: ArrayLike | None = None) -> None:
        super().__init__(A, y, as_parameter(eta, "eta"), weights)

    @property
    def eta(self) -> float:
        return self.parameter

    @property
    def penalty_scale(self) -> float:
        return 1.0

    def loss(self, misfit: float) -> float:
        return 0.0

    def infeasibility(self, x: ArrayLike) -> float:
        excess, size = norm(self.residual(x)) - self.eta, norm(self.y)
        if excess <= 0:
            return 0.0
        return excess / size if size else np.inf

    def _best_multiple(self, inner: float, length: float, largest: float) -> tuple[float, float]:
        slope = inner - self.eta * length
        if slope <= 0:
            return 0.0, 0.0
        return (largest, largest * slope) if largest < np.inf else (1.0, np.inf)


class _Penalised(Problem):
    def __init__(self, A: Matrix, y: ArrayLike, lam: float, weights: ArrayLike | None = None) -> None:
        super().__init__(A, y, as_parameter(lam, "lam", positive=True), weights)

    @property
    def lam(self) -> float:
        return self.parameter

    @property
    def penalty_scale(self) -> float:
        return self.parameter


class Lasso(_Penalised):
    """Minimise ‖Az − y‖² + λ‖z‖_w (no ½, no 1/m). Dual: maximise Re⟨u,y⟩ − ‖u‖²/4 with |A*u| ≤ λw."""

    name = "lasso"

    def loss(self, misfit: float) -> float:
        return misfit**2

    def _best_multiple(self, inner: float, length: float, largest: float) -> tuple[float, float]:
        t = min(largest, 2 * inner / length / length)
        return t, t * inner - (t * length) ** 2 / 4


class SqrtLasso(_Penalised):
    """Minimise ‖Az − y‖ + λ‖z‖_w. Dual: maximise Re⟨u,y⟩ with |A*u| ≤ λw and ‖u‖ ≤ 1."""

    name = "sr-lasso"

    def loss(self, misfit: float) -> float:
        return misfit

    def _best_multiple(self, inner: float, length: float, largest: float) -> tuple[float, float]:
        t = min(largest, 1 / length)
        return t, t * inner


class JointLasso(Lasso):
    """Minimise ‖AZ − Y‖² + λ‖Z‖₂,₁, in the Frobenius norm and with one weight a row."""

    name = "joint"
    _conform = staticmethod(as_columns)


class JointQCBP(QCBP):
    """Minimise ‖Z‖₂,₁ subject to ‖AZ − Y‖ ≤ η, in the Frobenius norm and with one weight a row."""

    name = "joint-qcbp"
    _conform = staticmethod(as_columns)
