"""Run one check on one solver: judge each answer, then diagnose and shrink the worst failure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from certify.finding import Finding, Observation, Verdict

from .behaviour import as_behaviour, as_overwriting, try_arguments, try_memory
from .calls import Solver
from .case import Case
from .catalog import ARGUMENTS, CHECKS, MEMORY
from .check import Claims
from .diagnosis import Doctor
from .failures import Failure
from .judge import Outcome, Trial, attempt, attempt_all
from .shrink import shrink

CARRIES_STATE = "carries state between calls"
DRIFTS = f"{CARRIES_STATE}, or is random: a case that it got right at first now fails"
NO_ANSWER = (Outcome.CRASHED, Outcome.TIMED_OUT, Outcome.SHAPE)


@dataclass(frozen=True, eq=False)
class Examination:
    """A `finding`, the `failure` to save, and the (seconds, error, passed) of each answer.

    `mute` says that no call gave an answer at all, and `varied` that answers depended on earlier calls.
    """

    finding: Finding
    failure: Failure | None = None
    points: Sequence[tuple[float, float, bool]] = ()
    mute: bool = False
    varied: bool = False


def not_run(name: str, reason: str, *, skipped: bool = True, crashed: bool = False) -> Examination:
    verdict: Verdict = "skipped" if skipped else "undecided"
    return Examination(Finding(name, verdict, "certified", 0, None, "", CHECKS[name].title, reason, crashed))


class Examiner:
    """Runs checks on one solver, and keeps what it has learnt about the solver's faults."""

    def __init__(self, solver: Solver, claims: Claims) -> None:
        self.solver, self.claims, self._doctor = solver, claims, Doctor(solver, claims)
        self._once_right: Case | None = None

    def examine(self, name: str) -> Examination:
        check, tol = CHECKS[name], self.claims.tol
        if check is MEMORY:
            return self._examine_memory()
        if check is ARGUMENTS:
            trials = try_arguments(self.solver, list(check.cases(self.claims)), self.claims)
            return (
                self._concluded(name, trials) if trials else not_run(name, "no call returned", skipped=False)
            )
        if not (trials := attempt_all(self.solver, check.cases(self.claims), tol)):
            return not_run(name, "no instance could be certified", skipped=False)
        worst = max(trials, key=lambda trial: trial.severity)
        if self._has_drifted(trials):
            return replace(self._concluded(name, trials, [DRIFTS]), varied=True)
        smallest = shrink(self.solver, worst, tol) if worst.failed else None
        return self._concluded(name, trials, self._doctor.causes(trials), smallest)

    def _has_drifted(self, trials: Sequence[Trial]) -> bool:
        """After a wrong answer, whether the first case that the solver got right now goes wrong too."""
        if self._once_right is None:
            self._once_right = next((trial.case for trial in trials if not trial.failed), None)
        if self._once_right is None or not any(
            t.failed and t.reply.ending in ("returned", "raised") for t in trials
        ):
            return False
        return attempt(self.solver, self._once_right, self.claims.tol).failed

    def replay(self, failure: Failure) -> Examination:
        *_, trial = attempt_all(self.solver, [*failure.history, failure.case], self.claims.tol)
        if failure.check == ARGUMENTS.name:
            trial = as_behaviour(trial)
        elif failure.history and trial.reply.overwrote:
            trial = as_overwriting(trial)
        causes = [] if failure.check == MEMORY.name else self._doctor.causes([trial])
        return self._concluded(failure.check, [trial], causes)

    def _examine_memory(self) -> Examination:
        memory = try_memory(self.solver, list(MEMORY.cases(self.claims)), self.claims.tol)
        if memory.lapse:
            trials = [trial for trial in memory.trials if not trial.failed] + [memory.lapse]
            result = self._concluded(MEMORY.name, trials, [CARRIES_STATE], history=memory.history)
        elif failed := [trial for trial in memory.trials if trial.failed]:
            reason = (
                f"it fails here, but earlier calls were not shown to be the cause; {_described(failed[0])}"
            )
            result = not_run(MEMORY.name, reason, skipped=False)
        else:
            result = self._concluded(MEMORY.name, memory.trials)
        return replace(result, varied=memory.varied)

    def _concluded(
        self,
        name: str,
        trials: Sequence[Trial],
        causes: Sequence[str] = (),
        smallest: Trial | None = None,
        history: Sequence[Case] = (),
    ) -> Examination:
        tol, ranked = self.claims.tol, sorted(trials, key=lambda trial: trial.severity, reverse=True)
        worst, outcomes = ranked[0], Counter(str(trial.outcome) for trial in ranked)
        failed = ", ".join(
            f"{outcome} on {n}" for outcome, n in outcomes.items() if outcome != Outcome.PASSED
        )
        measured = [trial for trial in ranked if trial.measured]
        kept = smallest or worst
        finding = Finding(
            name,
            "violated" if failed else "holds",
            "certified",
            len(trials),
            max((trial.ratio for trial in measured), default=None),
            reproduce="",
            title=CHECKS[name].title,
            detail=f"{failed} of {len(trials)}; {_described(worst)}" if failed else "",
            notes=[f"Diagnosis: {cause}." for cause in causes]
            + ([f"Shrunk: {_described(kept)}."] if kept is not worst else []),
            observations=[_observation(trial, tol) for trial in measured],
            extra={
                "outcome": str(worst.outcome),
                "outcomes": dict(outcomes),
                "diagnosis": list(causes),
            },
        )
        return Examination(
            finding,
            Failure(name, tol, kept.case, kept.x, history) if failed else None,
            [(trial.reply.seconds, trial.error, not trial.failed) for trial in measured],
            mute=all(trial.outcome in NO_ANSWER for trial in trials),
        )


def _size(case: Case) -> str:
    return "{}×{}".format(*case.shape)


def _described(trial: Trial) -> str:
    """A solver's own words may hold control characters, which must not reach a terminal."""
    text = f"{trial.case.label}, {_size(trial.case)}: {trial.message}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _observation(trial: Trial, tol: float) -> Observation:
    return Observation(
        f"{trial.case.label}, {_size(trial.case)}: {trial.outcome}", trial.error, tol, trial.ratio
    )
