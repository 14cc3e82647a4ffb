"""c_f against a linear program, the width as the data grow, and Figure 1."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linprog

from certify.checking import Run, check, dropping, tighter
from certify.exhibits import Figure, Plot, Series, Table
from solvers import ShallowFit, solve
from solvers.shallow import representation_cost
from solvers.shallow.network import features, unit
from theory import shallow as theory

from .instances import Instance, figure_1, figure_1_target

EXAMPLES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cos(10(10⁻³ + x²)^(1/8))": figure_1_target,
    "x²": np.square,
    "x² + 3": lambda x: x**2 + 3,
    "exp(x)": np.exp,
    "x": np.positive,
    "1": np.ones_like,
}


def least_weight(x: np.ndarray, y: np.ndarray) -> float:
    """c_f of the linear interpolant, by a linear program over nodes at its kinks and a fan of affine nodes."""
    kinks = unit(np.column_stack([np.ones(len(x)), -x]))
    fan = unit(np.column_stack([np.linspace(-1, 1, 201), np.ones(201)]))
    table = features(np.vstack([kinks, -kinks, fan]), x[:, None])
    return linprog(np.ones(2 * table.shape[1]), A_eq=np.hstack([table, -table]), b_eq=y).fun


@check(theory.COST, evidence="empirical", cases=8, faults=[dropping(theory.extra)], allowance=1e-4)
def cost(run: Run) -> None:
    x = np.linspace(-1, 1, run.choose("pieces", [1, 2, 4, 8]) + 1)
    y = run.rng.standard_normal(len(x)) / len(x) ** 2 + np.polyval(run.rng.standard_normal(2), x)
    slopes = np.diff(y) / np.diff(x)
    bending = np.abs(np.diff(slopes)) @ np.hypot(1, x[1:-1])
    run.observe(
        least=least_weight(x, y),
        bending=bending,
        extra=representation_cost(lambda t: np.interp(t, x, y)) - bending,
        A=(slopes[-1] + slopes[0]) / 2,
        B=(y[-1] + y[0] - slopes[-1] + slopes[0]) / 2,
    )
    run.note("c_f comes from a linear program, and I + E from solvers.shallow.representation_cost.")
    if run.index == 0:
        rows = [(name, f"{representation_cost(f):.3f}") for name, f in EXAMPLES.items()]
        run.show(Table("c_f on [−1,1]. The first row is the target of Figure 1.", ("f(x)", "c_f"), rows))


@check(theory.FINITE_WIDTH, evidence="empirical", faults=[tighter(0.5)])
def finite_width(run: Run) -> None:
    def width(count: int, gamma: float) -> int:
        x = np.linspace(-1, 1, count)
        return solve(ShallowFit(x, figure_1_target(x), 1e-4, gamma)).x.width

    counts = [250, 1000, 4000, 16_000] + [64_000, 256_000] * run.thorough
    widths = [width(count, 1.0) for count in counts]
    for count, found in zip(counts[1:], widths[1:], strict=True):
        run.observe(f"K = {count:,}", width=found, first_width=widths[0])
    series = [
        Series("ℓ1", counts[:3], [width(count, 0.0) for count in counts[:3]], "marked"),
        Series("log(1+z)", counts, widths, "marked"),
    ]
    plot = Plot("Width of the fit", "data points K", "nodes", series, logx=True, logy=True)
    run.show(
        Figure("Without noise, ℓ1 takes more nodes as the data grow, and the log penalty does not.", [plot])
    )


def _error(instance: Instance) -> float:
    return float(np.sqrt(np.mean((instance.network(instance.x) - instance.f) ** 2)))


def _panels(instance: Instance) -> tuple[Plot, Plot]:
    network, x = instance.network, instance.x
    inside = network.subset(np.abs(network.knots) <= 1)
    corners = np.concatenate([[-1], inside.knots, [1]])
    title = f"{instance.penalty}: {network.width} nodes, error {_error(instance):.3f}"
    fit = [
        Series("data", x.round(4), instance.y.round(3), "cloud"),
        Series("network", corners, network(corners)),
        Series("knots", inside.knots, network(inside.knots), "points"),
    ]
    weights = [Series("outer weight", inside.knots, inside.weights, "stems")]
    return Plot(title, "knot −b/a", "outer weight c", weights), Plot(title, "x", "L(x)", fit)


@check(theory.FIGURE_1, evidence="empirical", faults=[tighter(0.3)])
def log_against_l1(run: Run) -> None:
    l1, log = figure_1(run.seed, "ℓ1"), figure_1(run.seed, "log")
    run.observe(
        log_width=log.network.width, l1_width=l1.network.width, log_error=_error(log), l1_error=_error(l1)
    )
    weights, fits = zip(_panels(l1), _panels(log), strict=True)
    run.show(Figure("Figure 1, top: the outer weights over the knots that lie in [−1,1].", weights))
    run.show(Figure("Figure 1, bottom: the noisy data, the network and its knots.", fits))
