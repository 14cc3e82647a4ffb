"""Judge one answer by our own formulas. Rounding always counts in the solver's favour."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from solvers.problems import QCBP, Problem, norm

from .bracket import objective_range, optimum_at_most, outside_constraint, suboptimality
from .calls import Reply, Solver
from .case import Case


class Outcome(StrEnum):
    """What became of one call, from the most dangerous to the least."""

    SILENT = "wrong and silent"
    MODIFIED = "changed the caller's arrays"
    NOT_FINITE = "NaN or infinity"
    SHAPE = "wrong shape"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    WARNED = "wrong with a warning"
    PASSED = "passed"


WRONG = (Outcome.SILENT, Outcome.WARNED)


@dataclass(frozen=True, eq=False)
class Trial:
    """One call, judged.

    `error` is the larger of the relative suboptimality and infeasibility, and `ratio` is observed over allowed.
    """

    case: Case
    reply: Reply
    outcome: Outcome
    message: str = ""
    x: np.ndarray | None = None
    error: float = math.inf
    ratio: float = 0.0

    @property
    def failed(self) -> bool:
        return self.outcome is not Outcome.PASSED

    @property
    def measured(self) -> bool:
        return self.error < math.inf

    @property
    def severity(self) -> tuple[int, float]:
        return -list(Outcome).index(self.outcome), self.ratio


def attempt(solver: Solver, case: Case, tol: float) -> Trial:
    return judge(case, solver(case.call()), tol)


def attempt_all(solver: Solver, cases: Iterable[Case], tol: float) -> list[Trial]:
    """The cases in order, as far as the first that times out: waiting again would teach nothing."""
    trials = []
    for case in cases:
        trials.append(attempt(solver, case, tol))
        if trials[-1].outcome is Outcome.TIMED_OUT:
            break
    return trials


def judge(case: Case, reply: Reply, tol: float) -> Trial:
    if reply.ending in ("died", "timed out"):
        return Trial(
            case, reply, Outcome.CRASHED if reply.ending == "died" else Outcome.TIMED_OUT, reply.message
        )
    if not case.feasible:
        return _judge_infeasible(case, reply)
    if reply.ending == "raised":
        return Trial(case, reply, Outcome.CRASHED, reply.message)
    if reply.x is None:
        return Trial(case, reply, Outcome.SHAPE, reply.message)
    x = _in_shape(reply.x, case.minimiser.shape)
    if x is None:
        return Trial(
            case, reply, Outcome.SHAPE, f"returned shape {reply.x.shape}, not {case.minimiser.shape}"
        )
    if not np.isfinite(x).all():
        return Trial(
            case, reply, Outcome.NOT_FINITE, f"returned {'NaN' if np.isnan(x).any() else 'infinity'}"
        )
    error, ratio, message = measure(case, x, tol)
    if ratio <= 1:
        return Trial(case, reply, Outcome.PASSED, "", x, error, ratio)
    if reply.warning:
        return Trial(case, reply, Outcome.WARNED, f"{message}; it warned: {reply.warning}", x, error, ratio)
    return Trial(case, reply, Outcome.SILENT, message, x, error, ratio)


def measure(case: Case, x: np.ndarray, tol: float) -> tuple[float, float, str]:
    """The relative error of x, its worst observed/allowed, and that worst respect in words."""
    problem = case.problem
    with np.errstate(all="ignore"):
        optimum = optimum_at_most(problem, case.minimiser, case.dual)
        objective, outside = objective_range(problem, x)[0], outside_constraint(problem, x)
        if not np.isfinite(objective + outside):
            return 1.0, 1 / tol, "returned entries so large that the objective overflows"
        excess = suboptimality(problem, objective, optimum)
    respects = [(excess / tol, _excess_in_words(problem, x, objective, optimum))]
    if outside:
        zero = "" if x.any() else "returned zero, so "
        respects.append((outside / tol, f"{zero}‖Ax − y‖ exceeds η by {outside:.2g} of ‖y‖"))
    if ball := case.ball:
        distance = norm(x - ball.centre)
        respects.append(
            (distance / ball.radius, f"{distance:.3g} from {ball.name}, against a bound of {ball.radius:.3g}")
        )
    return max(excess, outside), *max(respects)


def _excess_in_words(problem: Problem, x: np.ndarray, objective: float, optimum: float) -> str:
    if optimum <= 0 or (isinstance(problem, QCBP) and problem.eta >= norm(problem.y)):
        return f"the objective is {objective:.3g}, but the optimum is 0"
    zero, ratio = "" if x.any() else "returned zero, so ", objective / optimum
    if ratio >= 2:
        return f"{zero}the objective is {ratio:.3g} times the optimum"
    return f"{zero}the objective is {100 * (ratio - 1):.2g}% above the optimum"


def _judge_infeasible(case: Case, reply: Reply) -> Trial:
    """Any sign that there is no answer will do: an exception, a warning, None, NaN or an empty array."""
    if reply.x is None or reply.warning or reply.x.size == 0 or not np.isfinite(reply.x).all():
        return Trial(case, reply, Outcome.PASSED)
    return Trial(case, reply, Outcome.SILENT, "returned a point, with no warning, though none is feasible")


def _in_shape(x: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """Axes of length one do not matter, so a row or a column is a vector."""
    same = [length for length in x.shape if length != 1] == [length for length in shape if length != 1]
    return x.reshape(shape) if same else None
