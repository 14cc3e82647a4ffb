"""Make a failing case smaller, by steps that keep its planted minimiser optimal."""

import re
from collections.abc import Iterator

import numpy as np

from solvers.problems import magnitudes

from .calls import Solver
from .case import Case
from .judge import Outcome, Trial, attempt

# The most calls to spend. A dead process must be started again, and a time-out would be waited for in full.
CALLS, CALLS_AFTER_DEATH = 24, 6
CLEARLY = 2.0  # a smaller case must miss the tolerance by this factor, so that it replays on other machines


def shrink(solver: Solver, trial: Trial, tol: float) -> Trial:
    """The smallest case found on which the solver fails in the same way."""
    if trial.outcome is Outcome.TIMED_OUT:
        return trial
    calls = CALLS_AFTER_DEATH if trial.reply.ending == "died" else CALLS
    tried = {trial.case.shape}
    for case in smaller_cases(trial.case):
        if case.shape in tried:
            continue
        tried.add(case.shape)
        smaller = attempt(solver, case, tol)
        if _fails_alike(smaller, trial):
            return smaller
        if len(tried) > calls or smaller.outcome is Outcome.TIMED_OUT:
            break
    return trial


def _fails_alike(smaller: Trial, trial: Trial) -> bool:
    if smaller.outcome is not trial.outcome:
        return False
    if trial.measured:
        return smaller.ratio >= min(trial.ratio, CLEARLY)
    # A tiny case can raise for a reason of its own, so compare the messages apart from their numbers.
    return re.sub(r"\d+", "", smaller.message) == re.sub(r"\d+", "", trial.message)


def smaller_cases(case: Case) -> Iterator[Case]:
    """Smallest first. Each number of columns is tried with the fewest rows, a square, a wide shape, and all rows."""
    m, n = case.shape
    by_need = _columns_by_need(case)
    for count in sorted(
        {min(n, k) for k in (1, 2, 3, 5, 8, len(case.support) or 1, n // 4 or 1, n // 2 or 1, n)}
    ):
        narrow = case.with_columns(np.sort(by_need[:count]))
        basis, fewest = _rows_by_need(narrow)
        for rows in sorted({fewest, count, count // 2}):
            if fewest <= rows < m:
                yield narrow.with_rows(basis[:, :rows].conj().T)
        yield narrow


def _columns_by_need(case: Case) -> np.ndarray:
    """The columns in use, largest entry first, alternating with the idle ones, most suspect first."""
    A = case.problem.A
    used = np.argsort(-magnitudes(case.minimiser))[: len(case.support)]
    idle = np.setdiff1d(np.arange(A.shape[1]), used)
    nearness = magnitudes(A[:, idle].conj().T @ case.dual) / case.problem.weights[idle]
    idle = idle[np.argsort(np.where(A[:, idle].any(axis=0), -nearness, -np.inf), kind="stable")]
    places = np.concatenate([np.arange(len(used)), np.arange(len(idle)) + 0.5])
    return np.concatenate([used, idle])[np.argsort(places)]


def _rows_by_need(case: Case) -> tuple[np.ndarray, int]:
    """An orthonormal basis, and how many of its first vectors span y, the dual and the columns in use."""
    needed = np.column_stack([case.problem.A[:, case.support], case.problem.y, case.dual])
    lengths = np.linalg.norm(needed, axis=0)
    basis, singular, _ = np.linalg.svd(needed / np.where(lengths, lengths, 1))
    return basis, max(int((singular > 1e-14).sum()), 1)
