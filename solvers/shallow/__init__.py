"""Sparse shallow ReLU networks of free width, after Pieper and Petrosyan."""

from .cost import representation_cost
from .network import Network
from .penalty import Penalty
from .problem import ShallowFit
from .solution import ShallowSolution

__all__ = ["Network", "Penalty", "ShallowFit", "ShallowSolution", "representation_cost"]
