"""FIRENET on torch tensors. Nothing imports this module until it has met one."""

from functools import reduce
from typing import TYPE_CHECKING, Any

import array_api_compat.torch as xp
import numpy as np
import torch

from ..inputs import as_array
from .compiled import row_maps
from .kernels import Kernels, Map
from .model import Model

if TYPE_CHECKING:
    from .restarted import Restarted


class FirenetLayers(torch.nn.Module):
    """A FIRENET as a module without parameters, optionally as the stabilising layers of `after`."""

    def __init__(self, net: "Restarted", after: Any = None) -> None:
        super().__init__()
        self.net = net
        self.after = after

    def forward(self, y: torch.Tensor, start: torch.Tensor | None = None) -> torch.Tensor:
        if start is None and self.after is not None:
            start = self.after(y)
        return self.net(y, start)

    def extra_repr(self) -> str:
        return repr(self.net)


def common_arrays(given: dict[str, Any], is_complex: bool) -> list[torch.Tensor]:
    """The values as finite tensors of one type on one device, in the precision of the tensors among them."""
    tensors = {name: value for name, value in given.items() if isinstance(value, torch.Tensor)}
    devices = {tensor.device for tensor in tensors.values()}
    if len(devices) > 1:
        raise ValueError(" but ".join(f"{name} is on {tensor.device}" for name, tensor in tensors.items()))
    for name, tensor in tensors.items():
        if not tensor.is_meta and not torch.isfinite(tensor).all():
            raise ValueError(f"{name} contains {'NaN' if torch.isnan(tensor).any() else 'infinity'}")
    others = {
        name: torch.tensor(as_array(v, name).copy()) for name, v in given.items() if name not in tensors
    }
    types = [t.dtype if t.is_floating_point() or t.is_complex() else torch.float64 for t in tensors.values()]
    is_complex = is_complex or any(other.is_complex() for other in others.values())
    dtype = reduce(torch.promote_types, types, torch.complex64 if is_complex else torch.float32)
    device = devices.pop()
    return [(tensors | others)[name].to(device, dtype) for name in given]


def kernels_for(model: Model, y: torch.Tensor, count: int) -> Kernels:
    return model.kept((y.dtype, y.device), lambda: _kernels(model, y.dtype, y.device))


# The kernels are kept, and a constant made in inference mode could not take part in a later gradient.
@torch.inference_mode(False)
def _kernels(model: Model, dtype: torch.dtype, device: torch.device) -> Kernels:
    A = model.A
    maps = (A.apply, A.H.apply) if model.is_ours else _row_maps(A, dtype, device)
    constants = torch.tensor(
        np.stack([model.penalties, model.thresholds]), dtype=dtype.to_real(), device=device
    )
    return Kernels(xp, *maps, constants[0], constants[1], model.L)


def _row_maps(A: Any, dtype: torch.dtype, device: torch.device) -> tuple[Map, Map]:
    if isinstance(A, np.ndarray):
        matrix = torch.from_numpy(A.copy()).to(device, dtype)
        transpose, conjugate = matrix.T, matrix.conj().resolve_conj()
        return lambda x: x @ transpose, lambda u: u @ conjugate
    precision = np.dtype(complex if dtype.is_complex else float)
    forward, adjoint = row_maps(A, precision)
    return (
        lambda x: _ThroughNumpy.apply(x, forward, adjoint, precision),
        lambda u: _ThroughNumpy.apply(u, adjoint, forward, precision),
    )


class _ThroughNumpy(torch.autograd.Function):
    """A linear map that only NumPy can apply. Its gradient is its adjoint."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor, apply: Map, adjoint: Map, precision: np.dtype) -> torch.Tensor:
        context.reverse = adjoint, apply, precision
        return torch.from_numpy(apply(np.ascontiguousarray(x.numpy(force=True), precision))).to(x)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None, None]:
        return _ThroughNumpy.apply(gradient, *context.reverse), None, None, None
