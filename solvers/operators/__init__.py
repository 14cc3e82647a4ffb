"""Matrix-free sampling operators and wavelets, on C-order flattened arrays of up to three dimensions."""

from .masks import power_law_mask, uniform_mask
from .operator import Operator, Plan
from .sampling import Crop, FourierSampling, WalshSampling
from .threads import thread_limit
from .wavelet import Wavelet

__all__ = [
    "Crop",
    "FourierSampling",
    "Operator",
    "Plan",
    "WalshSampling",
    "Wavelet",
    "power_law_mask",
    "thread_limit",
    "uniform_mask",
]
