"""Minimise ‖t − hA‖_∞ + μ‖h‖²/2 over row vectors h, for many targets t at once, by Douglas–Rachford."""

import numpy as np

RELAXATION = 1.8
STEP = 1.2
BLOCK = 256
FLOOR = np.float32(1e-12)
RANK_TOLERANCE = 1e-11


class RowSpace:
    """A = U diag(σ) Vh without its negligible singular values. `Vh` is single precision, for the searches."""

    def __init__(self, A: np.ndarray) -> None:
        U, sigma, Vh = np.linalg.svd(A, full_matrices=False)
        rank = np.count_nonzero(sigma > RANK_TOLERANCE * sigma[0])
        self.U, self.sigma, self.exact_Vh = U[:, :rank], sigma[:rank], Vh[:rank]
        self.Vh = self.exact_Vh.astype(np.complex64 if np.iscomplexobj(A) else np.float32)
        self.V = self.Vh.conj().T

    def combination(self, C: np.ndarray) -> np.ndarray:
        """The rows h with hA = C·Vh."""
        return (C / self.sigma) @ self.U.conj().T


class Minimax:
    """The iteration. `C` holds the current answers in the coordinates of `RowSpace.combination`."""

    def __init__(self, space: RowSpace, targets: np.ndarray) -> None:
        self.space, self.targets = space, targets.astype(space.Vh.dtype, copy=False)
        self.C = self.targets @ space.V
        self.state = self.targets - self.C @ space.Vh
        sizes = np.abs(self.state)
        self.steps = STEP * np.maximum(sizes.sum(1, keepdims=True) - sizes.max(1, keepdims=True), 1e-6)
        self.caps = np.zeros_like(self.steps)

    def advance(self, iterations: int, penalty: float = 0.0) -> None:
        """Run with μ = `penalty`, on one block of rows at a time so that it stays in cache."""
        for start in range(0, len(self.C), BLOCK):
            rows = slice(start, start + BLOCK)
            Z, targets, steps, caps = self.state[rows], self.targets[rows], self.steps[rows], self.caps[rows]
            damping = (1 / (1 + penalty * steps / self.space.sigma**2)).astype(np.float32)
            for _ in range(iterations):
                X = _clip_excess(Z, caps, steps)
                Z -= X
                aim = targets - X
                C = (aim + Z) @ self.space.V
                C *= damping
                aim -= C @ self.space.Vh
                aim *= RELAXATION
                Z += X
                Z += aim
            self.C[rows] = C


def _clip_excess(Z: np.ndarray, caps: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Clip each row at the cap that removes `excess` in 1-norm: the proximal map of the ∞-norm.

    The caps move little between calls, so Newton's method updates them in place, mostly in one step.
    """
    sizes = np.abs(Z)
    ones = np.ones((Z.shape[1], 1), np.float32)
    for _ in range(8):
        above = (sizes > caps).astype(np.float32)
        count = above @ ones
        surplus = np.vecdot(sizes, above)[:, None] - count * caps - excess
        settled = (np.abs(surplus) < 0.1 * excess) | ((caps == FLOOR) & (surplus < 0))
        caps[:] = np.where(count > 0, np.maximum(caps + surplus / np.maximum(count, 1), FLOOR), FLOOR)
        if settled.all():
            break
    np.maximum(sizes, caps, out=sizes)
    return Z * np.divide(caps, sizes, out=sizes)
