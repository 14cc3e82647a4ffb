import numpy as np
import pytest

from solvers.operators import Crop, FourierSampling, WalshSampling, Wavelet, uniform_mask

torch = pytest.importorskip("torch")

OPERATORS = {
    "fourier-haar": FourierSampling(uniform_mask((4, 8), 0.5, 0), centered=True) @ Wavelet((4, 8)).H,
    "dyadic": FourierSampling(uniform_mask((2, 32), 0.5, 0), centered=True),
    "walsh-db2": WalshSampling(uniform_mask(16, 0.5, 0), repeats=2, scale=1.5) @ Wavelet(16, "db2").H,
    "odd-volume": FourierSampling(uniform_mask((3, 2, 3), 0.5, 0))
    @ Crop((4, 2, 4), (3, 2, 3))
    @ Wavelet((4, 2, 4), "db3").H,
}
each_operator = pytest.mark.parametrize("A", OPERATORS.values(), ids=OPERATORS)


def randn(*shape, dtype=torch.complex128):
    return torch.randn(shape, dtype=dtype, generator=torch.Generator().manual_seed(0))


@each_operator
def test_tensors_equal_arrays_on_both_paths(A):
    from solvers.operators.tensors import apply_on_device

    for B in (A, A.H):
        x = randn(2, 3, B.shape[1])
        expected = B.apply(x.numpy())
        np.testing.assert_allclose(B.apply(x), expected, atol=1e-13)
        np.testing.assert_allclose(apply_on_device(B, x), expected, atol=1e-13)
        np.testing.assert_allclose(B @ x.mT, expected.mT, atol=1e-13)
        np.testing.assert_allclose(torch.vmap(B.apply, in_dims=1, out_dims=1)(x), expected, atol=1e-13)


@each_operator
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
def test_gradients(A, dtype):
    x = randn(2, A.shape[1], dtype=dtype).requires_grad_()
    assert torch.autograd.gradcheck(A.apply, x, fast_mode=True)
    assert torch.autograd.gradgradcheck(A.apply, x, fast_mode=True)


@each_operator
@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_device_and_precision_are_kept(A, device):
    x = torch.ones(3, A.shape[1], device=device, requires_grad=True)
    y = A.apply(x)
    y.abs().sum().backward()
    assert (y.device.type, y.shape) == (device, (3, A.shape[0]))
    assert y.dtype == (torch.complex64 if A.dtype == complex else torch.float32)
    assert (x.grad.device.type, x.grad.dtype) == (device, torch.float32)
