"""Fourier, Walsh and Haar transforms that are plain enough for their rounding errors to be bounded."""

from functools import cache

import numpy as np
from flint import arb, ctx, fmpq

from certify.rigor import EPS, up

from ..sampling import HaarSampling

BLOCK = 256


def inverse_transform(sampling: HaarSampling, spectrum: np.ndarray) -> tuple[np.ndarray, float]:
    """(k, δ): k(t) = Σ spectrum(ω)χ_ω(t)/N, by a matrix product along each axis.

    A sum of n entries of k, with any signs, formed by up to 2·depth `haar_step`s, errs by at most nδ. That
    covers one rounding in `spectrum` too. No partial sum exceeds the mean of |spectrum|, relative to which an
    axis of length n costs at most 3(n + 2)·EPS, and an addition EPS.
    """
    k = spectrum
    for side in spectrum.shape:
        places = np.arange(side)
        blocks = np.split(places, range(BLOCK, side, BLOCK))
        k = np.concatenate([np.tensordot(k, _characters(sampling, places, t), (0, 0)) for t in blocks], -1)
    roundings = sum(3 * (side + 2) + 2 * sampling.depth for side in spectrum.shape) + 4
    return k / k.size, up(2 * roundings * EPS * np.abs(spectrum).mean())


def _characters(sampling: HaarSampling, frequencies: np.ndarray, times: np.ndarray) -> np.ndarray:
    if sampling.transform == "walsh":
        return 1.0 - 2 * (np.bitwise_count(frequencies[:, None] & times) & 1)
    return _roots_of_unity(len(frequencies))[frequencies[:, None] * times % len(frequencies)]


@cache
def _roots_of_unity(n: int) -> np.ndarray:
    """Each within 2·EPS, whatever the quality of the platform's sine."""
    with ctx.workprec(80):
        angles = [arb.sin_cos_pi_fmpq(fmpq(2 * j, n)) for j in range(n)]
    return np.array([complex(float(cosine), float(sine)) for sine, cosine in angles])


def haar_step(sampling: HaarSampling, g: np.ndarray, shift: int) -> list[np.ndarray]:
    """Sums and differences of g and its shift, along every axis. The low-pass band comes first.

    A shift is cyclic for Fourier and dyadic for Walsh. Nothing is scaled or decimated.
    """
    bands = [g]
    for axis, side in enumerate(g.shape):
        places = np.arange(side)
        source = places ^ abs(shift) if sampling.transform == "walsh" else (places - shift) % side
        pairs = [(band, band.take(source, axis)) for band in bands]
        bands = [band for first, second in pairs for band in (first + second, first - second)]
    return bands
