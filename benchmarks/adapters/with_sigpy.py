"""sigpy minimises ½‖Az − y‖² + lamda·‖z‖₁, or ‖z‖₁ within eps = η of the data."""

from functools import partial

import numpy as np
import sigpy


def _data(A, y):
    dtype = np.result_type(A, y)
    return sigpy.linop.MatMul((A.shape[1], 1), A.astype(dtype)), y.astype(dtype)[:, None]


def lasso(A, y, lam, **settings):
    penalty = sigpy.prox.L1Reg((A.shape[1], 1), lam / 2)
    return sigpy.app.LinearLeastSquares(*_data(A, y), proxg=penalty, show_pbar=False, **settings).run()


def qcbp(A, y, eta, **settings):
    penalty = sigpy.prox.L1Reg((A.shape[1], 1), 1)
    return sigpy.app.L2ConstrainedMinimization(*_data(A, y), penalty, eta, show_pbar=False, **settings).run()


lasso_tight = partial(lasso, max_iter=1500)
qcbp_tight = partial(qcbp, max_iter=1500)
