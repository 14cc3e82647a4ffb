"""The cost of one iteration, the memory of a solve, and the gain from a second core."""

import math
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import scipy.fft

from solvers import QCBP, ConvergenceError, Firenet, solve
from solvers.operators import thread_limit

from ..harness import best_time
from .cases import standard

FIRENET_HEADER = [
    "side",
    "scipy.fft pair, ms",
    "FIRENET, Fourier, ms",
    "FIRENET, Walsh, ms",
    "solve, Fourier, ms",
    "solve, Walsh, ms",
]
SCALING_HEADER = [
    "shape",
    "iterations",
    "seconds",
    "peak arrays",
    "ns an iteration / N log₂N",
    "gain from 2 cores",
]
STEPS = 16


def _solve_step(problem: QCBP) -> float:
    """Seconds from one iterate to the next, the gap included: the least mean over runs of a few steps."""
    ticks: list[float] = []
    while not ticks or ticks[-1] - ticks[0] < 0.3:
        with suppress(ConvergenceError):
            solve(problem, 1e-12, max_iterations=STEPS, callback=lambda *_: ticks.append(time.perf_counter()))
    return float(np.diff(np.reshape(ticks, (-1, STEPS))).mean(axis=1).min())


def _firenet_step(problem: QCBP) -> float:
    net = Firenet(problem.A, lam=0.01, inner=4 * STEPS, restarts=1, delta=1e-6)
    net(problem.y)
    return best_time(lambda: net(problem.y)) / (4 * STEPS)


def iteration_costs(side: int) -> list[object]:
    cases = [standard((side, side), transform) for transform in ("fourier", "walsh")]
    image = cases[0].image.astype(complex)

    def pair() -> None:
        scipy.fft.ifft2(scipy.fft.fft2(image, overwrite_x=True), overwrite_x=True)

    seconds = [best_time(pair), *(step(case.qcbp) for step in (_firenet_step, _solve_step) for case in cases)]
    return [side, *(f"{1e3 * value:.2f}" for value in seconds)]


def scaling(shapes: list[tuple[int, ...]]) -> Iterator[list[object]]:
    for shape in shapes:
        size = math.prod(shape)
        tracemalloc.start()
        problem = standard(shape).qcbp
        tracemalloc.reset_peak()
        start = time.perf_counter()
        iterations = solve(problem).iterations
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        one = _solve_step(problem)
        with thread_limit(2):
            two = _solve_step(problem)
        per_entry = 1e9 * one / size / math.log2(size)
        arrays = peak / size / np.dtype(complex).itemsize
        yield [
            "×".join(map(str, shape)),
            iterations,
            f"{seconds:.2f}",
            f"{arrays:.1f}",
            f"{per_entry:.2f}",
            f"{one / two:.2f}×",
        ]
