"""What the verifiers return."""

from dataclasses import dataclass, field

import numpy as np

from .levels import Levels


@dataclass(frozen=True, eq=False)
class Certificate:
    """Proof that ‖v_Δ‖ ≤ ρ‖v_Δᶜ‖_w/√ξ + γ‖Av‖ for every v and every (s,M) support Δ of `levels`."""

    method: str
    levels: Levels
    rho: float
    gamma: float
    witness: np.ndarray = field(repr=False)

    @property
    def sparsity(self) -> int:
        return self.levels.sparsity

    @property
    def b(self) -> float:
        """The sharpness constant γ√(1+√κ)/(1−ρ), by which searches rank certificates."""
        return self.gamma * (1 + self.levels.kappa**0.5) ** 0.5 / (1 - self.rho)


def best_of(*found: Certificate | None) -> Certificate | None:
    """The one of the highest order, and then of the least error bound."""
    return max(
        filter(None, found), key=lambda certificate: (certificate.sparsity, -certificate.b), default=None
    )


@dataclass(frozen=True, eq=False)
class Refutation:
    """Proof that no ρ < 1 and γ will do: a null vector near `witness` has ‖v_Δ‖ ≥ ‖v_Δᶜ‖_w/√ξ."""

    method: str
    levels: Levels
    witness: np.ndarray = field(repr=False)

    @property
    def sparsity(self) -> int:
        return self.levels.sparsity


@dataclass(frozen=True, eq=False)
class DualCertificate:
    """Proof that ‖z − x‖ ≤ a(‖z‖_w − ‖x‖_w + 2·tail) + b‖A(z − x)‖ for every z, at one signal x."""

    a: float
    b: float
    tail: float
    theta: float
    support: np.ndarray = field(repr=False)
    h: np.ndarray = field(repr=False)
