"""The cost of one iteration, the memory of a solve, and the gain from a second core."""

import math
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import scipy.fft

from solvers import QCBP, ConvergenceError, Firenet, solve
from solvers.operators import thread_limit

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


def cpu_time(call: Callable[[], object]) -> float:
    """The least CPU time of at least three calls, repeated for 0.4 seconds."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.4:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def _solve_steps(problem: QCBP, clock: Callable[[], float]) -> np.ndarray:
    """Seconds from one iterate to the next, the gap included, with a row for each of a few short runs."""
    ticks: list[float] = []
    while not ticks or ticks[-1] - ticks[0] < 0.3:
        with suppress(ConvergenceError):
            solve(problem, 1e-12, max_iterations=STEPS, callback=lambda *_: ticks.append(clock()))
    return np.diff(np.reshape(ticks, (-1, STEPS)))


def _solve_step(problem: QCBP) -> float:
    return float(_solve_steps(problem, time.process_time).mean(axis=1).min())


def _firenet_step(problem: QCBP) -> float:
    net = Firenet(problem.A, lam=0.01, inner=4 * STEPS, restarts=1, delta=1e-6)
    return cpu_time(lambda: net(problem.y)) / (4 * STEPS)


def iteration_costs(side: int) -> list[object]:
    cases = [standard((side, side), transform) for transform in ("fourier", "walsh")]
    image = cases[0].image.astype(complex)

    def pair() -> None:
        scipy.fft.ifft2(scipy.fft.fft2(image, overwrite_x=True), overwrite_x=True)

    seconds = [cpu_time(pair), *(step(case.qcbp) for step in (_firenet_step, _solve_step) for case in cases)]
    return [side, *(f"{1e3 * value:.2f}" for value in seconds)]


def scaling(shapes: list[tuple[int, ...]]) -> Iterator[list[object]]:
    for shape in shapes:
        size = math.prod(shape)
        tracemalloc.start()
        problem = standard(shape).qcbp
        tracemalloc.reset_peak()
        start = time.process_time()
        iterations = solve(problem).iterations
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        one = _solve_steps(problem, time.perf_counter).min()
        with thread_limit(2):
            two = _solve_steps(problem, time.perf_counter).min()
        per_entry = 1e9 * _solve_step(problem) / size / math.log2(size)
        arrays = peak / size / np.dtype(complex).itemsize
        yield [
            "×".join(map(str, shape)),
            iterations,
            f"{seconds:.2f}",
            f"{arrays:.1f}",
            f"{per_entry:.2f}",
            f"{one / two:.2f}×",
        ]
