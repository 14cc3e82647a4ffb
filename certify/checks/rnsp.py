"""Checks of the family `rnsp`: random vectors first, then the worst that a search finds."""

from typing import Any

import numpy as np

from certify.checking import Check, Fault, Run, Undecided, check, dropping, replacing, tighter
from certify.checking.search import at, worst_case
from certify.exhibits import Table
from certify.hypotheses import Levels
from certify.instances.candidates import against_worst_signal, split
from certify.instances.certified import certified_matrix
from certify.instances.draws import normal, phases
from theory import Statement, rnsp

from .certificates.proofs import forged

CASES = 12


FORGED = forged("linear", gamma=0.9)


def _random_levels(run: Run) -> Levels:
    count = run.choose("levels", (1, 2, 4))
    sparsities = run.rng.integers(1, 5, count)
    return Levels(sparsities * run.rng.integers(2, 5, count), sparsities, run.rng.uniform(0.5, 3, count))


def _decaying(run: Run, length: int, is_complex: bool) -> np.ndarray:
    return normal(run.rng, length, is_complex) / (1 + run.rng.permutation(length)) ** run.rng.uniform(0, 2)


def _pair_values(levels: Levels, x: np.ndarray, v: np.ndarray) -> dict[str, float]:
    w = levels.entry_weights
    return {"x_w": w @ np.abs(x), "z_w": w @ np.abs(x + v), "tail": levels.tail(x)}


def _on_vectors(statement: Statement, *faults: Fault) -> Check:
    """For an inequality between the norms of one vector."""

    @check(statement, cases=CASES, faults=faults)
    def function(run: Run) -> None:
        levels, is_complex = _random_levels(run), run.choose("field", ("real", "complex")) == "complex"
        signs, place = phases(run.rng, levels.length, is_complex), np.arange(levels.length)
        blocks = zip(levels.slices, levels.sparsities, strict=True)
        flat = [(k.start <= place) & (place < k.start + 2 * s) for k, s in blocks]
        v = _decaying(run, levels.length, is_complex)
        starts = np.array([v, *(signs * shape for shape in (levels.entry_weights, *flat))])

        def measure(points: np.ndarray) -> dict[str, Any]:
            return split(levels, points)

        run.observe("random", **at(measure, v))
        run.observe("searched", **at(measure, worst_case(statement, measure, starts, run.rng)))

    return function


def _on_matrices(statement: Statement, *faults: Fault) -> Check:
    """For an inequality that follows from the property."""

    @check(statement, cases=CASES, faults=faults, takes_matrix=True)
    def function(run: Run) -> None:
        matrix = certified_matrix(run)
        if statement is rnsp.DOUBLED and matrix.levels.kappa > 1:
            raise Undecided("These constants are stated for a single level.")
        measure = against_worst_signal(matrix)
        x, v = (_decaying(run, matrix.levels.length, np.iscomplexobj(matrix.A)) for _ in range(2))
        run.observe("random", **at(measure, v) | _pair_values(matrix.levels, x, v))
        run.observe("searched", **at(measure, worst_case(statement, measure, matrix.faint, run.rng)))
        if statement is rnsp.SHARP and run.index == 0:
            run.show(_constants_table())

    return function


def _constants_table() -> Table:
    rows = [[name, *rnsp.constants(0.5, 1, 1, pair=name)] for name in rnsp.PAIRS]
    return Table("The four pairs of constants at ρ = ½ and κ = 1.", ["Pair", "C₁", "C₂/γ"], rows)


@check(rnsp.TRIANGLE, cases=CASES, faults=[dropping(rnsp.tail), tighter(0.99)])
def triangle(run: Run) -> None:
    levels, is_complex = _random_levels(run), run.choose("field", ("real", "complex")) == "complex"
    x, v = (_decaying(run, levels.length, is_complex) for _ in range(2))
    for label, step in {"random": v, "z = 0": -x}.items():
        values = at(lambda points: split(levels, points), step) | _pair_values(levels, x, step)
        run.observe(label, floor=1e-13 * values["x_w"], **values)


cauchy_schwarz = _on_vectors(rnsp.CAUCHY_SCHWARZ, tighter(0.99))
stechkin = _on_vectors(rnsp.STECHKIN, tighter(0.99), replacing(rnsp.kappa, 1))
mean = _on_vectors(rnsp.MEAN, tighter(0.99))
classical_split = _on_vectors(rnsp.SPLIT, tighter(0.6))
definition = _on_matrices(rnsp.PROPERTY, FORGED, dropping(rnsp.rho))
cone = _on_matrices(rnsp.CONE, tighter(0.98), FORGED)
sharp = _on_matrices(rnsp.SHARP, tighter(0.99), dropping(rnsp.seen), FORGED)
classical = _on_matrices(rnsp.CLASSICAL, tighter(0.4), dropping(rnsp.seen))
doubled = _on_matrices(rnsp.DOUBLED, tighter(0.2), dropping(rnsp.seen))
perturbed = _on_matrices(rnsp.PERTURBED, tighter(0.08), dropping(rnsp.seen))
