"""The structured certificate: the linear one with H = ΨV* diag(d), for any real d on the mask.

B = I − HA and HH* are convolutions, seen in the Haar basis. The wavelets of a subband are shifts of one
another, so one filtered copy of the kernel holds all of that subband's columns.
"""

from collections.abc import Iterator

import numpy as np

from certify.rigor import double, quietly, up

from ..certificate import Certificate
from ..levels import Levels
from ..sampling import HaarSampling
from .linear import from_columns
from .transforms import haar_step, inverse_transform


@quietly
def verify_structured(sampling: HaarSampling, levels: Levels, d: np.ndarray) -> Certificate | None:
    """As `verify_linear`. `levels` must be the wavelet levels."""
    if levels.sizes != sampling.level_sizes or d.shape != sampling.shape[:1] or np.iscomplexobj(d):
        return None
    d = double(d)
    discs = [_over_supports(levels, sums) for _, sums in largest_sums(sampling, on_grid(sampling, d * d), 1)]
    h = np.min([up(np.sqrt(np.max(discs))), np.abs(d).max()])
    return from_columns(
        "structured", levels, (column_bounds(sampling, levels, d) / levels.weights).max(), h, d
    )


def column_bounds(sampling: HaarSampling, levels: Levels, d: np.ndarray) -> np.ndarray:
    """For each level, a bound on ‖Be_j‖_{s,M} over its columns."""
    squares = np.zeros(sampling.depth)
    for k, sums in largest_sums(sampling, 1 - on_grid(sampling, d), 2):
        squares[k] = np.maximum(squares[k], _over_supports(levels, sums))
    return up(np.sqrt(squares))


def _over_supports(levels: Levels, sums: list[np.ndarray]) -> float:
    return up(sum(level[s - 1] for level, s in zip(sums, levels.sparsities, strict=True)), len(sums))


def on_grid(sampling: HaarSampling, d: np.ndarray) -> np.ndarray:
    D = np.zeros(sampling.mask.shape)
    D[sampling.mask] = d
    return D


def largest_sums(
    sampling: HaarSampling, multiplier: np.ndarray, power: int
) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Yield (k, sums) for each subband of the columns of M = ΨV* diag(multiplier) VΨ*. It lies on level k.

    In any column of the subband, any s entries of |M|^power on level l add up to at most sums[l][s − 1].
    """
    for k, column in columns(sampling, multiplier):
        descending = (np.sort(sizes**power)[:, ::-1] for sizes in column)
        yield k, [up(sizes.cumsum(1).max(0), sizes.shape[1] + 2) for sizes in descending]


def columns(sampling: HaarSampling, multiplier: np.ndarray) -> Iterator[tuple[int, list[np.ndarray]]]:
    """For each subband, from the finest level: its level, and its `entries` from the coarsest level."""
    low, error = inverse_transform(sampling, multiplier)
    for scale in range(1, sampling.depth + 1):
        bands = haar_step(sampling, low, 2 ** (scale - 1))
        low = bands[0]
        for band in bands if scale == sampling.depth else bands[1:]:
            yield sampling.depth - scale, list(entries(sampling, band, scale, error))[::-1]


def entries(sampling: HaarSampling, g: np.ndarray, own_scale: int, error: float) -> Iterator[np.ndarray]:
    """Bounds on a column's entries, level by level from fine to coarse, with one row for each distinct shift.

    g is the kernel, filtered by a wavelet of width 2^own_scale. A shift of that wavelet only permutes its
    entries on its own and finer levels. On a coarser level it selects another coset of the grid.
    """
    D = g.ndim
    for scale in range(1, sampling.depth + 1):
        cosets = 2 ** max(scale - own_scale, 0)
        bands = np.stack(haar_step(sampling, g, -max(cosets // 2, 1)))
        if cosets == 1:
            bands = bands[:, *[slice(None, None, 2)] * D]
        g = bands[0]
        sizes = np.abs(bands if scale == sampling.depth else bands[1:])
        sizes = sizes.reshape(len(sizes), *(n for side in g.shape for n in (side // cosets, cosets)))
        sizes = np.moveaxis(sizes, range(2, 2 * D + 1, 2), range(D)).reshape(cosets**D, -1)
        terms = 2.0 ** (D * (scale + own_scale))
        yield up((sizes + terms * error) / np.sqrt(terms), 6)
