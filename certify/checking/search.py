"""Search for the instance that comes closest to breaking a claim. What it finds is judged like any other."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import sympy

from theory import Statement

# Takes points as rows, and gives each quantity by name: one number, or one for each row.
Measure = Callable[[np.ndarray], Mapping[str, Any]]

ROUNDS, BROOD = 25, 24


def worst_case(
    statement: Statement, measure: Measure, starts: np.ndarray, rng: np.random.Generator, claim: int = 0
) -> np.ndarray:
    """Climb from the best of the `starts` (rows), by steps along the others and along coordinates."""
    names, sides = _compiled(statement, claim)

    def ratios(points: np.ndarray) -> np.ndarray:
        values = measure(points)
        with np.errstate(all="ignore"):
            left, right = np.broadcast_arrays(*sides(*(values[name] for name in names)))
            return np.where(right > 0, left / right, np.where(left > right, np.inf, 0))

    scores = ratios(starts)
    best, score = starts[scores.argmax()], scores.max()
    units = starts / np.linalg.norm(starts, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    for _ in range(ROUNDS):
        steps = units[rng.integers(len(units), size=BROOD)]
        steps[::3] = 0
        steps[np.arange(0, BROOD, 3), rng.integers(len(best), size=BROOD // 3)] = 1
        lengths = rng.choice([-1, 1], BROOD) * 10 ** rng.uniform(-2.5, 0, BROOD) * np.linalg.norm(best)
        brood = best + lengths[:, None] * steps
        scores = ratios(brood)
        if scores.max() > score:
            best, score = brood[scores.argmax()], scores.max()
    return best


def at(measure: Measure, point: np.ndarray) -> dict[str, Any]:
    """The quantities at one point."""
    return {name: np.ravel(value)[0].item() for name, value in measure(point[None]).items()}


@cache
def _compiled(statement: Statement, claim: int) -> tuple[list[str], Callable[..., Any]]:
    relation = statement.full_claims[claim]
    symbols = sorted(relation.free_symbols, key=str)
    return [symbol.name for symbol in symbols], sympy.lambdify(symbols, relation.args, "numpy", dummify=True)
