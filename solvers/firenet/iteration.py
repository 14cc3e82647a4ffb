"""FIRENET's iteration and schedule, for NumPy and torch alike. Vectors are the rows of 2-D arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .kernels import Array, Kernels


@dataclass(frozen=True, eq=False)
class Restart:
    """The output φ_k of a restart, its target ε_k for G(φ_k), and the inner steps taken so far."""

    x: Array
    eps: Array
    depth: int


def inner_run(kernels: Kernels, y: Array, x: Array, steps: int) -> Array:
    """The sum of x¹..xᵖ, from x⁰ = x (which may be overwritten) and u⁰ = 0, where

    x⁺ = shrink(x − τA*u, τλw)        u⁺ = project_unit_ball(u + σ(2Ax⁺ − Ax − y)).
    """
    forward, adjoint, primal, dual = kernels.forward, kernels.adjoint, kernels.primal, kernels.dual
    u, Ax = kernels.zeros(y), forward(x)
    x, total = primal(x, kernels.zeros(x), kernels.zeros(x))
    # The last dual step feeds nothing, so a run of p steps has p − 1 of them.
    for _ in range(steps - 1):
        previous, Ax = Ax, forward(x)
        u = dual(u, Ax, previous, y)
        x, total = primal(x, adjoint(u), total)
    return total


def schedule(eps: Any, delta: Any, upsilon: float) -> Iterator[Any]:
    """ε₁, ε₂, … from ε₀, by ε_k = υ(δ + ε_{k−1})."""
    while True:
        eps = upsilon * (delta + eps)
        yield eps


def rescaling(eps: Any, steps: int, L: float) -> Any:
    """pβ, with β = ε/(2L)."""
    return eps * (steps / (2 * L))


def restart(kernels: Kernels, y: Array, x: Array, eps: Array, steps: int) -> Array:
    """pβ times the mean of an inner run on y/(pβ) from x/(pβ)."""
    scale = rescaling(eps, steps, kernels.L)
    return inner_run(kernels, y / scale, x / scale, steps) * (scale / steps)
