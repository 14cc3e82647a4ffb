"""Operators on torch tensors. This module imports torch, so it is loaded only once a tensor has arrived."""

import math
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import torch

from .stage import Stage, Tensor

if TYPE_CHECKING:
    from .operator import Operator

_constants: WeakKeyDictionary[Stage, dict[Any, Tensor]] = WeakKeyDictionary()


def apply_to_tensor(A: "Operator", x: Tensor) -> Tensor:
    """A times the last axis, on the tensor's device and in its precision (single at the least)."""
    dtype = torch.promote_types(x.dtype, torch.complex64 if A.dtype.kind == "c" else torch.float32)
    return _Product.apply(x.to(dtype), A)


def apply_on_device(A: "Operator", x: Tensor) -> Tensor:
    rows = x.reshape(-1, A.shape[1])
    for stage in reversed(A.stages):
        rows = stage.on_tensor(rows, adjoint=False)
    return rows.reshape(*x.shape[:-1], A.shape[0])


class _Product(torch.autograd.Function):
    """x ↦ Ax, whose gradient is the adjoint. On the CPU it runs the compiled kernels."""

    @staticmethod
    def forward(x: Tensor, A: "Operator") -> Tensor:
        if x.device.type == "cpu":
            return torch.from_numpy(A.apply(x.numpy(force=True))).to(x.dtype)
        return apply_on_device(A, x)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, "Operator"], output: Tensor) -> None:
        ctx.A = inputs[1]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _Product.apply(gradient, ctx.A.H), None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
        return _Product.apply(tangent, ctx.A)

    @staticmethod
    def vmap(info: Any, axes: tuple[int, None], x: Tensor, A: "Operator") -> tuple[Tensor, int]:
        return _Product.apply(x.movedim(axes[0], 0), A), 0


def constant(stage: Stage, name: str, like: Tensor) -> Tensor:
    """An array attribute of a stage, copied to the device of `like` only once."""
    known, key = _constants.setdefault(stage, {}), (name, like.device, like.dtype)
    if key not in known:
        array = getattr(stage, name)
        dtype = like.dtype.to_real() if array.dtype.kind == "f" else torch.int64
        known[key] = torch.as_tensor(array.astype(float if array.dtype.kind == "f" else "int64"), dtype=dtype)
        known[key] = known[key].to(like.device)
    return known[key]


def analyse(x: Tensor, halves: list[tuple[int, ...]], h: list[float], g: list[float]) -> Tensor:
    """The wavelet coefficients of each row."""
    details: list[Tensor] = []
    for half in halves:
        bands = [x.reshape(len(x), *(2 * side for side in half))]
        for axis in range(1, len(half) + 1):
            bands = [part for band in bands for part in _split(band, axis, h, g)]
        x, details = bands[0], bands[1:] + details
    return torch.cat([band.flatten(1) for band in [x, *details]], dim=1)


def synthesise(coefficients: Tensor, halves: list[tuple[int, ...]], h: list[float], g: list[float]) -> Tensor:
    """The inverse of `analyse`."""
    x = coefficients[:, : math.prod(halves[-1])]
    for half in reversed(halves):
        size = math.prod(half)
        bands = [x, *coefficients[:, size : size << len(half)].split(size, dim=1)]
        bands = [band.reshape(len(x), *half) for band in bands]
        for axis in range(len(half), 0, -1):
            bands = [_merge(bands[k], bands[k + 1], axis, h, g) for k in range(0, len(bands), 2)]
        x = bands[0].flatten(1)
    return x


def _split(x: Tensor, axis: int, h: list[float], g: list[float]) -> list[Tensor]:
    """Σ_k f_k x[2i + k + 1 − len(f)/2], periodically, for f = h and f = g."""
    phases = x.unflatten(axis, (-1, 2)).unbind(axis + 1)
    taps = [phases[k % 2].roll(-(k // 2), axis) for k in range(1 - len(h) // 2, 1 + len(h) // 2)]
    return [sum(weight * tap for weight, tap in zip(f, taps, strict=True)) for f in (h, g)]


def _merge(low: Tensor, high: Tensor, axis: int, h: list[float], g: list[float]) -> Tensor:
    phases: list[Tensor] = [0, 0]
    for k, (a, d) in enumerate(zip(h, g, strict=True), 1 - len(h) // 2):
        phases[k % 2] = phases[k % 2] + (a * low + d * high).roll(k // 2, axis)
    return torch.stack(phases, axis + 1).flatten(axis, axis + 1)
