"""The outer loop: read all of A once, renew the working set, solve on it, and try to certify."""

import numpy as np

from .certificate import LASSO, QCBP, SQRT_LASSO, TINY, certify
from .compiled import assign, inlined, inner, kernel, plain_loops
from .pivots import pivot
from .source import COMPRESSED, Source, products
from .sweeps import descend
from .threshold import Rule, refit
from .working import Working, admit, evict, group_size, restrict, subtract_image

STAGE = 1e-4  # how far μ may fall before B*r is computed afresh
MOST_ROUNDS = 200
MOST_IDLE = 6
LARGEST_SPARSE_GRAM = 5000
NARROW = 96  # with so few columns, all of them are taken at once


@kernel
def score(scores: np.ndarray, A: Source, correlations: np.ndarray) -> None:
    """Fill in |B*r|_j from A*r."""
    for j in range(len(scores)):
        scores[j] = 0.0
    for k in range(len(correlations)):
        for part in range(A.width):
            for j in range(len(scores)):
                scores[j] += (A.gain[j] * correlations[k, np.uintp(j * A.width + part)]) ** 2
    for j in range(len(scores)):
        scores[j] = np.sqrt(scores[j])


@kernel
def _largest(scores: np.ndarray) -> float:
    """The largest score, or NaN. Non-negative floats are ordered as their bits are, and that loop vectorises."""
    bits, top = scores.view(np.uint64), np.uint64(0)
    for j in range(len(bits)):
        top = max(top, bits[j])
    return np.uint64(top).view(np.float64)


@kernel
def _count_above(scores: np.ndarray, cutoff: float) -> int:
    count = 0
    for j in range(len(scores)):
        count += scores[j] > cutoff
    return count


@kernel
def _choose(scores: np.ndarray, low: float, high: float, most: int, chosen: np.ndarray) -> tuple[int, float]:
    """List about `most` of the best columns that score above `low`. Returns how many, and the best score left."""
    plain_loops()
    if _count_above(scores, low) > most:
        for _ in range(40):
            middle = (low + high) / 2
            count = _count_above(scores, middle)
            if count > most:
                low = middle
                continue
            high = middle
            if count >= 0.9 * most:
                low = middle
                break
    taken, left, tied = 0, 0.0, most - _count_above(scores, high)
    for j in range(len(scores)):
        if scores[j] > low and (scores[j] > high or tied > 0):
            tied -= scores[j] <= high
            chosen[taken] = j
            taken += 1
        else:
            left = max(left, scores[j])
    return taken, left


@kernel
def _patience(A: Source, W: Working, n: int, sides: int) -> float:
    """How many sweeps cost as much as the next stronger method: first the Gram matrix, then pivoting."""
    can_pivot = sides * A.width == 1
    if len(W.gram):
        return 3 + 0.1 * n if can_pivot else np.inf
    if A.layout != COMPRESSED:
        return 12 + n * (0.03 + 0.3 * min(n / A.m, 1) ** 2)
    entries = A.starts[-1] / len(A.gain)
    return 20 + n * n / (30 * entries + 300) if can_pivot and n <= LARGEST_SPARSE_GRAM else np.inf


@inlined
def _solve_on(
    A: Source,
    W: Working,
    n: int,
    X: np.ndarray,
    r: np.ndarray,
    rule: Rule,
    mu: float,
    accuracy: float,
    most: int,
) -> tuple[float, int, bool]:
    """Solve on the working set, updating X and r. Returns μ, the sweeps used, and whether a Gram matrix would pay."""
    iterations, wants_gram = 0, len(W.gram) > 0
    while True:
        base, floor = restrict(X, W, n, A.width), STAGE * mu
        stage = Rule(max(rule.least, floor), rule.slope, rule.radius)
        patience = _patience(A, W, n, len(X))
        moved, z, square, mu, sweeps = descend(A, W, base, r, stage, mu, accuracy, min(patience, most))
        iterations += sweeps
        if sweeps >= patience:
            if len(W.gram):
                mu, _ = pivot(W.gram, A.m, base[0], moved[0], z[0], square, stage, mu, accuracy)
            wants_gram = True
        subtract_image(r, A, W, moved)
        for k in range(len(X)):
            for part in range(A.width):
                for slot in range(n):
                    X[k, W.index[slot] * A.width + part] += moved[k, slot * A.width + part]
        if not TINY * STAGE < mu < 2 * floor:
            break
    return mu, iterations, wants_gram


@inlined
def solve_level(
    kind: int,
    level: float,
    tol: float,
    budget: int,
    A: Source,
    W: Working,
    n: int,
    y: np.ndarray,
    X: np.ndarray,
    r: np.ndarray,
    scores: np.ndarray,
) -> tuple[Working, int, np.ndarray, tuple[float, float, float, float], int]:
    """Solve one problem from X, with its residual r and its `scores`; all three are updated in place.

    Returns the working set and its size, x on it, the result of `certify`, and the iterations used.
    """
    N, width = len(scores), A.width
    goal = Rule(
        level if kind == LASSO else 0.0,
        level if kind == SQRT_LASSO else 0.0,
        max(level if kind == QCBP else 0.0, TINY),
    )
    outside, chosen = np.empty(N), np.empty(N, np.intp)
    mu, with_gram = _largest(scores), len(W.gram) > 0
    finest, iterations, idle, rounds = 0.3 * tol, 0, 0, 0
    while True:
        misfit, top = np.sqrt(inner(r, r)), _largest(scores)
        aim = refit(goal, mu, misfit)
        spent = iterations >= budget or idle >= MOST_IDLE or rounds >= MOST_ROUNDS or not 0 < top < np.inf
        if spent or top < 1.5 * aim:
            x = restrict(X, W, n, width)
            verdict = certify(kind, level, A, W, x, y, r, top)
            if spent or verdict[2] <= 0.9 * tol:
                break
        rounds += 1

        assign(outside, 1.0, scores)
        support = 0
        for slot in range(n - 1, -1, -1):
            j = W.index[slot]
            outside[j] = 0.0
            if group_size(X, j, width) > 0:
                support += 1
            elif scores[j] < 0.5 * mu and N > NARROW:
                evict(W, n, slot, width)
                n -= 1
        violators = _count_above(outside, aim)
        wanted = N if N <= NARROW else int(max(20, min(0.1 * A.m, N * 0.125), 0.7 * support))
        margin = max(0.8, 1 - 0.3 * (top / aim - 1) - 0.03)
        count, left = _choose(outside, 0.0 if N <= NARROW else margin * aim, top, wanted, chosen)
        W = admit(A, W, n, chosen[:count], with_gram)
        n += count

        # Scores left outside shrink with the residual, so μ should not fall far below them.
        rule = Rule(goal.least, max(goal.slope, 0.6 * left / misfit), goal.radius)
        accuracy = max(finest, 0.02) if violators > 0.1 * support + 2 and left > 0 else finest
        if violators == 0 and rounds > 1:
            idle, finest = idle + 1, max(finest / 10, 1e-14)
        mu = max(refit(rule, mu, misfit), 0.3 * top)
        mu, used, with_gram = _solve_on(A, W, n, X, r, rule, mu, accuracy, budget - iterations)
        iterations += used
        score(scores, A, products(A, r))
    return W, n, x, verdict, iterations
