import itertools

import numpy as np
import pytest

from certify.hypotheses import Levels

LEVELS = Levels([2, 5], [2, 1], [1, 3])


def test_quantities():
    assert (LEVELS.xi, LEVELS.kappa, LEVELS.sparsity, LEVELS.length) == (11, 5.5, 3, 7)
    x = np.array([0.1, -0.2, 1, -5, 2, 0, 0])
    assert LEVELS.best_support(x).tolist() == [0, 1, 3]
    assert LEVELS.tail(x) == 9


def test_supports_are_all_there():
    assert LEVELS.supports().tolist() == [[0, 1, j] for j in range(2, 7)]
    assert LEVELS.support_count == 5


def test_orders_are_nested_and_pass_through_the_pattern():
    chain = [LEVELS.at_order(order) for order in LEVELS.orders]
    assert [levels.sparsity for levels in chain] == list(range(2, 8))
    assert all(lower.within(higher) for lower, higher in itertools.pairwise(chain))
    assert LEVELS in chain


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (([4], [5]), "exceeds"),
        (([4], [0]), "positive whole"),
        (([4], [1.5]), "positive whole"),
        (([4, 4], [1]), "one sparsity"),
        (([4], [1], [-1]), "weights must be positive"),
        (([4], [1], [np.nan]), "NaN"),
        (([], []), "positive whole"),
    ],
)
def test_bad_levels(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Levels(*arguments)
