"""Search for the matrix H of a linear certificate."""

import numpy as np

from certify.rigor import normalised, times_power_of_two
from solvers.inputs import Matrix

from ..certificate import Certificate
from ..dense import as_dense
from ..levels import Levels
from ..verify.linear import verify_linear
from .minimax import Minimax, RowSpace


def linear_certificate(A: Matrix, levels: Levels) -> Certificate | None:
    """Verified ρ and γ for `levels`, chosen to make γ/(1−ρ) small, or None if the search finds none."""
    A = as_dense(A)
    levels.require_length(A.shape[1])
    w = levels.entry_weights
    scaled, exponent = normalised(A)
    space = RowSpace(scaled / w)
    search = Minimax(space, np.eye(len(w)))
    best, least, penalty = None, np.inf, 0.0
    for iterations in (30, 20, 20, 30):
        search.advance(iterations, penalty)
        B = np.abs(search.targets - search.C @ space.Vh).T / w
        alpha = np.sqrt(levels.xi) * np.linalg.norm(levels.largest(B), axis=1).max()
        h = np.linalg.norm(levels.largest(np.linalg.norm(search.C / space.sigma, axis=1) / w))
        if alpha < 0.5 and h / (1 - 2 * alpha) < least:
            best, least = search.C.copy(), h / (1 - 2 * alpha)
            penalty = (1 - 2 * alpha) / (2 * h * h)
    if best is None:
        return None
    return verify_linear(A, levels, times_power_of_two(space.combination(best) / w[:, None], -exponent))
