"""`certify explain`."""

import difflib
import textwrap
from collections.abc import Iterator
from typing import Any

import click

from ._shared import json_option, print_json


@click.command("explain")
@click.argument("id", required=False)
@json_option
def command(id: str | None, as_json: bool) -> None:
    """List the statements, or those of one family, or show one."""
    from theory import catalog
    from theory.describe import describe

    statements = catalog()
    if id in statements:
        shown = {"id": id, "title": statements[id].title, **describe(statements[id])}
        print_json(shown) if as_json else click.echo("\n".join(_lines(shown)))
        return
    listed = [{"id": s.id, "title": s.title} for s in statements.values() if id in (None, s.family)]
    if not listed:
        near = difflib.get_close_matches(str(id), statements)
        advice = f"did you mean {' or '.join(near)}?" if near else "`certify explain` lists them"
        raise ValueError(f"there is no statement {id!r}; {advice}")
    width = max(len(entry["id"]) for entry in listed)
    print_json(listed) if as_json else click.echo(
        "\n".join(f"{e['id']:<{width}}  {e['title']}" for e in listed)
    )


def _lines(shown: dict[str, Any]) -> Iterator[str]:
    yield f"{shown['id']}: {shown['title']}\n"
    yield textwrap.fill(shown["setting"], 100)
    sections = {
        "False claim" if shown["counterexample"] else "Claim": [
            formula["text"] for formula in shown["claims"]
        ],
        "Where": [formula["text"] for formula in shown["where"]],
        "Hypotheses": [formula["text"] for formula in shown["hypotheses"]],
        "Symbols": [f"{s['text']} {s['range']}".strip() + f": {s['meaning']}" for s in shown["symbols"]],
        "Proof": [f"From {', '.join(shown['cites']) or 'algebra alone'}"] * shown["has_proof"],
        "Taken as given": shown["given"],
        "Tightness": [shown["tightness"]],
        "Origin": [shown["origin"], shown["departure"]],
        "Check it": [f"python -m certify report --only {shown['id']}"],
    }
    for heading, entries in sections.items():
        if any(entries):
            yield f"\n{heading}"
            yield from (
                textwrap.fill(e, 100, initial_indent="  ", subsequent_indent="    ") for e in entries if e
            )
