"""The linear certificate: any N×m matrix H, through v = (I − HA)v + H(Av)."""

import numpy as np

from certify.rigor import norm_bound, norms, product_bound, quietly, up

from ..certificate import Certificate
from ..levels import Levels

BLOCK = 512


@quietly
def verify_linear(A: np.ndarray, levels: Levels, H: np.ndarray) -> Certificate | None:
    """With B = I − HA: α = √ξ max_j ‖Be_j‖_{s,M}/w_j, and h bounds ‖(Hu)_Δ‖/‖u‖."""
    N = levels.length
    columns = np.empty(N)
    for j in range(0, N, BLOCK):
        block = A.T[j : j + BLOCK]
        columns[j : j + BLOCK] = norms(levels.largest(product_bound(block, H.T, np.eye(len(block), N, j))), 1)
    h = min(norms(levels.largest(norms(H, 1))), norm_bound(H))
    return from_columns("linear", levels, (columns / levels.entry_weights).max(), h, H)


def from_columns(
    method: str, levels: Levels, column: float, h: float, witness: np.ndarray
) -> Certificate | None:
    """The certificate that follows from `column` ≥ max_j ‖Be_j‖_{s,M}/w_j (but for one rounding) and h."""
    alpha = up(np.sqrt(levels.xi) * up(column), 3)
    rho, gamma = up(alpha / (1 - alpha), 2), up(h / (1 - alpha), 2)
    if not (alpha < 0.5 and rho < 1 and gamma < np.inf):
        return None
    return Certificate(method, levels, float(rho), float(gamma), witness)
