"""The searches that suit each kind of matrix, behind the three questions that `bracket` asks."""

import time
from functools import cached_property

import numpy as np

from certify.rigor import norm_bound

from .budget import Budget
from .certificate import Certificate
from .coherence import mask_coherence, mutual_coherence
from .levels import Levels
from .sampling import HaarSampling
from .search.linear import LinearSearch
from .search.refutation import Outcome, refute
from .search.rowspace import RowSpace
from .search.supports import support_certificate
from .verify.supports import within_reach

REFUTATION_SHARE = 0.2  # of the time that is left
VERIFYING = 1.5  # the time that the verifiers take, over that of the first factorisations


class DenseSearches:
    """The linear and by-support certificates, and null vectors."""

    def __init__(self, A: np.ndarray, family: Levels, budget: Budget) -> None:
        start = time.monotonic()
        self.A, self.family, self.space, self.norm = A, family, RowSpace(A), norm_bound(A)
        self.coherence, self.parallel = mutual_coherence(A)
        self.budget = budget.part(reserve=VERIFYING * (time.monotonic() - start))

    @cached_property
    def linear(self) -> LinearSearch:
        return LinearSearch(self.A, self.family, self.budget, self.space)

    def prove(self, levels: Levels) -> Certificate | None:
        return _best(self.linear.certificate(levels), support_certificate(self.A, levels, self.budget))

    def both_ends(self, requested: bool) -> tuple[Certificate | None, Outcome]:
        outcome = refute(self.A, self.space, self.family, self.parallel, self.budget.part(REFUTATION_SHARE))
        top = outcome.refutation.sparsity - 1 if outcome.refutation else self.family.length
        best = self.linear.largest(self.family, top) if top in self.family.orders else None
        for order in range(best.sparsity if best else self.family.orders.start, top + 1):
            best = _best(best, support_certificate(self.A, self.family.at_order(order), self.budget))
            if not best or best.sparsity < order:
                break
        return best, outcome

    def obstacle(self, levels: Levels) -> str:
        """Why the search proves nothing at `levels`."""
        m, N = self.A.shape
        if within_reach(self.A.shape, levels):
            return "Neither the linear nor the by-support certificate reaches it. Both are sufficient, not necessary."
        reach = f", and with N ≥ 2m none reaches past about √m = {m**0.5:.0f}" * (
            2 * m <= N and len(levels.sizes) == 1
        )
        return f"The linear certificate does not reach it{reach}. There are too many supports to try each."


class MaskSearches:
    """The structured certificate, and null vectors among the frequencies that are not sampled."""

    norm = 1.0  # the rows are orthonormal

    def __init__(self, sampling: HaarSampling, family: Levels, budget: Budget, free_weights: bool) -> None:
        start = time.monotonic()
        self.sampling, self.family, self.coherence = sampling, family, mask_coherence(sampling)
        self.weights = None if free_weights else family.weights
        self.budget = budget.part(reserve=4 * VERIFYING * (time.monotonic() - start))

    def prove(self, levels: Levels | None) -> Certificate | None:
        from .search.structured import structured_certificate

        sparsities = levels.sparsities if levels else None
        return structured_certificate(self.sampling, sparsities, self.weights, budget=self.budget.part(0.6))

    def both_ends(self, requested: bool) -> tuple[Certificate | None, Outcome]:
        """The refutation takes the certificate's weights, and its proportions unless others were requested."""
        from .search.unsampled import refute_mask

        if best := self.prove(None):
            self.family = best.levels.with_sparsities(self.family.sparsities) if requested else best.levels
        return best, refute_mask(self.sampling, self.family, self.budget)

    def obstacle(self, levels: Levels) -> str:
        return "The structured certificate does not reach it. It is sufficient, not necessary."


def _best(*found: Certificate | None) -> Certificate | None:
    return max(
        filter(None, found), key=lambda certificate: (certificate.sparsity, -certificate.b), default=None
    )
