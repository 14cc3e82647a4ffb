"""The quantities that the bounds speak of, measured for a signal x and a candidate z = x + v.

Vectors are rows, so that a search can measure many at once.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from certify.checking import Run
from certify.checking.search import at, worst_case
from certify.hypotheses import Levels
from solvers.problems import norm
from theory import rnsp

from .certified import CertifiedMatrix, Instance

ROUNDING = 1e-12  # the share of its terms that is granted to a right side which cancels to nearly zero


def split(levels: Levels, v: np.ndarray) -> dict[str, Any]:
    """The norms of v on and off its best support."""
    head = levels.largest(np.abs(v))
    head_w = head @ np.repeat(levels.weights, levels.sparsities)
    return {
        "xi": levels.xi,
        "kappa": levels.kappa,
        "error": np.linalg.norm(v, axis=1),
        "head": np.linalg.norm(head, axis=1),
        "head_w": head_w,
        "rest_w": (np.abs(v) @ levels.entry_weights - head_w).clip(0),
    }


def against_worst_signal(matrix: CertifiedMatrix) -> Callable[[np.ndarray], dict[str, Any]]:
    """Measure v where x = −v on the best support of v, which makes ‖z‖_w − ‖x‖_w + 2σ least."""

    def measure(v: np.ndarray) -> dict[str, Any]:
        parts = split(matrix.levels, v)
        signal = {"x_w": parts["head_w"], "z_w": parts["rest_w"], "tail": 0.0}
        return matrix.hypothesis | parts | signal | {"seen": np.linalg.norm(v @ matrix.A.T, axis=1)}

    return measure


def against(instance: Instance) -> Callable[[np.ndarray], dict[str, Any]]:
    """Measure v at the instance's own signal."""
    x, w = instance.x, instance.weights
    residual = instance.A @ x - instance.y
    fixed = {
        "a": instance.a,
        "b": instance.b,
        "tail": instance.tail,
        "noise": instance.noise,
        "x_w": w @ abs(x),
    }

    def measure(v: np.ndarray) -> dict[str, Any]:
        seen = v @ instance.A.T
        return fixed | {
            "error": np.linalg.norm(v, axis=1),
            "seen": np.linalg.norm(seen, axis=1),
            "misfit": np.linalg.norm(seen + residual, axis=1),
            "z_w": np.abs(x + v) @ w,
        }

    return measure


def measured(instance: Instance, z: np.ndarray) -> dict[str, Any]:
    """The keywords of `Run.observe` for one candidate."""
    values = at(against(instance), z - instance.x)
    return values | {"floor": ROUNDING * (instance.a * values["x_w"] + instance.b * norm(instance.y))}


def worst_pair(run: Run, matrix: CertifiedMatrix, noise_share: float = 0.0) -> tuple[Instance, np.ndarray]:
    """A sparse signal and the candidate that come closest to the sharp inequality. e is `noise_share`·A(z − x)."""
    v = worst_case(rnsp.SHARP, against_worst_signal(matrix), matrix.faint, run.rng)
    x, support = np.zeros_like(v), matrix.levels.best_support(v)
    x[support] = -v[support]
    e = noise_share * (matrix.A @ v)
    return Instance(matrix.A, matrix.levels.entry_weights, x, e, matrix.a, matrix.b, 0.0), x + v


def with_pair(instance: Instance, matrix: CertifiedMatrix, pair: str) -> Instance:
    """The instance with another pair of constants."""
    a, b = rnsp.constants(matrix.rho, matrix.gamma, matrix.levels.xi, matrix.levels.kappa, pair=pair)
    return replace(instance, a=a, b=b)
