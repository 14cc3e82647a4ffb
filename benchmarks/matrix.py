"""Certifying matrices: reach, time and memory, against one linear programme a row, and against brute force."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linprog
from threadpoolctl import threadpool_limits

from benchmarks.harness import best_time, machine, publish, run_python, table
from certify.files import read_variables
from certify.hypotheses import Levels, bracket, linear_certificate
from certify.hypotheses.coherence import coherent_order, mutual_coherence
from certify.instances.draws import gaussian_matrix
from certify.instances.hard_vectors import exact_order
from certify.instances.images import photograph
from certify.parallel import ONE_THREAD
from solvers import Wavelet
from solvers.operators import power_law_mask

ROWS = (64, 128, 256, 512, 2048)
TIMED_PROGRAMMES = 3
SIDE = 256
CLAIMS = ("certified_sparsities", "certified_rho", "certified_gamma", "refuted_sparsities")


def gaussian(m: int, N: int, seed: int = 0) -> np.ndarray:
    return gaussian_matrix(np.random.default_rng(seed), m, N)


def through_the_commands(array: np.ndarray, *options: str) -> list[Any]:
    """Proved, ρ, γ, refuted, the seconds of `matrix` and of `verify`, and the larger peak of memory."""
    with tempfile.TemporaryDirectory() as folder:
        source, certificate = str(Path(folder) / "A.npy"), str(Path(folder) / "certificate.npz")
        np.save(source, array)
        search = run_python("-m", "certify", "matrix", source, "-o", certificate, *options, **ONE_THREAD)
        check = run_python("-m", "certify", "verify", certificate, **ONE_THREAD)
        claims = [
            ", ".join(f"{x:.4g}" for x in v.ravel()) for v in read_variables(certificate, CLAIMS).values()
        ]
    return [*claims, f"{search[0]:.1f}", f"{check[0]:.1f}", f"{max(search[1], check[1]):.0f}"]


MEASURED = ["proved s", "ρ", "γ", "refuted s", "`matrix`, s", "`verify`, s", "peak MB"]


def gaussian_table() -> str:
    rows = []
    for m in ROWS:
        A = gaussian(m, 2 * m)
        rows.append(
            [f"{m}×{2 * m}", coherent_order(mutual_coherence(A).value, 2 * m), *through_the_commands(A)]
        )
    return table(["matrix", "s by coherence", *MEASURED], rows)


def row_programme(A: np.ndarray, i: int) -> None:
    """min t subject to |e_i − hA| ≤ t, in the dual form, max v_i over null vectors with ‖v‖₁ ≤ 1, which is quicker."""
    m, N = A.shape
    cost = np.zeros(2 * N)
    cost[[i, N + i]] = -1, 1
    result = linprog(cost, np.ones((1, 2 * N)), [1], np.c_[A, -A], np.zeros(m), method="highs")
    if not result.success:
        raise RuntimeError(result.message)


def race_table() -> str:
    rows = []
    for m, s in ((64, 3), (128, 5), (256, 7)):
        A, N = gaussian(m, 2 * m), 2 * m
        ours = best_time(partial(linear_certificate, A, Levels.plain(N, s)), budget=1)
        theirs = N * np.mean(
            [best_time(partial(row_programme, A, i), budget=0) for i in range(TIMED_PROGRAMMES)]
        )
        rows.append([f"{m}×{N}", s, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}×"])
    return table(
        ["matrix", "s", "search and verification, s", "one HiGHS programme a row, s", "speed-up"], rows
    )


def exact_table() -> str:
    rows = []
    for shape, count in (((10, 16), 100), ((12, 20), 30)):
        outcomes = []
        for seed in range(count):
            A = gaussian(*shape, seed)
            found, exact = bracket(A), exact_order(A)
            proved, refuted = (claim.sparsity if claim else 0 for claim in (found.certified, found.refuted))
            outcomes.append([proved <= exact < refuted, refuted == exact + 1, proved == exact])
        rows.append(["×".join(map(str, shape)), count, *(f"{share:.0%}" for share in np.mean(outcomes, 0))])
    return table(
        ["matrix", "draws", "contains the exact order", "refuted one above it", "proved equal to it"], rows
    )


def mask_table() -> str:
    rows = []
    for transform in ("fourier", "walsh"):
        for share in (0.15, 0.4):
            mask = power_law_mask((SIDE, SIDE), share, 0, transform=transform)
            rows.append([transform.title(), f"{share:.0%}", *through_the_commands(mask, "--mask", transform)])
    return table(["samples", "share", *MEASURED], rows)


def photograph_table() -> str:
    haar = Wavelet((SIDE, SIDE), "haar")
    squares = (haar @ photograph("camera", SIDE).ravel()) ** 2
    descending, rows = np.sort(squares)[::-1], []
    for error in (0.1, 0.03):
        count = np.searchsorted(descending.cumsum(), (1 - error**2) * descending.sum()) + 1
        kept = np.split(squares >= descending[count - 1], np.cumsum(haar.level_sizes)[:-1])
        rows.append([f"{error:.0%}", ", ".join(str(level.sum()) for level in kept), count])
    return table(["relative error", "Haar coefficients needed, by level", "total"], rows)


def main() -> None:
    with threadpool_limits(1):
        publish("matrix", "machine", machine())
        publish("matrix", "race", race_table())
        publish("matrix", "exact", exact_table())
        publish("matrix", "masks", mask_table())
        publish("matrix", "photograph", photograph_table())
        publish("matrix", "gaussian", gaussian_table())


if __name__ == "__main__":
    main()
