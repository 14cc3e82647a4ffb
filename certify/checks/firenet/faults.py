"""Broken steps of the solver."""

from collections.abc import Iterator
from typing import Any

from certify.checking import Fault, patching
from solvers.firenet.compiled import CompiledKernels
from solvers.firenet.iteration import restart

_primal, _dual = CompiledKernels.primal, CompiledKernels.dual


def _without_extrapolation(kernels: CompiledKernels, u: Any, Ax: Any, previous: Any, y: Any) -> Any:
    return _dual(kernels, u, Ax, Ax, y)


def _with_long_steps(kernels: CompiledKernels, x: Any, gradient: Any, total: Any) -> Any:
    return _primal(kernels, x, 2 * gradient, total)


def _without_shrinkage(kernels: CompiledKernels, x: Any, gradient: Any, total: Any) -> Any:
    x = x - gradient / kernels.L
    return x, total + x


def _last_iterate_twice(kernels: CompiledKernels, x: Any, gradient: Any, total: Any) -> Any:
    x, total = _primal(kernels, x, gradient, total)
    return x, total + x


def _without_delta(eps: Any, delta: Any, upsilon: float) -> Iterator[Any]:
    while True:
        eps = upsilon * eps
        yield eps


def runs_times(factor: float) -> Fault:
    def resized(kernels: Any, y: Any, x: Any, eps: Any, steps: int) -> Any:
        return restart(kernels, y, x, eps, max(1, int(factor * steps)))

    return patching(f"inner runs of {factor}p steps", "solvers.firenet.network.restart", resized)


_KERNELS = "solvers.firenet.compiled.CompiledKernels"
NO_EXTRAPOLATION = patching("a dual step without extrapolation", f"{_KERNELS}.dual", _without_extrapolation)
LONG_STEPS = patching("a gradient step twice too long", f"{_KERNELS}.primal", _with_long_steps)
NO_SHRINKAGE = patching("a primal step without shrinkage", f"{_KERNELS}.primal", _without_shrinkage)
WRONG_MEAN = patching("a mean that counts each iterate twice", f"{_KERNELS}.primal", _last_iterate_twice)
NO_RESCALING = patching(
    "restarts without rescaling", "solvers.firenet.iteration.rescaling", lambda eps, steps, L: 0 * eps + 1
)
NO_DELTA = patching("a schedule without δ", "solvers.firenet.restarted.schedule", _without_delta)
