"""Search the frequencies that a mask leaves out for a refutation."""

import numpy as np

from ..budget import Budget
from ..levels import Levels
from ..masks import operator, wavelet
from ..sampling import HaarSampling
from ..verify.refutation import verify_unsampled
from .kernel import search_kernel
from .refutation import Outcome, lowest

STARTS, PATIENCE = 2, 5


def refute_mask(sampling: HaarSampling, family: Levels, budget: Budget) -> Outcome:
    """The search starts from the wavelets that the mask sees least."""
    if sampling.mask.all():
        return Outcome(None)
    unsampled, N = operator(sampling, ~sampling.mask), sampling.mask.size
    firsts = [band.place.start for band in wavelet(sampling).subbands]
    firsts.sort(key=lambda j: -np.linalg.norm(unsampled @ np.eye(1, N, j)[0]))
    starts = np.vstack([np.eye(1, N, j, unsampled.dtype) for j in firsts[:STARTS]])
    finds = search_kernel(lambda V: unsampled.H.apply(unsampled.apply(V)), starts, family, PATIENCE, budget)
    verified = (
        verify_unsampled(sampling, family.at_order(order), unsampled @ v) for order, v in finds.vectors
    )
    suspect = finds.vectors[0][0] if finds.vectors else None
    return Outcome(lowest(next(filter(None, verified), None), sampling.shape, family), suspect)
