"""Judging and proposing layouts for a thousand states: `python -m benchmarks.dynamical [--write]`."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from certify.checks.dynamical.systems import cycle, grid
from solvers import judge_layout, propose_layout
from solvers.dynamical import Layout

from .harness import machine, publish, table

STATES = 1000


def row(system: str, sites: str, judge: Callable[[], Layout]) -> tuple[object, ...]:
    start = time.perf_counter()
    layout = judge()
    seconds = time.perf_counter() - start
    stability = (
        (layout.frame.steps, f"{layout.frame.condition:.2g}") if layout.verdict == "recovers" else ("", "")
    )
    return system, sites.format(len(layout.sites)), layout.verdict, layout.rank, *stability, f"{seconds:.1f}"


def layouts() -> str:
    gaussian = np.random.default_rng(0).standard_normal((STATES, STATES)) / np.sqrt(STATES)
    orthogonal, ring, everywhere = np.linalg.qr(gaussian)[0], cycle(STATES), np.arange(STATES)
    cases = [
        ("diffusion on a cycle", ring, "one", [0]),
        ("diffusion on a cycle", ring, "two neighbours", [0, 1]),
        ("diffusion on a cycle", ring, "one half", everywhere[:500]),
        ("diffusion on a cycle", ring, "two in every four", everywhere % 4 < 2),
        ("dense Gaussian", gaussian, "one", [0]),
        ("dense Gaussian", gaussian, "100", everywhere[:100]),
        ("dense orthogonal", orthogonal, "one", [0]),
    ]
    rows = [row(system, name, partial(judge_layout, A, sites)) for system, A, name, sites in cases]
    for system, A in (("dense orthogonal", orthogonal), ("diffusion on a 32×32 grid", grid(32))):
        rows.append(row(system, "{}, proposed", partial(propose_layout, A)))
    return table(("dynamics", "sites", "verdict", "exact rank", "steps", "condition number", "seconds"), rows)


if __name__ == "__main__":
    publish("dynamical", "machine", machine())
    publish("dynamical", "layouts", layouts())
