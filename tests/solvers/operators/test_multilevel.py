import numpy as np
import pytest

from certify.instances.images import photograph
from solvers import Wavelet
from solvers.operators import Multilevel, local_coherence, local_sparsities, multilevel_mask
from solvers.operators.bands import SAMPLINGS, decay, octaves


def test_the_bands_of_one_axis():
    frequencies = np.fft.fftfreq(16, 1 / 16)
    assert sorted(frequencies[octaves(16, "fourier") == 3]) == [-3, -2, 3, 4]
    assert sorted(np.abs(frequencies[octaves(16, "fourier") == 4])) == [4, 5, 5, 6, 6, 7, 7, 8]
    assert octaves(8, "walsh").tolist() == [1, 1, 2, 2, 3, 3, 3, 3]


@pytest.mark.parametrize("transform", SAMPLINGS)
@pytest.mark.parametrize(("r", "d"), [(1, 1), (6, 1), (4, 2), (3, 3)])
def test_local_coherence_equals_that_of_the_matrix(transform, r, d):
    shape = (2**r,) * d
    Psi = Wavelet(shape)
    U = np.abs((SAMPLINGS[transform](np.ones(shape, bool)) @ Psi.H) @ np.eye(Psi.shape[0])) ** 2
    band = np.ravel_multi_index(np.ix_(*[octaves(2**r, transform) - 1] * d), (r,) * d).ravel()
    level = np.repeat(np.arange(r), Psi.level_sizes)
    expected = [
        [(band == k).sum() * U[band == k][:, level == j].max() for j in range(r)] for k in range(r**d)
    ]
    np.testing.assert_allclose(local_coherence(r, d, transform).reshape(-1, r), expected, atol=1e-13)


def test_the_demand_of_a_band():
    s = np.array([3, 5, 7])
    assert (decay(3, 2, "walsh") @ s)[0, 1] == 5 / 2
    assert (decay(3, 2, "fourier") @ s)[0, 1] == 3 / 2 + 5 / 2 + 7 / 4 / 8


@pytest.mark.parametrize("transform", SAMPLINGS)
@pytest.mark.parametrize("shape", [(256,), (64, 64), (75, 130), (1, 200), (16, 32, 16)])
@pytest.mark.parametrize("share", [0.2, 1])
def test_a_mask_spends_its_budget(shape, transform, share):
    mask = multilevel_mask(shape, share, 0, transform=transform)
    assert mask.shape == shape
    assert mask.flat[0]
    assert 0.9 * share * mask.size <= mask.sum() <= round(share * mask.size)


def test_a_mask_follows_the_sparsities():
    s = local_sparsities(photograph("camera", 64), 0.05)
    assert s.sum() == pytest.approx(0.05 * 64**2, abs=3)
    coarse, fine = (
        Multilevel.design((64, 64), 0.1, v, "walsh").samples for v in (s, s * [1, 1, 1, 1, 1, 50])
    )
    assert fine[-1, -1] > 2 * coarse[-1, -1]


def test_the_scaled_operator_keeps_norms_on_average():
    design, x = Multilevel.design((16, 16), 0.3), np.random.default_rng(0).standard_normal(256)
    assert design.operator(0).shape == (design.samples.sum(), 256)
    assert np.mean([np.linalg.norm(design.operator(seed) @ x) ** 2 for seed in range(100)]) == pytest.approx(
        x @ x, rel=0.06
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"share": 15}, "at most 1"),
        ({"share": 0.001}, "fewer than"),
        ({"sparsities": [1, 2]}, "5 levels"),
        ({"sparsities": [0] * 5}, "not all zero"),
        ({"transform": "radon"}, "transform"),
    ],
)
def test_a_bad_design_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        multilevel_mask((32, 32), **{"share": 0.2} | options)
