"""Every operator against a dense matrix that is built without it."""

import pickle
import warnings
from functools import reduce

import numpy as np
import pytest
import pywt
import scipy.linalg
from scipy.sparse.linalg import aslinearoperator, lsqr

from solvers.operators import Crop, FourierSampling, WalshSampling, Wavelet, thread_limit, uniform_mask


def kron(matrices):
    return reduce(np.kron, matrices)


def fourier_matrix(mask, centered=False):
    axes = [scipy.linalg.dft(side, "sqrtn") for side in mask.shape]
    return kron([np.fft.fftshift(F, axes=0) if centered else F for F in axes])[mask.ravel()]


def walsh_matrix(mask, ordering="sequency"):
    axes = []
    for side in mask.shape:
        H = scipy.linalg.hadamard(side) / np.sqrt(side)
        order = {
            "natural": np.arange(side),
            "sequency": np.argsort((H[:, 1:] != H[:, :-1]).sum(axis=1)),
            "paley": [int(f"{k:0{side.bit_length() - 1}b}"[::-1], 2) for k in range(side)],
        }
        axes.append(H[order[ordering]])
    return kron(axes)[mask.ravel()]


def pywt_coefficients(image, name, levels):
    with warnings.catch_warnings(action="ignore"):  # it warns of boundary effects, which periodization wants
        return pywt.ravel_coeffs(pywt.wavedecn(image, name, "periodization", levels))[0]


def wavelet_matrix(shape, name, levels):
    return np.array([pywt_coefficients(e.reshape(shape), name, levels) for e in np.eye(np.prod(shape))]).T


def assert_is(A, dense, atol=1e-13):
    rng = np.random.default_rng(0)
    m, n = dense.shape
    assert A.shape == dense.shape
    np.testing.assert_allclose(A @ np.eye(n), dense, atol=atol)
    np.testing.assert_allclose(A.H @ np.eye(m), dense.conj().T, atol=atol)
    x, u = (rng.standard_normal(size) + 1j * rng.standard_normal(size) for size in (n, m))
    np.testing.assert_allclose(A @ x, dense @ x, atol=20 * atol)
    np.testing.assert_allclose(A.T @ u, dense.T @ u, atol=20 * atol)
    assert np.vdot(u, A.matvec(x)) == pytest.approx(np.vdot(A.rmatvec(u), x), abs=1e-12)
    assert np.linalg.norm(dense, 2) <= A.norm_bound + 20 * atol
    if A.orthonormal_rows:
        np.testing.assert_allclose(A @ (A.H @ u), u, atol=1e-13)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(
    "shape", [(1,), (8,), (13,), (4, 6), (5, 7), (1, 9), (3, 4, 5), (16,), (128,), (8, 32), (2, 4, 16)]
)
def test_fourier(shape, centered):
    mask = uniform_mask(shape, 0.6, 1)
    assert_is(FourierSampling(mask, centered), fourier_matrix(mask, centered))


@pytest.mark.parametrize("ordering", ["sequency", "natural", "paley"])
@pytest.mark.parametrize("shape", [(1,), (2,), (4,), (8,), (16,), (4, 8), (8, 8), (2, 8, 8)])
def test_walsh(shape, ordering):
    mask = uniform_mask(shape, 0.6, 2)
    A = WalshSampling(mask, ordering)
    assert A.dtype == float
    assert_is(A, walsh_matrix(mask, ordering))


@pytest.mark.parametrize("name", ["haar", "db2", "db7", "sym5", "coif2"])
@pytest.mark.parametrize(
    ("shape", "levels"), [((2,), 1), ((32,), 5), ((8, 12), 2), ((6, 10), 1), ((4, 8, 4), 2)]
)
def test_wavelet(shape, levels, name):
    W = Wavelet(shape, name)
    assert W.levels == levels
    assert_is(W, wavelet_matrix(shape, name, levels), atol=1e-10 if "sym" in name else 1e-13)


def test_every_accepted_wavelet_is_unitary_to_rounding():
    refused = set()
    for name in pywt.wavelist(kind="discrete"):
        try:
            W = Wavelet(64, name)
        except ValueError as error:
            assert "'dbN'" in str(error)
            refused.add(name)
            continue
        dense = W @ np.eye(64)
        np.testing.assert_allclose(dense.T @ dense, np.eye(64), atol=2e-14, err_msg=name)
        assert np.linalg.norm(dense, 2) <= W.norm_bound + 2e-15 < 1 + 1e-10
    biorthogonal = {*pywt.wavelist("bior"), *pywt.wavelist("rbio")} - {"bior1.1", "rbio1.1"}
    assert refused == {"dmey", *biorthogonal}


def test_levels_and_subbands_describe_the_coefficients():
    image = np.random.default_rng(3).standard_normal((16, 24))
    W = Wavelet(image.shape, "db2", levels=2)
    expected = pywt.wavedecn(image, "db2", "periodization", 2)
    assert W.level_sizes == [96, 288]
    assert len(W.subbands) == 7
    for band in W.subbands:
        values = expected[0] if band.key == "aa" else expected[band.level][band.key]
        np.testing.assert_allclose((W @ image.ravel())[band.place].reshape(band.shape), values, atol=1e-13)


def test_axes_of_length_one_are_ignored():
    assert_is(Wavelet((1, 8, 1)), wavelet_matrix((8,), "haar", 3))


