"""Matrix Market. scipy.io.mmread ignores whatever follows a value on its line, an imaginary part included."""

import numpy as np

from .cells import parse_rows
from .contents import (
    Contents,
    Unreadable,
    check_complete,
    check_entries,
    from_parts,
    from_triplets,
    loaded,
    quoted,
)

FIELDS = {"real": 1, "double": 1, "integer": 1, "unsigned-integer": 1, "complex": 2, "pattern": 0}
MIRRORS = {"general": None, "symmetric": np.positive, "skew-symmetric": np.negative, "hermitian": np.conj}


def open_market(lines: list[str]) -> Contents:
    kept = [at for at, line in enumerate(lines) if line.lstrip()[:1] not in ("", "%")]
    layout, field, symmetry = _banner(next(filter(str.strip, lines)))
    sparse = layout == "coordinate"
    sizes = lines[kept[0]].split() if kept else []
    if len(sizes) != 2 + sparse or not all(size.isdecimal() for size in sizes):
        raise Unreadable(f"is truncated or damaged: it has no line of {2 + sparse} sizes after the banner")
    height, width, *stored = map(int, sizes)
    mirror, strict = MIRRORS[symmetry], symmetry == "skew-symmetric"
    if mirror and height != width:
        raise Unreadable(f"is damaged: it declares a {symmetry} matrix that is not square")
    check_entries(stored or (height, width))
    count = stored[0] if sparse else width * (width + 1 - 2 * strict) // 2 if mirror else height * width
    check_complete(len(kept) - 1, count, "entries")
    columns, rows = 2 * sparse + FIELDS[field], [lines[at] for at in kept[1:]]
    table = parse_rows(rows, None, lambda row: kept[row + 1] + 1) if rows else np.zeros((0, columns))
    if table.shape[1] != columns or table.dtype.kind == "c":
        raise Unreadable(
            f"is damaged: a {field} {layout} entry is {columns} real numbers, but it has {quoted(rows[0])}"
        )
    values = np.ones(count) if field == "pattern" else table[:, -1]
    if field == "complex":
        values = from_parts(table[:, -2], values)
    if not sparse and not mirror:
        return {"": loaded(values.reshape((height, width), order="F"))}
    i, j = (table[:, 0] - 1, table[:, 1] - 1) if sparse else np.triu_indices(width, int(strict))[::-1]
    if mirror:
        if (i < j).any() and (i > j).any():
            raise Unreadable(f"is declared {symmetry}, but has entries on both sides of the diagonal")
        off = i != j
        values, i, j = np.r_[values, mirror(values[off])], np.r_[i, j[off]], np.r_[j, i[off]]
    matrix = from_triplets(values, i, j, (height, width))
    return {"": loaded(matrix if sparse else matrix.toarray())}


def _banner(line: str) -> tuple[str, str, str]:
    match line.lower().split():
        case [_, "matrix", "coordinate" | "array" as layout, field, symmetry] if (
            field in FIELDS and symmetry in MIRRORS
        ):
            return layout, field, symmetry
    raise Unreadable("has a Matrix Market banner other than 'matrix coordinate|array FIELD SYMMETRY'")
