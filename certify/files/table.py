"""Delimited text: find the delimiter, set titles, headers and row labels aside, and read the rest.

Nothing that could be data is dropped on a guess. Where a file can be read in two ways it is refused, and the
message gives the selector (`FILE:header`, `FILE:index`, `FILE:data`) that settles it.
"""

import csv
import re
from dataclasses import dataclass

import numpy as np

from .cells import is_missing, is_number, parse_rows
from .contents import Unreadable, check_entries, check_side, quoted
from .labels import INDEX_NAMES, counts, is_title, is_whole, may_be_labels

DELIMITERS = ("\t", ";", "|", ",", None)  # None is any run of blanks
SELECTORS = {"header", "index", "data"}
WORD = re.compile(r'"(?:[^"]|"")*"|\S+(?: [-+] +[\d.]\S*[ij]m?\b)?')
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
SAMPLE = 64  # cells of a row, or rows of a table, that are enough to judge its kind


@dataclass
class Table:
    """Rows of text, with the line on which each stood. `skipped` columns have been cut from their left."""

    rows: list[str]
    lines: list[int]
    delimiter: str | None = None
    skipped: int = 0
    labelled: bool = False  # whether any of those held labels

    def cells(self, row: int) -> list[str]:
        return _split(self.rows[row], self.delimiter)

    def pop(self, row: int) -> list[str]:
        cells = self.cells(row)
        del self.rows[row], self.lines[row]
        return cells

    def column(self) -> list[str]:
        return [_cut(row, self.delimiter)[0] for row in self.rows]

    def drop_column(self, labels: bool = True) -> None:
        self.labelled |= labels
        self.rows = [_cut(row, self.delimiter)[1] for row in self.rows]
        self.skipped += 1

    def sample(self, row: int, column: int) -> list[str]:
        """Some of the cells from that row and column on."""
        rows = self.rows[row : row + SAMPLE]
        return [cell for text in rows for cell in _split(text, self.delimiter, SAMPLE)[column:]]


def read_table(lines: list[str], selector: str = "") -> np.ndarray:
    choices = set(selector.lower().split(",")) - {""}
    if not choices <= SELECTORS:
        raise Unreadable(
            f"is a table and has no variable {quoted(selector)}; it takes :header, :index or :data"
        )
    kept = [at for at, line in enumerate(lines) if _is_content(line)]
    table = Table([lines[at] for at in kept], [at + 1 for at in kept])
    table.delimiter = _delimiter(table.rows)
    _strip(table)
    header = _drop_titles(table)
    if table.delimiter == "," and "data" not in choices and len(header) != 2 and _is_decimal_column(table):
        table.delimiter = ";"
    header = _drop_text_columns(table, header)
    if "header" in choices and len(table.rows) > 1 and not (header and len(header) == len(table.cells(0))):
        header = table.pop(0)
    elif "data" not in choices:
        header = _drop_numeric_header(table, header)
    while table.skipped < SAMPLE and _has_index(table, header, choices):
        table.drop_column()
        header = _drop_text_columns(table, header[len(header) > len(table.cells(0)) :])
    check_entries((len(table.rows), len(table.cells(0))))
    _unquote(table)
    _use_decimal_points(table)
    return parse_rows(table.rows, table.delimiter, table.lines.__getitem__, table.skipped)


def _is_content(line: str) -> bool:
    """Not blank, not a spreadsheet's empty row, and not a comment (which "#N/A" is not)."""
    start = line.lstrip(" \t,;|\xa0\f\x1a")[:20]
    if start.startswith("#") and start[1:2] not in ("", " ", "#"):
        return is_missing(re.split(r"[\s,;|]", start)[0])
    if start.startswith("##"):
        return any(map(is_number, re.split(r"[\t,;|]", line)[1:SAMPLE]))
    return bool(start) and start[0] not in "#%" and not re.fullmatch(r'""(?:[\t,;|]"")+', line)


def _split(row: str, delimiter: str | None, most: int | None = None) -> list[str]:
    """The cells, unquoted, without empty ones at the end. `most` asks only for the first few."""
    cut = most is not None and len(row) > 64 * most
    row = row[: 64 * most] if most else row
    if delimiter is None:
        cells = (
            [cell.strip('"') for cell in WORD.findall(row)] if re.search(r'"| [-+] ', row) else row.split()
        )
    elif '"' in row:
        cells = next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = row.split(delimiter)
    cells = [cell.strip() for cell in (cells[:-1] if cut and len(cells) > 1 else cells)[:most]]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _cut(row: str, delimiter: str | None) -> tuple[str, str]:
    """The first cell, and the rest of the row."""
    if '"' in row and (label := re.match(r' *"((?:[^"]|"")*)" *', row)):
        return label[1], row[label.end() :].removeprefix(delimiter or "")
    first, rest, *_ = *row.split(delimiter, 1), "", ""
    return first.strip(), rest


