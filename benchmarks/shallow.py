"""Figure 1 over ten seeds, speed against CVXPY, and several inputs: `python -m benchmarks.shallow [--write]`."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from certify.checks.shallow.instances import figure_1_target
from solvers import ShallowFit, reference, solve
from solvers.shallow import ShallowSolution, representation_cost

from .harness import best_time, machine, publish, table

PENALTIES = {"log, γ = 1": (1.0, "log"), "blend, γ = 1": (1.0, "blend"), "ℓ1": (0.0, "log")}


def figure_1(penalty: str, count: int = 5000, seed: int = 0) -> ShallowFit:
    x = np.linspace(-1, 1, count)
    y = figure_1_target(x) + 0.05 * np.random.default_rng(seed).standard_normal(count)
    return ShallowFit(x, y, 1e-4, *PENALTIES[penalty])


def timed(call: Callable[[], ShallowSolution]) -> tuple[ShallowSolution, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


def accuracy() -> str:
    rows, x = [], np.linspace(-1, 1, 5000)
    for name in PENALTIES:
        runs = [timed(partial(solve, figure_1(name, seed=seed))) for seed in range(10)]
        measures = [(s.x.width, rms(s.x(x) - figure_1_target(x)), seconds) for s, seconds in runs]
        width, error, seconds = np.median(measures, axis=0)
        violation = max(max(s.excess, s.stationarity) for s, _ in runs)
        large = timed(partial(solve, figure_1(name, 500_000)))[1]
        rows.append(
            (name, f"{width:g}", f"{error:.4f}", f"{violation:.0e}", f"{seconds:.3f}", f"{large:.2f}")
        )
    header = ("penalty", "nodes", "error", "worst violation / α", "seconds", "seconds at 500,000 points")
    return f"{table(header, rows)}\n\nc_f = {representation_cost(figure_1_target):.3f}."


def against_cvxpy() -> str:
    problem = figure_1("ℓ1")
    reference(problem, nodes=10)
    ours, seconds = solve(problem), best_time(lambda: solve(problem))
    rows = [("`solve`", f"{ours.objective:.7e}", f"{seconds:.3f}", "1")]
    for nodes in (400, 1000):
        theirs, slower = timed(partial(reference, problem, nodes=nodes))
        rows.append(
            (f"CVXPY, {nodes} nodes", f"{theirs.objective:.7e}", f"{slower:.1f}", f"{slower / seconds:.0f}")
        )
    return table(("method", "objective", "seconds", "times as long"), rows)


def several_inputs() -> str:
    def square(side: int) -> np.ndarray:
        return np.stack(np.meshgrid(*[np.linspace(-1, 1, side)] * 2), axis=-1).reshape(-1, 2)

    def wave(points: np.ndarray) -> np.ndarray:
        return np.cos(10 * points.prod(axis=1)) * np.exp(-2 * (points**2).sum(axis=1))

    def cone(points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(points - 0.1, axis=1)

    rows, points, fresh = [], square(51), square(120)
    solve(ShallowFit(square(3), wave(square(3)), 1e-2))
    for name, f, penalties in (
        ("cos(10x₁x₂)·exp(−2‖x‖²)", wave, ((0, "log"), (5, "log"), (5, "blend"), (20, "log"))),
        ("‖x − (0.1, 0.1)‖", cone, ((0, "log"), (0.01, "log"), (1, "log"))),
    ):
        for gamma, penalty in penalties:
            s, seconds = timed(partial(solve, ShallowFit(points, f(points), 1e-5, gamma, penalty)))
            errors = f"{rms(s.dual):.5f}", f"{rms(s.x(fresh) - f(fresh)):.5f}"
            rows.append(
                (name, f"{penalty}, γ = {gamma}" if gamma else "ℓ1", s.x.width, *errors, f"{seconds:.1f}")
            )
    return table(
        ("target", "penalty", "nodes", "error on the data", "error on a finer grid", "seconds"), rows
    )


def many_inputs() -> str:
    rows, rng = [], np.random.default_rng(0)
    for inputs in (10, 20, 50):
        points, fresh = rng.uniform(-1, 1, (2, 1000, inputs))
        values, wanted = (np.sin(2 * x[:, 0]) + np.abs(x[:, 1] - x[:, 2]) for x in (points, fresh))
        values += 0.05 * rng.standard_normal(len(values))
        for name in ("log, γ = 1", "ℓ1"):
            s, seconds = timed(partial(solve, ShallowFit(points, values, 1e-3, *PENALTIES[name])))
            rows.append((inputs, name, s.x.width, f"{rms(s.x(fresh) - wanted):.3f}", f"{seconds:.1f}"))
    return table(("inputs", "penalty", "nodes", "error on fresh points", "seconds"), rows)


if __name__ == "__main__":
    publish("shallow", "machine", machine("cvxpy"))
    publish("shallow", "figure-1", accuracy())
    publish("shallow", "cvxpy", against_cvxpy())
    publish("shallow", "inputs", several_inputs())
    publish("shallow", "many", many_inputs())
