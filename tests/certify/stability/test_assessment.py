import numpy as np
import pytest

from certify.instances.draws import gaussian_matrix
from certify.stability.assessment import accuracy
from certify.stability.baseline import FirenetMap, FirenetReconstruction
from certify.stability.maps import Reconstruction
from certify.stability.scenes import default_sampling, default_signal, make_scene
from solvers import FourierSampling
from solvers.firenet import gradients


def scene_for(A):
    return make_scene(A, default_signal(A, np.random.default_rng(0)))


def judged(function, scene):
    return accuracy(Reconstruction(lambda Y: function(np.asarray(Y)), scene.y, batched=True), scene)


def test_a_perfect_map_keeps_the_detail_and_one_that_memorises_loses_it():
    scene = scene_for(FourierSampling(np.ones((32, 32), bool)))
    perfect, memorised = judged(scene.A.H.apply, scene), judged(lambda Y: scene.signal[None], scene)
    assert perfect.error < 1e-12 and perfect.detail_error < 1e-12 and perfect.detail_survives
    assert (
        memorised.error == 0 and memorised.detail_error == pytest.approx(1) and not memorised.detail_survives
    )


def test_without_the_signal_the_detail_is_still_judged():
    known = scene_for(FourierSampling(np.ones((32, 32), bool)))
    found = judged(known.A.H.apply, make_scene(known.A, y=known.y))
    assert found.error is None and found.detail_error < 1e-12


@pytest.mark.parametrize("scale", [1, 1e-6, 1e6])
def test_firenet_recovers_spikes_at_any_scale(scale):
    scene = scene_for(scale * gaussian_matrix(np.random.default_rng(0), 60, 120))
    found = judged(FirenetMap(scene), scene)
    assert found.error < 0.01 and found.detail_survives


@pytest.mark.parametrize("shape", [(13, 21), (2, 2), (3, 50), (4, 4, 4)])
def test_firenet_takes_an_image_of_any_shape(shape):
    scene = scene_for(FourierSampling(np.ones(shape, bool)))
    assert judged(FirenetMap(scene), scene).error < 0.01


def test_a_good_start_shortens_firenet():
    scene = scene_for(gaussian_matrix(np.random.default_rng(0), 60, 120))
    warm = FirenetMap(scene, after=lambda Y: np.tile(0.99 * scene.signal, (len(Y), 1)))
    assert warm.net.restarts <= 2 and judged(warm, scene).error < 0.01


@pytest.mark.parametrize(
    "limit", [{}, {"MOST_TAPED": 0}, {"MOST_TAPED": 2**12}, {"MOST_TOGETHER": 0}], ids=str
)
@pytest.mark.parametrize(
    "A",
    [gaussian_matrix(np.random.default_rng(0), 10, 20), default_sampling((6, 8), np.random.default_rng(0))],
    ids=["matrix", "mask"],
)
def test_the_gradient_of_firenet_matches_differences_under_any_memory_limit(monkeypatch, A, limit):
    for name, value in limit.items():
        monkeypatch.setattr(gradients, name, value)
    scene = scene_for(A)
    psi = FirenetReconstruction(FirenetMap(scene), scene.y)
    for count in (3, 1):
        E, step = 0.01 * np.random.default_rng(count).standard_normal((2, count, psi.dimension))
        sizes, found = psi.gradients(E)
        below, at, above = (np.linalg.norm(psi.changes(E + h * step), axis=1) for h in (-1e-6, 0, 1e-6))
        np.testing.assert_allclose(sizes, at)
        np.testing.assert_allclose((found * step).sum(axis=1), (above - below) / 2e-6, rtol=1e-4)


def test_the_default_mask_gains_nothing_from_a_real_image():
    A = default_sampling((16, 12), np.random.default_rng(0))
    assert np.abs((A.H @ (A @ np.random.default_rng(1).random(192))).imag).max() < 1e-12


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"signal": np.ones((6, 4))}, r"takes shape \(4, 6\)"),
        ({"signal": np.zeros((4, 6))}, "signal is zero"),
        ({"y": np.ones(5)}, "24 samples"),
        ({"y": np.zeros(24)}, "measurements are zero"),
        ({"signal": np.ones(24), "detail": np.ones(3)}, "the detail has shape"),
    ],
)
def test_data_that_do_not_fit_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        make_scene(FourierSampling(np.ones((4, 6), bool)), **given)


def test_a_map_that_always_draws_the_detail_has_not_recovered_it():
    scene = scene_for(np.eye(30))
    assert not judged(lambda Y: (scene.signal + scene.detail)[None], scene).detail_survives
