"""Dynamical sampling: recover x from the samples (Aᵏx)[site], after Aldroubi, Cabrelli, Molter and Tang."""

from .frame import Frame
from .layout import Layout, judge_layout
from .proposal import propose_layout
from .recovery import InvisibleStateError, Recovery, recover_state
from .system import sample_state

__all__ = [
    "Frame",
    "InvisibleStateError",
    "Layout",
    "Recovery",
    "judge_layout",
    "propose_layout",
    "recover_state",
    "sample_state",
]
