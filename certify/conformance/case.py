"""A problem with the proof of its answer, and the changes to it that keep the proof valid."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from solvers.problems import QCBP, JointLasso, Lasso, Problem, SqrtLasso, magnitudes

from .calls import Call

PROBLEMS: dict[str, Any] = {kind.name: kind for kind in (QCBP, Lasso, SqrtLasso, JointLasso)}


@dataclass(frozen=True, eq=False)
class Ball:
    """Every answer that meets the declared tolerance is within `radius` of `centre`, which is called `name`."""

    name: str
    centre: np.ndarray
    radius: float


@dataclass(frozen=True, eq=False)
class Case:
    """`minimiser` and the direction `dual` meet the optimality conditions of `problem`.

    If the problem is not `feasible`, `minimiser` is zero and `dual` is orthogonal to the range of A.
    `form` and `reuse` say how the solver is handed the data, as in `Call`. `units` are the factors by which A
    and y have been scaled.
    """

    problem: Problem
    minimiser: np.ndarray
    dual: np.ndarray
    label: str
    feasible: bool = True
    form: str = "dense"
    reuse: bool = False
    units: tuple[float, float] = (1.0, 1.0)
    ball: Ball | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.problem.A.shape

    @property
    def weighted(self) -> bool:
        return bool((self.problem.weights != 1).any())

    @property
    def support(self) -> np.ndarray:
        return np.flatnonzero(magnitudes(self.minimiser))

    def call(self) -> Call:
        p = self.problem
        return Call(p.A, p.y, p.parameter, p.weights if self.weighted else None, self.form, self.reuse)

    def but(self, **changes: Any) -> "Case":
        return replace(self, **changes)

    def with_data(self, x: np.ndarray, u: np.ndarray, **data: Any) -> "Case":
        """Other data, with their minimiser x and dual u."""
        return replace(self, problem=altered(self.problem, **data), minimiser=x, dual=u, ball=None)

    def scaled(self, of_A: float, of_y: float) -> "Case":
        """The same problem in other units."""
        p = self.problem
        factor = of_y if isinstance(p, QCBP) else of_A if isinstance(p, SqrtLasso) else of_A * of_y
        x = self.minimiser * (of_y / of_A)
        case = self.with_data(x, self.dual, A=p.A * of_A, y=p.y * of_y, parameter=p.parameter * factor)
        return case.but(units=(self.units[0] * of_A, self.units[1] * of_y))

    def with_weights(self, factors: np.ndarray) -> "Case":
        """Each column and its weight times a positive factor."""
        p = self.problem
        x = (self.minimiser.T / factors).T
        return self.with_data(x, self.dual, A=p.A * factors, weights=p.weights * factors)

    def with_rows(self, Q: np.ndarray) -> "Case":
        """QA and Qy, where Q preserves the length of the dual, of y and of the columns in use."""
        return self.with_data(self.minimiser, Q @ self.dual, A=Q @ self.problem.A, y=Q @ self.problem.y)

    def with_columns(self, kept: np.ndarray) -> "Case":
        """The columns `kept`, in that order; y loses what the others contributed."""
        p, dropped = self.problem, np.setdiff1d(self.support, kept)
        y = p.y - p.A[:, dropped] @ self.minimiser[dropped]
        return self.with_data(self.minimiser[kept], self.dual, A=p.A[:, kept], y=y, weights=p.weights[kept])

    def with_phases(self, phases: np.ndarray) -> "Case":
        """Each column times a number of modulus one."""
        x = (self.minimiser.T * phases.conj()).T
        return self.with_data(x, self.dual, A=self.problem.A * phases)

    def with_idle(self, columns: np.ndarray) -> "Case":
        """More columns, of weight one, which the minimiser does not use: |a*u| must stay within the threshold."""
        p, count = self.problem, columns.shape[1]
        x = np.concatenate([self.minimiser, np.zeros((count, *p.y.shape[1:]))])
        return self.with_data(
            x, self.dual, A=np.hstack([p.A, columns]), weights=np.append(p.weights, [1] * count)
        )


def altered(problem: Problem, kind: Any = None, **changes: Any) -> Problem:
    """A copy with some of `A`, `y`, `parameter` and `weights` replaced, as a problem of another `kind` if given."""
    data = {name: changes.get(name, getattr(problem, name)) for name in ("A", "y", "parameter", "weights")}
    return (kind or type(problem))(*data.values())
