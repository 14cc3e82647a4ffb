"""Checks of the family `coherence`. Every band and level is measured, and the closest are observed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy

from certify.checking import Check, Fault, Run, check, patching, replacing, shared, tighter
from certify.checking.search import observe_closest
from certify.exhibits import Figure, Plot, Series, picture
from certify.instances.draws import normal
from solvers import Wavelet
from solvers.operators import bands
from solvers.operators.bands import SAMPLINGS, decay, octaves, positions
from theory import Statement, coherence

DEPTHS = (1, 2, 3, 5, 8, 12, 16)  # the values of r


@shared
def _spectra(r: int, transform: str) -> np.ndarray:
    return bands.spectra(r, transform)


@shared
def _local(r: int, dimension: int, transform: str) -> np.ndarray:
    return bands.local_coherence(r, dimension, transform)


def _product(shape: tuple[int, ...], transform: str, wavelet: str = "haar") -> np.ndarray:
    U = SAMPLINGS[transform](np.ones(shape, bool)) @ Wavelet(shape, wavelet).H
    return U @ np.eye(U.shape[1])


@check(coherence.GLOBAL, cases=6, faults=[tighter(0.99, 0), tighter(0.99, 1)])
def global_range(run: Run) -> None:
    N = run.choose("N", (2, 7, 32))
    random = np.linalg.qr(normal(run.rng, (N, N), run.choose("field", ("real", "complex")) == "complex"))[0]
    for label, U in {
        "random": random,
        "DFT": np.fft.fft(np.eye(N), norm="ortho"),
        "identity": np.eye(N),
    }.items():
        run.observe(label, N=N, mu=np.abs(U).max() ** 2)


@check(coherence.EXTREMES, faults=[tighter(0.99, 0), tighter(0.99, 1)])
def extremes(run: Run) -> None:
    for shape in [(64,), (8, 8), (4, 4, 4)]:
        F = SAMPLINGS["fourier"](np.ones(shape, bool)) @ np.eye(64)
        for transform in SAMPLINGS:
            mu_haar = np.abs(_product(shape, transform)).max() ** 2
            run.observe(f"{transform}, {shape}", N=64, mu_dft=np.abs(F).max() ** 2, mu_haar=mu_haar)
    run.show(_moduli())


def _moduli(side: int = 128) -> Figure:
    panels = []
    for transform in SAMPLINGS:
        by_band = np.argsort(
            octaves(side, transform) + np.abs(np.fft.fftfreq(side)) * (transform == "fourier"), kind="stable"
        )
        for wavelet in ("haar", "db4"):
            moduli = np.abs(_product((side,), transform, wavelet))[by_band]
            panels.append(picture(f"{transform.title()}, {wavelet}", np.sqrt(moduli), (0, 0.6)))
    caption = "√|U| in one dimension: frequencies run down from low to high, and wavelets across from coarse to fine."
    return Figure(caption, panels)


def _axis(r: int, transform: str) -> dict[str, Any]:
    """The quantities of one axis, over the two Haar functions, the levels and the frequencies."""
    K, k, power = 2**r, octaves(2**r, transform), _spectra(r, transform)
    omega = np.abs(np.fft.fftfreq(K, 1 / K))
    return {
        "K": K,
        "J": 2.0 ** np.arange(r)[:, None],
        "P": 2.0 ** (k - 1),
        "B": np.bincount(k)[k],
        "omega": omega,
        "sine": np.sin(np.pi * omega / K) ** 2,
        "entry": power.max(axis=0),
        "wavelet": power[1],
    }


def _on_an_axis(statement: Statement, faults: list[Fault], past_first: tuple[int, ...] = ()) -> Check:
    """`past_first` lists the claims that leave out the first band."""

    @check(statement, faults=faults)
    def function(run: Run) -> None:
        for r in DEPTHS[1:-1]:
            values = _axis(r, "fourier")
            for claim in range(len(statement.claims)):
                # At ω = 0 a wavelet's entry is zero but for rounding.
                chosen = values["P"] > 1 if claim in past_first else (values["omega"] > 0) | (claim < 2)
                observe_closest(run, f"Fourier, r = {r}", values, claim, chosen)
            if statement in (coherence.SPECTRUM, coherence.COARSE):
                observe_closest(run, f"Walsh, r = {r}", _axis(r, "walsh"))

    return function


spectrum = _on_an_axis(coherence.SPECTRUM, [tighter(0.99, claim) for claim in range(3)])
band = _on_an_axis(coherence.BANDS, [tighter(0.9, claim) for claim in range(3)], past_first=(2,))
coarse = _on_an_axis(coherence.COARSE, [tighter(0.99)])
fine = _on_an_axis(coherence.FINE, [tighter(0.99)], past_first=(0,))
moment = _on_an_axis(coherence.MOMENT, [tighter(0.99), replacing(sympy.pi, 3)])


def _shifted(side: int, transform: str) -> np.ndarray:
    return np.roll(octaves(side, transform), side // 4)


_WRONG_BANDS = patching("bands shifted along the axis", "solvers.operators.bands.octaves", _shifted)


def _grid(transform: str) -> Mapping[str, dict[str, Any]]:
    return {
        f"d = {d}, r = {r}": positions(r, d) | {"d": d, "local": _local(r, d, transform)}
        for d in (1, 2, 3)
        for r in DEPTHS
    }


@check(coherence.FOURIER_HAAR, faults=[tighter(0.99), _WRONG_BANDS])
def fourier_haar(run: Run) -> None:
    for label, values in _grid("fourier").items():
        observe_closest(run, label, values)
    r, levels = 12, np.arange(1, 13)
    bound = coherence.FOURIER_HAAR.value(coherence.C, d=1) * decay(r, 1, "fourier")
    series = [
        curve
        for k in (3, 8)
        for curve in (
            Series(f"band {k}", levels, _local(r, 1, "fourier")[k - 1], "marked"),
            Series("its bound", levels, bound[k - 1], "dashed"),
        )
    ]
    plot = Plot("Fourier–Haar, side 4096", "level j", "local coherence", series, logy=True)
    run.show(Figure("The local coherence of two bands in one dimension, beside the bound.", [plot]))


@check(coherence.WALSH_HAAR, faults=[tighter(0.99, 0), _WRONG_BANDS])
def walsh_haar(run: Run) -> None:
    for label, values in _grid("walsh").items():
        on = values["top"] == values["j"]
        observe_closest(run, label, values, 0, on)
        run.observe(label, floor=1e-25, off=values["local"][~on].max(initial=0))


def _summed(statement: Statement, transform: str) -> Check:
    @check(statement, cases=6, faults=[tighter(0.99)])
    def function(run: Run) -> None:
        d, r = run.choose("d", (1, 2, 3)), run.choose("r", (5, 8))
        sizes = np.diff(2 ** (d * np.arange(1, r + 1)), prepend=0)
        patterns = {"random": run.rng.integers(1, sizes + 1), "coarse": np.eye(r)[0], "fine": np.eye(r)[-1]}
        for label, s in patterns.items():
            values = {"d": d, "total": _local(r, d, transform) @ s, "demand": decay(r, d, transform) @ s}
            observe_closest(run, label, values, 0, values["demand"] > 0)

    return function


fourier_sum = _summed(coherence.FOURIER_SUM, "fourier")
walsh_sum = _summed(coherence.WALSH_SUM, "walsh")
