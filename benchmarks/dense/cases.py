"""The data of the race. The solver was tuned on seeds below 100."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.signal
import scipy.sparse
from sklearn.datasets import load_diabetes, load_digits

from solvers import QCBP, JointLasso, JointQCBP, Lasso, SqrtLasso, solve

from .race import Cell

SEED = 2027
PROBLEMS = {"lasso": Lasso, "qcbp": QCBP, "sr-lasso": SqrtLasso, "joint": JointLasso}
Data = tuple[Any, np.ndarray, float]  # A, y and η


def planted(
    m: int,
    N: int,
    s: int,
    *,
    sides: tuple[int, ...] = (),
    is_complex: bool = False,
    correlation: float = 0.0,
    density: float = 1.0,
    noise: float = 0.01,
    share: float = 1.0,
) -> Data:
    """Gaussian A, an s-sparse Gaussian x, and η equal to a `share` of the norm of the noise."""
    rng = np.random.default_rng(SEED)

    def gaussian(*shape: int) -> np.ndarray:
        return rng.standard_normal(shape) + (1j * rng.standard_normal(shape) if is_complex else 0)

    if density < 1:
        A = scipy.sparse.random_array(
            (m, N), density=density, format="csc", rng=rng, data_sampler=rng.standard_normal
        )
    else:
        A = gaussian(m, N)
    if correlation:
        A[:, 1:] *= np.sqrt(1 - correlation**2)
        A = scipy.signal.lfilter([1], [1, -correlation], A)
    A /= np.sqrt(m * density)
    x = np.zeros((N, *sides), A.dtype)
    x[rng.choice(N, s, replace=False)] = gaussian(s, *sides)
    y, e = A @ x, gaussian(m, *sides)
    e *= noise * np.linalg.norm(y) / np.linalg.norm(e)
    return A, y + e, share * float(np.linalg.norm(e))


def _at_one_percent(A: np.ndarray, y: np.ndarray) -> Data:
    """η is the misfit of the LASSO at 1% of the least λ that gives x = 0."""
    A = np.ascontiguousarray(A)
    problem = Lasso(A, y, 0.02 * np.abs(y @ A).max())
    return A, y, float(np.linalg.norm(problem.residual(solve(problem).x)))


def _regression(load: Callable[..., Any]) -> Data:
    A, y = load(return_X_y=True)
    return _at_one_percent(A - A.mean(axis=0), y - y.mean())


def _digit_from_the_others() -> Data:
    images = load_digits().data
    return _at_one_percent(images[1:].T, images[0].copy())


CASES: dict[str, Callable[[], Data]] = {
    "real 100×400": partial(planted, 100, 400, 10),
    "real 500×2000": partial(planted, 500, 2000, 50),
    "real 500×2000, η/4": partial(planted, 500, 2000, 50, share=0.25),
    "real 2000×8000": partial(planted, 2000, 8000, 200),
    "complex 100×400": partial(planted, 100, 400, 10, is_complex=True),
    "complex 500×2000": partial(planted, 500, 2000, 50, is_complex=True),
    "AR(1) 500×2000": partial(planted, 500, 2000, 50, correlation=0.9),
    "tall 5000×500": partial(planted, 5000, 500, 50),
    "1% sparse 10,000×100,000": partial(planted, 10_000, 100_000, 500, density=0.01),
    "noiseless 500×2000": partial(planted, 500, 2000, 50, noise=0),
    "diabetes 442×10": partial(_regression, load_diabetes),
    "digits 1797×64": partial(_regression, load_digits),
    "digits as atoms 64×1796": _digit_from_the_others,
    "ℓ2,1 80×300, K = 5": partial(planted, 80, 300, 30, sides=(5,)),
    "ℓ2,1 80×300, K = 30": partial(planted, 80, 300, 30, sides=(30,)),
    "ℓ2,1 800×3000, K = 30": partial(planted, 800, 3000, 300, sides=(30,)),
}


def cells(A: Any, y: np.ndarray, eta: float) -> list[Cell]:
    """The problems that share their minimiser with QCBP at η, each with its verified optimum."""
    mu = eta / float(np.linalg.norm(solve((QCBP if y.ndim == 1 else JointQCBP)(A, y, eta)).dual))
    if y.ndim == 2:
        parameters = {"joint": 2 * mu}
    else:
        parameters = {"lasso": 2 * mu, "qcbp": eta, "sr-lasso": mu / eta} if eta else {"qcbp": 0.0}
    found = [Cell(kind, A, y, parameter) for kind, parameter in parameters.items()]
    for cell in found:
        best = solve(PROBLEMS[cell.kind](A, y, cell.parameter), tol=1e-10)
        if not cell.gap(best.x, best.dual) <= 1e-9:
            raise RuntimeError(f"the optimum of the {cell.kind} cell could not be verified")
        cell.optimum = cell.objective(best.x, 1e-9)
    return found
