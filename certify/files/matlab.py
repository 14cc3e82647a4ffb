"""MAT-files up to version 7.

Versions 5 to 7 are parsed here, because scipy.io.loadmat trusts their headers: one wrong type code crashes the
interpreter, and a compressed element can make it allocate without limit.
"""

import math
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import numpy as np

from .contents import (
    Contents,
    Unreadable,
    Variable,
    check_bytes,
    check_complete,
    check_entries,
    from_columns,
    from_parts,
    from_triplets,
    loaded,
    remaining,
)

# The codes of an element's type, of an array's class, and of its flags.
TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
TYPES |= {16: "u1", 17: "u2", 18: "u4"}
MATRIX, COMPRESSED, UTF8 = 14, 15, 16
KINDS = {1: "cell array", 2: "struct", 4: "text", 5: "sparse"} | dict.fromkeys(range(6, 16), "array")
COMPLEX, LOGICAL = 0x800, 0x200
HEAD = 4096  # bytes, enough for an array's flags, size and name

Element = tuple[int, memoryview]
Reader = Callable[[int], Any]  # gives at most that many bytes of one array, from its start


def open_mat5(stream: IO[bytes]) -> Contents:
    order = "<" if stream.read(128)[126:] == b"IM" else ">"
    contents = {}
    while left := remaining(stream):
        check_complete(min(left, 8), 8, "bytes for a tag")
        code, size = struct.unpack(order + "II", stream.read(8))
        check_complete(min(left - 8, size), size, "bytes for a variable")
        end = stream.tell() + size
        read: Reader = partial(_stored, stream, stream.tell(), size)
        if code == COMPRESSED:
            code, size = struct.unpack(order + "II", zlib.decompressobj().decompress(read(HEAD), 8))
            read = partial(_inflated, read, size)
        if code != MATRIX:
            raise Unreadable(f"is damaged: it has an element of type {code} in place of a variable")
        name, variable = _variable(read, size, order)
        if name:
            contents[name] = variable
        stream.seek(end)
    return contents


