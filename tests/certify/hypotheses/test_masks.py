import numpy as np
import pytest

from certify.hypotheses import Levels, bracket, haar_sampling, structured_certificate
from certify.hypotheses.coherence import mask_coherence, mutual_coherence
from certify.hypotheses.masks import operator
from certify.hypotheses.verify.linear import verify_linear
from certify.hypotheses.verify.refutation import verify_refutation, verify_unsampled
from certify.hypotheses.verify.structured import verify_structured
from solvers import FourierSampling, WalshSampling, Wavelet
from solvers.operators import power_law_mask

TRANSFORMS = ("fourier", "walsh")


def formed(A):
    return A @ np.eye(A.shape[1])


def sampled(shape, share, transform, **options):
    return haar_sampling(power_law_mask(shape, share, 0, transform=transform), transform, **options)


@pytest.mark.parametrize(
    "rows, transform, options",
    [
        (FourierSampling, "fourier", {"centered": False}),
        (FourierSampling, "fourier", {"centered": True}),
        *((WalshSampling, "walsh", {"ordering": name}) for name in ("sequency", "natural", "paley")),
    ],
)
def test_it_is_the_users_operator_up_to_the_order_of_rows(rows, transform, options):
    mask = np.random.default_rng(0).random((8, 16)) < 0.5
    theirs = formed(rows(mask, **options) @ Wavelet(mask.shape, "haar", 2).H)
    sampling = haar_sampling(mask, transform, levels=2, **options)
    ours = formed(operator(sampling))
    assert np.allclose(ours.conj().T @ ours, theirs.conj().T @ theirs)
    assert list(sampling.level_sizes) == Wavelet(mask.shape, "haar", 2).level_sizes
    assert mask_coherence(sampling) == pytest.approx(mutual_coherence(theirs).value)


@pytest.mark.parametrize(
    "transform, shape, depth",
    [(t, shape, None) for t in TRANSFORMS for shape in ((64,), (8, 16), (4, 4, 8))]
    + [("fourier", (12, 8), 2)],
)
def test_the_dense_verifier_agrees(transform, shape, depth):
    sampling = sampled(shape, 0.92, transform, levels=depth)
    found, A = structured_certificate(sampling, iterations=5), formed(operator(sampling))
    dense = verify_linear(A, found.levels, A.conj().T * found.witness)
    assert 0.85 * found.rho - 1e-6 <= dense.rho <= found.rho + 1e-9
    assert dense.gamma <= found.gamma * (1 + 1e-6)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_refutation_holds_for_the_formed_matrix(transform):
    sampling = sampled((8, 16), 0.6, transform)
    refuted, A = bracket(sampling).refuted, formed(operator(sampling))
    v = operator(sampling, ~sampling.mask).H @ refuted.witness
    assert refuted.method == "unsampled"
    assert verify_refutation(A, refuted.levels, v + 1e-14)
    lowest = refuted.levels.at_order(refuted.sparsity // 2)
    assert not verify_unsampled(sampling, lowest, refuted.witness)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_an_image_sized_mask_is_certified_on_every_level(transform):
    found = structured_certificate(sampled((256, 256), 0.25, transform), iterations=0)
    assert len(found.levels.sparsities) == 8 and found.sparsity > 50 and found.rho <= 0.9001


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_mask_without_the_zero_frequency_is_refuted(transform):
    mask = np.ones((8, 8), bool)
    mask[0, 0] = False
    found = bracket(haar_sampling(mask, transform))
    assert (found.certified, found.refuted.levels.sparsities, found.verdict) == (None, (1, 1, 1), "violated")


def test_a_full_mask_is_certified_in_full():
    found = bracket(haar_sampling(np.ones((8, 8))))
    assert (found.certified.sparsity, found.refuted, found.undecided) == (64, None, "")


def test_requested_sparsities_and_weights_are_kept():
    sampling = sampled((16, 16), 0.8, "walsh")
    found = bracket(sampling, [2, 2, 1, 1], weights=[1, 1, 1, 2])
    assert found.certified.levels == Levels(sampling.level_sizes, [2, 2, 1, 1], [1, 1, 1, 2])
    assert bracket(sampling, 150).verdict == "violated"


def test_a_witness_that_does_not_fit_proves_nothing():
    sampling = haar_sampling(np.ones(8))
    levels, d = Levels([2, 2, 4], [1, 1, 1]), np.ones(8)
    assert verify_structured(sampling, levels, d)
    for wrong in (d[1:], 1j * d, np.nan * d, 1e200 * d, 0 * d):
        assert not verify_structured(sampling, levels, wrong)
    assert not verify_structured(sampling, Levels.plain(8, 1), d)


@pytest.mark.parametrize(
    "mask, options, cause",
    [
        (np.ones((6, 6)), {"transform": "walsh"}, "powers of two"),
        (np.ones((5, 5)), {}, "divisible"),
        (np.ones((4, 4)), {"transform": "cosine"}, "transform must be"),
        (np.ones((4, 4)), {"transform": "walsh", "centered": True}, "only a Fourier"),
        (np.zeros((4, 4)), {}, "empty"),
        (np.full((4, 4), 0.5), {}, "0 and 1"),
        (np.ones(2**14), {}, "past the limit"),
    ],
)
def test_bad_masks(mask, options, cause):
    with pytest.raises(ValueError, match=cause):
        haar_sampling(mask, **options)
