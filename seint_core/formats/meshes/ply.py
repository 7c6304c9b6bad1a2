"""PLY meshes and clouds, ASCII or binary."""

import re
import struct
from array import array
from dataclasses import dataclass, field

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, excerpt, malformed, truncated
from seint_core.formats.meshes.polygons import polygon_mesh, strip_triangles
from seint_core.formats.records import File, Geometry, runs
from seint_core.limits import check_count

_TYPE_NAMES = {
    "b": "char int8",
    "B": "uchar uint8",
    "h": "short int16",
    "H": "ushort uint16",
    "i": "int int32",
    "I": "uint uint32",
    "q": "int64",
    "Q": "uint64",
    "f": "float float32",
    "d": "double float64",
}
_TYPES = {name: code for code, names in _TYPE_NAMES.items() for name in names.split()}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
# The byte at which each record starts.
_Rows = range | array


@dataclass(frozen=True)
class _Property:
    """The types are `struct` formats. Only a list has a `length_type`."""

    name: str
    type: str
    length_type: str | None


@dataclass
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def read(file: File) -> Geometry:
    end = re.search(rb"[\r\n]end_header[ \t]*(\r\n|\n|\r)", file.data[: 2**20])
    if end is None:
        raise damaged("it has no whole PLY header, from 'ply' to 'end_header'")
    header = file.data[: end.start()].decode("latin-1")
    with malformed("header"):
        is_text, elements = _parse_header(header)
    for element in elements:
        check_count(file.name, element.count, "faces" if element.name == "face" else "points")
    body = text = memoryview(file.data)[end.end() :]
    header_lines = len(file.data[: end.end()].splitlines())
    if is_text:
        body, line_starts = _as_binary(text, header_lines)
    fields, records, position = {}, [], 0
    for element in elements:
        if element.count and element.properties:
            rows, position = _row_starts(element, body, position)
            fields[element.name] = _read_properties(element, body, rows)
            records.append(rows)
    if position < len(body) and (is_text or bytes(body[position:]).strip(b"\0\r\n\x1a ")):
        raise damaged("it holds more data than its header counts")
    if is_text and records:
        _check_lines(text, header_lines, line_starts, records)
    return _geometry(file.name, fields, "ASCII PLY" if is_text else "binary PLY")


def _parse_header(header: str) -> tuple[bool, list[_Element]]:
    lines = [line.lower().split() for line in re.split(r"[\r\n]", header) if line.strip()]
    encoding = {line[0]: line for line in lines}["format"][1]

    def type_of(name: str) -> str:
        return _BYTE_ORDERS[encoding] + ("d" if encoding == "ascii" else _TYPES[name])

    elements: list[_Element] = []
    for keyword, *rest in lines:
        if keyword == "element":
            elements.append(_Element(excerpt(rest[0]), int(np.uint64(rest[1]))))
        elif keyword == "property":
            length_type = type_of(rest[1]) if rest[0] == "list" else None
            elements[-1].properties.append(_Property(rest[-1], type_of(rest[-2]), length_type))
    return encoding == "ascii", elements


def _as_binary(text: memoryview, lines_before: int) -> tuple[memoryview, np.ndarray]:
    """As float64 numbers, the text is one more binary layout. Also the byte at which each line starts there."""
    from seint_core.formats.text import word_blocks

    body, line_starts = bytearray(), []
    for words in word_blocks(text, lines_before):
        line_starts.append(len(body) + 8 * words.firsts)
        body += words.numbers(np.arange(len(words))).data
    return memoryview(body), np.concatenate(line_starts)


def _check_lines(text: memoryview, lines_before: int, line_starts: np.ndarray, records: list[_Rows]) -> None:
    """Where each record has a line, a value too few on one and too many on another would shift the rest."""
    from seint_core.formats.text import word_blocks

    starts = np.concatenate(
        [np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows for rows in records]
    )
    if len(starts) != len(line_starts) or (starts == line_starts).all():
        return
    line = (starts != line_starts).argmax() - 1
    for words in word_blocks(text, lines_before):
        if line < len(words.firsts):
            raise damaged(f"{words.place(words.firsts[line])} has not the values that its header lists")
        line -= len(words.firsts)


