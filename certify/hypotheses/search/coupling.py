"""Lower max_j ‖Be_j‖_s by moving the worst rows of B together.

Row by row, each would keep its own largest entry least. Together they can avoid being large in the same
column, which gains a few per cent in α: near α = ½ that is a large factor in the error bound.
"""

from collections.abc import Iterator

import numpy as np

from .rowspace import RowSpace

SHRINK, ITERATIONS, RELAXATION, BISECTIONS = 0.993, 6, 1.5, 10


def coupled(space: RowSpace, targets: np.ndarray, C: np.ndarray, s: int) -> Iterator[np.ndarray]:
    """Yield coordinates for ever smaller columns, by Douglas–Rachford. The caller stops when they get worse."""
    Z = targets - C @ space.Vh
    radius = np.linalg.norm(np.partition(np.abs(Z), -s, 0)[-s:], axis=0).max()
    while radius > 0:
        radius *= SHRINK
        for _ in range(ITERATIONS):
            X = _projected(Z, s, radius)
            C = (targets - 2 * X + Z) @ space.V
            Z += RELAXATION * (targets - C @ space.Vh - X)
        yield C


def _projected(Z: np.ndarray, s: int, radius: float) -> np.ndarray:
    """The nearest columns whose s largest entries have 2-norm at most `radius`.

    Entries between θ and u are clipped to θ, and larger ones are scaled by θ/u. The radius gives θ from u, and
    u is where the clipped amounts add up to s(u − θ).
    """
    sizes = np.maximum(np.abs(Z), radius * 1e-6)
    top = np.partition(sizes, -s, 0)[-s:]
    low, high = np.full_like(top[0], radius / (2 * s**0.5)), sizes.sum(0) / s + radius
    for _ in range(BISECTIONS):
        u = np.sqrt(low * high)
        theta = radius / np.sqrt(s + np.maximum((top / u) ** 2 - 1, 0).sum(0))
        too_low = (u <= theta) | (
            np.minimum(np.maximum(sizes - theta, 0), u - theta).sum(0) > s * (u - theta)
        )
        low, high = np.where(too_low, u, low), np.where(too_low, high, u)
    factors = np.maximum(np.minimum(1, theta / sizes), np.minimum(1, theta / u))
    return np.where(np.linalg.norm(top, axis=0) > radius, Z * factors, Z)
