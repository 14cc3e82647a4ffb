"""Run the iteration until its gap is certified."""

import copy
import math
from collections.abc import Callable

import numpy as np

from ..errors import ConvergenceError
from ..operators import Operator
from ..problems import QCBP, Problem, norm
from ..solution import Solution
from .factors import factorise
from .fit import Fit, inner
from .foreign import Foreign
from .iteration import Iteration


def solve_operator(
    problem: Problem,
    tol: float,
    max_iterations: int = 20_000,
    callback: Callable[[int, float], object] | None = None,
) -> Solution:
    if not isinstance(problem.A, Operator):
        problem = copy.copy(problem)
        problem.A = Foreign(problem.A, tol)
    shape = problem.A.shape[1:] + problem.y.shape[1:]
    if not problem.y.any() or (isinstance(problem, QCBP) and norm(problem.y) <= problem.eta):
        return problem.assess(np.zeros(shape, problem.dtype))
    factors = factorise(problem.A, problem.dtype, problem.y.size // len(problem.y))
    fit = Fit(problem, factors)
    state, due = Iteration(factors, fit), 0
    while True:
        state.advance()
        misfit, x = fit.misfit(state.sparse_residual), state.sparse
        stretch = fit.stretch(state.sparse_residual) if fit.constrained else 1.0
        if not fit.constrained:
            upper = state.penalty + misfit**fit.power / fit.lam
        elif stretch is not None:
            upper = state.penalty * stretch
        else:
            upper = state.penalty + (misfit - fit.eta) * math.sqrt(inner(state.c, state.c)) / state.step
        gap = 1 - state.lower / upper if upper else 1.0
        if callback:
            callback(state.count, gap)
        last = state.count >= max_iterations
        if (gap <= tol and state.count >= due) or last:
            if stretch is None:
                factors.adjoint(fit.pull(state.sparse_residual, 1.0)[0] * state.sparse_residual, state.work)
                x, stretch = x + state.work, 1.0
            dual = fit.dual(*state.dual).T.reshape(problem.y.shape)
            solution = problem.assess((x * (stretch * fit.x_unit)).T.reshape(shape), dual, state.count)
            if solution.gap <= tol:
                return solution
            due = state.count + 1 + state.count // 10
        if last or (state.count == 1000 and math.prod(problem.A.shape) <= 1 << 18):
            break
    if math.prod(problem.A.shape) <= 1 << 18:
        from ..api import reference

        dense = copy.copy(problem)
        dense.A = (problem.A.H @ np.eye(len(problem.y))).conj().T
        return reference(dense)
    raise ConvergenceError(f"the gap is still {solution.gap:.1e}; raise max_iterations or tol", solution)
