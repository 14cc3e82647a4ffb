"""A time budget that searches consult between their steps."""

import math
import time


class Budget:
    """`seconds` of wall time from now. Unless it runs out, a search's result depends on its input alone."""

    def __init__(self, seconds: float = math.inf, whole: "Budget | None" = None) -> None:
        self._end, self._whole = time.monotonic() + seconds, whole
        self.interrupted = False

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def part(self, share: float = 1.0, reserve: float = 0.0) -> "Budget":
        """A share of the time that is left once `reserve` seconds are set aside."""
        return Budget(share * (self.left - reserve), self)

    def spent(self) -> bool:
        """Whether the search that asks must stop. If so, this budget and all that it is part of are `interrupted`."""
        budget = self if self.left <= 0 else None
        while budget:
            budget.interrupted, budget = True, budget._whole
        return self.left <= 0
