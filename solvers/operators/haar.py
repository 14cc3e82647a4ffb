"""One level of the Haar transform in one, two and three dimensions, compiled.

Each kernel splits `fine` into `coarse` and the details, or with `merge` does the reverse. A subband has the
shape `half` and `size` entries, and the k-th is `coefficients[k·size : (k+1)·size]`. `start` and `stop` range
over its first axis. Arrays hold one flattened image a row, and may be longer than it.
"""

from typing import Any

import numba
import numpy as np
from numpy import ndarray as Array

_kernel = numba.njit(cache=True, nogil=True, fastmath=True)
_helper = numba.njit(fastmath=True)


@_helper
def _four(a: Any, b: Any, c: Any, d: Any, scale: float) -> tuple[Any, Any, Any, Any]:
    """The 4×4 Hadamard matrix times `scale`."""
    p, q, r, s = a + b, a - b, c + d, c - d
    return (p + r) * scale, (q + s) * scale, (p - r) * scale, (q - s) * scale


@_kernel
def _level_1d(
    fine: Array, coarse: Array, coefficients: Array, half: tuple[int], merge: bool, start: int, stop: int
) -> None:
    scale = np.sqrt(0.5)
    for n in range(len(fine)):
        x, a, d = fine[n, 2 * start :], coarse[n, start:], coefficients[n, half[0] + start :]
        if merge:
            for j in range(stop - start):
                x[2 * j], x[2 * j + 1] = (a[j] + d[j]) * scale, (a[j] - d[j]) * scale
        else:
            for j in range(stop - start):
                a[j], d[j] = (x[2 * j] + x[2 * j + 1]) * scale, (x[2 * j] - x[2 * j + 1]) * scale


@_kernel
def _level_2d(
    fine: Array, coarse: Array, coefficients: Array, half: tuple[int, int], merge: bool, start: int, stop: int
) -> None:
    size, width = half[0] * half[1], half[1]
    for n in range(len(fine)):
        for i in range(start, stop):
            at = i * width
            x, y = fine[n, 4 * at :], fine[n, 4 * at + 2 * width :]
            aa, ad = coarse[n, at:], coefficients[n, size + at :]
            da, dd = coefficients[n, 2 * size + at :], coefficients[n, 3 * size + at :]
            if merge:
                for j in range(width):
                    x[2 * j], x[2 * j + 1], y[2 * j], y[2 * j + 1] = _four(aa[j], ad[j], da[j], dd[j], 0.5)
            else:
                for j in range(width):
                    aa[j], ad[j], da[j], dd[j] = _four(x[2 * j], x[2 * j + 1], y[2 * j], y[2 * j + 1], 0.5)


@_kernel
def _level_3d(
    fine: Array,
    coarse: Array,
    coefficients: Array,
    half: tuple[int, int, int],
    merge: bool,
    start: int,
    stop: int,
) -> None:
    # Unsigned offsets spare every access its test for a negative index.
    one, scale = np.uint64(1), np.sqrt(0.125)
    size = np.uint64(half[0] * half[1] * half[2])
    row, plane = np.uint64(2 * half[2]), np.uint64(4 * half[1] * half[2])
    for n in range(len(fine)):
        x, a, c = fine[n], coarse[n], coefficients[n]
        for line in range(start * half[1], stop * half[1]):
            corner = 4 * half[2] * (line + line // half[1] * half[1])
            for j in range(half[2]):
                near, k0 = np.uint64(corner + 2 * j), np.uint64(line * half[2] + j)
                far, k1 = near + plane, k0 + size
                k2, k3, back = k1 + size, k1 + size + size, size + size + size + size
                if merge:
                    p = _four(a[k0], c[k1], c[k2], c[k3], scale)
                    q = _four(c[k0 + back], c[k1 + back], c[k2 + back], c[k3 + back], scale)
                    x[near], x[near + one], x[near + row], x[near + row + one] = _plus(p, q, 1.0)
                    x[far], x[far + one], x[far + row], x[far + row + one] = _plus(p, q, -1.0)
                else:
                    p = _four(x[near], x[near + one], x[near + row], x[near + row + one], scale)
                    q = _four(x[far], x[far + one], x[far + row], x[far + row + one], scale)
                    a[k0], c[k1], c[k2], c[k3] = _plus(p, q, 1.0)
                    c[k0 + back], c[k1 + back], c[k2 + back], c[k3 + back] = _plus(p, q, -1.0)


@_helper
def _plus(p: Any, q: Any, sign: float) -> tuple[Any, Any, Any, Any]:
    return p[0] + sign * q[0], p[1] + sign * q[1], p[2] + sign * q[2], p[3] + sign * q[3]


LEVEL_KERNELS = {1: _level_1d, 2: _level_2d, 3: _level_3d}
