import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from solvers import Firenet
from solvers.firenet.search import turns


@pytest.mark.parametrize("restarts", [1, 2, 7, 16, 40])
def test_reaching_a_trial_costs_a_logarithmic_factor(restarts):
    depth, taken = 0, {}
    for inner, k in turns(restarts):
        depth += inner
        assert k == taken.get(inner, 0) + 1 <= restarts
        taken[inner] = k
        if k == restarts:
            assert depth <= (2 + math.log2(restarts)) * restarts * inner
            if inner == 1024:
                break
    assert all(taken[2**j] == restarts for j in range(11))


def test_recovers_where_a_short_inner_run_freezes(case):
    options = {"lam": 0.15, "restarts": 25, "delta": 0, "weights": case.options["weights"]}
    assert np.linalg.norm(Firenet(case.A, inner=2, **options)(case.y) - case.x) > 0.1
    search = Firenet.search(case.A, depth=10_000, **options)
    steps = list(search.iterate(np.stack([case.y, 0 * case.y, 1e3 * case.y])))
    assert steps[-1].depth == search.depth <= 10_000
    assert_allclose(steps[-1].x / [[1], [1], [1e3]], [case.x, 0 * case.x, case.x], atol=1e-9)
    assert (np.diff(search.objective([step.x[0] for step in steps], case.y)) <= 1e-15).all()


def test_a_budget_that_finishes_no_trial_is_refused():
    with pytest.raises(ValueError, match="finishes no trial"):
        Firenet.search(np.eye(2), lam=0.1, restarts=10, delta=0, depth=12)
