"""python -m benchmarks.dense [--write] [--adelie PYTHON] [--only TEXT]"""

import argparse
import os
import statistics
import tempfile
import tracemalloc
import warnings
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse
from threadpoolctl import threadpool_limits

from certify.parallel import ONE_THREAD
from solvers import Lasso, Solution, solve, solve_path

from ..harness import best_time, machine, publish, run_python, table
from .cases import CASES, PROBLEMS, cells
from .peers import race
from .race import ACCURACY, Cell

NAMES = {"lasso": "LASSO", "qcbp": "QCBP", "sr-lasso": "SR-LASSO", "joint": "ℓ2,1"}
PATIENCE = 2.0  # seconds that a peer may take on one run


def ours(cell: Cell) -> Solution:
    return solve(PROBLEMS[cell.kind](cell.A, cell.y, cell.parameter), ACCURACY)


def our_time(cell: Cell) -> float:
    solution = ours(cell)
    if not cell.gap(solution.x, solution.dual) <= ACCURACY:
        raise RuntimeError(f"the judge rejects our answer to the {cell.kind} cell")
    return best_time(partial(ours, cell), budget=0.3)


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def extra_memory(cell: Cell) -> float:
    """The most that was allocated during a solve, as a share of the size of A."""
    A: Any = cell.A
    tracemalloc.start()
    ours(cell)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / (A.data.nbytes + A.indices.nbytes if scipy.sparse.issparse(A) else A.nbytes)


def by_columns(cell: Cell) -> str:
    """Our time when A is stored by columns, as most peers get it."""
    if scipy.sparse.issparse(cell.A):
        return ""
    return milliseconds(our_time(Cell(cell.kind, np.asfortranarray(cell.A), cell.y, cell.parameter)))


def race_table(adelie: str | None, only: str) -> str:
    rows, ratios = [], []
    for name, data in CASES.items():
        for cell in cells(*data()) if only in name else []:
            seconds, times = our_time(cell), race(cell, adelie, PATIENCE)
            versus = ["not raced", ""]
            if times:
                peer = min(times, key=times.__getitem__)
                ratios.append(times[peer].seconds / seconds)
                over = "> " if times[peer].dropped else ""
                versus = [f"{peer} {over}{milliseconds(times[peer].seconds)}", f"{over}{ratios[-1]:.2f}×"]
            extra = [f"{extra_memory(cell):.2f}", by_columns(cell)]
            rows.append([name, NAMES[cell.kind], milliseconds(seconds), *versus, *extra])
    header = ["case", "problem", "`solve`, ms", "fastest peer, ms", "speed-up", "extra memory / A"]
    header += ["`solve` in Fortran order, ms"]
    summary = (
        f"Over the {len(ratios)} cells raced, the geometric mean of the speed-up is "
        f"{statistics.geometric_mean(ratios):.1f}× and the least is {min(ratios):.2f}×."
        f"{'' if adelie else ' adelie was not run.'}"
    )
    peers = machine("scikit-learn", "celer", "skglm", "spams-bin", "spgl1", "pyproximal", "cvxpy")
    return f"{table(header, rows)}\n\n{summary}\n\n{peers}"


def cvxpy_time(cell: Cell) -> float:
    x = cp.Variable(cell.A.shape[1])
    model = cp.Problem(cp.Minimize(cp.sum_squares(cell.A @ x - cell.y) + cell.parameter * cp.norm1(x)))
    seconds = best_time(partial(model.solve, solver=cp.CLARABEL), repeats=1)
    if not cell.accepts(x.value):
        raise RuntimeError("the judge rejects CVXPY's answer")
    return seconds


def other_table() -> str:
    cell = cells(*CASES["real 500×2000"]())[0]
    problem = Lasso(cell.A, cell.y, cell.parameter)
    lams = np.geomspace(2 * np.abs(cell.y @ cell.A).max(), cell.parameter, 100)
    path = best_time(partial(solve_path, problem, lams))
    separate = best_time(lambda: [solve(problem.at(lam)) for lam in lams])
    cvxpy = cvxpy_time(cell)
    code = "from solvers import Lasso, solve; solve(Lasso([[1, 2], [3, 1]], [1, 1], 0.1))"
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (run_python("-c", code, NUMBA_CACHE_DIR=cache)[0] for _ in range(4))
    rows = [
        [
            "CVXPY with Clarabel, LASSO at 500×2000",
            f"{cvxpy:.1f} s, {cvxpy / our_time(cell):,.0f}× the time of `solve`",
        ],
        [
            "A path of 100 λ at 500×2000",
            f"{milliseconds(path)} ms; separate solves take {milliseconds(separate)} ms",
        ],
        ["A new process that imports and solves", f"{min(later):.2f} s"],
        ["The same the first time ever, which compiles", f"{first:.1f} s"],
    ]
    return table(["job", "time"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Race solve against the public solvers.")
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    parser.add_argument("--adelie", default=os.environ.get("ADELIE_PYTHON"), help="a Python that has adelie")
    parser.add_argument("--only", default="", help="race only the cases whose name contains this")
    arguments = parser.parse_args()
    if arguments.write and arguments.only:
        parser.error("--write needs every case")
    os.environ.update(ONE_THREAD)
    warnings.simplefilter("ignore")  # peers warn at the loose tolerances that are tried first
    with threadpool_limits(1):
        publish("dense", "race", race_table(arguments.adelie, arguments.only))
        if not arguments.only:
            publish("dense", "other", other_table())
