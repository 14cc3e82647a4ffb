"""spgl1 solves QCBP with sigma = η."""

from functools import partial

import numpy as np
from spgl1 import spgl1


def qcbp(A, y, eta, **settings):
    is_complex = np.iscomplexobj(A) or np.iscomplexobj(y)
    return spgl1(A, y.astype(np.result_type(A, y)), sigma=eta, iscomplex=is_complex, **settings)[0]


qcbp_tight = partial(qcbp, opt_tol=1e-10, bp_tol=1e-10, ls_tol=1e-10, iter_lim=3000)
