"""Name the cause of wrong answers, by experiments on cases made for the purpose.

An explanation is accepted only if it accounts for nearly all of the error on two cases of different shapes.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from solvers.problems import Problem, norm

from .calls import Solver
from .case import Case, altered
from .check import Claims
from .judge import WRONG, Outcome, Trial, judge
from .planting import Planter, critical_parameter, largest_correlation, parameter_for
from .rivals import FACTORS, distance_from_solving, implied_parameter, rivals, solves_at

LEFT_OVER = 0.05  # the share of an error that its explanation may leave
SHAPES = ((10, 31), (17, 47))
STOPS_EARLY = "seems to stop early: on ordinary cases it gets only part of the way to the minimiser"
NAMES = {"qcbp": "QCBP", "lasso": "the LASSO", "sr-lasso": "the square-root LASSO"}

Translation = Callable[[Case], float]  # the parameter to hand a solver so that it solves the case


def explains(remaining: float, error: float | None) -> bool:
    return error is not None and remaining <= min(LEFT_OVER * error, 0.01)


@dataclass
class Doctor:
    """Examines one solver. Each experiment is made once, when a failure first calls for it."""

    solver: Solver
    claims: Claims

    def causes(self, failures: Sequence[Trial]) -> list[str]:
        """What is known to be wrong with the solver that bears on these failures."""
        cases = [trial.case for trial in failures if trial.outcome in (*WRONG, Outcome.NOT_FINITE)]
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
    def _neutral(self) -> list[Case]:
        p = self.claims.planter("neutral")
        return [_neutral(p, *shape, noise) for shape, noise in zip(SHAPES, (3, 9), strict=True)]

    @cached_property
    def _convention(self) -> tuple[str, Translation | None]:
        """What the solver makes of the parameter, if not what it should."""
        plain = [self._ask(case) for case in self._neutral]
        if not all(trial.outcome in WRONG for trial in plain):
            return "", None
        fits = []
        for words, translation in _conventions(plain):
            if (remaining := self._error_left(plain, translation)) <= self.claims.tol:
                return words, translation
            fits.append((remaining, words, translation))
        remaining, words, translation = min(fits, key=lambda fit: fit[0])
        return (words, translation) if remaining < math.inf else ("", None)

    def _error_left(self, plain: Sequence[Trial], translation: Translation) -> float:
        """The largest error once the parameter is translated, or infinity unless that explains each error."""
        largest = 0.0
        for trial in plain:
            error = self._ask(trial.case, translation).error
            if error is None or not explains(error, trial.error):
                return math.inf
            largest = max(largest, error)
        return largest

    @cached_property
    def _real_slips(self) -> list[str]:
        p = self.claims.planter("real")
        cases = [p.plant("", (p.matrix(m, n) + 0.1) * p.rng.uniform(0.5, 2, n), noise=1) for m, n in SHAPES]
        trials = self._ask_translated(cases)
        if not all(trial.outcome in WRONG for trial in trials):
            return []
        if slips := _common_slips(trials):
            return slips
        if all((trial.x.real >= 0).all() and trial.x.any() for trial in trials):
            return ["keeps x non-negative"]
        if all(_is_refitted(trial) for trial in trials):
            return ["refits by least squares on the support, which leaves the minimiser"]
        multiples = [_multiple(trial) for trial in trials]
        if multiples[0] and math.isclose(*multiples, rel_tol=LEFT_OVER * abs(multiples[0] - 1)):
            return [f"returns {multiples[0]:.3g} times the minimiser"]
        if all(trial.error < 1e-5 and (trial.x.astype(np.complex64) == trial.x).all() for trial in trials):
            return ["works in single precision, which cannot reach this tolerance"]
        if all(_is_on_its_way(trial) for trial in trials):
            return [STOPS_EARLY]
        return []

    @cached_property
    def _weighted_slips(self) -> list[str]:
        p = self.claims.planter("weighted")
        cases = [p.plant("", p.matrix(m, n), weights=p.rng.uniform(1, 3, n), noise=1) for m, n in SHAPES]
        return _common_slips(self._ask_translated(cases))

    @cached_property
    def _complex_slips(self) -> list[str]:
        real = self.claims.planter("complex")
        p = real.over(is_complex=True)
        trials = self._ask_translated([p.plant("", p.matrix(*shape), noise=0.5) for shape in SHAPES])
        if slips := _common_slips(trials):
            return slips
        on_real_A = self._ask_translated([p.plant("", real.matrix(*shape), noise=0.5) for shape in SHAPES])
        if all(trial.failed for trial in trials) and not any(trial.failed for trial in on_real_A):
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


def _neutral(p: Planter, m: int, n: int, noise: float) -> Case:
    """A case that shows the parameter and hides other slips: unit columns, no mean, and a positive minimiser."""
    slant = 0.6 if p.kind == "sr-lasso" else 0.1
    signs = abs(p.signs(3, *p.signals))
    case = p.plant("", p.matrix(m - 1, n), sparsity=3, signs=signs, noise=noise, slant=slant, spread=1.5)
    case = case.with_columns(np.flatnonzero(np.linalg.norm(case.problem.A, axis=0) > 1 - 1e-12))
    return case.with_rows(np.linalg.qr(np.ones((m, 1)), mode="complete")[0][:, 1:])


def _conventions(plain: Sequence[Trial]) -> Iterator[tuple[str, Translation]]:
    """Each way to misread the parameter, with the translation that would undo it."""
    problem = plain[0].case.problem
    for words, factor in FACTORS.items():
        yield solves_at(problem, words), lambda c, f=factor: c.problem.parameter / f(*c.shape)
    undo: dict[str, Callable[[Problem], float]] = {
        "√{p}": lambda p: p.parameter**2,
        "{p}²": lambda p: p.parameter**0.5,
        "1/{p}": lambda p: 1 / p.parameter,
        "{p}·‖y‖": lambda p: p.parameter / norm(p.y),
        "{p}·λ_max": lambda p: p.parameter / critical_parameter(p),
    }
    for words, inverse in undo.items():
        yield solves_at(problem, words), lambda c, f=inverse: f(c.problem)
    for kind, name in NAMES.items():
        if problem.name in NAMES and kind != problem.name:
            yield f"solves {name}, not {NAMES[problem.name]}", partial(_parameter_as, kind)
    factors = [implied_parameter(t.case.problem, t.x) / t.case.problem.parameter for t in plain]
    if factors[0] and abs(factors[0] - factors[1]) < 2 * LEFT_OVER * abs(factors[0] - 1):
        yield solves_at(problem, f"{factors[0]:.3g}{{p}}"), lambda c: c.problem.parameter / factors[0]


def _parameter_as(kind: str, case: Case) -> float:
    """The parameter at which another kind of problem has the same minimiser."""
    p = case.problem
    threshold = largest_correlation(p.A, case.dual / norm(case.dual), p.weights)
    return parameter_for(kind, norm(p.residual(case.minimiser)), threshold)


def slips(problem: Problem, x: np.ndarray, error: float | None) -> list[str]:
    """The slips of which x is the outcome."""
    with np.errstate(all="ignore"):
        return [
            words
            for words, rival, z in rivals(problem, x)
            if explains(distance_from_solving(rival, z), error)
        ]


def _common_slips(trials: Sequence[Trial]) -> list[str]:
    if not all(trial.outcome in WRONG and trial.x.any() for trial in trials):
        return []
    first, second = (slips(trial.case.problem, trial.x, trial.error) for trial in trials)
    return [words for words in first if words in second][:1]


def _is_refitted(trial: Trial) -> bool:
    problem, used = trial.case.problem, trial.case.support
    fitted = np.linalg.lstsq(problem.A[:, used], problem.y)[0]
    return norm(trial.x[used] - fitted) < LEFT_OVER * norm(trial.x - trial.case.minimiser)


def _multiple(trial: Trial) -> float:
    """c, if the answer is c times the minimiser, and otherwise 0."""
    x, best = trial.x, trial.case.minimiser
    c = np.vdot(best, x).real / norm(best) ** 2
    return float(c) if norm(x - c * best) < LEFT_OVER * norm(x - best) else 0.0


def _is_on_its_way(trial: Trial) -> bool:
    return norm(trial.x - trial.case.minimiser) < 0.9 * norm(trial.case.minimiser)


def causes_of_one(problem: Problem, x: np.ndarray, error: float) -> list[str]:
    """What one stored answer shows, with no solver to ask."""
    if not x.any():
        return []
    if found := slips(problem, x, error):
        return found[:1]
    implied = implied_parameter(problem, x)
    if not (implied and explains(distance_from_solving(altered(problem, parameter=implied), x), error)):
        return []
    if not problem.parameter:
        return [solves_at(problem, f"{{p}} = {implied:.3g}")]
    ratio = implied / problem.parameter
    known = (words for words, f in FACTORS.items() if math.isclose(f(*problem.A.shape), ratio, rel_tol=0.01))
    return [solves_at(problem, next(known, f"{ratio:.3g}{{p}}"))]