def _read_properties(element: _Element, body: memoryview, rows: _Rows) -> dict:
    """The values by name; a list gives its lengths and its values."""
    found: dict = {}
    # Rows of one length are strided views; only ragged ones need an offset for every value.
    is_even = isinstance(rows, range)
    offsets = np.array(rows[:1] if is_even else rows)

    def values_at(type: str, width: int) -> np.ndarray:
        strides = (rows.step, struct.calcsize(type))  # type: ignore[union-attr]
        return np.ndarray((element.count, width), type, body, int(offsets[0]), strides)

    for item in element.properties:
        size = struct.calcsize(item.type)
        if item.length_type is None:
            found[item.name] = values_at(item.type, 1)[:, 0] if is_even else _at(body, item.type)[offsets]
            offsets += size
            continue
        lengths = _at(body, item.length_type)[offsets].astype(np.int64)
        offsets += struct.calcsize(item.length_type)
        if is_even:
            found[item.name] = np.broadcast_to(lengths, element.count), values_at(item.type, lengths[0])
        else:
            found[item.name] = lengths, _at(body, item.type)[runs(offsets, lengths, size)]
        offsets += lengths * size
    return found


def _at(body: memoryview, type: str) -> np.ndarray:
    """The value of `type` that starts at each byte."""
    return np.ndarray(max(len(body) - struct.calcsize(type) + 1, 0), type, body, strides=1)


def _row_starts(element: _Element, body: memoryview, start: int) -> tuple[_Rows, int]:
    """Also the byte at which the last record ends."""
    least = sum(struct.calcsize(item.length_type or item.type) for item in element.properties)
    check_present(element.count, (len(body) - start) // least, f"{element.name} records")
    lists, fixed = [], 0
    for item in element.properties:
        if item.length_type is None:
            fixed += struct.calcsize(item.type)
        else:
            lists.append((fixed, struct.Struct(item.length_type), struct.calcsize(item.type)))
            fixed = 0

    def walk(count: int, marks: list[tuple[int, str]] | None = None) -> tuple[array, int]:
        rows, position = array("q"), start
        try:
            for _ in range(count):
                rows.append(position)
                for gap, layout, size in lists:
                    (length,) = layout.unpack_from(body, position + gap)
                    if not (length >= 0 and length % 1 == 0):
                        raise damaged(f"a {element.name} has a list of {length:g} values")
                    if marks is not None:
                        marks.append((position + gap, layout.format))
                    position += gap + layout.size + int(length) * size
                position += fixed
        except (struct.error, OverflowError):
            position = len(body) + 1
        if position > len(body):
            raise truncated(f"it ends within {element.name} {len(rows):,} of {element.count:,}")
        return rows, position

    marks: list[tuple[int, str]] = []
    stride = walk(1, marks)[1] - start
    end = start + stride * element.count
    lengths = (_at(body, type)[mark:end:stride] for mark, type in marks)
    if end <= len(body) and all((column == column[0]).all() for column in lengths):
        return range(start, end, stride), end
    return walk(element.count)


def _geometry(name: str, fields: dict[str, dict], format: str) -> Geometry:
    vertex = fields.get("vertex", {})
    axes = [vertex[axis] for axis in "xyz" if isinstance(vertex.get(axis), np.ndarray)]
    if len(axes) < 2 + ("z" in vertex):
        raise UnreadableError("it has no vertices with x, y and z. Export it again, uncompressed.")
    vertices = np.stack(axes, axis=1, dtype=np.float64)
    kind = "face" if fields.get("face") else "tristrips"
    if not (lists := fields.get(kind)):
        notes = ["It holds Gaussian splats; their centres are the points."] if "scale_0" in vertex else []
        return Geometry(vertices, format=format, notes=notes)
    found = lists.get("vertex_indices", lists.get("vertex_index"))
    if not isinstance(found, tuple):
        raise damaged("its faces have no list of vertex_indices")
    sizes, written = found
    corners = written.astype(np.int64).ravel()
    if written.dtype.kind == "f" and (corners != written.ravel()).any():
        raise damaged("a face index is not a whole number")
    if kind == "tristrips":
        return Geometry(vertices, strip_triangles(np.insert(corners, sizes.cumsum(), -1)), format=format)
    return polygon_mesh(name, vertices, sizes, corners, format)