@pytest.mark.parametrize(
    ("make", "matrix"), [(FourierSampling, fourier_matrix), (WalshSampling, walsh_matrix)]
)
def test_scaled_and_repeated_rows_have_a_tight_norm_bound(make, matrix):
    rng = np.random.default_rng(4)
    counts, scale = rng.integers(0, 4, (4, 8)), rng.uniform(0.5, 2, (4, 8))
    mask = counts > 0
    A = make(mask, repeats=counts, scale=scale) @ Wavelet(mask.shape).H
    rows = np.repeat(scale[mask][:, None] * matrix(mask), counts[mask], axis=0)
    assert_is(A, rows @ wavelet_matrix(mask.shape, "haar", 2).T)
    assert A.norm_bound == pytest.approx(np.linalg.norm(rows, 2), rel=1e-12)


def test_products_multiples_and_odd_sides():
    mask = uniform_mask((5, 7), 0.5, 5)
    A = FourierSampling(mask) @ Crop((8, 8), mask.shape) @ Wavelet((8, 8)).H
    crop = np.eye(64).reshape(8, 8, 64)[:5, :7].reshape(35, 64)
    dense = fourier_matrix(mask) @ crop @ wavelet_matrix((8, 8), "haar", 3).T
    assert A.orthonormal_rows and not A.H.orthonormal_rows
    assert_is(A, dense)
    assert_is(A.H @ A, dense.conj().T @ dense)
    assert_is(-3 * A, -3 * dense)
    assert_is(A / 4, dense / 4)
    assert_is(pickle.loads(pickle.dumps(A)), dense)
    np.testing.assert_allclose((A @ aslinearoperator(crop.T)) @ np.eye(35), dense @ crop.T, atol=1e-13)
    y = dense @ np.arange(64)
    np.testing.assert_allclose(lsqr(A, y)[0], np.linalg.pinv(dense) @ y, atol=1e-10)


def test_batches_and_awkward_arrays():
    A = WalshSampling(uniform_mask((4, 4), 0.5, 6)) @ Wavelet((4, 4)).H
    dense, x = A @ np.eye(16), np.arange(192, dtype=np.uint8).reshape(2, 3, 32)[..., ::2]
    x.flags.writeable = False
    np.testing.assert_allclose(A.apply(x), x @ dense.T, atol=1e-12)
    assert A.apply(np.zeros((0, 16))).shape == (0, 8)


def test_a_plan_keeps_its_input_and_checks_its_arguments():
    A = FourierSampling(uniform_mask((8, 8), 0.5, 7))
    plan, x = A.plan(), np.arange(64) + 0j
    np.testing.assert_allclose(plan.forward(x, np.empty(32, complex)), fourier_matrix(A.mask) @ x, atol=1e-12)
    np.testing.assert_array_equal(x, np.arange(64))
    for out in (np.empty(31, complex), np.empty(32), np.empty(64, complex)[::2]):
        with pytest.raises(ValueError):
            plan.forward(x, out)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(2**19,), (512, 1024), (64, 64, 64)])
def test_large_transforms_on_any_number_of_threads(shape, threads):
    rng = np.random.default_rng(8)
    image, mask = rng.standard_normal(shape) + 1j * rng.standard_normal(shape), rng.random(shape) < 0.9
    hadamard = image
    for side in (64, 64, image.size // 4096):
        hadamard = scipy.linalg.hadamard(side) / np.sqrt(side) @ hadamard.reshape(-1, side).T
    W = Wavelet(shape)
    expected = [
        (FourierSampling(mask), np.fft.fftn(image, norm="ortho")[mask]),
        (WalshSampling(mask, "natural"), hadamard.reshape(shape)[mask]),
        (W, pywt_coefficients(image, "haar", W.levels)),
        (Wavelet(shape, "db3", 2), pywt_coefficients(image, "db3", 2)),
    ]
    with thread_limit(threads):
        for A, values in expected:
            assert np.abs(A @ image.ravel() - values).max() < 1e-12
            assert np.abs(A @ (A.H @ values) - values).max() < 1e-12


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Wavelet((255, 256)), r"pad to \(256, 256\)"),
        (lambda: Wavelet((24, 24), levels=4), "use levels=3"),
        (lambda: Wavelet((8, 8), levels=0), "levels must be"),
        (lambda: Wavelet((8, 8), "morl"), "not a discrete wavelet"),
        (lambda: Wavelet((2, 2, 2, 2)), "three dimensions"),
        (lambda: Wavelet((8.5, 8)), "whole number"),
        (lambda: WalshSampling(np.ones((6, 8))), r"pad the image to \(8, 8\)"),
        (lambda: WalshSampling(np.ones(8), "gray"), "ordering"),
        (lambda: FourierSampling(np.zeros(8)), "empty"),
        (lambda: FourierSampling([0, 3, 5]), "indices"),
        (lambda: FourierSampling(np.ones(4), scale=[1, 2]), "mask's shape"),
        (lambda: FourierSampling(np.ones(2), scale=[1, 0]), "positive"),
        (lambda: FourierSampling(np.ones(2), repeats=1.5), "whole"),
        (lambda: FourierSampling(np.pad(np.ones((16, 16)), 24)), "centered=True"),
        (lambda: FourierSampling(np.ones(8)) @ Wavelet(16), "cannot multiply"),
        (lambda: Wavelet((4, 4)).apply(np.ones((4, 4))), "flattened"),
        (lambda: Crop((4, 4), (5, 4)), "cannot crop"),
    ],
)
def test_refusals_name_the_way_out(build, message):
    with pytest.raises(ValueError, match=message):
        build()
