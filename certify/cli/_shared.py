"""Options and output that the commands share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

    from certify.finding import Results

FAILED, UNDECIDED = 1, 3  # exit statuses; bad input (2) is a ValueError

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seeds every draw."
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Worker processes.  [default: one a core]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)

_COLOURS = {"holds": "green", "violated": "bold red", "undecided": "yellow", "skipped": "dim"}


def console(*, stderr: bool = False) -> "Console":
    """A console on which text stays text: no markup, emoji codes or highlighting."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(value: Any) -> None:
    from certify.finding import plain

    click.echo(json.dumps(plain(value), indent=2))


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Show progress on standard error. Yields `update(completed, text="")`.

    A terminal gets a bar, and a log gets a line every few seconds.
    """
    import time

    from rich import progress as bars

    output = console(stderr=True)
    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=output, transient=True, disable=not output.is_terminal) as bar:
        task, due = bar.add_task(title, total=total), time.monotonic() + 2

        def update(completed: float, text: str = "") -> None:
            nonlocal due
            line = f"{title}: {text}" if text else title
            bar.update(task, completed=completed, description=line)
            if not output.is_terminal and time.monotonic() > due:
                click.echo(line, err=True)
                due = time.monotonic() + 5

        yield update


def print_findings(results: "Results") -> None:
    """One line a finding, with the reason under any that does not hold, then the count of each verdict.

    Checks that did not run are listed together, by reason.
    """
    width = max((len(finding.id) for finding in results.findings), default=0)
    output = console()
    not_run: dict[tuple[str, str], list[str]] = {}
    for finding in results.findings:
        if not finding.instances and finding.verdict in ("skipped", "undecided"):
            not_run.setdefault((finding.verdict, finding.detail), []).append(finding.id)
            continue
        ratio = "" if finding.worst_ratio is None else f"  worst ratio {finding.worst_ratio:.3g}"
        output.print(f"{finding.verdict:<10}", style=_COLOURS[finding.verdict], end="")
        line = f"{finding.id:<{width}}  {finding.evidence:<9} {finding.instances:>4}×{ratio}"
        output.print(line, soft_wrap=True)
        if finding.verdict != "holds" and finding.detail:
            output.print(" " * 10 + finding.detail, soft_wrap=True)
    for (verdict, reason), ids in not_run.items():
        output.print(f"{verdict:<10}", style=_COLOURS[verdict], end="")
        output.print(f"{', '.join(ids)}\n{'':10}{reason}", soft_wrap=True)
    output.print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in results.counts.items()))
