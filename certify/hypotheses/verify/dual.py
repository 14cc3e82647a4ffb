"""The dual-vector certificate: sharpness constants at one signal, from any h."""

import numpy as np

from certify.rigor import EPS, left_inverse, norm_bound, norms, product_bound, quietly, times_power_of_two, up

from ..certificate import DualCertificate


def signs(x: np.ndarray) -> np.ndarray:
    """x/|x| for non-zero entries, each to within 4·EPS however large or small it is."""
    x = times_power_of_two(x, -np.frexp(np.maximum(np.abs(x.real), np.abs(x.imag)))[1])
    return x / np.abs(x)


@quietly
def verify_dual(
    A: np.ndarray, x: np.ndarray, on: np.ndarray, w: np.ndarray, h: np.ndarray
) -> DualCertificate | None:
    """`on` marks the support S. Any exact left inverse of A_S serves in place of its pseudo-inverse."""
    off = ~on
    theta = up((product_bound(A[:, off].conj().T, h) / w[off]).max())
    r = norms(up(product_bound(A[:, on].conj().T, h, w[on] * signs(x[on])) + 8 * EPS * w[on], 2))
    P, factor = left_inverse(A[:, on])
    inverse = up(factor * norm_bound(P))
    mu = up((np.hypot(1, factor * norms(product_bound(P, A[:, off]), 0)) / w[off]).max(), 6)
    a0 = up(mu / (1 - theta), 2)
    if not (theta < 1 and up(a0 * r) < 1):
        return None
    a = up(a0 / (1 - up(a0 * r)), 2)
    b = up((1 + a * r) * inverse + a * norms(h), 5)
    tail = up(w[off] @ up(np.abs(x[off]), 4), len(x)) if x[off].any() else 0.0
    if not np.isfinite([a, b, tail]).all():
        return None
    return DualCertificate(float(a), float(b), float(tail), float(theta), np.flatnonzero(on), h)
