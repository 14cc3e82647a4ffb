import copy

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

from certify.checks.dynamical.systems import cycle, grid
from solvers import InvisibleStateError, judge_layout, propose_layout, recover_state, sample_state
from solvers.dynamical.exact import _primes


def sampling_matrix(A, sites, steps):
    return np.vstack([np.linalg.matrix_power(A, k)[sites] for k in range(steps)])


@pytest.mark.parametrize(("sites", "rank"), [([0], 8), ([0, 3], 14), ([0, 5], 13), ([0, 3, 6, 9, 12], 14)])
def test_a_failing_layout_names_a_direction_that_stays_invisible(sites, rank):
    layout = judge_layout(cycle(15), sites)
    assert (layout.verdict, layout.rank, layout.steps_needed) == ("fails", rank, None)
    assert np.linalg.norm(layout.direction) == pytest.approx(1)
    assert np.abs(sample_state(cycle(15), sites, layout.direction, 100)).max() < 1e-15


@pytest.mark.parametrize(("sites", "needed", "condition"), [([0, 1], 8, 2.3e4), ([0, 1, 3, 6, 9, 12], 3, 35)])
def test_a_recovering_layout_has_its_steps_and_condition(sites, needed, condition):
    layout = judge_layout(cycle(15), sites, steps=15)
    assert (layout.verdict, layout.rank, layout.steps_needed) == ("recovers", 15, needed)
    assert layout.frame.condition == pytest.approx(condition, rel=0.02)
    short = judge_layout(cycle(15), sites, steps=needed - 1)
    assert (short.verdict, short.steps_needed) == ("fails", needed)
    assert np.abs(sample_state(cycle(15), sites, short.direction, needed - 1)).max() < 1e-14


@pytest.mark.parametrize("steps", [4, 2001, 3000])
@pytest.mark.parametrize("phase", [1, np.exp(1j)])
def test_frame_bounds_enclose_the_singular_values(steps, phase):
    A = 0.999 * phase * np.linalg.qr(np.random.default_rng(0).standard_normal((40, 40)))[0]
    sites, rows = np.arange(0, 40, 2), [np.eye(40)[::2]]
    for _ in range(steps - 1):
        rows.append(rows[-1] @ A)
    values = np.linalg.svd(np.vstack(rows), compute_uv=False)
    frame = judge_layout(A, sites, steps).frame
    assert 0.999 * values[-1] ** 2 <= frame.lower <= values[-1] ** 2
    assert values[0] ** 2 <= frame.upper <= 1.001 * values[0] ** 2


@pytest.mark.parametrize("scale", [1e-100, 1e-8, 1e8, 1e100, 1j, -3])
def test_the_verdict_does_not_depend_on_the_scale(scale):
    assert [judge_layout(scale * cycle(15), [0, j]).verdict for j in (1, 3)] == ["recovers", "fails"]


def test_a_double_eigenvalue_split_by_rounding_is_undecided():
    Q = np.linalg.qr(np.random.default_rng(0).standard_normal((6, 6)))[0]
    A = Q @ np.diag([1, 1, 0.2, 0.3, 0.4, 0.5]) @ Q.T
    assert judge_layout(A, [0]).verdict == "undecided"
    assert judge_layout(A, [0, 1]).verdict == "recovers"


@pytest.mark.parametrize(
    ("sites", "verdict", "rank"),
    [([0], "fails", 501), ([0, 1], "undecided", 1001), (np.arange(1001) % 4 < 2, "recovers", 1001)],
)
def test_a_thousand_states(sites, verdict, rank):
    layout = judge_layout(
        scipy.sparse.csr_array(cycle(1001)), sites, steps=4 if verdict == "recovers" else 501
    )
    assert (layout.verdict, layout.rank) == (verdict, rank)


def test_an_entry_that_the_primes_divide_does_not_fail():
    primes = _primes(2)
    assert judge_layout([[0, next(primes) * next(primes) * 2.0**-51], [0, 0]], [0]).verdict == "recovers"


