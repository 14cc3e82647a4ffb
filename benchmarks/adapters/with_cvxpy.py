"""Plain CVXPY: each problem as one would write it, with the solver that CVXPY picks."""

from functools import partial

import cvxpy as cp
import numpy as np


def _minimise(model, A, y, parameter, **settings):
    z = cp.Variable(A.shape[1], complex=np.iscomplexobj(A) or np.iscomplexobj(y))
    objective, constraints = model(A @ z - y, cp.norm1(z), parameter)
    cp.Problem(cp.Minimize(objective), constraints).solve(**settings)
    return z.value


qcbp = partial(_minimise, lambda residual, size, eta: (size, [cp.norm2(residual) <= eta]))
lasso = partial(_minimise, lambda residual, size, lam: (cp.sum_squares(residual) + lam * size, []))
sr_lasso = partial(_minimise, lambda residual, size, lam: (cp.norm2(residual) + lam * size, []))

TIGHT = {"solver": "CLARABEL", "tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-12}
qcbp_tight, lasso_tight, sr_lasso_tight = (partial(f, **TIGHT) for f in (qcbp, lasso, sr_lasso))
