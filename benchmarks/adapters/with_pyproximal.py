"""pyproximal's FISTA on ½‖Az − y‖² + (λ/2)‖z‖₁, with the step 1/‖A‖²."""

from functools import partial

import numpy as np
from pylops import MatrixMult
from pyproximal import L1, L2
from pyproximal.optimization.primal import ProximalGradient


def lasso(A, y, lam, **settings):
    dtype = np.result_type(A, y)
    misfit = L2(Op=MatrixMult(A.astype(dtype), dtype=dtype), b=y.astype(dtype))
    step, start = 1 / (np.linalg.norm(A, 2) ** 2 or 1), np.zeros(A.shape[1], dtype)
    return ProximalGradient(misfit, L1(sigma=lam / 2), start, tau=step, acceleration="fista", **settings)


lasso_tight = partial(lasso, niter=1500)
