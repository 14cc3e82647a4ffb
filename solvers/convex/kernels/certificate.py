"""The duality gap of `problems.py`, compiled, in the units where ‖y‖ = 1 and every weight is 1."""

import numpy as np

from ...problems import FEASIBILITY
from .compiled import allocating, assign, inner, kernel, plain_loops
from .source import Source
from .working import Working, group_size, subtract_image

QCBP, LASSO, SQRT_LASSO = range(3)
EPS = float(np.finfo(float).eps)
# A residual this short counts as zero. It is never driven further, since its direction is the dual vector.
TINY = 1e-14


@allocating
def certify(
    kind: int, level: float, A: Source, W: Working, x: np.ndarray, y: np.ndarray, r: np.ndarray, top: float
) -> tuple[float, float, float, float]:
    """Finish x in place, and judge it by the dual vector t·r, given `top` = max |B*r|.

    Returns t, the objective, the relative gap, and an estimate of how far rounding may have moved the gap.
    """
    plain_loops()
    length, n = np.sqrt(inner(r, r)), x.shape[1] // A.width
    penalty = bulk = longest = 0.0
    for slot in range(n):
        size, column = group_size(x, slot, A.width), np.sqrt(W.curvature[slot])
        if length < 2 * TINY and size * column < 10 * TINY:  # it would vanish with μ
            for k in range(len(x)):
                for part in range(A.width):
                    x[k, slot * A.width + part] = size = 0.0
        penalty, bulk, longest = penalty + size, bulk + size * column, max(longest, column)
    residual = np.empty(y.shape)
    for k in range(len(y)):
        assign(residual[k], 1.0, y[k])
    subtract_image(residual, A, W, x)
    misfit, blur, agreement = np.sqrt(inner(residual, residual)), 4 * EPS * bulk, inner(r, y)
    if kind == LASSO:
        objective, t = misfit * misfit + 2 * level * penalty, min(level / top, agreement / length / length)
        value, doubt = t * (2 * agreement - t * length * length), 2 * misfit * blur
    elif kind == SQRT_LASSO:
        objective, t = misfit + level * penalty, min(level / top, 1 / length)
        value, doubt = t * agreement, blur
    else:
        stretch, misfit = _onto_boundary(y, residual, misfit, level)
        for k in range(len(x)):
            assign(x[k], stretch, x[k])
        objective, t = stretch * penalty, 1 / top
        value = t * (agreement - level * length)
        # Lying outside the constraint buys a lower objective, which the gap alone would not show.
        doubt = t * length * (max(misfit - level, 0.0) + 4 * EPS)
        if not misfit + blur <= level + FEASIBILITY / 2:
            return t, objective, np.inf, 0.0
    doubt = doubt / objective + (4 * EPS * longest * length / top if n else 0.0)
    gap = 1 - value / objective
    return t, objective, 0.0 if gap < 0 else gap, doubt


@kernel
def _onto_boundary(y: np.ndarray, r: np.ndarray, misfit: float, radius: float) -> tuple[float, float]:
    """The c nearest 1 with ‖y − cBx‖ = radius, and that misfit; or 1 and the present misfit."""
    overlap = inner(y, r)
    along, square = overlap - misfit * misfit, 1 - 2 * overlap + misfit * misfit
    excess = (misfit - radius) * (misfit + radius)
    discriminant = along * along - square * excess
    if along > 0 and discriminant > 0 and radius > 10 * TINY:
        return 1 + excess / (along + np.sqrt(discriminant)), radius
    return 1.0, misfit
