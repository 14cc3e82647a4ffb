"""celer follows scikit-learn's convention."""

from functools import partial

from celer import Lasso


def lasso(A, y, lam, **settings):
    return Lasso(alpha=lam / (2 * len(y)), fit_intercept=False, **settings).fit(A, y).coef_


lasso_tight = partial(lasso, tol=1e-12, max_iter=200)
