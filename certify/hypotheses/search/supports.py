"""Search for the matrices H_Δ of a by-support certificate."""

import numpy as np

from certify.rigor import quietly
from solvers.inputs import Matrix

from ..budget import Budget
from ..certificate import Certificate, best_of
from ..dense import as_dense
from ..levels import Levels
from ..verify.supports import verify_supports, within_reach
from .minimax import RELAXATION, clipping
from .rowspace import RowSpace, row_spaces

FIRST_BATCH, LARGEST_BATCH = 16, 1024
ROUNDS, ITERATIONS, STEP = 12, 12, 1.0


def support_certificate(A: Matrix, levels: Levels) -> Certificate | None:
    """Verified ρ and γ, or None if the search finds none or there are too many supports."""
    A = as_dense(A)
    levels.require_length(A.shape[1])
    return best_of(*(search_supports(A, space, levels, Budget()) for space in row_spaces(A)))


@quietly
def search_supports(A: np.ndarray, space: RowSpace, levels: Levels, budget: Budget) -> Certificate | None:
    """Every H_Δ starts as the pseudo-inverse, which has the least norm.

    The worst are optimised, until the rest are no worse than those. Each then moves from its start only as far as
    the best common ρ needs.
    """
    if len(space.sigma) < levels.sparsity or not within_reach(A.shape, levels):
        return None
    supports = levels.supports()
    columns = (space.sigma[:, None] * space.exact_Vh).T[supports]
    start = _made_inverse(space, supports, columns.conj() * space.sigma)
    first = _rho(space, levels, supports, start)
    end, last = start.copy(), first.copy()
    worst_first, done, reached = np.argsort(-first), 0, 0.0
    while done < len(supports) and first[worst_first[done]] > reached:
        batch = worst_first[done : done + min(max(done, FIRST_BATCH), LARGEST_BATCH)]
        end[batch], last[batch] = _optimised(space, levels, supports[batch], start[batch], reached)
        reached, done = max(reached, last[batch].max()), done + len(batch)
        if not reached < 1 or budget.spent():
            return None
    share = _shares(first, last, *(_squared_norms(C / space.sigma) for C in (start, end)))
    return verify_supports(A, levels, space.combination(start + share[:, None, None] * (end - start)))


def _made_inverse(space: RowSpace, supports: np.ndarray, C: np.ndarray) -> np.ndarray:
    """The combinations of each C's rows that are the identity on its support. NaN where there are none."""
    blocks = C @ space.exact_Vh.T[supports].mT
    singular = np.linalg.slogdet(blocks).sign == 0
    blocks[singular] = np.eye(supports.shape[1])
    return np.where(singular[:, None, None], np.nan, np.linalg.solve(blocks, C))


def _rho(space: RowSpace, levels: Levels, supports: np.ndarray, C: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(np.tensordot(C, space.exact_Vh, 1), axis=1) * (
        levels.xi**0.5 / levels.entry_weights
    )
    np.put_along_axis(sizes, supports, 0, 1)
    return np.where(np.isfinite(C).all((1, 2)), sizes.max(1), np.inf)


def _optimised(
    space: RowSpace, levels: Levels, supports: np.ndarray, start: np.ndarray, enough: float
) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates with small ρ, and that ρ. Douglas–Rachford runs on X = H_Δ A/w until ρ ≤ `enough`."""
    best, least = start.copy(), _rho(space, levels, supports, start)
    if not np.isfinite(least).all():
        return best, least
    w = levels.entry_weights / min(levels.weights)
    Q, R = np.linalg.qr((space.exact_Vh / w).conj().T)
    back, Q = np.linalg.pinv(R.conj().T), Q.astype(space.Vh.dtype)
    active = np.arange(len(supports))
    pinned = ((supports[:, :, None] == np.arange(len(w))) / w).astype(np.float32)
    Z = (start @ space.exact_Vh / w).astype(Q.dtype)
    steps = STEP * np.linalg.norm(Z - pinned, axis=1).sum(1, keepdims=True) + np.float32(1e-9)
    caps = np.zeros_like(steps)
    for _ in range(ROUNDS):
        off = ~pinned.any(1)
        for _ in range(ITERATIONS):
            sizes = np.sqrt((Z * Z.conj()).real.sum(1)) * off
            X = Z * (clipping(sizes, caps, steps) * off)[:, None] + pinned
            Y = (2 * X - Z).reshape(-1, len(w)) @ Q
            Z += RELAXATION * ((Y @ Q.conj().T).reshape(Z.shape) - X)
        C = _made_inverse(space, supports[active], (Y @ back).reshape(*Z.shape[:2], -1))
        rho = _rho(space, levels, supports[active], C)
        better = rho < least[active]
        best[active[better]], least[active[better]] = C[better], rho[better]
        keep = least[active] > enough
        if not keep.any():
            break
        active, Z, pinned, steps, caps = (array[keep] for array in (active, Z, pinned, steps, caps))
    return best, least


def _squared_norms(H: np.ndarray) -> np.ndarray:
    return np.linalg.eigvalsh(H @ H.conj().mT)[:, -1]


def _shares(first: np.ndarray, last: np.ndarray, short: np.ndarray, long: np.ndarray) -> np.ndarray:
    """How far each H_Δ moves, for the common ρ that makes γ/(1 − ρ) least.

    Along the way ρ_Δ is convex in the share, and ‖H_Δ‖² in its square.
    """

    def needed(rho: float) -> np.ndarray:
        return np.where(first > rho, (first - rho) / (first - last), 0)

    def cost(rho: float) -> float:
        return (short + needed(rho) ** 2 * (long - short)).max() / (1 - rho) ** 2

    return needed(min(1 - (1 - last.max()) * np.geomspace(1 - 1e-9, 0.05, 60), key=cost))
