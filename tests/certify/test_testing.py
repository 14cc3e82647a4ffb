import subprocess
import sys
import unittest

import numpy as np
import pytest

from certify.testing import SolverFailure, check_solver, parametrize_with_checks, solver_checks
from solvers import Lasso, solve


def lasso(A, y, lam):
    return solve(Lasso(A, y, lam)).x


def zero(A, y, lam):
    return np.zeros(A.shape[1])


@parametrize_with_checks(lasso, "lasso", only="data")
def test_the_decorator_runs_each_check(check):
    assert check().verdict == "holds"


def test_both_interfaces_give_the_same_findings():
    one_by_one = [check() for check in solver_checks(lasso, "lasso", only="columns", seed=5)]
    assert one_by_one == list(check_solver(lasso, "lasso", only="columns", seed=5).findings)
    assert one_by_one != list(check_solver(lasso, "lasso", only="columns", seed=6).findings)


def test_failures_are_raised_together_and_can_be_waived():
    with pytest.raises(SolverFailure, match=r"data\.offset: wrong and silent") as raised:
        check_solver(zero, "lasso", only=["data", "shape.tall"])
    assert [finding.id for finding in raised.value.findings] == ["shape.tall", "data.offset"]
    assert check_solver(zero, "lasso", only="data", waive="*.offset").counts["skipped"] == 1


def test_an_undeclared_ability_is_skipped_visibly():
    (check,) = solver_checks(lasso, "lasso", only="weights.complex", complex=True)
    with pytest.raises(unittest.SkipTest, match="not declared: weights"):
        check()


@pytest.mark.parametrize(
    ("solver", "options", "cause"),
    [
        (lasso, {"problem": "ridge"}, "problem must be one of"),
        (lasso, {"problem": "lasso", "seed": -1}, "seed must be"),
        (lasso, {"problem": "lasso", "weights": True}, r"function\(A, y, parameter, weights\)"),
        (3, {"problem": "lasso"}, "solver must be a function"),
    ],
)
def test_bad_arguments_name_their_cause(solver, options, cause):
    with pytest.raises(ValueError, match=cause):
        check_solver(solver, **options)


def test_importing_it_loads_nothing_heavy():
    code = "import sys, certify.testing; print({'numpy', 'sympy', 'cvxpy', 'pytest'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
