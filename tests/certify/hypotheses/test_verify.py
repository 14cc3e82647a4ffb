"""The verifiers take any witness at all, and must never prove what is false."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certify.hypotheses import Levels, dual_certificate
from certify.hypotheses.verify.dual import verify_dual
from certify.hypotheses.verify.linear import verify_linear
from certify.hypotheses.verify.refutation import verify_dimension, verify_refutation
from certify.hypotheses.verify.supports import verify_supports
from certify.instances.draws import gaussian_matrix, normal, sparse_signal
from certify.instances.hard_vectors import exact_order, extreme_null_vectors

ULP = 2.0**-52


def test_constants_of_a_known_witness():
    """H = I/2 for A = I: α = ½ at s = 1 is not enough, and H = 3I/4 gives ρ = 1/3 and γ = 1."""
    levels = Levels.plain(3, 1)
    assert verify_linear(np.eye(3), levels, np.eye(3) / 2) is None
    found = verify_linear(np.eye(3), levels, 0.75 * np.eye(3))
    assert 1 / 3 < found.rho < 1 / 3 + 1e-12 and 1 < found.gamma < 1 + 1e-12


def test_rounding_cannot_certify_a_singular_matrix():
    """In floating point HA can look like anything once H is large enough."""
    A = np.ones((2, 2))
    for size in 2.0 ** np.arange(40, 70):
        H = np.array([[size + 1, -size], [-size, size + 1]])
        assert verify_linear(A, Levels.plain(2, 1), H) is None
        assert verify_supports(A, Levels.plain(2, 1), H[:, None]) is None


@pytest.mark.parametrize("entry", [np.nan, np.inf, 1e308])
def test_wild_entries_prove_nothing(entry):
    H, levels = np.eye(3), Levels.plain(3, 2)
    H[1, 2] = entry
    assert verify_linear(np.eye(3), levels, H) is None
    assert verify_supports(np.eye(3), levels, H[levels.supports()]) is None
    assert verify_refutation(np.eye(3), levels, H[1]) is None


def test_every_support_needs_its_own_block():
    levels = Levels.plain(3, 2)
    H = np.eye(3)[levels.supports()]
    assert verify_supports(np.eye(3), levels, H).rho < 1e-12
    assert verify_supports(np.eye(3), levels, H[:-1]) is None
    assert verify_supports(np.eye(3), levels, H[::-1]) is None


@pytest.mark.parametrize("phase", [1, 1j])
def test_ties_are_settled_exactly(phase):
    """The null vector (2c, 1, 1) has its head equal to the rest at c = 1, and one unit in the last place decides."""
    levels, v = Levels.plain(3, 1), np.array([2.0, 1, 1])
    for c, refuted in ((1 - ULP / 2, False), (1, True), (1 + ULP, True)):
        A = np.array([[phase, -2 * c, 0], [0, 1, -1]])
        assert bool(verify_refutation(A, levels, v)) == refuted


def test_a_nearly_null_vector_refutes_nothing():
    A = np.array([[1, 1], [1, 1 + ULP]])
    assert verify_refutation(A, Levels.plain(2, 2), np.array([1.0, -1])) is None


def test_weights_count_in_a_refutation():
    A, v = np.array([[1.0, -1, 0, 0], [0, 1, -1, 0], [0, 0, 1, -1]]), np.ones(4)
    assert verify_refutation(A, Levels([1, 3], [1, 1], [1, 1]), v)  # 2·2 ≥ 2²
    assert not verify_refutation(A, Levels([1, 3], [1, 1], [1, 1.01]), v)


@given(st.integers(0, 2**32))
def test_no_vector_refutes_a_true_order(seed):
    rng = np.random.default_rng(seed)
    A = gaussian_matrix(rng, 7, 9)
    order, V = exact_order(A), extreme_null_vectors(A)
    assert any(verify_refutation(A, Levels.plain(9, order + 1), v) for v in V)
    if order:
        forgeries = [*np.eye(9)[:2], *normal(rng, (2, 9)), *(V * (np.abs(V) > 0.5))[:4], *V[:4] ** 3]
        assert not any(verify_refutation(A, Levels.plain(9, order), v) for v in forgeries)


def test_counting_dimensions():
    assert [bool(verify_dimension((4, 9), Levels.plain(9, s))) for s in (2, 3)] == [False, True]
    assert not verify_dimension((4, 4), Levels.plain(4, 4))
    assert not verify_dimension((4, 8), Levels([4, 4], [4, 1]))


@pytest.mark.parametrize("is_complex", [False, True])
def test_dual_vector_reaches_past_the_square_root(is_complex):
    rng = np.random.default_rng(0)
    A, x = gaussian_matrix(rng, 100, 400, is_complex), sparse_signal(rng, 400, 12, is_complex)
    found = dual_certificate(A, x, x != 0)
    assert found.a < 4 and found.b < 17 and found.tail == 0
    assert verify_dual(A, -x, x != 0, np.ones(400), found.h) is None
    scaled = dual_certificate(1e100 * A, 1e-100 * x, x != 0)
    assert (scaled.a, 1e100 * scaled.b) == pytest.approx((found.a, found.b), rel=1e-3)


def test_no_dual_vector_where_recovery_fails():
    assert dual_certificate([[1, 2, 0], [0, 0, 1]], [1, 0, 0], [0]) is None
