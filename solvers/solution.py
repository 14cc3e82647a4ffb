"""The answer to a convex problem."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Solution:
    """A point `x` and the dual-feasible vector that bounds its suboptimality.

    `gap` is (objective − dual value)/objective, and 0 when the objective is 0.
    """

    x: np.ndarray
    dual: np.ndarray
    objective: float
    gap: float
    iterations: int = 0
