"""Checks of the family `recovery`.

Each bound is tried on a solver's answer, and on the worst pair of signal and candidate that a search finds.
The suboptimality μ of either comes from a dual vector.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from certify.checking import Run, Undecided, check, dropping, patching, replacing, tighter
from certify.checking.search import at, worst_case
from certify.exhibits import Figure, Plot, Series
from certify.hypotheses import dual_certificate
from certify.instances.candidates import against, against_worst_signal, measured, with_pair, worst_pair
from certify.instances.certified import (
    Instance,
    any_matrix,
    certified_instance,
    certified_matrix,
    faint_directions,
)
from certify.instances.draws import gaussian_matrix, noise, normal, sparse_signal
from solvers import QCBP, ConvergenceError, Lasso, Solution, SqrtLasso, Wavelet, solve
from solvers.problems import Problem, norm
from theory import recovery, rnsp

from .rnsp import FORGED

CASES = 12
SOLVED_SHARE = 0.25  # of the largest λ that the bounds allow, at which a compressible signal is shrunk less


def _answer(problem: Problem) -> Solution:
    """The bounds hold for any point at its own gap, so an answer that falls short will do."""
    try:
        return solve(problem, tol=1e-8)
    except ConvergenceError as error:
        return error.best


def _judged(instance: Instance, problem: Problem, z: np.ndarray | None) -> dict[str, Any]:
    return _against(instance, problem, _answer(problem), z)


def _against(instance: Instance, problem: Problem, answer: Solution, z: np.ndarray | None) -> dict[str, Any]:
    """The quantities at z, or else at the solver's answer, whose dual vector bounds the optimum."""
    z, lower = answer.x if z is None else z, problem.dual_bound(answer.dual)[1]
    return measured(instance, z) | {"lower": lower, "mu": max(problem.objective(z) - lower, 0)}


def _cases(run: Run, noise_share: float = 0.0) -> Iterator[tuple[str, Instance, np.ndarray | None]]:
    yield "solved", certified_instance(run), None
    yield "searched", *worst_pair(run, certified_matrix(run), noise_share)


def _searched_cases(run: Run) -> Iterator[tuple[Instance, np.ndarray]]:
    """The worst candidate found for a given signal, then the worst pair."""
    instance = certified_instance(run)
    faint = faint_directions(instance.A)
    starts = np.vstack([-instance.x, faint, -faint]) * norm(instance.x)
    yield instance, instance.x + worst_case(recovery.SHARPNESS, against(instance), starts, run.rng)
    yield worst_pair(run, certified_matrix(run))


@check(recovery.SHARPNESS, cases=CASES, faults=[FORGED, tighter(0.98)], takes_matrix=True)
def sharpness(run: Run) -> None:
    for instance, z in _searched_cases(run):
        run.observe(**measured(instance, z))


@check(recovery.OBJECTIVE_GAP, cases=CASES, faults=[tighter(0.98), FORGED], takes_matrix=True)
def objective_gap(run: Run) -> None:
    share = run.choose("λb/a", (1, 0.5))
    for instance, z in _searched_cases(run):
        run.observe(lam=share * instance.a / instance.b, **measured(instance, z))


@check(recovery.RESIDUALS, cases=6, faults=[dropping(recovery.noise), tighter(0.99)], takes_matrix=True)
def residuals(run: Run) -> None:
    A = any_matrix(run)
    seen = A @ normal(run.rng, A.shape[1], np.iscomplexobj(A))
    for label, e in {"random": noise(run.rng, len(A), norm(seen)), "aligned": seen / 3}.items():
        run.observe(label, seen=norm(seen), misfit=norm(seen - e), noise=norm(e))


def _unscaled(problem: Problem, u: np.ndarray) -> tuple[np.ndarray, float]:
    return u, float(np.vdot(u, problem.y).real)


