import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from certify.hypotheses import Levels, bracket, linear_certificate, support_certificate
from certify.hypotheses.coherence import coherent_order
from certify.instances.candidates import split
from certify.instances.draws import gaussian_matrix, noise, sparse_signal
from certify.instances.hard_vectors import exact_order, hardest_vectors
from solvers import Firenet, FourierSampling


def gaussian(m, N, seed=0, is_complex=False):
    return gaussian_matrix(np.random.default_rng(seed), m, N, is_complex)


def order(claim):
    return claim.sparsity if claim else 0


@pytest.mark.parametrize("m, s", [(64, 3), (128, 5), (256, 7)])
def test_reach_on_gaussian_matrices(m, s):
    found = bracket(gaussian(m, 2 * m, seed=2))
    assert s <= found.certified.sparsity < found.refuted.sparsity
    assert coherent_order(found.coherence, 2 * m) <= 2
    assert "√m" in found.undecided


@pytest.mark.parametrize("shape, count", [((10, 16), 20), ((12, 20), 4)])
def test_bracket_contains_the_exact_order(shape, count):
    sharp = 0
    for seed in range(count):
        A = gaussian(*shape, seed)
        found, exact = bracket(A), exact_order(A)
        assert order(found.certified) <= exact < found.refuted.sparsity
        assert bool(found.undecided) == (order(found.certified) + 1 < found.refuted.sparsity)
        sharp += found.refuted.sparsity == exact + 1
    assert sharp >= 0.9 * count


@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    m=st.integers(9, 14),
    is_complex=st.booleans(),
    rows=st.sampled_from([0, 2, 8]),
    levels=st.sampled_from([{}, {"levels": [4, 8]}, {"levels": [3, 9], "weights": [1, 1.4]}]),
)
def test_no_vector_breaks_a_certificate(seed, m, is_complex, rows, levels):
    A = gaussian(m, 12, seed, is_complex) * np.logspace(0, rows, m)[:, None]
    found = bracket(A, **levels).certified
    pattern = found.levels if found else Levels.plain(12, 1)
    for certificate in filter(None, [found, linear_certificate(A, pattern), support_certificate(A, pattern)]):
        rho, gamma = certificate.rho, certificate.gamma
        V = hardest_vectors(A, pattern, rho, gamma, np.random.default_rng(seed))
        parts = split(pattern, V)
        bound = rho * parts["rest_w"] / pattern.xi**0.5 + gamma * np.linalg.norm(V @ A.T, axis=1)
        assert (parts["head"] <= bound * (1 + 1e-7)).all()


def test_by_support_reaches_past_the_linear_certificate():
    A, levels = gaussian(24, 32, seed=1), Levels.plain(32, 3)
    assert linear_certificate(A, levels) is None
    assert bracket(A, 3).certified.method == "by-support"


def test_constants_are_traded_against_each_other():
    """A square matrix has ρ = 0 with γ = ‖A⁻¹‖. A conic solver finds b = 4.10 at a larger ρ."""
    A = gaussian(32, 32)
    assert linear_certificate(A, Levels.plain(32, 2)).b < 4.5 < np.linalg.norm(np.linalg.inv(A), 2)


@pytest.mark.parametrize("factor", [0, 1, -1, 1j, 3, 1 + 1e-9])
@pytest.mark.parametrize("shape", [(20, 40), (40, 20)])
def test_a_zero_or_repeated_column_is_refuted_at_one(shape, factor):
    A = gaussian(*shape)
    if shape[0] > shape[1]:
        A = np.round(A * 2**20)  # a tall matrix has a null vector only if the multiple is exact
        factor = np.round(factor)
    found = bracket(np.c_[A, factor * A[:, 3]])
    assert (found.certified, found.refuted.sparsity, found.verdict, found.undecided) == (
        None,
        1,
        "violated",
        "",
    )


@pytest.mark.parametrize("scale", [3, -1e-8, 1e200, 1e-200])
@pytest.mark.parametrize("shape", [(12, 20), (56, 96)])
def test_scaling_changes_only_gamma(shape, scale):
    A = gaussian(*shape, seed=1)
    plain, scaled = bracket(A), bracket(scale * A)
    assert (scaled.certified.levels, scaled.refuted.levels) == (plain.certified.levels, plain.refuted.levels)
    assert scaled.certified.rho == pytest.approx(plain.certified.rho, rel=1e-5)
    assert scaled.certified.gamma * abs(scale) == pytest.approx(plain.certified.gamma, rel=1e-5)
    assert scaled.coherence == pytest.approx(plain.coherence)


