"""The linear certificate: any N×m matrix H, through v = (I − HA)v + H(Av)."""

import numpy as np

from certify.rigor import norm_bound, norms, product_bound, quietly, up

from ..certificate import Certificate
from ..levels import Levels

BLOCK = 512


@quietly
def verify_linear(A: np.ndarray, levels: Levels, H: np.ndarray) -> Certificate | None:
    """With B = I − HA: α = √ξ max_j ‖Be_j‖_{s,M}/w_j, and h bounds ‖(Hu)_Δ‖/‖u‖.

    h² bounds the eigenvalues of every (HH*)_ΔΔ: by Gershgorin's discs, by the trace, or by ‖H‖².
    """
    N = levels.length
    if A.shape[1] != N or H.shape != A.shape[::-1]:
        return None
    rows = norms(H, 1)
    columns, discs, unit = np.empty(N), np.empty(N), np.ldexp(1.0, -np.frexp(rows.max())[1])
    G = H * unit  # HH* itself could overflow; the spare roundings below cover what underflows here
    for j in range(0, N, BLOCK):
        block = slice(j, j + BLOCK)
        identity = np.eye(len(H[block]), N, j)
        columns[block] = norms(levels.largest(product_bound(A.T[block], H.T, identity)), 1)
        discs[block] = levels.largest(product_bound(G[block].conj(), G.T)).sum(1)
    h = np.min([up(np.sqrt(discs.max()) / unit, N + 4), norms(levels.largest(rows))])
    if levels.sparsity > 1:
        h = np.min([h, norm_bound(H)])
    return from_columns("linear", levels, (columns / levels.entry_weights).max(), h, H)


def from_columns(
    method: str, levels: Levels, column: float, h: float, witness: np.ndarray
) -> Certificate | None:
    """The certificate that follows from `column` ≥ max_j ‖Be_j‖_{s,M}/w_j (but for one rounding) and h."""
    alpha = up(np.sqrt(levels.xi) * up(column), 3)
    return from_inequality(method, levels, alpha, alpha, h, witness)


def from_inequality(
    method: str, levels: Levels, inside: float, outside: float, h: float, witness: np.ndarray
) -> Certificate | None:
    """The certificate that follows from ‖v_Δ‖ ≤ inside·‖v_Δ‖ + outside·‖v_Δᶜ‖_w/√ξ + h‖Av‖."""
    rho, gamma = up(outside / (1 - inside), 2), up(h / (1 - inside), 2)
    if not (inside < 1 and rho < 1 and gamma < np.inf):
        return None
    return Certificate(method, levels, float(rho), float(gamma), witness)
