"""The answer of a non-convex method for joint sparse recovery."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class JointSolution:
    """A matrix `x`, and what was verified in place of a duality gap.

    `residual` is ‖AX − Y‖, which is at most the noise plus 1e-9‖Y‖. `stationarity` is the scale-free size of the
    gradient of the method's own objective. `unique` is true only where it is proved that no other set of as
    few rows fits Y within the noise; false means unproved.
    """

    x: np.ndarray
    method: str
    residual: float
    stationarity: float
    unique: bool
    iterations: int

    @property
    def support(self) -> np.ndarray:
        """The indices of the nonzero rows."""
        return np.flatnonzero(self.x.any(axis=1))
