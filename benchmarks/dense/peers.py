"""The public solvers, each in its own convention. Putting A into the form a peer likes is not timed."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import celer
import numpy as np
import pylops
import pyproximal
import scipy.sparse
import skglm
import sklearn.linear_model
import spams
import spgl1
from skglm.experimental import SqrtLasso

from .race import Cell, Run, Timing, tuned_time

MOST_ITERATIONS = 3000
SPAMS_MOST_ENTRIES = 4_000_000  # past this it takes seconds, and is far behind


def _by_columns(A: Any) -> Any:
    return scipy.sparse.csc_matrix(A) if scipy.sparse.issparse(A) else np.asfortranarray(A)


def _estimator(model: Any, cell: Cell, **options: Any) -> Run:
    A = _by_columns(cell.A)
    alpha = cell.parameter if cell.kind == "sr-lasso" else cell.parameter / (2 * len(cell.y))
    return lambda tol: model(alpha=alpha, tol=tol, fit_intercept=False, **options).fit(A, cell.y).coef_.T


def _skglm(model: Any, cell: Cell) -> Run:
    """Its tolerance is absolute, so it is given in units of alpha."""
    run, unit = _estimator(model, cell, max_iter=200), 1 if cell.kind == "sr-lasso" else 2 * len(cell.y)
    return lambda tol: run(tol * cell.parameter / unit)


def _spams(cell: Cell) -> Run:
    D, X = np.asfortranarray(cell.A), np.asfortranarray(cell.y[:, None])
    mode, level = (2, cell.parameter / 2) if cell.kind == "lasso" else (1, cell.parameter**2)
    size = float(cell.y @ cell.y)

    def run(tol: float) -> np.ndarray:
        bound = level or size * (1e-6 * tol) ** 2
        return spams.lasso(X, D=D, mode=mode, lambda1=bound, numThreads=1).toarray()[:, 0]

    return run


def _spgl1(cell: Cell) -> Run:
    A = pylops.FunctionOperator(
        cell.A.dot, lambda u: (cell.A.T @ u.conj()).conj(), *cell.A.shape, dtype=cell.A.dtype
    )
    options = {"sigma": cell.parameter, "iscomplex": np.iscomplexobj(cell.y), "iter_lim": MOST_ITERATIONS}
    return lambda tol: spgl1.spgl1(A, cell.y, opt_tol=tol / 100, bp_tol=tol / 100, ls_tol=0, **options)[0]


class _Arrived(Exception):
    pass


def _pyproximal(cell: Cell) -> Run:
    """Its primal-dual method has no stopping rule, so it is given ‖A‖ and stopped at the first accepted point."""
    A, y = pylops.MatrixMult(cell.A, dtype=cell.A.dtype), cell.y
    step = 0.99 / np.linalg.norm(cell.A, 2)
    balance = np.linalg.norm(y) * step / 10
    count = 0

    def run(iterations: int, callback: Any = None) -> np.ndarray:
        return pyproximal.optimization.primaldual.PrimalDual(
            pyproximal.L1(cell.parameter),
            pyproximal.Euclidean().precomposition(1.0, -y),
            A,
            np.zeros(A.shape[1], y.dtype),
            tau=step * balance,
            mu=step / balance,
            niter=iterations,
            callback=callback,
        )

    def watch(x: np.ndarray) -> None:
        nonlocal count
        count += 1
        if cell.accepts(x):
            raise _Arrived

    with contextlib.suppress(_Arrived):
        run(MOST_ITERATIONS, watch)
    return lambda _: run(count)


def _entrants(cell: Cell) -> Iterator[tuple[str, Callable[[Cell], Run]]]:
    """The peers that take this cell, the likely winners first."""
    is_real, is_dense = not np.iscomplexobj(cell.y), not scipy.sparse.issparse(cell.A)
    small = is_dense and cell.A.size <= SPAMS_MOST_ENTRIES
    if cell.kind in ("lasso", "qcbp") and is_real and small:
        yield "spams", _spams
    if cell.kind == "lasso" and is_real:
        yield "celer", partial(_estimator, celer.Lasso)
        yield "skglm", partial(_skglm, skglm.Lasso)
        yield (
            "scikit-learn",
            partial(_estimator, sklearn.linear_model.Lasso, copy_X=False, max_iter=MOST_ITERATIONS),
        )
    if cell.kind == "qcbp":
        yield "spgl1", _spgl1
    if cell.kind == "sr-lasso" and is_real and is_dense:
        yield "skglm", partial(_skglm, SqrtLasso)
    if cell.kind == "sr-lasso" and small:
        yield "pyproximal", _pyproximal
    if cell.kind == "joint":
        yield "skglm", partial(_skglm, skglm.MultiTaskLasso)
        yield (
            "scikit-learn",
            partial(_estimator, sklearn.linear_model.MultiTaskLasso, copy_X=False, max_iter=MOST_ITERATIONS),
        )


def _adelie(cell: Cell, interpreter: str, to_beat: float) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        arrays = {"y": cell.y, "parameter": cell.parameter, "optimum": cell.optimum}
        if scipy.sparse.issparse(cell.A):
            scipy.sparse.save_npz(Path(folder, "A.npz"), cell.A, compressed=False)
        else:
            arrays["A"] = cell.A
        np.savez(Path(folder, "cell.npz"), **arrays)
        command = [interpreter, "-m", f"{__package__}.adelie_worker", folder, str(to_beat)]
        return Timing(*json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def race(cell: Cell, adelie: str | None, patience: float) -> dict[str, Timing]:
    """Each peer in turn, against the best so far or `patience` seconds."""
    times: dict[str, Timing] = {}

    def to_beat() -> float:
        return min([patience] + [timing.seconds for timing in times.values() if not timing.dropped])

    for name, prepare in _entrants(cell):
        times[name] = tuned_time(cell, prepare(cell), to_beat())
    if adelie and cell.kind == "lasso":
        times["adelie"] = _adelie(cell, adelie, to_beat())
    return times
