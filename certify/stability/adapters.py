"""Turn a user's function into a map of the sampled measurements alone."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from solvers.inputs import Matrix, is_operator
from solvers.operators.operator import is_tensor

Map = Callable[[Any], Any]


def takes_operator(function: Callable[..., Any]) -> bool:
    """Whether it is function(A, y) and not function(y)."""
    if inspect.isclass(function):
        raise ValueError(f"{function.__name__} is a class; make an instance in the file, and name that")
    try:
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    except (TypeError, ValueError):  # compiled functions may have no signature
        return False
    required = [p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    if len(required) > 2:
        raise ValueError(
            f"the function needs ({', '.join(required)}), but is called as function(y) or function(A, y); "
            "give the other parameters default values"
        )
    return len(required) == 2


def with_operator(function: Callable[[Any, Any], Any], A: Matrix) -> Map:
    """y ↦ function(A, y). A matrix comes as a tensor when y does."""
    copies: dict[Any, Any] = {}

    @functools.wraps(function, updated=())
    def bound(y: Any) -> Any:
        if is_operator(A):
            return function(A, y)
        if y.dtype not in copies:
            copies[y.dtype] = y.new_tensor(A) if is_tensor(y) else A.copy()
        return function(copies[y.dtype], y)

    return bound


def on_grid(function: Map, mask: np.ndarray) -> Map:
    """y ↦ function(spectrum), where spectrum[mask] = y and the rest is zero. Leading axes are a batch."""
    places = np.flatnonzero(mask)

    @functools.wraps(function, updated=())
    def filled(y: Any) -> Any:
        shape = (*y.shape[:-1], mask.size)
        spectrum = y.new_zeros(shape) if is_tensor(y) else np.zeros(shape, y.dtype)
        spectrum[..., places] = y
        return function(spectrum.reshape(*y.shape[:-1], *mask.shape))

    return filled
