"""Random matrices, signals and noise."""

import numpy as np


def normal(rng: np.random.Generator, shape: int | tuple[int, ...], is_complex: bool = False) -> np.ndarray:
    """Independent real or complex Gaussian entries of unit variance."""
    if not is_complex:
        return rng.standard_normal(shape)
    return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)) / np.sqrt(2)


def phases(rng: np.random.Generator, shape: int | tuple[int, ...], is_complex: bool = False) -> np.ndarray:
    """Random signs, or random points of the unit circle."""
    return np.sign(normal(rng, shape, is_complex))


def gaussian_matrix(rng: np.random.Generator, m: int, N: int, is_complex: bool = False) -> np.ndarray:
    """Gaussian, with unit columns."""
    A = normal(rng, (m, N), is_complex)
    return A / np.linalg.norm(A, axis=0)


def partial_fourier(rng: np.random.Generator, m: int, N: int) -> np.ndarray:
    """m distinct rows of the DFT, with unit columns."""
    rows = np.sort(rng.choice(N, m, replace=False))
    return np.exp(-2j * np.pi * (np.outer(rows, np.arange(N)) % N) / N) / np.sqrt(m)


def sparse_signal(rng: np.random.Generator, N: int, s: int, is_complex: bool = False) -> np.ndarray:
    """s Gaussian entries in random places."""
    x = np.zeros(N, complex if is_complex else float)
    x[rng.choice(N, s, replace=False)] = normal(rng, s, is_complex)
    return x


def noise(
    rng: np.random.Generator, shape: int | tuple[int, ...], size: float, is_complex: bool = False
) -> np.ndarray:
    """A random direction with norm `size`."""
    e = normal(rng, shape, is_complex)
    return e * (size / np.linalg.norm(e))
