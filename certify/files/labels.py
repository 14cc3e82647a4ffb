"""Tell a table's titles and labels from its values."""

import re

from .cells import is_missing, is_number

INDEX_NAME = re.compile(r"index|idx|id|row(\.?names?)?|unnamed: 0|\.\.\.1|no\.?|nr|#", re.IGNORECASE)
QUANTITY = re.compile(r"[-+($€£~<>]*[.,]?\d[\d.,]*\D{0,4}")  # 5%, $3 or 1.5 kg


def is_index_name(cell: str) -> bool:
    """pandas and R leave the name of an index empty."""
    return not cell or bool(INDEX_NAME.fullmatch(cell))


def is_name(cell: str) -> bool:
    """Text that labels a row, and does not stand for a value."""
    return bool(cell) and not (is_number(cell) or is_missing(cell) or QUANTITY.fullmatch(cell))


def is_whole(cell: str) -> bool:
    """Written as an integer: 3, but not 3.0."""
    return cell.lstrip("+-").isdecimal()


def counts(cells: list[str]) -> bool:
    """0, 1, 2, … or 1, 2, 3, …, written as integers."""
    return bool(cells) and all(cell == str(at) for at, cell in enumerate(cells, int(cells[0] == "1")))


def may_be_labels(cells: list[str], values: list[str]) -> bool:
    """Whether a row or column that counts stands out from the other values enough to be their numbering."""
    if not counts(cells):
        return False
    whole = sum(map(is_whole, values))
    if cells[0] == "0":
        return len(cells) >= 3 or not whole
    return len(cells) >= 10 or (len(cells) >= 3 and 2 * whole < len(values))


def is_title(cells: list[str], model: list[str]) -> bool:
    """Whether a line is a title or header, and not a faulty row of values like `model`."""
    filled = [cell for cell in cells if cell]
    numbers = sum(map(is_number, filled))
    words = sum(
        not (is_number(cell) or is_missing(cell) or re.match(r"[-+(]?[.,]?\d", cell)) for cell in filled
    )
    labels = next(at for at, cell in enumerate(model) if is_number(cell))
    if len(cells) == len(model):
        return (
            words > 0 and not any(map(is_number, cells[labels:])) and not all(map(is_missing, cells[labels:]))
        )
    if numbers:
        return words > sum(map(bool, model[:labels])) and (numbers <= 2 * words or words >= 2)
    return words > 0 or len(filled) == 1
