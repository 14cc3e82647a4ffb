"""The attack without gradients: fit a linear model on a subspace, and move to that model's worst case.

Every call returns a whole vector, so k calls give k columns of the Jacobian and not just k slopes. The
subspace holds the current perturbation, the last move and fresh random directions. If it is the whole
space, one round finds the worst case of a linear map exactly. In a larger space most random directions
are wasted, so two thirds of them go where the perturbation, or the change that it causes, is already large.
"""

import numpy as np

from .ascent import unit
from .maps import Reconstruction

WHOLE_SPACE = 256  # the most dimensions that one round spans
DIRECTIONS = 48  # of a round in a larger space
PROBE = 0.1  # as a share of the radius: long enough to step over rounding and small kinks
SHARES = np.array([1, 1 / 3, 1 / 9, 1 / 27])[:, None]  # of a proposed move
TRIALS = 2 * len(SHARES)
PROGRESS = 1e-3


def probe(
    psi: Reconstruction, radius: float, start: np.ndarray, calls: int, rng: np.random.Generator
) -> np.ndarray:
    """The worst perturbation found in about `calls` calls, from the unit vector `start`."""
    last = psi.calls + calls
    width = psi.dimension if psi.dimension <= min(WHOLE_SPACE, calls - TRIALS - 1) else DIRECTIONS
    width = min(width, psi.dimension)
    best, largest = start, -1.0
    while largest < 0 or psi.calls + TRIALS + 3 <= last:
        e, size = _climb(psi, radius, start, width, last, rng)
        if size > largest:
            best, largest = e, size
        start = unit(rng.standard_normal(psi.dimension))
    return radius * best


def _climb(
    psi: Reconstruction, radius: float, e: np.ndarray, width: int, last: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Improve e until the calls run out, or until rounds that span the whole space have gained nothing."""
    change, move, fruitless = psi.changes(radius * e[None])[0], rng.standard_normal(len(e)), 0
    while fruitless < len(e) and (count := min(width, last - psi.calls - TRIALS)) >= min(2, len(e)):
        directions = np.vstack([e, move, _fresh(psi, e, change, count, rng)])[:count]
        basis = _orthonormal(directions)
        slopes = (psi.changes(radius * (e + PROBE * basis)) - change) / PROBE
        target = _worst_of_model(slopes, change - (basis @ e) @ slopes, basis @ e) @ basis
        uphill = slopes @ change @ basis  # the model's worst case may lie beyond a valley
        trials = unit(np.vstack([e + SHARES * (target - e), e + SHARES * unit(uphill - (uphill @ e) * e)]))
        changes = psi.changes(radius * trials)
        sizes, size = np.linalg.norm(changes, axis=1), np.linalg.norm(change)
        fruitless = 0 if sizes.max() > (1 + PROGRESS) * size else fruitless + count
        if sizes.max() > size:
            move, e, change = trials[sizes.argmax()] - e, trials[sizes.argmax()], changes[sizes.argmax()]
    return e, float(np.linalg.norm(change))


def _orthonormal(rows: np.ndarray) -> np.ndarray:
    """Gram–Schmidt. For long rows that are far from dependent, the Cholesky factor does it much faster than QR."""
    rows = unit(rows)
    gram = rows @ rows.T
    if np.linalg.eigvalsh(gram)[0] > 1e-6:
        return np.linalg.inv(np.linalg.cholesky(gram)) @ rows
    return np.linalg.qr(rows.T)[0].T


def _fresh(
    psi: Reconstruction, e: np.ndarray, change: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Random directions: in turn near the large entries of the change, near those of e, and anywhere."""
    directions = rng.standard_normal((count, len(e)))
    if count < len(e):
        directions[1::3] *= e**2
        if psi.sampling is not None and change.any():
            focus = (unit(change).reshape(psi.output.size, -1) ** 2).sum(axis=1)
            signals = focus * rng.standard_normal((len(directions[::3]), len(focus)))
            directions[::3] = psi.coordinates((psi.sampling @ signals.T).T)
    return directions


def _worst_of_model(slopes: np.ndarray, offset: np.ndarray, current: np.ndarray) -> np.ndarray:
    """A unit z that maximises ‖offset + z·slopes‖, by power iteration from the likeliest starts."""
    gram, pull = slopes @ slopes.T, slopes @ offset
    top = np.linalg.eigh(gram)[1][:, -1]
    Z = np.array([current, top, -top])
    for _ in range(50):
        Z = unit(Z @ gram + pull)
    return Z[((Z @ gram + 2 * pull) * Z).sum(axis=1).argmax()]
