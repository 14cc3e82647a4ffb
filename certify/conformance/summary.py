"""Gather examinations into results: save the failures, and plot accuracy against time."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from certify.exhibits import Figure, Plot, Series, Table
from certify.finding import Finding, Results

from .check import ABILITIES, Claims
from .examine import Examination
from .failures import save_failure

SMALLEST_ERROR = 1e-16  # where exact answers are drawn on a logarithmic axis


def with_saved_failure(examination: Examination, folder: Path, suffix: str = ".npz") -> Finding:
    """The finding, with the path of its failure file. A file left by an earlier run of the check is removed."""
    finding = examination.finding
    path = folder / f"{finding.id}{suffix}"
    if examination.failure is None:
        if finding.verdict == "holds":
            path.unlink(missing_ok=True)
        return finding
    save_failure(examination.failure, path)
    return replace(finding, extra={**finding.extra, "file": str(path)})


def causes(findings: Sequence[Finding]) -> dict[str, list[str]]:
    """Each diagnosis, with the checks on whose failure it bears."""
    found: dict[str, list[str]] = {}
    for finding in findings:
        for cause in finding.extra.get("diagnosis", ()):
            found.setdefault(cause, []).append(finding.id)
    return found


def summarise(
    solver: str, claims: Claims, findings: Sequence[Finding], examinations: Sequence[Examination]
) -> Results:
    settings = {name: value for name, value in asdict(claims).items() if name not in ABILITIES}
    settings["declared"] = ", ".join(a for a in ABILITIES if getattr(claims, a)) or "real dense data only"
    exhibits: list[Table | Figure] = []
    if rows := [(cause, ", ".join(names)) for cause, names in causes(findings).items()]:
        exhibits.append(Table("What seems to be wrong.", ("Diagnosis", "Bears on"), rows))
    if points := [point for examination in examinations for point in examination.points]:
        exhibits.append(_accuracy_against_time(points, claims.tol))
    return Results(f"Validation of {solver}", findings, {"solver": solver, **settings}, exhibits)


def _accuracy_against_time(points: Sequence[tuple[float, float, bool]], tol: float) -> Figure:
    series = []
    for label, wanted in (("passed", True), ("failed", False)):
        chosen = [
            (seconds, max(error, SMALLEST_ERROR)) for seconds, error, passed in points if passed == wanted
        ]
        if chosen:
            seconds, errors = zip(*chosen, strict=True)
            series.append(Series(label, seconds, errors, style="points"))
    times = [seconds for seconds, _, _ in points]
    series.append(Series("tolerance", [min(times), max(times)], [tol, tol], style="dashed"))
    plot = Plot("Accuracy against time", "seconds a call", "relative error", series, logx=True, logy=True)
    caption = (
        "Each point is one answer. Its error is the larger of its relative suboptimality and its infeasibility;"
        f" an error within rounding is drawn at {SMALLEST_ERROR:g}."
    )
    return Figure(caption, [plot])
