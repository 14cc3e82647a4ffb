"""The finite-dimensional criterion, in exact arithmetic."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations

import numpy as np
from flint import fmpz_mat

from certify.checking import Run, check, patching, replacing
from certify.exhibits import Table
from solvers.dynamical import judge_layout
from theory import dynamical as theory

from .systems import cycle


def _rank(matrix: np.ndarray) -> int:
    return fmpz_mat(matrix.tolist()).rank()


def krylov_ranks(T: np.ndarray, sites: Sequence[int]) -> list[int]:
    """The rank of the Tⁿeᵢ with n ≤ k, for each k up to the dimension. T holds integers."""
    T, blocks = T.astype(object), [np.eye(len(T), dtype=object)[:, list(sites)]]
    for _ in range(len(T)):
        blocks.append(T @ blocks[-1])
    return [_rank(np.hstack(blocks[: k + 1])) for k in range(len(blocks))]


def cyclic_rows(sizes: Sequence[int]) -> list[int]:
    """The first coordinate of each block."""
    return [0, *accumulate(sizes)][:-1]


@dataclass(frozen=True, eq=False)
class JordanSystem:
    """T = B⁻¹JB for an integer B of determinant ±1. J has one block for each of the `eigenvalues` and `sizes`."""

    eigenvalues: Sequence[int]
    sizes: Sequence[int]
    B: np.ndarray

    @cached_property
    def T(self) -> np.ndarray:
        block = np.repeat(np.arange(len(self.sizes)), self.sizes)
        J = np.diag(np.array(self.eigenvalues)[block]) + np.diag(block[1:] == block[:-1], -1)
        solved = fmpz_mat(self.B.tolist()).solve(fmpz_mat((J @ self.B).tolist()))
        return np.array([[int(entry) for entry in row] for row in solved.tolist()])

    def tests(self, sites: Sequence[int]) -> dict[str, int]:
        """The quantities of the criterion."""
        d, counts, rows = (
            len(self.B),
            Counter(self.eigenvalues),
            self.B[cyclic_rows(self.sizes)][:, list(sites)],
        )
        eye, ranks = np.eye(d, dtype=int), krylov_ranks(self.T, sites)
        return {
            "d": d,
            "jordan": sum(
                count - _rank(rows[np.equal(self.eigenvalues, lam)]) for lam, count in counts.items()
            ),
            "hautus": sum(d - _rank(np.hstack([self.T - lam * eye, eye[:, list(sites)]])) for lam in counts),
            "rank": ranks[-1],
            "stalled": next(rank for k, rank in enumerate(ranks) if rank == ranks[k + 1]),
            "judged": judge_layout(self.T.T, sites).rank,
            "blocks": max(counts.values()),
            "sensors": len(sites),
        }


EXAMPLE = JordanSystem(
    (2, 2, 3),
    (2, 1, 2),
    np.array([[1, 0, 1, 0, 0], [0, 1, 0, 1, 0], [-1, 1, 0, 0, 1], [1, 0, 0, 1, 0], [-1, 0, 0, 0, 1]]),
)


def _drawn(run: Run) -> JordanSystem:
    sizes = run.rng.integers(1, 4, run.choose("blocks", [1, 2, 3, 4])).tolist()
    d = sum(sizes)
    B = np.eye(d, dtype=int)[run.rng.permutation(d)]
    for i, j in run.rng.integers(d, size=(2 * d, 2)):
        if i != j:
            B[i] += run.rng.choice([-1, 1]) * B[j]
    return JordanSystem(run.rng.integers(-1, 2, len(sizes)).tolist(), sizes, B)


@check(
    theory.CRITERION,
    cases=17,
    faults=[
        patching(
            "the last coordinate of a block taken as its cyclic one",
            f"{__name__}.cyclic_rows",
            lambda sizes: np.cumsum(sizes) - 1,
        ),
        replacing(theory.blocks, theory.blocks + 1),
    ],
)
def criterion(run: Run) -> None:
    if run.index:
        system = _drawn(run)
        d = len(system.B)
        run.observe(**system.tests(run.rng.permutation(d)[: run.choose("sites", [1, 2, 3])].tolist()))
        return
    rows = []
    for size in range(1, 6):
        tested = {sites: EXAMPLE.tests(sites) for sites in combinations(range(5), size)}
        for sites, values in tested.items():
            run.observe(f"the example, sites {sites}", **values)
        good = ["".join(map(str, sites)) for sites, values in tested.items() if not values["jordan"]]
        rows.append((size, f"{len(good)} of {len(tested)}", ", ".join(good)))
    caption = f"T = {EXAMPLE.T.tolist()} has Jordan blocks J₂(2), J₁(2) and J₂(3). Sites are numbered from 0."
    run.show(Table(caption, ("sensors", "layouts that recover", "their sites"), rows))


@check(theory.CYCLE, cases=8, faults=[replacing(theory.common, 1)])
def diffusion_on_a_cycle(run: Run) -> None:
    d = run.choose("d", [3, 9, 15, 21]) if run.index else 15
    i = int(run.rng.integers(d))
    for shift in [int(run.rng.integers(d))] if run.index else (0, 1, 3, 5):
        rank = krylov_ranks((4 * cycle(d)).astype(int), [i, (i + shift) % d])[-1]
        run.observe(f"distance {shift}", d=d, common=math.gcd(shift, d), rank=rank)
    if run.index == 0:
        rows = []
        for sites in ([0], [0, 1], [0, 3], [0, 5], [0, 3, 6, 9, 12], [0, 1, 3, 6, 9, 12]):
            layout = judge_layout(cycle(15), sites, steps=15)
            rows.append((str(sites), layout.rank, layout.verdict, f"{layout.frame.condition:.3g}"))
        run.show(
            Table(
                "A cycle of 15 states, over 15 steps.", ("sites", "rank", "verdict", "condition number"), rows
            )
        )
