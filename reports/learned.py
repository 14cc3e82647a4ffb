"""Write the figures and tables of `learned.md` from a report: python reports/learned.py DIR/results.json."""

import sys
from pathlib import Path

from benchmarks.harness import table
from certify.files.atomic import write_text
from certify.finding import load_results
from certify.report.figures import save_figure

HERE = Path(__file__).parent
BEGIN, END = "<!-- tables -->", "<!-- /tables -->"


def main(source: str) -> None:
    exhibits = next((f.exhibits for f in load_results(source).findings if f.id == "instability.learned"), [])
    if not exhibits:
        raise SystemExit(f"{source} holds no learned experiments: run the report with --thorough, and torch")
    trade_off, *methods, photographs = (exhibit for exhibit in exhibits if exhibit["kind"] == "figure")
    save_figure(trade_off, HERE / "learned-trade-off.png")
    save_figure({"panels": [p for m in methods for p in m["panels"]]}, HERE / "learned-attacks.png", dpi=75)
    save_figure(photographs, HERE / "learned-photograph.png", dpi=75)
    tables = "\n\n".join(
        f"{table(e['header'], e['rows'])}\n\n{e['caption']}" for e in exhibits if e["kind"] == "table"
    )
    before, rest = (HERE / "learned.md").read_text(encoding="utf-8").split(BEGIN)
    write_text(HERE / "learned.md", f"{before}{BEGIN}\n{tables}\n{END}{rest.split(END)[1]}")


if __name__ == "__main__":
    main(sys.argv[1])
