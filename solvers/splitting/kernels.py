"""The primal half of an iteration in one pass, with the sums that the gap and the step need."""

import math

import numpy as np
from numba import njit

_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"nnan", "nsz", "reassoc", "contract"})


@_kernel
def shrink(x, g, sparse, weights, step, relaxation, start, stop):
    x, g, sparse, weights = x[0, start:stop], g[0, start:stop], sparse[0, start:stop], weights[start:stop]
    penalty = correlation = moved = 0.0
    for j in range(len(x)):
        old, pull, w = x[j], g[j], weights[j]
        z = old + pull
        size = max(math.sqrt(z.real * z.real + z.imag * z.imag), step * w)
        kept = size - step * w
        new = z * (kept / size)
        change = new - old
        sparse[j], g[j], x[j] = new, new + change, old + relaxation * change
        penalty += w * kept
        correlation = max(correlation, (pull.real * pull.real + pull.imag * pull.imag) / (w * w))
        moved += change.real * change.real + change.imag * change.imag
    return penalty, correlation, moved


def shrink_rows(x, g, sparse, weights, step, relaxation, start, stop):
    x, g, sparse, weights = x[:, start:stop], g[:, start:stop], sparse[:, start:stop], weights[start:stop]
    correlation = float((np.linalg.norm(g, axis=0) / weights).max() ** 2)
    g += x
    size = np.maximum(np.linalg.norm(g, axis=0), step * weights)
    kept = size - step * weights
    np.multiply(g, kept / size, out=sparse)
    change = sparse - x
    np.add(sparse, change, out=g)
    x += relaxation * change
    return float(weights @ kept), correlation, float(np.linalg.norm(change) ** 2)
