"""Each bound is compared with exact rational arithmetic, on inputs that cancel, underflow or overflow."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certify.instances.draws import normal
from certify.rigor import left_inverse, norm_bound, norms, null_distance, product_bound

exactly = np.vectorize(Fraction, otypes=[object])
seeds, fields = st.integers(0, 2**32), st.booleans()


def squared_moduli_of_product(A, B):
    a, b, c, d = map(exactly, (A.real, A.imag, B.real, B.imag))
    return (a @ c - b @ d) ** 2 + (a @ d + b @ c) ** 2


@given(seeds, fields, st.sampled_from([1, 1e-160, 1e150]))
def test_product_bound_covers_a_product_that_cancels(seed, is_complex, scale):
    rng = np.random.default_rng(seed)
    A = normal(rng, (3, 8), is_complex)
    null = np.linalg.svd(A)[2][3:].conj().T
    A, null = scale * A, scale * null
    bound = product_bound(A, null)
    assert (exactly(bound) ** 2 >= squared_moduli_of_product(A, null)).all()
    assert bound.max() <= 1e-13 * scale**2 + 1e-300


@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_narrow_types_are_widened(dtype):
    A = np.array([[101, 127, 1]], dtype)
    B = np.array([[2**24 // 101], [2**24 // 127], [1]], np.float32) if dtype is np.float32 else A.T
    assert product_bound(A, B).item() >= (A.astype(int) @ B.astype(int)).item()
    assert norms(A) ** 2 >= 101**2 + 127**2 + 1


@given(seeds, fields, st.sampled_from([1, 1e-320, 1e-200, 1e300]))
def test_norms_are_upper_bounds_at_any_scale(seed, is_complex, scale):
    X = scale * normal(np.random.default_rng(seed), (2, 30), is_complex)
    squares = (exactly(X.real) ** 2 + exactly(X.imag) ** 2).sum(1)
    assert (exactly(norms(X, 1)) ** 2 >= squares).all()


@pytest.mark.parametrize("scale", [1, 2.0**-900, 2.0**900])
@pytest.mark.parametrize("phase", [1, 1j])
def test_norm_bound_is_just_above_a_known_norm(scale, phase):
    A = phase * scale * np.outer([3, 4], [1, 2, 2])
    for matrix in (A, A.T, np.stack([A / 2, A])):
        assert 15 * scale <= norm_bound(matrix) <= 15 * scale * (1 + 1e-8)


def test_norm_bound_of_zero_and_of_nan():
    assert norm_bound(np.zeros((2, 3))) == 0
    assert norm_bound(np.array([[np.nan]])) == math.inf


@pytest.mark.parametrize("A", [np.ones((3, 2)), np.zeros((2, 1)), np.ones((1, 2)), [[1, 0.1], [3, 0.3]]])
def test_no_left_inverse_of_dependent_columns(A):
    assert left_inverse(np.array(A))[1] == math.inf


def test_null_distance_holds_for_rows_of_any_size():
    A, v = np.array([[1e-150, 0, 0], [0, 1e150, 0]]), np.array([3e-3, 4e-3, 1])
    assert 5e-3 <= null_distance(A, v) <= 2e-2
    assert null_distance(np.ones((2, 3)), np.array([1.0, -1, 0])) == math.inf
