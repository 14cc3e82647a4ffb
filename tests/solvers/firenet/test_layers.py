import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import aslinearoperator

from solvers import Firenet
from solvers.firenet import layers


@pytest.mark.parametrize(("inner", "restarts"), [(1, 1), (1, 5), (7, 4), (40, 12)])
def test_the_stack_equals_the_iteration(case, inner, restarts):
    net = Firenet(case.A, eps0=6, **case.options | {"inner": inner, "restarts": restarts})
    stack = layers.explicit(net)
    assert len(stack) == 3 * inner * restarts + 1
    assert {type(layer.activation) for layer in stack[:-1]} == {layers.Elementwise, layers.Gate}
    for y in (case.y, case.draw(20), 1j * case.y, 0 * case.y):
        assert_allclose(stack(y), net(y), rtol=0, atol=1e-12)


def test_the_proximal_networks_and_their_depths():
    x, w = np.array([3j, -4, 0]), np.array([1.0, 5.0, 1.0])
    networks = layers.vector_shrinkage(3, 1.0), layers.ball_projection(3), layers.weighted_shrinkage(w, 1.0)
    assert [len(network) for network in networks] == [3, 3, 2]
    assert_allclose([network(x) for network in networks], [0.8 * x, 0.2 * x, [2j, 0, 0]])


def test_a_root_below_zero_shrinks_to_zero_and_projects_nowhere():
    x, root = np.array([0.3, 0.4]), lambda square: np.sqrt(square) - 1
    assert not layers.vector_shrinkage(2, 0.1, root)(x).any()
    assert not layers.weighted_shrinkage(np.ones(2), 0.1, root)(x).any()
    assert_allclose(layers.ball_projection(2, root)(x), x)


def test_a_network_needs_a_fixed_first_target_and_a_matrix(case):
    with pytest.raises(ValueError, match="one ε₀"):
        layers.explicit(Firenet(case.A, **case.options))
    with pytest.raises(ValueError, match="not an operator"):
        layers.explicit(Firenet(aslinearoperator(case.A), eps0=1, **case.options))
