"""Other libraries' solvers. Each shows its iterates to `watch`, which ends the run by raising."""

import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pylops
import pyproximal
import pywt
import scipy.fft
import sigpy
import spgl1
from scipy.sparse.linalg import LinearOperator

from solvers import QCBP
from solvers.problems import Problem

Map: TypeAlias = Callable[[np.ndarray], np.ndarray]
Products: TypeAlias = tuple[Map, Map]
Watch: TypeAlias = Callable[[np.ndarray], None]
Peer: TypeAlias = Callable[[Problem, Products, float, Watch], None]

ITERATIONS = 1000


def library_products(mask: np.ndarray) -> Products:
    """A and A* straight from scipy.fft and PyWavelets, without the overhead of any peer's operator classes."""
    index = np.flatnonzero(mask)
    _, *layout = pywt.ravel_coeffs(pywt.wavedec2(np.zeros(mask.shape), "haar", "periodization"))

    def forward(x: np.ndarray) -> np.ndarray:
        image = pywt.waverec2(pywt.unravel_coeffs(x, *layout, "wavedec2"), "haar", "periodization")
        return scipy.fft.fft2(image, norm="ortho", overwrite_x=True).ravel()[index]

    def adjoint(u: np.ndarray) -> np.ndarray:
        spectrum = np.zeros(mask.size, complex)
        spectrum[index] = u
        image = scipy.fft.ifft2(spectrum.reshape(mask.shape), norm="ortho", overwrite_x=True)
        return pywt.ravel_coeffs(pywt.wavedec2(image, "haar", "periodization"))[0]

    return forward, adjoint


def sigpy_fista(problem: Problem, products: Products, step: float, watch: Watch) -> None:
    forward, adjoint = products
    x = adjoint(problem.y)
    shrink = sigpy.prox.L1Reg(x.shape, problem.parameter / 2)
    method = sigpy.alg.GradientMethod(
        lambda z: adjoint(forward(z) - problem.y), x, step, shrink, accelerate=True, max_iter=ITERATIONS
    )
    for _ in range(ITERATIONS):
        method.update()
        watch(x)


def pyproximal_primal_dual(problem: Problem, products: Products, step: float, watch: Watch) -> None:
    A, y = pylops.FunctionOperator(*products, *problem.A.shape, dtype="complex128"), problem.y
    if isinstance(problem, QCBP):
        loss = pyproximal.EuclideanBall(y, problem.eta)
    elif problem.name == "lasso":
        loss = pyproximal.L2(b=y, sigma=2 / problem.parameter)
    else:
        loss = pyproximal.Euclidean(1 / problem.parameter).precomposition(1.0, -y)
    pyproximal.optimization.primaldual.PrimalDual(
        pyproximal.L1(), loss, A, products[1](y), step, 1 / step, niter=ITERATIONS, callback=watch
    )


def spgl1_bpdn(problem: Problem, products: Products, step: float, watch: Watch) -> None:
    """It has no step and no callback, so every point that it multiplies is watched."""

    def forward(x: np.ndarray) -> np.ndarray:
        watch(x)
        return products[0](x)

    A = LinearOperator(problem.A.shape, forward, products[1], dtype=complex)
    with warnings.catch_warnings(action="ignore"):
        spgl1.spg_bpdn(A, problem.y, problem.parameter, iscomplex=True, opt_tol=1e-6, iter_lim=ITERATIONS)
