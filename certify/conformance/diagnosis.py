"""Name the cause of wrong answers, by experiments on cases made for the purpose.

An explanation is accepted only if it accounts for nearly all of the error on two or more cases of different shapes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from certify.rigor import quietly
from solvers.problems import Problem, norm

from .calls import Solver
from .case import Case, altered
from .check import Claims
from .conventions import Translation, conventions, implied_parameter, neutral_case, solves_at_value
from .judge import WRONG, Outcome, Trial, judge
from .rivals import LEFT_OVER, distance_from_solving, explains, has_ridge, slips

SHAPES = ((10, 31), (17, 47), (13, 22), (15, 38))
FIRST_STEP, LAST_STEP = 64.0, 1.01  # the factors by which a bisection moves the parameter
EXACT_FIT = 0.01  # a residual below this share of ‖y‖ says too little about the parameter
RIDGE = "adds a ridge term μ‖z‖², as the elastic net does"
STOPS_EARLY = "seems to stop early: on ordinary cases it gets only part of the way to the minimiser"


class WrongAnswer(NamedTuple):
    case: Case
    x: np.ndarray
    error: float


def _wrong(trials: Sequence[Trial]) -> list[WrongAnswer]:
    """The finite points that miss the tolerance, if there are at least two: one could be explained by chance."""
    wrong = [WrongAnswer(t.case, t.x, t.error) for t in trials if t.failed and t.x is not None]
    return wrong if len(wrong) >= 2 else []


@dataclass
class Doctor:
    """Examines one solver. Each experiment is made once, when a failure first calls for it."""

    solver: Solver
    claims: Claims

    @quietly
    def causes(self, trials: Sequence[Trial]) -> list[str]:
        """What is wrong with the solver that bears on the failures among these trials."""
        cases = [trial.case for trial in trials if trial.outcome in (*WRONG, Outcome.NOT_FINITE)]
        if not cases:
            return []
        found = [self._convention[0], *self._real_slips]
        if any(case.weighted for case in cases):
            found += self._weighted_slips
        if any(case.problem.dtype.kind == "c" for case in cases):
            found += self._complex_slips
        if limits := list(self._scale_limits(cases)):
            found = [cause for cause in found if cause != STOPS_EARLY] + limits
        return [cause for cause in dict.fromkeys(found) if cause]

    def _ask(self, case: Case, translation: Translation | None = None) -> Trial:
        call = replace(case.call(), parameter=translation(case)) if translation else case.call()
        return judge(case, self.solver(call), self.claims.tol)

    def _ask_translated(self, cases: Sequence[Case]) -> list[Trial]:
        """With the solver's own convention allowed for, so that a second fault can show."""
        return [self._ask(case, self._convention[1]) for case in cases]

    @cached_property
    def _convention(self) -> tuple[str, Translation | None]:
        """What the solver makes of the parameter, if not what it should."""
        p = self.claims.planter("neutral")
        plain = _wrong(
            [self._ask(neutral_case(p, *s, noise)) for s, noise in zip(SHAPES[:2], (3, 9), strict=True)]
        )
        if not plain:
            return "", None
        factors = [self._implied_factor(case, x) for case, x, _ in plain]
        fits = []
        for words, translation in conventions(plain[0].case.problem, factors):
            if (remaining := self._error_left(plain, translation)) <= self.claims.tol:
                return words, translation
            fits.append((remaining, words, translation))
        remaining, words, translation = min(fits, key=lambda fit: fit[0])
        return (words, translation) if remaining < math.inf else ("", None)

    def _implied_factor(self, case: Case, x: np.ndarray | None) -> float:
        """By how much the solver multiplies its parameter, or 0 if that cannot be seen.

        Zero and an exact fit each answer a whole range of parameters, so bisect for an answer between them.
        """
        problem, call, step = case.problem, case.call(), FIRST_STEP
        while x is not None and step > LAST_STEP:
            if x.any() and norm(problem.residual(x)) > EXACT_FIT * norm(problem.y):
                return implied_parameter(problem, x) / call.parameter
            call = replace(call, parameter=call.parameter * (step if x.any() else 1 / step))
            x, step = judge(case, self.solver(call), self.claims.tol).x, step**0.5
        return 0.0

    def _error_left(self, plain: Sequence[WrongAnswer], translation: Translation) -> float:
        """The largest error once the parameter is translated, or infinity unless that explains each error."""
        largest = 0.0
        for answer in plain:
            remaining = self._ask(answer.case, translation).error
            if not explains(remaining, answer.error):
                return math.inf
            largest = max(largest, remaining)
        return largest

    @cached_property
    def _real_slips(self) -> list[str]:
        """On columns with a mean and of unequal lengths, and minimisers of both signs."""
        p = self.claims.planter("real")
        signs = (abs(p.signs(4, *p.signals)).T * [1, -1, 1, -1]).T
        matrices = [(p.matrix(m, n) + 0.1) * p.rng.uniform(0.5, 2, n) for m, n in SHAPES]
        wrong = _wrong(
            self._ask_translated([p.plant("", A, sparsity=4, signs=signs, noise=1) for A in matrices])
        )
        return (_common_slips(wrong) or _resemblance(wrong)) if wrong else []

    @cached_property
    def _weighted_slips(self) -> list[str]:
        p = self.claims.planter("weighted")
        cases = [p.plant("", p.matrix(m, n), weights=p.rng.uniform(1, 3, n), noise=1) for m, n in SHAPES]
        return _common_slips(_wrong(self._ask_translated(cases)))

    @cached_property
    def _complex_slips(self) -> list[str]:
        real = self.claims.planter("complex")
        p = real.over(is_complex=True)
        trials = self._ask_translated([p.plant("", p.matrix(*shape), noise=0.5) for shape in SHAPES])
        if found := _common_slips(_wrong(trials)):
            return found
        on_real_A = self._ask_translated([p.plant("", real.matrix(*shape), noise=0.5) for shape in SHAPES])
        if all(trial.error > 0.01 for trial in trials) and not any(trial.failed for trial in on_real_A):
            return ["seems to miss a conjugate: it is right for complex y, but wrong once A is complex"]
        return []

    def _scale_limits(self, cases: Sequence[Case]) -> Iterator[str]:
        """Walk out from the units in which a case was drawn, a decade at a time, until it fails."""
        rescaled = [case for case in cases if abs(np.log10(case.units)).max() >= 2]
        for (of_A, of_y), case in {tuple(np.sign(np.log10(c.units))): c for c in rescaled}.items():
            drawn = case.scaled(1 / case.units[0], 1 / case.units[1])
            for decade in range(9):
                if self._ask(drawn.scaled(10 ** (of_A * decade), 10 ** (of_y * decade))).failed:
                    if decade:
                        yield _scale_limit(of_A, of_y, decade - 1)
                    break


