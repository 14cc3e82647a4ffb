"""One cell of the race: its data, a judge that shares no formula with `solvers`, and the tuning of a peer."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

ACCURACY = 1e-6
TOLERANCES = [10 ** (-k / 2) for k in range(2, 29)]


@dataclass
class Cell:
    kind: str  # "lasso", "qcbp", "sr-lasso" or "joint"
    A: Any
    y: np.ndarray
    parameter: float
    optimum: float = math.nan

    def objective(self, x: np.ndarray, slack: float) -> float:
        """Infinite if x misses the constraint by more than `slack`·‖y‖."""
        misfit, penalty = np.linalg.norm(self.A @ x - self.y), row_sizes(x).sum()
        if self.kind == "qcbp":
            return penalty if misfit <= self.parameter + slack * np.linalg.norm(self.y) else math.inf
        return misfit ** (1 if self.kind == "sr-lasso" else 2) + self.parameter * penalty

    def gap(self, x: np.ndarray, u: np.ndarray) -> float:
        top = row_sizes(self.A.T @ u.conj()).max() / (1 if self.kind == "qcbp" else self.parameter)
        u = u / max(1, top, np.linalg.norm(u) if self.kind == "sr-lasso" else 0)
        length = np.linalg.norm(u)
        price = {"qcbp": self.parameter * length, "sr-lasso": 0}.get(self.kind, length**2 / 4)
        return 1 - (np.vdot(u, self.y).real - price) / self.objective(x, 1e-9)

    def accepts(self, x: np.ndarray) -> bool:
        """Whether a peer's answer is good enough: by its gap for ℓ2,1, and otherwise by its objective alone."""
        if self.kind == "joint":
            return self.gap(x, 2 * (self.y - self.A @ x)) <= ACCURACY
        return abs(self.objective(x, ACCURACY) / self.optimum - 1) <= ACCURACY


def row_sizes(x: np.ndarray) -> np.ndarray:
    return np.linalg.norm(x.reshape(len(x), -1), axis=1)


Run = Callable[[float], np.ndarray]  # a peer, ready to solve one cell at any tolerance


class Timing(NamedTuple):
    """A peer that was dropped never arrived, and its seconds are a lower bound. `min` prefers one that arrived."""

    dropped: bool
    seconds: float


def tuned_time(cell: Cell, run: Run, to_beat: float) -> Timing:
    """The time at the loosest tolerance that is accepted, unless the peer falls well behind `to_beat` first."""
    limit = 1.5 * to_beat + 0.01
    for tolerance in TOLERANCES:
        x, seconds = _timed(run, tolerance)
        if cell.accepts(x):
            is_first = tolerance == TOLERANCES[0]  # that call may have compiled
            repeats = min(200, math.ceil(0.2 / seconds)) if seconds < min(limit, 1) or is_first else 0
            return Timing(False, min([seconds] + [_timed(run, tolerance)[1] for _ in range(repeats)]))
        if seconds > limit and tolerance < TOLERANCES[0]:
            break
    return Timing(True, seconds)


def _timed(run: Run, tolerance: float) -> tuple[np.ndarray, float]:
    start = time.perf_counter()
    return run(tolerance), time.perf_counter() - start
