"""Instances on which FIRENET's bounds are nearly attained: A is a multiple of orthonormal columns.

Any A with independent columns has sharpness constants. As ‖z‖_w − ‖x‖_w ≥ −‖w‖‖z − x‖, every a serves with
b = (1 + a‖w‖)/σ_min(A), and at x = 0 with b = (1 − a min w)/σ_min(A). Both are tight along one line.
"""

import numpy as np

from certify.checking import Run
from certify.rigor import left_inverse, norm_bound, norms, up

from .certified import Instance
from .draws import normal, phases


def slow_descent(run: Run, factor: float) -> Instance:
    """No noise, and an objective that falls by only 1/`factor` of the distance on the way from 0 to x."""
    A, weights, inverse = _matrix(run)
    x = phases(run.rng, len(weights), np.iscomplexobj(A)) * weights
    a = (factor - 1) / norms(weights)
    return Instance(A, weights, x, np.zeros(len(A)), a, up((1 + a * norms(weights)) * inverse, 3), 0.0)


def pure_noise(run: Run) -> Instance:
    """x = 0, and noise that the minimiser takes whole for a signal, at nearly the objective of 0."""
    A, weights, inverse = _matrix(run)
    a = 0.48 / weights.min()
    b = up((1 - a * weights.min()) * inverse, 5)
    return Instance(A, weights, np.zeros_like(A[0]), A[:, weights.argmin()], a, b, 0.0)


def _matrix(run: Run) -> tuple[np.ndarray, np.ndarray, float]:
    """A, weights, and an upper bound on 1/σ_min(A)."""
    A = np.linalg.qr(normal(run.rng, (6, 4), bool(run.index % 2)))[0] * 10 ** run.rng.uniform(-1, 1)
    P, factor = left_inverse(A)
    return A, run.rng.uniform(1, 2, 4), up(factor * norm_bound(P))
