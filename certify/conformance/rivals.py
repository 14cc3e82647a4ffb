"""Which other problem does an answer solve? These are the slips that solvers make, each as a problem."""

from collections.abc import Iterator

import numpy as np

from solvers.inputs import adjoint_product
from solvers.problems import JointLasso, Lasso, Problem, magnitudes, norm

from .bracket import outside_constraint
from .case import altered

LEFT_OVER = 0.05  # the share of an error that its explanation may leave
NEGLIGIBLE = 1e-5  # an entry this much smaller than the largest is taken for zero
MOST_RIDGE_COLUMNS = 2000  # the test for a ridge forms an identity matrix of this size


def explains(remaining: float, error: float) -> bool:
    return remaining <= min(LEFT_OVER * error, 0.01)


def slips(problem: Problem, x: np.ndarray, error: float) -> list[str]:
    """The slips that explain the `error` of x. Zero solves too many problems to show any."""
    candidates = _rivals(problem, x) if x.any() else ()
    return [words for words, rival, z in candidates if explains(distance_from_solving(rival, z), error)]


def has_ridge(problem: Problem, x: np.ndarray, error: float) -> bool:
    """Whether x minimises a LASSO's objective plus μ‖z‖², at the only μ for which it could."""
    n = problem.A.shape[1]
    if not isinstance(problem, Lasso | JointLasso) or not x.any() or n > MOST_RIDGE_COLUMNS:
        return False
    fit = np.vdot(problem.A @ x, problem.residual(x)).real
    mu = (fit - problem.parameter * problem.penalty(x) / 2) / norm(x) ** 2
    if not 0 < mu < np.inf:
        return False
    A, y = np.vstack([problem.A, np.sqrt(mu) * np.eye(n)]), np.concatenate([problem.y, 0 * x])
    return explains(distance_from_solving(altered(problem, A=A, y=y), x), error)


def distance_from_solving(problem: Problem, x: np.ndarray) -> float:
    """A bound on the relative error of x as an answer to the problem, from its own residual."""
    objective = problem.objective(x)
    bound = max(problem.dual_bound(u)[1] for u in duals_from(problem, x))
    return max(1 - bound / objective if objective else 0.0, outside_constraint(problem, x))


def duals_from(problem: Problem, x: np.ndarray) -> Iterator[np.ndarray]:
    """The residual; and, as its gap is of first order in the error of x, the residual corrected on the support."""
    yield (residual := problem.residual(x))
    sizes = magnitudes(x)
    used = np.flatnonzero(sizes > NEGLIGIBLE * sizes.max())
    if isinstance(problem.A, np.ndarray) and 0 < len(used) <= len(residual):
        A, wanted = problem.A[:, used], (x[used].T * (problem.weights[used] / sizes[used])).T
        found = adjoint_product(A, residual)
        level = np.vdot(x[used], found).real / np.vdot(x[used], wanted).real
        yield residual + np.linalg.lstsq(A.conj().T, level * wanted - found)[0]


def _rivals(problem: Problem, x: np.ndarray) -> Iterator[tuple[str, Problem, np.ndarray]]:
    """Each slip in words, the problem that is solved by making it, and x as a point of that problem."""
    A, y, w = problem.A, problem.y, problem.weights
    yield "fits an intercept", altered(problem, A=A - A.mean(axis=0), y=y - y.mean(axis=0)), x
    yield "subtracts the mean of y", altered(problem, y=y - y.mean(axis=0)), x
    if len(y) > 1:
        yield "ignores the last row", altered(problem, A=A[:-1], y=y[:-1]), x
    if (lengths := np.linalg.norm(A, axis=0)).all():
        words = "normalises the columns, which changes the penalty"
        yield words, altered(problem, weights=w * lengths), x
        yield f"{words}, and does not scale x back", altered(problem, A=A / lengths), x
    if (w != 1).any():
        yield "ignores the weights", altered(problem, weights=None), x
        yield "divides by the weights", altered(problem, weights=1 / w), x
        yield "squares the weights", altered(problem, weights=w**2), x
        yield "takes the square root of the weights", altered(problem, weights=w**0.5), x
        yield "rescales the weights to a mean of one", altered(problem, weights=w / w.mean()), x
    if problem.dtype.kind == "c":
        yield from _complex_rivals(problem, x)
    if isinstance(problem, JointLasso) and A.size * y.shape[1] ** 2 < 1e7:
        count = y.shape[1]
        apart = altered(problem, Lasso, A=np.kron(A, np.eye(count)), y=y.ravel(), weights=np.repeat(w, count))
        yield "shrinks each entry separately, not each row", apart, x.ravel()


def _complex_rivals(problem: Problem, x: np.ndarray) -> Iterator[tuple[str, Problem, np.ndarray]]:
    A, y = problem.A, problem.y
    real_y = np.concatenate([y.real, y.imag])
    if not x.imag.any():
        yield "discards the imaginary parts of the data", altered(problem, A=A.real, y=y.real), x.real
        yield "looks only for a real x", altered(problem, A=np.vstack([A.real, A.imag]), y=real_y), x.real
    real_A, twice = np.block([[A.real, -A.imag], [A.imag, A.real]]), np.tile(problem.weights, 2)
    apart = altered(problem, A=real_A, y=real_y, weights=twice)
    yield "shrinks real and imaginary parts separately", apart, np.concatenate([x.real, x.imag])
    yield "returns the conjugate of the minimiser", problem, x.conj()
    yield "conjugates A", altered(problem, A=A.conj()), x
