"""Frame operators of diagonal dynamics, and their frame bounds, in ball arithmetic.

A normal operator is diagonal in an orthonormal basis, and frame bounds do not depend on the basis.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb

from certify.rigor import norm_bound, norms

BITS = 400  # frame bounds here lie up to 10⁴¹ apart


def as_matrix(entries: Any) -> acb_mat:
    return acb_mat([[acb(entry) for entry in row] for row in np.asarray(entries, dtype=object).tolist()])


def sensor_gram(G: Any) -> acb_mat:
    """Σgg* over the columns g of G."""
    columns = as_matrix(G)
    return columns * columns.conjugate().transpose()


def frame_operator(gram: acb_mat, spectrum: Sequence[acb], kernel: Callable[[acb, acb], acb]) -> acb_mat:
    """The matrix of gram_jk·kernel(s_j, conj s_k)."""
    return acb_mat(
        [
            [gram[j, k] * kernel(s, t.conjugate()) for k, t in enumerate(spectrum)]
            for j, s in enumerate(spectrum)
        ]
    )


def whole_orbit(gram: acb_mat, eigenvalues: Sequence[acb]) -> acb_mat:
    """Σ Tⁿ·gram·T*ⁿ over all n ≥ 0."""
    return frame_operator(gram, eigenvalues, lambda s, t: 1 / (1 - s * t))


def first_steps(gram: acb_mat, eigenvalues: Sequence[acb], steps: int) -> acb_mat:
    """The same sum over n < steps."""

    def geometric(q: acb) -> acb:
        near_one = abs(q - 1) < 1e-30
        return sum((q**n for n in range(steps)), acb(0)) if near_one else (1 - q**steps) / (1 - q)

    return frame_operator(gram, eigenvalues, lambda s, t: geometric(s * t))


def continuous(gram: acb_mat, exponents: Sequence[acb], L: Any) -> acb_mat:
    """∫₀ᴸ Tᵗ·gram·T*ᵗ dt for T = diag(exp μ). ₁F₁(1; 2; z) is (eᶻ − 1)/z, with no trouble at 0."""
    return frame_operator(gram, exponents, lambda s, t: L * ((s + t) * L).hypgeom_1f1(1, 2))


def snapshots(gram: acb_mat, exponents: Sequence[acb], L: Any, steps: int) -> acb_mat:
    """The left Riemann sum of `continuous`, with equal steps."""
    gap = arb(L) / steps
    return first_steps(gram, [(mu * gap).exp() for mu in exponents], steps) * gap


def norm(S: acb_mat) -> arb:
    """A ball around ‖S‖: a proved bound above, and ‖Sv‖/‖v‖ for the best v that floating point finds below."""
    entries = S.entries()
    if len(entries) == 1:
        return abs(entries[0])
    rounded = np.array([complex(entry) for entry in entries])
    lost = np.array(
        [float(abs(entry - value).upper()) for entry, value in zip(entries, rounded.tolist(), strict=True)]
    )
    rounded = rounded.reshape(S.nrows(), S.ncols())
    v = as_matrix(np.linalg.svd(rounded)[2][:1].conj().T)
    return (_length(S * v) / _length(v)).union(arb(norm_bound(rounded)) + 2 * float(norms(lost)))


def frame_bounds(S: acb_mat) -> tuple[arb, arb]:
    """The least and the largest eigenvalue of a positive semidefinite matrix."""
    upper = norm(S)
    try:
        return 1 / norm(S.inv()), upper
    except ZeroDivisionError:
        shift = upper.upper()
        return (shift - norm(as_matrix(np.eye(S.nrows())) * shift - S)).nonnegative_part(), upper


def _length(v: acb_mat) -> arb:
    return (v.conjugate().transpose() * v)[0, 0].real.nonnegative_part().sqrt()