@pytest.mark.parametrize(
    "A, proved, refuted",
    [
        (np.zeros((2, 3)), 0, 1),
        ([[2]], 1, 0),
        ([[1, 2]], 0, 1),
        (scipy.sparse.eye_array(5), 5, 0),
        (np.diff(np.eye(10), axis=0), 4, 5),  # the null vector is flat, so half of it ties with the rest
        (np.diff(np.eye(10), axis=0).T @ np.diff(np.eye(10), axis=0), 4, 5),  # the same, with dependent rows
        (np.c_[4 * np.eye(16), scipy.linalg.hadamard(16)], 3, 4),
    ],
)
def test_known_orders(A, proved, refuted):
    found = bracket(A)
    assert (order(found.certified), order(found.refuted), found.undecided) == (proved, refuted, "")


def test_repeated_zero_and_tiny_rows_change_no_order():
    A = gaussian(16, 32)
    expected = bracket(A)
    found = bracket(np.r_[A[:8], 1e-30 * A[8:], A[:2], 0 * A[:1]])
    assert (found.certified.levels, found.refuted.levels) == (
        expected.certified.levels,
        expected.refuted.levels,
    )


def test_a_row_of_rounding_errors_does_not_inflate_gamma():
    A = gaussian(24, 32)
    found = bracket(np.r_[A, 1e-17 * gaussian(1, 32)], 2)
    assert found.certified.gamma == pytest.approx(bracket(A, 2).certified.gamma, rel=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("m, weights", [(5, [1e-40, 1e40]), (5, [1e40, 1e-40]), (9, [1e-2, 1e2])])
def test_extreme_weights_still_give_a_decision(m, weights):
    found = bracket(gaussian(m, 7), levels=[3, 4], weights=weights)
    assert found.certified or found.refuted


def test_a_rank_lost_only_to_rounding_is_not_refuted():
    """The product has independent columns as it is stored, so the property holds at every order."""
    found = bracket(gaussian(12, 6) @ gaussian(6, 12, seed=1))
    assert found.refuted is None
    assert "null to within rounding" in found.undecided


@pytest.mark.parametrize("s, verdict", [(3, "holds"), (6, "undecided"), (20, "violated")])
def test_requested_sparsity(s, verdict):
    found = bracket(gaussian(80, 180), s)
    assert (found.verdict, found.requested.sparsity) == (verdict, s)
    assert found.certified.sparsity == s if verdict == "holds" else found.certified.sparsity < s


def test_weights_may_be_given_for_each_column():
    found = bracket(gaussian(24, 32), [2, 1], levels=[8, 24], weights=np.repeat([1, 1.2], [8, 24]))
    assert found.certified.levels == Levels([8, 24], [2, 1], [1, 1.2])


def test_a_spent_budget_gives_the_bracket_so_far():
    A = gaussian(64, 128)
    early, full = bracket(A, time_budget=0), bracket(A)
    assert early.timed_out and not full.timed_out
    assert "time budget" in early.undecided
    assert (
        1
        <= early.certified.sparsity
        < full.certified.sparsity
        < full.refuted.sparsity
        < early.refuted.sparsity
    )


def test_the_advice_is_borne_out():
    rng, A = np.random.default_rng(0), gaussian(24, 32)
    x = sparse_signal(rng, 32, 2)
    y = A @ x + noise(rng, 24, 1e-4)
    advice = bracket(A, 2).advice(noise=1e-4, data_norm=np.linalg.norm(y))
    net = Firenet(A, lam=advice.lam, inner=advice.inner, restarts=advice.restarts, delta=advice.delta)
    assert advice.error == pytest.approx(2 * advice.b * 1e-4)
    assert np.linalg.norm(net(y) - x) <= advice.firenet_error < 0.01


@pytest.mark.parametrize(
    "A, options, cause",
    [
        ([[1, np.nan]], {}, "NaN"),
        (np.ones(3), {}, "must be a matrix"),
        (scipy.sparse.eye_array(20_000), {}, "past the limit"),
        (FourierSampling(np.ones(4)), {}, "haar_sampling"),
        (np.eye(3), {"sparsity": 4}, "exceeds"),
        (np.eye(3), {"sparsity": 0}, "positive whole"),
        (np.eye(3), {"levels": [1, 1]}, "cover 2 entries"),
        (np.eye(3), {"weights": [1, 2, 3]}, "equal within each level"),
        (np.eye(3), {"time_budget": -1}, "time_budget"),
    ],
)
def test_bad_input(A, options, cause):
    with pytest.raises(ValueError, match=cause):
        bracket(A, **options)
