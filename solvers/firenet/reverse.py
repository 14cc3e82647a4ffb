"""The gradient of an inner run, by one sweep back through its steps.

The run is repeated to get its iterates, so a network of n restarts holds p of them at a time and not np.
"""

import math
from itertools import islice

import numpy as np

from .compiled import CompiledKernels, compile_kernel
from .iteration import inner_states


def pull_back(
    kernels: CompiledKernels, y: np.ndarray, x: np.ndarray, steps: int, by_total: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients in y and x, given that in the run's total. `by_v` is the gradient in v.

    A step shrinks v = x − τA*u, and projects q = u + σ(2Ax⁺ − Ax − y).
    """
    step = 1 / kernels.L
    states = islice(inner_states(kernels, y, x), steps)
    tape = [(u.copy(), iterate.copy(), kernels.divisors.copy()) for u, iterate, _ in states]
    by_v, by_q, by_Ax, by_y = np.zeros_like(x), np.zeros_like(y), np.zeros_like(y), np.zeros_like(y)
    while True:
        u, iterate, divisors = tape.pop()
        _through_shrinkage(by_v, by_total, kernels.gradient(by_Ax, iterate), iterate, kernels.thresholds)
        if not tape:
            return by_y, by_v - step * kernels.adjoint(by_q)
        _through_projection(by_q, by_Ax, by_y, kernels.forward(by_v), u, divisors, step)


@compile_kernel
def _through_projection(
    by_q: np.ndarray,
    by_Ax: np.ndarray,
    by_y: np.ndarray,
    A_by_v: np.ndarray,
    u: np.ndarray,
    divisors: np.ndarray,
    step: float,
) -> None:
    """From the next q to the q that gave u. An active projection drops a move along u, and divides the rest."""
    for i in range(u.shape[0]):
        radial = 0.0
        if divisors[i] > 1:
            for j in range(u.shape[1]):
                by_u = by_q[i, j] - step * A_by_v[i, j]
                radial += u[i, j].real * by_u.real + u[i, j].imag * by_u.imag
        for j in range(u.shape[1]):
            later = by_q[i, j]
            by_q[i, j] = (later - step * A_by_v[i, j] - radial * u[i, j]) * (1 / divisors[i])
            by_Ax[i, j] = step * (2.0 * by_q[i, j] - later)
            by_y[i, j] -= step * by_q[i, j]


@compile_kernel
def _through_shrinkage(
    by_v: np.ndarray, by_total: np.ndarray, through_Ax: np.ndarray, x: np.ndarray, thresholds: np.ndarray
) -> None:
    """From the next v to the v that gave x. Shrinkage keeps a move along x, and scales one across by |x|/|v|."""
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            z, by_x = x[i, j], by_v[i, j] + by_total[i, j] + through_Ax[i, j]
            square = z.real * z.real + z.imag * z.imag
            if square > 0:
                along = z * ((z.real * by_x.real + z.imag * by_x.imag) / square)
                size = math.sqrt(square)
                by_v[i, j] = along + (by_x - along) * (size / (size + thresholds[j]))
            else:
                by_v[i, j] = 0
