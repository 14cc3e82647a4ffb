"""Refutations: a non-zero null vector with ‖v_Δ‖ ≥ ‖v_Δᶜ‖_w/√ξ leaves no ρ < 1, whatever γ is."""

import numpy as np

from certify.rigor import norms, null_distance, quietly, up

from ..certificate import Refutation
from ..levels import Levels
from ..sampling import HaarSampling
from .exact import breaks_exactly, exact_squares
from .transforms import haar_step, inverse_transform


@quietly
def verify_refutation(A: np.ndarray, levels: Levels, v: np.ndarray) -> Refutation | None:
    """Enclose a true null vector near v, on v's own support. Failing that, construct one exactly."""
    if A.shape[1] != levels.length or v.shape != A.shape[1:] or not np.isfinite(v).all() or not v.any():
        return None
    support = np.flatnonzero(v)
    part = _distinct_rows(A[:, support])
    if 0 < len(part) < len(support) and _breaks(levels, np.abs(v), null_distance(part, v[support])):
        return Refutation("enclosure", levels, v)
    if (found := exact_squares(part, v[support])) is not None:
        squares = np.zeros(len(v), object)
        squares[support] = found
        if breaks_exactly(levels, squares.tolist()):
            return Refutation("exact", levels, v)
    return None


def verify_dimension(shape: tuple[int, ...], levels: Levels) -> Refutation | None:
    """Any m + 1 columns are dependent. If one level holds them, their larger half outweighs the rest."""
    m, N = shape
    if levels.length == N and any(
        m < min(n, 2 * s) for n, s in zip(levels.sizes, levels.sparsities, strict=True)
    ):
        return Refutation("dimension", levels, np.zeros(0))
    return None


@quietly
def verify_unsampled(sampling: HaarSampling, levels: Levels, spectrum: np.ndarray) -> Refutation | None:
    """`spectrum` fills the places that the mask leaves out, so its Haar coefficients are a null vector."""
    m, N = sampling.shape
    if levels.sizes != sampling.level_sizes or spectrum.shape != (N - m,):
        return None
    full = np.zeros(sampling.mask.shape, np.result_type(spectrum, float))
    full[~sampling.mask] = spectrum
    low, error = inverse_transform(sampling, full)
    sizes = []
    for scale in range(1, sampling.depth + 1):
        bands = np.stack(haar_step(sampling, low, -1))[:, *[slice(None, None, 2)] * low.ndim]
        low = bands[0]
        details = bands if scale == sampling.depth else bands[1:]
        sizes.append(np.abs(details).ravel() / np.sqrt(2.0 ** (low.ndim * scale)))
    # A coefficient is a sum of n ≤ N entries over √n, so each of the N errs by at most √N·error.
    broken = _breaks(levels, np.concatenate(sizes[::-1]), up(N * error))
    return Refutation("unsampled", levels, spectrum) if broken else None


def _breaks(levels: Levels, sizes: np.ndarray, distance: float) -> bool:
    """Whether every vector within `distance` of one with these moduli (each to a few roundings) refutes."""
    support, w, steps = levels.best_support(sizes), levels.entry_weights, len(sizes) + 16
    scale = sizes.max()
    if not 1e-100 < scale < 1e100:  # keeps the squares below clear of overflow and underflow
        return False
    head = np.sqrt((sizes[support] ** 2).sum())
    rest = up(np.delete(w * sizes, support).sum() + norms(w) * distance, steps)
    return bool(head > up(distance + rest / np.sqrt(levels.xi), steps))


def _distinct_rows(A: np.ndarray) -> np.ndarray:
    """Without zero rows and repeats, which leaves the null space as it is."""
    places = {row.tobytes(): i for i, row in enumerate(A) if row.any()}
    return A[list(places.values())]
