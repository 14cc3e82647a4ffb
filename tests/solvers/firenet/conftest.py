from types import SimpleNamespace

import numpy as np
import pytest


def draw(rng, shape, field):
    real, imaginary = rng.standard_normal((2, *shape))
    return real if field == "real" else (real + 1j * imaginary) / np.sqrt(2)


@pytest.fixture(params=["real", "complex"])
def case(request):
    """A weighted 20×32 problem whose minimiser is its 2-sparse signal, and a short network for it."""
    rng = np.random.default_rng(5)
    A = draw(rng, (20, 32), request.param) / np.sqrt(20)
    x = np.zeros(32, A.dtype)
    x[[3, 17]] = draw(rng, (2,), request.param)
    options = {"lam": 0.15, "inner": 7, "restarts": 4, "delta": 1e-3, "weights": rng.uniform(1, 1.5, 32)}
    return SimpleNamespace(
        A=A, x=x, y=A @ x, options=options, draw=lambda *shape: draw(rng, shape, request.param)
    )
