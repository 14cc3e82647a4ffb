"""A FIRENET that meets the hypotheses of its guarantee on an instance, and the quantities of its bounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from certify.checking import Undecided
from solvers import Firenet
from solvers.firenet.restarted import UPSILON
from solvers.problems import norm
from theory.firenet import ERROR, inner_steps
from theory.recovery import c

from .candidates import measured
from .certified import Instance

ROUNDING_FLOOR = 1e-8  # the least δ, as a share of ‖y‖
# In multiplications. Any number of restarts is valid, so only a single run past the limit is left out.
USUAL_WORK, MOST_WORK, STEP_OVERHEAD = 1e9, 2e10, 3e3


@dataclass(frozen=True)
class Design:
    instance: Instance
    net: Firenet

    def values(self, z: np.ndarray, n: int | None = None) -> dict[str, Any]:
        """The keywords of `Run.observe` for the output z of n restarts (by default all)."""
        net = self.net
        return measured(self.instance, z) | {
            "lam": net.lam,
            "L": net.L,
            "p": net.inner,
            "n": net.restarts if n is None else n,
            "upsilon": net.upsilon,
            "delta": net.delta,
            "eps0": net.eps0,
            "data": norm(self.instance.y),
        }

    def restarts(self, start: np.ndarray | None = None) -> Iterator[dict[str, Any]]:
        """The values after each restart."""
        for n, restart in enumerate(self.net.iterate(self.instance.y, start), start=1):
            yield self.values(restart.x, n)

    def of_start(self, start: np.ndarray) -> dict[str, float]:
        values = measured(self.instance, start)
        return {"start_w": values["z_w"], "start_misfit": values["misfit"]}


def design(
    instance: Instance,
    *,
    share: float = 1.0,
    upsilon: float = UPSILON,
    restarts: int = 12,
    start: np.ndarray | None = None,
    **fixed: Any,
) -> Design:
    """λ = share·a/b, with the least δ, p and ε₀ that the hypotheses allow, unless `fixed` gives them."""
    A, y, L = instance.A, instance.y, instance.L
    lam = share * instance.a / instance.b
    inner = fixed.pop("inner", None) or inner_steps(instance.a, instance.b, lam, L, upsilon)
    if isinstance(A, np.ndarray):
        work = inner * (A.size + STEP_OVERHEAD)
        if work > MOST_WORK:
            raise Undecided(f"The certified constants ask for runs of {inner} steps, too long to try here.")
        restarts = min(restarts, max(1, int(USUAL_WORK // work)))
    eps0 = norm(y) if start is None else norm(A @ start - y) + lam * instance.weights @ np.abs(start)
    options = {"delta": least_delta(instance, lam), "eps0": eps0} | fixed
    net = Firenet(
        A, lam=lam, inner=inner, restarts=restarts, weights=instance.weights, L=L, upsilon=upsilon, **options
    )
    return Design(instance, net)


def least_delta(instance: Instance, lam: float, noise: float | None = None) -> float:
    level = ERROR.value(c, lam=lam, tail=instance.tail, noise=instance.noise if noise is None else noise)
    return level + ROUNDING_FLOOR * norm(instance.y)
