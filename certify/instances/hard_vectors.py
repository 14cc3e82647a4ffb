"""Vectors that come close to breaking the null space property. They owe nothing to the certificate searches."""

from itertools import combinations

import numpy as np

from certify.hypotheses import Levels

from .draws import normal

STARTS, ROUNDS = 12, 20


def hardest_vectors(
    A: np.ndarray, levels: Levels, rho: float, gamma: float, rng: np.random.Generator
) -> np.ndarray:
    """Rows that locally maximise ‖v_Δ‖ over ρ‖v_Δᶜ‖_w/√ξ + γ‖Av‖, by reweighted least squares.

    Each round bounds that sum by a quadratic which touches it at v, and minimises this with ⟨v_Δ, ·⟩ fixed.
    """
    N, A = A.shape[1], gamma * A
    gram, costs = A.conj().T @ A, rho * levels.entry_weights / levels.xi**0.5
    ridge = 1e-9 + 1e-14 * np.trace(gram).real  # keeps every form invertible
    damped = np.linalg.inv(gram + (0.01 + ridge) * np.eye(N))
    V = damped.T[np.argsort(-damped.diagonal().real)[:STARTS]]
    V = np.vstack([V, normal(rng, (STARTS, N), np.iscomplexobj(A)) @ damped.T])
    for smoothing in np.geomspace(0.03, 1e-5, ROUNDS):
        V /= np.linalg.norm(V, axis=1, keepdims=True)
        on = np.zeros(V.shape, bool)
        np.put_along_axis(on, levels.best_support(V), True, 1)
        curvature = np.where(on, 0, costs / (np.abs(V) + smoothing))
        seen = np.linalg.norm(V @ A.T, axis=1) + smoothing
        forms = (gram + ridge * np.eye(N)) / seen[:, None, None] + curvature[:, None] * np.eye(N)
        V = np.linalg.solve(forms, (on * V)[..., None])[..., 0]
    return V / np.linalg.norm(V, axis=1, keepdims=True)


def extreme_null_vectors(A: np.ndarray) -> np.ndarray:
    """The null vector on each set of m + 1 columns, as rows, for a wide matrix in general position.

    For a real matrix these are the vertices of the null space's ℓ¹ ball, where any convex function is largest.
    """
    m, N = A.shape
    supports = np.array(list(combinations(range(N), m + 1)))
    blocks = A.T[supports].mT
    entries = np.linalg.solve(blocks[..., :-1], -blocks[..., -1:])[..., 0]
    V = np.zeros((len(supports), N), A.dtype)
    np.put_along_axis(V, supports, np.c_[entries, np.ones(len(V))], 1)
    return V


def exact_order(A: np.ndarray) -> int:
    """The largest s at which a small real matrix in general position has the plain property, or 0."""
    sizes = -np.sort(-np.abs(extreme_null_vectors(A)))
    heads = np.sqrt(np.arange(1, A.shape[1] + 1) * (sizes**2).cumsum(1))
    return int((heads >= sizes.sum(1, keepdims=True) - sizes.cumsum(1)).any(0).argmax())
