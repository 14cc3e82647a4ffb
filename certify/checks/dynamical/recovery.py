"""The error of a recovered state, and diffusion on a grid recovered from a few sensors."""

import numpy as np

from certify.checking import Run, check, tighter
from certify.exhibits import Figure, Table, picture
from solvers.dynamical import Recovery, propose_layout, recover_state, sample_state
from theory import dynamical as theory

from .systems import cycle, grid

SIDE, STEPS, SIGMA = 12, 60, 1e-7
HEADROOM = 1.001  # the bound on the noise also covers the rounding of the samples


def _recovered(
    run: Run, label: str, A: np.ndarray, sites: np.ndarray, x: np.ndarray, e: np.ndarray
) -> Recovery:
    recovery = recover_state(A, sites, sample_state(A, sites, x, len(e)) + e)
    run.observe(
        label,
        lower=recovery.frame.lower,
        error=np.linalg.norm(recovery.x - x),
        seen=np.linalg.norm(sample_state(A, sites, recovery.x - x, len(e))),
        noise=HEADROOM * np.linalg.norm(e),
    )
    return recovery


@check(theory.ERROR_BOUND, cases=7, faults=[tighter(0.9)])
def error_bound(run: Run) -> None:
    if run.index == 0:
        return _diffusion_on_a_grid(run)
    n, kind = 9, run.choose("dynamics", ["cycle", "real", "complex"])
    real, imaginary = run.rng.standard_normal((2, n, n)) / np.sqrt(n)
    A = {"cycle": cycle(n), "real": real, "complex": (real + 1j * imaginary) / np.sqrt(2)}[kind]
    sites, x = np.arange(3), run.rng.standard_normal(n)
    matrix = np.column_stack([sample_state(A, sites, state, n).ravel() for state in np.eye(n)])
    worst = np.linalg.svd(matrix, full_matrices=False)[0][:, -1].reshape(n, -1)
    _recovered(run, "worst noise", A, sites, x, 1e-3 * worst)
    return None


def _diffusion_on_a_grid(run: Run) -> None:
    A = grid(SIDE)
    layout = propose_layout(A, STEPS, condition=1e5, seed=run.seed)
    rows, columns = np.indices((SIDE, SIDE))
    x = np.exp(-((rows - 3) ** 2 + (columns - 8) ** 2) / 4)
    x[7:10, 2:6] = 0.7
    e = SIGMA * run.rng.standard_normal((STEPS, len(layout.sites)))
    recovery = _recovered(run, "diffusion on a grid", A, layout.sites, x.ravel(), e)
    images = {
        "Initial state": x,
        "After 10 steps": np.linalg.matrix_power(A, 10) @ x.ravel(),
        f"The {len(layout.sites)} sensors": np.isin(np.arange(SIDE**2), layout.sites),
        "Recovered": recovery.x,
    }
    error, bound = np.linalg.norm(recovery.x - x.ravel()), recovery.error_bound(float(np.linalg.norm(e)))
    caption = (
        f"Diffusion on a {SIDE}×{SIDE} grid, recovered from {len(layout.sites)} proposed sensors over {STEPS} steps,"
        f" with noise of standard deviation {SIGMA:g}. The error is {error:.2g} and its bound {bound:.2g}, on a"
        f" state of norm {np.linalg.norm(x):.2g}."
    )
    cell = np.ones((20, 20))
    panels = [
        picture(title, np.kron(image.reshape(SIDE, SIDE), cell), (0, 1)) for title, image in images.items()
    ]
    run.show(Figure(caption, panels))
    layouts = [layout, *(propose_layout(A, STEPS, condition, run.seed) for condition in (1e4, 1e3, 1e2))]
    counts = [(len(found.sites), f"{found.frame.condition:,.0f}") for found in layouts]
    run.show(
        Table(
            "Few sensors need accurate readings: layouts for the same grid.",
            ("sensors", "condition number"),
            counts,
        )
    )
