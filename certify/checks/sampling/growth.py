"""How depth grows with accuracy, and samples with sparsity."""

import math

import numpy as np

from certify.checking import Run, check, tighter
from certify.checking.search import observe_closest
from certify.exhibits import Figure, Plot, Series
from certify.instances.draws import noise
from certify.instances.images import phantom, photograph
from solvers import Firenet, Wavelet
from solvers.operators import Multilevel, local_sparsities
from solvers.operators.bands import SAMPLINGS, decay, positions
from solvers.problems import norm
from theory import sampling

DECADES = np.arange(2, 11)
GIVE_UP = 60  # restarts


@check(sampling.DEPTH, evidence="empirical")
def depth(run: Run, side: int = 64, inner: int = 40) -> None:
    image, Psi, series = phantom(side), Wavelet((side, side)), []
    x, s = Psi @ image.ravel(), local_sparsities(image, 1)
    for transform, sampled in SAMPLINGS.items():
        A = sampled(Multilevel.design(image.shape, 0.6, s, transform).mask(run.rng)) @ Psi.H
        depths = []
        for delta in 10.0**-DECADES * norm(x):
            y = A @ x + noise(run.rng, A.shape[0], delta)
            net = Firenet(A, lam=0.5 / math.sqrt(s.sum()), inner=inner, restarts=GIVE_UP, delta=delta)
            for state in net.iterate(y):
                if (error := norm(state.x - x)) <= 10 * delta:
                    break
            run.observe(f"{transform}, δ = {delta:.1e}", error=error, delta=delta)
            depths.append(state.depth)
        half = len(DECADES) // 2
        early, late = (depths[half] - depths[0]) / half, (depths[-1] - depths[half]) / half
        run.observe(transform, early=max(early, 1), late=max(late, 1))
        slope = np.polyfit(DECADES, depths, 1)[0]
        series.append(Series(f"{transform.title()}: {slope:.0f} a decade", DECADES, depths, "marked"))
    plot = Plot("Depth to an error of 10δ", "log₁₀(1/δ)", "inner iterations", series)
    run.show(Figure(f"A {side}² phantom under 60% multilevel sampling, with p = {inner}.", [plot]))


def _by_annulus(values: np.ndarray) -> np.ndarray:
    """Sum an array over the bands with each |k|."""
    top = positions(len(values), values.ndim)["top"][..., 0]
    return np.bincount(top.ravel() - 1, values.ravel())


@check(sampling.ANNULUS, cases=3, faults=[tighter(0.99)])
def annulus(run: Run, r: int = 12) -> None:
    d, s = run.choose("d", (1, 2, 3)), run.rng.integers(1, 2 ** np.arange(1, r + 1))
    observe_closest(run, "", {"d": d, "annulus": _by_annulus(decay(r, d, "walsh") @ s), "level": s})
    if run.index == 0:
        s = local_sparsities(photograph("camera", 256), 0.05)
        levels = np.arange(1, len(s) + 1)
        series = [Series("coefficients s_j", levels, s, "dashed")] + [
            Series(
                f"{name.title()} samples",
                levels,
                _by_annulus(Multilevel.design((256, 256), 0.15, s, name).samples),
                "marked",
            )
            for name in SAMPLINGS
        ]
        plot = Plot("Samples against sparsity", "level j, annulus |k| = j", "count", series, logy=True)
        run.show(
            Figure(
                "Masks designed for the largest 5% of a photograph's coefficients, at 15% sampling.", [plot]
            )
        )