def _scale_limit(of_A: float, of_y: float, decades: int) -> str:
    """In words: a solver is right only for so many `decades` in the direction given by the two signs."""
    what = " and ".join(name for name, sign in (("A", of_A), ("y", of_y)) if sign)
    if of_A + of_y < 0:
        return f"tolerance is absolute: fails below scale {f'1e-{decades}' if decades else 1} of {what}"
    return f"a step or limit is absolute: fails above scale {f'1e{decades}' if decades else 1} of {what}"


def _common_slips(answers: Sequence[WrongAnswer]) -> list[str]:
    if not answers:
        return []
    first, *others = (slips(case.problem, x, error) for case, x, error in answers)
    return [words for words in first if all(words in other for other in others)][:1]


def _resemblance(answers: Sequence[WrongAnswer]) -> list[str]:
    """How the answers stand to the minimisers, when they solve no problem that we know."""
    if all((x.real >= 0).all() and x.any() for _, x, _ in answers):
        return ["keeps x non-negative"]
    if all(_is_refitted(case, x) for case, x, _ in answers):
        return ["refits by least squares on the support, which leaves the minimiser"]
    multiples = [_multiple(case.minimiser, x) for case, x, _ in answers]
    if (first := multiples[0]) and np.ptp(multiples) <= LEFT_OVER * abs(first - 1):
        return [f"returns {first:.3g} times the minimiser"]
    if all(has_ridge(case.problem, x, error) for case, x, error in answers):
        return [RIDGE]
    if all(error < 1e-5 and (x.astype(np.complex64) == x).all() for _, x, error in answers):
        return ["works in single precision, which cannot reach this tolerance"]
    nearer = all(norm(x - case.minimiser) < 0.9 * norm(case.minimiser) for case, x, _ in answers)
    converged = all(causes_of_one(case.problem, x, error) for case, x, error in answers)
    return [STOPS_EARLY] if len(answers) == len(SHAPES) and nearer and not converged else []


def _is_refitted(case: Case, x: np.ndarray) -> bool:
    fitted = np.linalg.lstsq(case.problem.A[:, case.support], case.problem.y)[0]
    return norm(x[case.support] - fitted) < LEFT_OVER * norm(x - case.minimiser)


def _multiple(minimiser: np.ndarray, x: np.ndarray) -> float:
    """c, if x is c times the minimiser, and otherwise 0."""
    c = np.vdot(minimiser, x).real / norm(minimiser) ** 2
    return float(c) if norm(x - c * minimiser) < LEFT_OVER * norm(x - minimiser) else 0.0


def causes_of_one(problem: Problem, x: np.ndarray, error: float) -> list[str]:
    """What one stored answer shows, with no solver to ask."""
    if found := slips(problem, x, error)[:1] or at_another_parameter(problem, x, error):
        return found
    return [RIDGE] if has_ridge(problem, x, error) else []


def at_another_parameter(problem: Problem, x: np.ndarray, error: float) -> list[str]:
    """The parameter at which x is right, in words, if there is one. A may be sparse, and of any size."""
    implied = implied_parameter(problem, x)
    if implied and explains(distance_from_solving(altered(problem, parameter=implied), x), error):
        return [solves_at_value(problem, implied)]
    return []
