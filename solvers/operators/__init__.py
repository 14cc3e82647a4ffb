"""Matrix-free sampling operators and wavelets, on C-order flattened arrays of up to three dimensions."""

from .bands import local_coherence
from .masks import power_law_mask, uniform_mask
from .multilevel import Multilevel, local_sparsities, multilevel_mask
from .operator import Operator, Plan
from .sampling import Crop, FourierSampling, WalshSampling
from .threads import thread_limit
from .wavelet import Wavelet

__all__ = [
    "Crop",
    "FourierSampling",
    "Multilevel",
    "Operator",
    "Plan",
    "WalshSampling",
    "Wavelet",
    "local_coherence",
    "local_sparsities",
    "multilevel_mask",
    "power_law_mask",
    "thread_limit",
    "uniform_mask",
]