@pytest.mark.parametrize("form", [scipy.sparse.coo_array, aslinearoperator, np.ndarray.tolist])
def test_any_form_of_matrix_is_judged(form):
    assert judge_layout(form(cycle(9)), {0, 1}).steps_needed == 5


@pytest.mark.parametrize("noise", [0, 1e-9, 1e-3])
@pytest.mark.parametrize("scale", [1, 0.1, 3, 1e-8, 1e8, 1e-25, 1e25, 1j])
def test_the_recovery_error_stays_under_its_bound(scale, noise):
    rng = np.random.default_rng(0)
    A, x, e = scale * cycle(9), rng.standard_normal(9), noise * rng.standard_normal((12, 2))
    recovery = recover_state(A, [0, 1], sample_state(A, [0, 1], x, 12) + e)
    assert np.hypot.reduce(np.abs(recovery.x - x)) <= recovery.error_bound(np.linalg.norm(e))
    assert noise or recovery.error_bound(0) < 1e-7


def test_noisy_samples_of_fading_dynamics_are_fitted_in_plain_least_squares():
    rng = np.random.default_rng(0)
    A = 0.1 * cycle(9)
    y = sample_state(A, [0, 1], rng.standard_normal(9), 30) + 1e-10 * rng.standard_normal((30, 2))
    assert np.allclose(
        recover_state(A, [0, 1], y).x, np.linalg.lstsq(sampling_matrix(A, [0, 1], 30), y.ravel())[0]
    )


def test_a_noise_level_below_the_residual_is_refused():
    recovery = recover_state(np.eye(1), [0], [1, 3])
    assert recovery.x == pytest.approx([2])
    assert recovery.error_bound(2) == pytest.approx(np.sqrt(2))
    with pytest.raises(ValueError, match=r"every state misses the samples by 1\.41"):
        recovery.error_bound(1)


@pytest.mark.parametrize(("n", "sites", "steps"), [(15, [0, 3], 15), (15, [0, 1], 7), (63, [0, 1], 63)])
def test_recovery_never_guesses(n, sites, steps):
    with pytest.raises(InvisibleStateError, match=r"invisible direction is .*e\[") as caught:
        recover_state(cycle(n), sites, np.ones((steps, 2)))
    assert np.abs(sample_state(cycle(n), sites, copy.copy(caught.value).direction, steps)).max() < 1e-14


@pytest.mark.parametrize(
    ("A", "condition", "most"),
    [
        (cycle(15), 1e3, 3),
        (cycle(15), 1e5, 2),
        (grid(8), 1e3, 18),
        (np.eye(20, k=1), 10, 1),
        (np.eye(4), 10, 4),
        (2 * cycle(15), 1e3, 5),
        (1e8 * cycle(5), 1e3, 5),
        (1j * cycle(15), 1e3, 3),
    ],
)
def test_a_proposal_is_small_and_well_conditioned(A, condition, most):
    layout = propose_layout(A, condition=condition)
    assert len(layout.sites) <= most
    assert layout.verdict == "recovers"
    assert np.linalg.cond(sampling_matrix(A, layout.sites, layout.frame.steps)) <= condition


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: judge_layout(np.ones((2, 3)), [0]), "square"),
        (lambda: judge_layout(scipy.sparse.eye_array(10**5), [0]), "limit"),
        (lambda: judge_layout(np.eye(2), []), "empty"),
        (lambda: judge_layout(np.eye(2), [-1]), "site -1 does not exist"),
        (lambda: judge_layout(np.eye(2), [0.5]), "whole numbers"),
        (lambda: judge_layout(np.eye(4), [1, 0, 0, 1]), "make it Boolean"),
        (lambda: judge_layout(np.eye(9), np.nonzero(np.eye(3))), "a list of indices"),
        (lambda: sample_state([[1e200]], [0], [1], 5), "overflows at step 2"),
        (lambda: judge_layout(np.eye(2), [0], 0), "steps must be"),
        (lambda: recover_state(np.eye(2), [0, 1], np.ones((2, 3))), "a column for each of the 2 sites"),
        (lambda: propose_layout(np.eye(2), condition=0.5), "condition must be"),
        (lambda: propose_layout(np.diag([0.1, 9]), steps=30), "Take fewer steps"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
