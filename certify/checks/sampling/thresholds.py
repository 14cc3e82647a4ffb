"""The three sampling theorems: measure the least number of samples that recovers a signal, as N grows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from certify.checking import Run, check
from certify.exhibits import Figure, Plot, Series, Table
from certify.instances.draws import phases
from solvers import QCBP, ConvergenceError, Firenet, FourierSampling, Wavelet, solve
from solvers.operators import Multilevel, local_coherence
from solvers.operators.bands import decay
from solvers.operators.multilevel import band_sizes
from solvers.problems import norm
from theory import Statement, sampling

STEPS = 5  # of bisection, which place a threshold to within 10%
SPAN = 20  # the ratio of the ends of the range that is searched
RECOVERED = 1e-2  # the relative error that counts as recovery


@dataclass(frozen=True)
class Trial:
    """One signal and one sequence of draws.

    `attempt(q)` gives whether the signal is recovered, and the samples used. q is searched from `least` up.
    """

    attempt: Callable[[float], tuple[bool, int]]
    values: dict[str, Any]
    least: float = 0.7


def median_interval(values: np.ndarray) -> tuple[float, float, float]:
    """The median, between the closest order statistics that cover it with probability at least 95%."""
    ordered, n = np.sort(values), len(values)
    skipped = max(k for k in range(n // 2) if sum(math.comb(n, i) for i in range(k + 1)) <= 0.025 * 2**n)
    return ordered[skipped], float(np.median(ordered)), ordered[-1 - skipped]


def _threshold(trial: Trial) -> tuple[float, int]:
    """The least q that recovers, and its number of samples. It is infinite if none in the range does."""
    low, high, found = trial.least, SPAN * trial.least, None
    for _ in range(STEPS):
        q = math.sqrt(low * high)
        recovered, m = trial.attempt(q)
        low, high, found = (low, q, (q, m)) if recovered else (q, high, found)
    if found:
        return found
    recovered, m = trial.attempt(high)
    return high if recovered else math.inf, m


def _measure(
    run: Run, statement: Statement, sides: list[int], draw: Callable[[int], Trial], method: str
) -> None:
    trials, rows = 25 if run.thorough else 9, []
    for side in sides:
        drawn = [draw(side) for _ in range(trials)]
        q, m = np.transpose([_threshold(trial) for trial in drawn])
        values: dict[str, Any] = drawn[0].values | {"m": float(np.median(m)), "failure": 0.5}
        low, median, high = median_interval(q)
        factor = statement.value(sampling.factor, **values)
        rows.append(
            [values["N"], values["s"], round(values["m"]), low, median, high, factor, median / factor]
        )
        if side != sides[0]:
            constant = min(rows[0][5], SPAN * drawn[0].least) / rows[0][6]
            run.observe(
                f"N = {values['N']}", needed=min(median, np.finfo(float).max), constant=constant, **values
            )
    N, _, _, lows, medians, highs, factors, _ = np.transpose(rows)
    series = [
        Series("measured", N, medians, "marked", lows, highs),
        Series("growing as L", N, medians[0] * factors / factors[0], "dashed"),
    ]
    caption = f"{method} The median of {trials} trials, with its 95% confidence interval."
    run.show(
        Figure(caption, [Plot("The least multiple that recovers", "N", "q", series, logx=True, logy=True)])
    )
    header = ["N", "s", "Samples", "q, low", "q, median", "q, high", "L", "c = q/L"]
    run.show(Table("The measured constants.", header, rows))


def _pursued(A: np.ndarray, x: np.ndarray, weights: np.ndarray | None = None) -> bool:
    try:
        found = solve(QCBP(A, A @ x, 0, weights), tol=1e-4).x
    except ConvergenceError as error:
        found = error.best.x
    return norm(found - x) <= RECOVERED * norm(x)


def _in_levels(rng: np.random.Generator, sizes: list[int], s: np.ndarray) -> np.ndarray:
    """Random signs on s_j random places of each level."""
    return np.concatenate([phases(rng, n) * (rng.permutation(n) < k) for n, k in zip(sizes, s, strict=True)])


def _design(shape: tuple[int, ...], transform: str, wanted: np.ndarray) -> Multilevel:
    return Multilevel(shape, transform, np.minimum(np.ceil(wanted), band_sizes(shape, transform)).astype(int))


@check(sampling.UNIFORM, evidence="empirical", solves=True)
def uniform(run: Run) -> None:
    def draw(N: int) -> Trial:
        s = round(math.sqrt(N) / 2)
        x, order = _in_levels(run.rng, [N], np.array([s])), run.rng.permutation(N)
        rows = np.fft.fft(np.eye(N)[order[: SPAN * s]])
        return Trial(lambda q: (_pursued(rows[: math.ceil(q * s)], x), math.ceil(q * s)), {"N": N, "s": s})

    _measure(run, sampling.UNIFORM, [64, 128, 256], draw, "Rows of the DFT, where Nμ = 1.")


@check(sampling.MULTILEVEL, evidence="empirical", solves=True)
def multilevel(run: Run, each: int = 2) -> None:
    def draw(N: int) -> Trial:
        Psi, seed = Wavelet((N,)), int(run.rng.integers(2**32))
        U = (FourierSampling(np.ones(N, bool)) @ Psi.H) @ np.eye(N)
        r, s = Psi.levels, np.full(Psi.levels, each)
        # The weights w_j = √(s/s_j) are equal here, and give ξ/w_j² = r·s_j.
        t, x = np.minimum(r * s, Psi.level_sizes), _in_levels(run.rng, Psi.level_sizes, s)
        demand = local_coherence(r, 1) @ t

        def attempt(q: float) -> tuple[bool, int]:
            design = _design((N,), "fourier", q * demand)
            return _pursued(U[design.operator(seed).mask], x), design.samples.sum()

        return Trial(attempt, {"N": N, "s": int(s.sum()), "t": int(t.sum()), "r": r}, least=0.06)

    _measure(
        run, sampling.MULTILEVEL, [64, 128, 256], draw, "Fourier rows and Haar wavelets in one dimension."
    )


@check(sampling.NETWORK, evidence="empirical", slow=True)
def network(run: Run) -> None:
    def draw(side: int) -> Trial:
        Psi, seed = Wavelet((side, side)), int(run.rng.integers(2**32))
        s = 2 ** np.arange(Psi.levels)
        x, weights = _in_levels(run.rng, Psi.level_sizes, s), np.repeat(np.sqrt(s.sum() / s), Psi.level_sizes)
        demand = decay(Psi.levels, 2, "walsh") @ s

        def attempt(q: float) -> tuple[bool, int]:
            A = _design((side, side), "walsh", q * demand).operator(seed) @ Psi.H
            net = Firenet(A, lam=0.3 / math.sqrt(s.sum()), inner=40, restarts=8, delta=0, weights=weights)
            return norm(net(A @ x) - x) <= RECOVERED * norm(x), A.shape[0]

        return Trial(attempt, {"N": side**2, "s": int(s.sum())})

    _measure(run, sampling.NETWORK, [16, 32, 64], draw, "Walsh rows and Haar wavelets in two dimensions.")
