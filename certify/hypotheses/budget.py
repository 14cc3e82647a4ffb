"""A time budget that searches consult between their steps."""

import math
import time


class Budget:
    """`seconds` of wall time from now. Without a limit, a search's result depends on its input alone."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.end = time.monotonic() + seconds
        self.interrupted = False

    @property
    def left(self) -> float:
        return self.end - time.monotonic()

    def spent(self) -> bool:
        """Whether the search that asks must stop."""
        self.interrupted = self.left <= 0
        return self.interrupted