def _delimiter(rows: list[str]) -> str | None:
    """The one under which the most cells are numbers, less those that are not."""
    sample = [row[:2000] for row in rows[:: len(rows) // 8 + 1] + rows[-2:]]

    def score(delimiter: str | None) -> int:
        marks = [[is_number(cell) for cell in _split(row, delimiter) if cell] for row in sample]
        return sum(2 * sum(row) - len(row) + 2 for row in marks if any(row))

    return max((d for d in DELIMITERS if d is None or any(d in row for row in sample)), key=score)


def _strip(table: Table) -> None:
    """Spreadsheets pad rows with delimiters."""
    padding = " \t\xa0\x1a" + (table.delimiter or "")
    table.rows = [row.rstrip(padding) for row in table.rows]
    widest = max(table.rows, key=len, default="")
    check_side(widest.count(table.delimiter) if table.delimiter else len(widest) // 32, "columns")


def _drop_titles(table: Table) -> list[str]:
    """Remove the text above and below the numbers, and return the last line above them."""
    rows = range(len(table.rows) - 1, max(len(table.rows) - 1000, 0) - 1, -1)
    last = next(
        (row for row in rows if _is_mostly_numbers(_split(table.rows[row], table.delimiter, SAMPLE))), None
    )
    if last is None:
        found = f"line {table.lines[-1]} is {quoted(table.rows[-1])}" if table.rows else "it is empty"
        raise Unreadable(f"holds no table of numbers: {found}")
    model, header = table.cells(last), []
    while (
        len(table.rows) > last + 1 and len(cells := table.cells(-1)) < len(model) and is_title(cells, model)
    ):
        table.pop(-1)
    for _ in range(min(last, 1000)):
        if not is_title(table.cells(0), model):
            break
        header = table.pop(0)
    return header


def _is_mostly_numbers(cells: list[str]) -> bool:
    marks = [is_number(cell) for cell in cells if cell]
    return any(marks) and (marks[-1] or 2 * sum(marks) > len(marks))


def _drop_text_columns(table: Table, header: list[str]) -> list[str]:
    """Remove leading columns that are empty, or hold names throughout. Returns what is left of the header."""
    names = 0
    while len(cells := table.cells(-1)) > 1 and not is_number(cells[0]) and table.skipped + names < SAMPLE:
        column = table.column()
        named = all(cell and not is_number(cell) and not is_missing(cell) for cell in column[1:] or column)
        if any(column) and (not named or is_number(column[0])):
            break
        if named and not column[0]:  # an empty corner: the first row names the columns
            header = table.pop(0)
        header = header[1:] if len(header) >= len(cells) else header
        table.drop_column(named)
    return header


def _drop_numeric_header(table: Table, header: list[str]) -> list[str]:
    """pandas numbers the columns 0, 1, 2, … unless they have names. An index gets an empty name."""
    first, width = table.cells(0), len(table.cells(-1))
    if len(table.rows) < 2 or (len(header) == width and not counts(first)):
        return header
    if len(first) == width - 1 and counts(first) and counts(table.column()[1:]):
        return ["", *table.pop(0)]
    if len(first) != width:
        return header
    if width > 1 and not is_number(first[0]):
        signs = counts(first[1:]), counts(table.column()[1:]), first[0].lower() in ("", *INDEX_NAMES)
        return ["", *table.pop(0)[1:]] if sum(signs) >= 2 else header
    if len(header) == width or not may_be_labels(first, rest := table.sample(1, 0)):
        return header
    if first[0] == "0" and width >= 4 and not any(map(is_whole, rest)):
        return table.pop(0)
    raise Unreadable(
        f"is ambiguous: line {table.lines[0]} is {quoted(table.rows[0])}, which may number the columns. "
        "Add :header to the file's name if it does, or :data if it holds values"
    )


def _has_index(table: Table, header: list[str], choices: set[str]) -> bool:
    """Whether the first column, which is all numbers, labels the rows."""
    first = table.cells(0)
    name = header[0].lower() if len(header) == len(first) else None
    if len(first) > 1 and "index" in choices and not table.labelled:
        return True
    if len(first) < 2 or "data" in choices or (table.labelled and name not in ("", *INDEX_NAMES)):
        return False
    if name == "" and all(header[1:]):
        return True
    if all(row.lstrip().startswith('"') and row.count('"') == 2 for row in table.rows) and is_whole(first[0]):
        return True  # R quotes row names and nothing else
    if name not in INDEX_NAMES and (first[0] not in ("0", "1") or len(table.rows) < 2):
        return False
    column = table.column()
    if name in INDEX_NAMES and counts(column):
        return True
    unnamed = len(header) == len(first) - 1 and counts(column)
    if name in INDEX_NAMES or unnamed or may_be_labels(column, table.sample(0, 1)):
        prefix = ":header," if "header" in choices else ":"
        raise Unreadable(
            f"is ambiguous: its first column ({', '.join(map(quoted, column[:3]))}, …) may be a row index. "
            f"Add {prefix}index to the file's name if it is, or {prefix}data if it holds values"
        )
    return False


def _is_decimal_column(table: Table) -> bool:
    """Whether lines such as 3,14 are one number each. No whole number is written -0 or 05."""
    if not all(re.fullmatch(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?", row) for row in table.rows):
        return False
    if any(re.search(r"^-0,|,0\d", row) for row in table.rows):
        return True
    for row, line in zip(table.rows, table.lines, strict=True):
        if re.search(r",\d{4}", row):
            raise Unreadable(
                f"is ambiguous: line {line} is {quoted(row)}, which is one number with a decimal comma or two "
                "whole numbers. Save it with decimal points, or add :data to the file's name for two columns"
            )
    return False


def _unquote(table: Table) -> None:
    if any('"' in row for row in table.rows):
        table.rows = ["\t".join(_split(row, table.delimiter)) for row in table.rows]
        table.delimiter = "\t"


def _use_decimal_points(table: Table) -> None:
    """Replace decimal commas, provided that they cannot be separators of thousands."""
    first = next((at for at, row in enumerate(table.rows) if "," in row), None)
    if table.delimiter == "," or first is None:
        return
    cells = (cell for row in range(first, len(table.rows)) for cell in table.cells(row) if "," in cell)
    if any("." in row for row in table.rows) or all(map(GROUPED.fullmatch, cells)):
        cell = next(cell for cell in table.cells(first) if "," in cell)
        raise Unreadable(
            f"is ambiguous: line {table.lines[first]} holds {quoted(cell)}, whose comma may mark decimals or "
            "thousands. Save it with decimal points and without thousands separators"
        )
    table.rows = [row.replace(",", ".") for row in table.rows]
