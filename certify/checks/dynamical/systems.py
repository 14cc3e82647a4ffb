"""Diffusions to sample."""

import numpy as np


def cycle(n: int) -> np.ndarray:
    """Averaging with weights (¼, ½, ¼) on a cycle."""
    eye = np.eye(n)
    return (2 * eye + np.roll(eye, 1, axis=0) + np.roll(eye, -1, axis=0)) / 4


def grid(side: int) -> np.ndarray:
    """Averaging of each cell with its four neighbours, on a square with insulated walls. Cells are in C order."""
    path, eye = np.eye(side, k=1) + np.eye(side, k=-1), np.eye(side)
    path[0, 0] = path[-1, -1] = 1
    return (np.eye(side**2) + np.kron(path, eye) + np.kron(eye, path)) / 5