def open_mat4(stream: IO[bytes]) -> Contents:
    """Five integers, a name and the values, for each variable."""
    contents = {}
    while left := remaining(stream):
        header = stream.read(20)
        order = "<" if int.from_bytes(header[:4], "little") < 100 else ">"
        code, rows, columns, imaginary, length = struct.unpack(order + "5I", header)
        dtype = np.dtype(order + ("f8", "f4", "i4", "i2", "u2", "u1")[code // 10 % 10])
        size = rows * columns * dtype.itemsize * (2 if imaginary else 1)
        check_complete(min(left - 20, length + size), length + size, "bytes for a variable")
        name = stream.read(length).rstrip(b"\0").decode("latin-1")
        read = partial(_stored, stream, stream.tell(), size, size)
        kind = ("array", "text", "sparse")[code % 10]
        load, end = partial(_load_mat4, kind, read, dtype, (rows, columns)), stream.tell() + size
        # A sparse matrix keeps its size among its values.
        contents[name] = loaded(load()) if kind == "sparse" else Variable(kind, (rows, columns), load)
        stream.seek(end)
    return contents


def _load_mat4(kind: str, read: Callable[[], bytes], dtype: np.dtype, shape: tuple[int, int]) -> Any:
    check_entries(shape)
    values, count = np.frombuffer(read(), dtype), math.prod(shape)
    array = (from_parts(values[:count], values[count:]) if values.size > count else values).reshape(
        shape, order="F"
    )
    if kind == "sparse":  # a row for each entry, and a last one for the size
        rows, columns, *parts = array[:-1].T
        return from_triplets(
            parts[0] if len(parts) == 1 else from_parts(*parts), rows - 1, columns - 1, array[-1, :2].tolist()
        )
    return as_text(array) if kind == "text" else array


def as_text(codes: np.ndarray) -> str:
    """A matrix of UTF-16 code units, a row to a line."""
    check_bytes(64 * codes.size)
    return "\n".join(row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in codes if row.size)


def _stored(stream: IO[bytes], start: int, size: int, count: int) -> bytes:
    stream.seek(start)
    return stream.read(min(count, size))


def _inflated(read: Reader, size: int, count: int) -> memoryview:
    inflater = zlib.decompressobj()
    # Deflate never doubles its input, and the spare bytes take the inflater to the checksum at the end.
    data = inflater.decompress(read(2 * count + HEAD), count + 16)
    if count >= size and not inflater.eof:
        raise Unreadable("is damaged: a compressed variable does not end where its header says")
    return memoryview(data)[8 : 8 + count]


def _elements(data: Any, order: str) -> Iterator[Element]:
    view, at = memoryview(data), 0
    while at < len(view):
        code, size = struct.unpack_from(order + "II", view, at)
        if code >> 16:  # up to four bytes share eight with their tag
            yield code & 0xFFFF, view[at + 4 : at + 4 + min(code >> 16, 4)]
            at += 8
        else:
            check_complete(min(len(view) - at - 8, size), size, "bytes for an element")
            yield code, view[at + 8 : at + 8 + size]
            at += 8 + size + -size % 8
    raise Unreadable("is damaged: a variable ends before its values")


def _numbers(element: Element, order: str) -> np.ndarray:
    code, data = element
    if code not in TYPES:
        raise Unreadable(f"is damaged: its values have the unknown type {code}")
    return np.frombuffer(data, order + TYPES[code])


def _header(elements: Iterator[Element], order: str) -> tuple[int, tuple[int, ...], str]:
    """The flags, size and name. Instances of classes, such as strings and tables, have no size."""
    flags = int(_numbers(next(elements), order)[0])
    shape = () if flags & 0xFF == 17 else tuple(map(int, _numbers(next(elements), order)))
    return flags, shape, str(next(elements)[1], "utf-8", "replace")


def _variable(read: Reader, size: int, order: str) -> tuple[str, Variable]:
    if size == 0:
        return "", loaded(np.zeros((0, 0)))
    flags, shape, name = _header(_elements(read(min(size, HEAD)), order), order)
    kind = KINDS.get(flags & 0xFF, "MATLAB object")
    if kind == "struct" and shape != (1, 1):
        kind = "struct array"

    def load() -> Any:
        if kind == "array":
            check_entries(shape)
            if size > 16 * math.prod(shape) + HEAD:
                raise Unreadable("is damaged: a variable is longer than its dimensions allow")
        else:
            check_bytes(size)
        elements = _elements(read(size), order)
        _header(elements, order)
        return _fields(elements, order) if kind == "struct" else _values(kind, flags, shape, elements, order)

    return name, Variable(kind, shape, load)


def _values(kind: str, flags: int, shape: tuple[int, ...], elements: Iterator[Element], order: str) -> Any:
    rows, starts = (_numbers(next(elements), order) if kind == "sparse" else np.empty(0) for _ in range(2))
    code, data = next(elements)
    if kind == "text" and (code == UTF8 or not data):
        data = memoryview(str(data, "utf-8", "replace").encode("utf-16-le"))
        return as_text(np.frombuffer(data, "<u2").reshape(max(shape[0], 1), -1, order="F"))
    if kind == "sparse" and flags & LOGICAL and len(data) < 8 * starts[-1]:
        code = 2  # MATLAB labels these bytes as doubles
    values = _numbers((code, data), order)
    if flags & COMPLEX:
        values = from_parts(values, _numbers(next(elements), order))
    if kind == "sparse":
        return from_columns(values, rows, starts, shape)
    check_complete(values.size, math.prod(shape), "values")
    values = values.reshape(shape, order="F")
    return as_text(values) if kind == "text" else values


def _fields(elements: Iterator[Element], order: str) -> Contents:
    length, names = int(_numbers(next(elements), order)[0]), bytes(next(elements)[1])
    fields = {}
    for start in range(0, len(names), length):
        _, data = next(elements)
        name = names[start : start + length].partition(b"\0")[0].decode("utf-8", "replace")
        fields[name] = _variable(partial(_first, data), len(data), order)[1]
    return fields


def _first(data: memoryview, count: int) -> memoryview:
    return data[:count]
