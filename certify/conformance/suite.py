"""Run the checks on a solver, in child processes on the cores or on a cluster.

Each worker keeps one child for all its checks, since loading a solver can take longer than testing it. The
verdicts cannot depend on which child got which check unless the solver remembers its calls. That is tested
first, and such a solver then gets a single child and the checks in a fixed order.
"""

import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from certify.parallel import Crash, spread

from .catalog import BASELINE, MEMORY
from .check import Claims
from .examine import Examination, Examiner, not_run
from .process import Child, LoadError, Target

IDLE_SECONDS = 10  # a cluster's workers outlive the run, so a child that is not used again is stopped


@dataclass(frozen=True)
class _Task:
    target: Target
    claims: Claims
    names: tuple[str, ...]
    run: str


def examine_all(
    target: Target,
    claims: Claims,
    planned: dict[str, str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_finding: Callable[[int, str], None] = lambda count, name: None,
) -> list[Examination]:
    """One examination for each check in `planned`, which comes from `catalog.plan`."""
    names = sorted(
        (n for n, skip in planned.items() if not skip), key=lambda n: (n != MEMORY.name, n != BASELINE.name)
    )
    done: dict[str, Examination] = {}

    def run(groups: Sequence[tuple[str, ...]]) -> None:
        token = uuid.uuid4().hex
        for task, result in spread(_work, [_Task(target, claims, g, token) for g in groups], jobs, scheduler):
            done.update(_unpacked(task, result))
            on_finding(len(done), task.names[-1])
            # Wait for the first two, so that the decision does not depend on which of them ends first.
            if all(name in done for name in names[:2]) and (_obstacle(done) or _varied(done)):
                return

    run([(name,) for name in names])
    if obstacle := _obstacle(done):
        name, reason = obstacle
        done = {n: done[n] if n == name else not_run(n, f"not run: {reason}", skipped=False) for n in names}
    elif _varied(done):
        run([tuple(names)])
    return [not_run(name, skip) if skip else done[name] for name, skip in planned.items()]


def _varied(done: dict[str, Examination]) -> bool:
    return any(examination.varied for examination in done.values())


def _obstacle(done: dict[str, Examination]) -> tuple[str, str] | None:
    """The finding, if there is one, after which no other would mean anything; and why."""
    if MEMORY.name in done and done[MEMORY.name].finding.verdict == "violated":
        return MEMORY.name, "answers depend on earlier calls"
    if BASELINE.name in done and done[BASELINE.name].mute:
        return BASELINE.name, "the simplest cases got no answer"
    return None


def _unpacked(task: _Task, result: list[Examination] | LoadError | Crash) -> dict[str, Examination]:
    if isinstance(result, LoadError):
        raise result
    if isinstance(result, Crash):
        reason = f"the check itself failed: {result.message}"
        result = [not_run(name, reason, skipped=False, crashed=True) for name in task.names]
    return dict(zip(task.names, result, strict=True))


def _work(task: _Task) -> list[Examination] | LoadError:
    with _KEEPER.examiner(task) as examiner:
        try:
            return [examiner.examine(name) for name in task.names]
        except LoadError as error:
            return error


class _Keeper:
    """Keeps this process's child from one task of a run to the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._run, self._timer = "", threading.Timer(0, self._stop)
        self._examiner: Examiner | None = None

    @contextmanager
    def examiner(self, task: _Task) -> Iterator[Examiner]:
        self._timer.cancel()
        if task.run != self._run:
            self._stop()
        with self._lock:
            self._run = task.run
            self._examiner = self._examiner or Examiner(Child(task.target), task.claims)
            try:
                yield self._examiner
            finally:
                self._timer = threading.Timer(IDLE_SECONDS, self._stop)
                self._timer.daemon = True
                self._timer.start()

    def _stop(self) -> None:
        with self._lock:
            if self._examiner:
                self._examiner.solver.restart()
            self._examiner = None


_KEEPER = _Keeper()