@check(
    recovery.WEAK_DUALITY,
    cases=6,
    faults=[
        tighter(0.99),
        patching("u not scaled to feasibility", "solvers.problems.QCBP.dual_bound", _unscaled),
    ],
    takes_matrix=True,
    solves=True,
)
def weak_duality(run: Run) -> None:
    A = any_matrix(run)
    x = sparse_signal(run.rng, A.shape[1], 1 + min(A.shape) // 10, np.iscomplexobj(A))
    y = A @ x + noise(run.rng, len(A), run.choose("noise", (1e-3, 1e-1)) * norm(A @ x))
    problem = QCBP(A, y, norm(y - A @ x))
    values = {"x_w": problem.penalty(x), "noise": problem.eta, "eta": problem.eta}
    run.observe("u = 100y", lower=problem.dual_bound(100 * y)[1], **values)
    run.observe("the dual solution", lower=problem.dual_bound(_answer(problem).dual)[1], **values)


@check(
    recovery.MISPRINT,
    cases=6,
    faults=[replacing(recovery.G, recovery.OBJECTIVE_TERMS[recovery.G] / recovery.lam)],
)
def misprint(run: Run) -> None:
    matrix = certified_matrix(run)
    instance, z = worst_pair(run, matrix)
    instance = with_pair(instance, matrix, "classical")
    run.observe(lam=instance.a / instance.b, **measured(instance, z))


@check(
    recovery.SR_LASSO,
    cases=CASES,
    faults=[tighter(0.98), dropping(recovery.noise), FORGED],
    takes_matrix=True,
    solves=True,
)
def sr_lasso(run: Run) -> None:
    for label, instance, z in _cases(run):
        lam = instance.a / instance.b * (1 if z is not None else run.choose("λb/a", (1, 0.3)))
        run.observe(
            label, lam=lam, **_judged(instance, SqrtLasso(instance.A, instance.y, lam, instance.weights), z)
        )


def _qcbp(run: Run) -> None:
    for label, instance, z in _cases(run, noise_share=0.5):
        values = _judged(instance, QCBP(instance.A, instance.y, instance.noise, instance.weights), z)
        # A computed point is feasible only to rounding, so the bound is taken at the radius that it reaches.
        run.observe(label, eta=max(instance.noise, values["misfit"]), **values)


qcbp = check(
    recovery.QCBP, cases=CASES, faults=[tighter(0.98), dropping(recovery.eta)], takes_matrix=True, solves=True
)(_qcbp)
qcbp_computed = check(
    recovery.QCBP_COMPUTED,
    cases=CASES,
    faults=[tighter(0.98), dropping(recovery.misfit)],
    takes_matrix=True,
    solves=True,
)(_qcbp)


@check(
    recovery.LASSO, cases=CASES, faults=[tighter(0.7), dropping(recovery.mu)], takes_matrix=True, solves=True
)
def lasso(run: Run) -> None:
    for label, instance, z in _cases(run):
        # The bound is least where its two terms in λ balance.
        misfit = instance.noise if z is None else norm(instance.A @ z - instance.y)
        lam = 2 * instance.a / instance.b * max(misfit, 1e-4 * norm(instance.y))
        run.observe(
            label, lam=lam, **_judged(instance, Lasso(instance.A, instance.y, lam, instance.weights), z)
        )


@check(recovery.KERNEL_AWARENESS, cases=CASES, faults=[tighter(0.98), FORGED], takes_matrix=True)
def kernel_awareness(run: Run) -> None:
    matrix = certified_matrix(run)
    levels = matrix.levels
    twice = levels.with_sparsities(np.minimum(2 * np.array(levels.sparsities), levels.sizes))
    for label, v in {
        "random": run.rng.random(levels.length),
        "searched": run.rng.permutation(matrix.faint)[0],
    }.items():
        # Any vector on 2s entries is a difference of two sparse ones. Take the one that A sees least.
        support, difference = twice.best_support(v), np.zeros(levels.length, matrix.A.dtype)
        difference[support] = np.linalg.svd(matrix.A[:, support], full_matrices=False)[2][-1].conj()
        run.observe(label, **at(against_worst_signal(matrix), difference))


@check(recovery.UNITARY, cases=CASES, faults=[tighter(0.98), dropping(rnsp.tail)], solves=True)
def unitary(run: Run) -> None:
    for label, instance, z in _cases(run):
        N = instance.A.shape[1]
        W = np.linalg.qr(normal(run.rng, (N, N), np.iscomplexobj(instance.A)))[0]
        _observe_through(run, label, W, instance, z)
    if run.index == 0:
        _electrocardiogram(run)


def _observe_through(
    run: Run, label: str, W: np.ndarray, instance: Instance, z: np.ndarray | None
) -> np.ndarray:
    """`instance` and z are in coefficients. The error and the residual are measured on the signal W*z."""
    lam = instance.a / instance.b * (SOLVED_SHARE if z is None else 1)
    problem = SqrtLasso(instance.A, instance.y, lam, instance.weights)
    answer = _answer(problem)
    z = answer.x if z is None else z
    signal, truth = W.conj().T @ z, W.conj().T @ instance.x
    values = _against(instance, problem, answer, W @ signal) | {"error": norm(signal - truth)}
    run.observe(label, lam=lam, **values)
    return signal


def _electrocardiogram(run: Run, m: int = 340, s: int = 40) -> None:
    import pywt.data

    trace = pywt.data.ecg().astype(float)
    N = len(trace)
    W = Wavelet((N,), "db4", 6) @ np.eye(N)
    A, x = gaussian_matrix(run.rng, m, N) @ W.T, W @ trace
    certificate = dual_certificate(A, x, np.argsort(np.abs(x))[-s:])
    if certificate is None:
        raise Undecided("No dual vector was found for the ECG trace.")
    e = noise(run.rng, m, 1e-3 * norm(A @ x))
    instance = Instance(A, np.ones(N), x, e, certificate.a, certificate.b, certificate.tail)
    found = _observe_through(run, "the ECG trace", W, instance, None)
    bound = recovery.UNITARY.bound(lam=SOLVED_SHARE * instance.a / instance.b, mu=0, **measured(instance, x))
    time = np.arange(N)
    run.show(
        Figure(
            f"The ECG trace of PyWavelets, from {m} Gaussian measurements of its {N} samples with 0.1% noise. The"
            f" relative error is {norm(found - trace) / norm(trace):.1%}. A dual vector on its {s} largest"
            f" Daubechies coefficients certifies a = {certificate.a:.3g} and b = {certificate.b:.3g}. The bound is"
            f" {bound / norm(found - trace):.0f} times the error, because it pays for the whole tail in the 1-norm.",
            [
                Plot(
                    "Recovery",
                    "sample",
                    "voltage",
                    [Series("trace", time, trace), Series("recovered", time, found)],
                ),
                Plot("Error", "sample", "voltage", [Series("error", time, found - trace)]),
            ],
        )
    )
