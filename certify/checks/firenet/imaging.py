"""FIRENET on images, with a structured certificate for Fourier or Walsh samples of Haar wavelets."""

from dataclasses import dataclass

import numpy as np

from certify.checking import Run, Undecided, seeded
from certify.exhibits import Figure, Plot, Series, picture
from certify.hypotheses import Levels, haar_sampling, structured_certificate
from certify.instances.certified import Instance
from certify.instances.draws import noise
from certify.instances.images import photograph
from certify.instances.networks import design
from solvers import FourierSampling, WalshSampling, Wavelet
from solvers.operators import power_law_mask
from solvers.problems import norm
from theory import firenet, rnsp

SHARE, NOISE, RESTARTS = 0.4, 1e-4, 10


@dataclass(frozen=True, eq=False)
class SampledImage(Instance):
    @property
    def L(self) -> float:
        return self.A.norm_bound


def observe_images(run: Run) -> None:
    side = 256 if run.thorough else 64
    for name, sampling in {"Walsh": WalshSampling, "Fourier": FourierSampling}.items():
        mask = power_law_mask((side, side), SHARE, seeded(run.seed, name), transform=name.lower())
        certificate = structured_certificate(haar_sampling(mask, name.lower()), rho=0.5, iterations=0)
        if certificate is None:
            raise Undecided(f"The {name} mask could not be certified.")
        levels, haar = certificate.levels, Wavelet(mask.shape)
        A, x = sampling(mask) @ haar.H, _sparse_part(haar @ photograph(size=side).ravel(), levels)
        a, b = rnsp.constants(certificate.rho, certificate.gamma, levels.xi, levels.kappa)
        e = noise(run.rng, A.shape[0], NOISE * norm(A @ x))
        network = design(SampledImage(A, levels.entry_weights, x, e, a, b, 0.0), restarts=RESTARTS)
        outputs = [restart.x for restart in network.net.iterate(network.instance.y)]
        restarts = [network.values(z, n) for n, z in enumerate(outputs, start=1)]
        for values in restarts:
            run.observe(f"{name} {side}², n = {values['n']}", **values)
        depths = [values["n"] * values["p"] for values in restarts]
        curves = [
            Series("FIRENET", depths, [values["error"] for values in restarts], "marked"),
            Series("its bound", depths, [firenet.ERROR.bound(**values) for values in restarts], "dashed"),
        ]
        caption = (
            f"{SHARE:.0%} of the {name} samples of a {side}² image, with noise {NOISE:g} of their norm. The mask is"
            f" certified for {', '.join(map(str, levels.sparsities))} Haar coefficients on the levels, with"
            f" ρ = {certificate.rho:.2f} and γ = {certificate.gamma:.3g}, which ask for p = {network.net.inner}."
            " The signal is what that sparsity keeps of a photograph."
        )
        panels = [
            picture("Signal", (haar.H @ x).reshape(mask.shape), (0, 1)),
            picture("FIRENET", (haar.H @ outputs[-1]).reshape(mask.shape), (0, 1)),
            Plot("Error against depth", "inner steps", "‖z − x‖", curves, logy=True),
        ]
        run.show(Figure(caption, panels))


def _sparse_part(coefficients: np.ndarray, levels: Levels) -> np.ndarray:
    x, support = np.zeros_like(coefficients), levels.best_support(coefficients)
    x[support] = coefficients[support]
    return x
