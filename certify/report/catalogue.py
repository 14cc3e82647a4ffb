"""The catalogue of statements, as the Markdown of `docs/catalogue.md`."""

from itertools import groupby

from theory import Statement, catalog
from theory.catalog import FAMILIES

_HEAD = """# Catalogue of statements

`python -m certify explain --markdown` generates this page from `theory`. `python -m certify explain ID` shows one
statement with its formula, hypotheses and proof. A statement that is not marked *proved* rests on its check alone.
"""


def catalogue() -> str:
    lines = [_HEAD]
    for family, statements in groupby(catalog().values(), lambda statement: statement.family):
        lines += [
            f"## {FAMILIES.get(family, family)}\n",
            "| Id | Statement | Origin | Departure from the source |",
        ]
        lines += ["|---|---|---|---|", *map(_row, statements), ""]
    return "\n".join(lines)


def _row(statement: Statement) -> str:
    mark = " (*a counterexample*)" if statement.counterexample else " (*proved*)" * bool(statement.proof)
    title, origin, departure = (
        text.replace("*", r"\*").replace("|", r"\|")
        for text in (statement.title, statement.origin, statement.departure)
    )
    return f"| `{statement.id}` | {title}{mark} | {origin} | {departure} |"
