"""Rewrite summary.md and its figures: `python reports/summary.py reports/latest/results.json`."""

import statistics
import sys
from itertools import groupby
from pathlib import Path

from benchmarks.harness import table
from certify.files.atomic import write_text
from certify.finding import Finding, load_results
from certify.report.figures import save_figure
from theory.catalog import FAMILIES

FOLDER = Path(__file__).parent
PICTURED = ("firenet.error", "sampling.flip", "joint.figure-2", "shallow.figure-1")


def row(name: str, findings: list[Finding]) -> list[object]:
    held = [finding for finding in findings if finding.verdict == "holds"]
    ratios = [f.worst_ratio for f in held if f.evidence != "empirical" and f.worst_ratio is not None]
    counts = [
        sum(f.evidence == evidence for f in held) for evidence in ("symbolic", "certified", "empirical")
    ]
    return [
        name,
        *counts,
        len(findings) - len(held),
        f"{statistics.median(ratios):.3f}",
        f"{min(ratios):.3f}",
    ]


def main(path: str) -> None:
    results = load_results(path)
    families = groupby(results.findings, lambda finding: finding.id.partition(".")[0])
    rows = [
        *(row(FAMILIES[name], list(found)) for name, found in families),
        row("**All**", list(results.findings)),
    ]
    parts = [
        "# Summary of the default report",
        f"From `python -m certify report` at seed {results.settings['seed']}, by `python reports/summary.py"
        " reports/latest/results.json`. See also the [scorecard of public solvers](scorecard.md) and the"
        " [learned experiments](learned.md).",
        "The statements that hold, by their evidence. Worst ratios are over the symbolic and certified inequalities.",
        table(
            ["Family", "Symbolic", "Certified", "Empirical", "Other verdicts", "Median worst ratio", "Least"],
            rows,
        ),
        *(f"`{f.id}` is {f.verdict}. {f.detail}" for f in results.findings if f.verdict != "holds"),
    ]
    for finding in (finding for finding in results.findings if finding.id in PICTURED):
        figure = next(exhibit for exhibit in finding.exhibits if exhibit["kind"] == "figure")
        save_figure(figure, FOLDER / f"{finding.id}.png", columns=3 if len(figure["panels"]) == 3 else 2)
        parts += [f"## {finding.title}", f"![{finding.title}]({finding.id}.png)", figure["caption"]]
    write_text(FOLDER / "summary.md", "\n\n".join(parts) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
