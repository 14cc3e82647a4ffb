"""The primal–dual iteration. Where QQ* = I it is Douglas–Rachford with the exact data projection."""

import math

import numpy as np

from ..operators.stage import workspace
from ..operators.threads import in_parts
from .factors import Factors
from .fit import Fit, inner
from .kernels import shrink, shrink_rows

RELAXATION = 1.8


class Iteration:
    def __init__(self, factors: Factors, fit: Fit) -> None:
        self.Q, self.fit = factors, fit
        self.x, self.work, self.sparse = (
            workspace(len(fit.b), fit.weights.size, fit.b.dtype) for _ in range(3)
        )
        self.c, self.residual, self.scratch = (np.zeros_like(fit.b) for _ in range(3))
        self.Q.adjoint(fit.b, self.x)
        self.Q.forward(self.x, self.scratch)
        self.residual[:] = fit.b - self.scratch
        self.step = 0.1 * fit.size / math.sqrt(fit.b.size)
        self.t, self.count = 0.0, 0
        self.anchor = self.x.copy(), self.c.copy()
        self.due = 8

    def advance(self) -> None:
        fit, size = self.fit, self.x.shape[1]
        self.Q.adjoint(self.c, self.work)
        kernel = shrink if len(self.x) == 1 else shrink_rows
        sums = in_parts(
            kernel, size, size, self.x, self.work, self.sparse, fit.weights, self.step, RELAXATION
        )
        self.penalty = sum(part[0] for part in sums)
        correlation = math.sqrt(max(part[1] for part in sums))
        self.dual = self.c, self.t
        self.lower = fit.dual_value(self.c, self.t, correlation)
        self.Q.forward(self.work, self.scratch)
        reflected = fit.b - self.scratch
        self.sparse_residual = (reflected + self.residual) / 2
        self.residual += RELAXATION * (self.sparse_residual - self.residual)
        reflected += self.c
        share, self.t = fit.pull(reflected, self.step)
        self.c = self.c + RELAXATION * (share * reflected - self.c)
        self.count += 1
        if self.count == self.due:
            self.due = int(self.due * 1.5)
            dx, dc = self.x - self.anchor[0], self.c - self.anchor[1]
            if inner(dx, dx) and inner(dc, dc):
                factor = min(max((inner(dx, dx) / inner(dc, dc)) ** 0.25, 0.2), 5)
                self.step *= factor
                self.c *= factor
                self.t *= factor
            self.anchor = self.x.copy(), self.c.copy()
