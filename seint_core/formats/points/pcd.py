"""The Point Cloud Library's PCD: ascii, binary and binary_compressed."""

import re
import struct

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, malformed
from seint_core.formats.records import File, Geometry
from seint_core.limits import check_count, check_memory

_TYPES = {name: f"<{name}" for name in ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8")}


def read(file: File) -> Geometry:
    pattern = rb"[\r\n]DATA[ \t]+(ascii|binary|binary_compressed)[ \t]*(?:\r\n|\n|\r)"
    if not (end := re.search(pattern, file.data[: 2**16], re.IGNORECASE)):
        raise damaged("it has no whole PCD header, from FIELDS to DATA")
    encoding, body = end[1].decode().lower(), memoryview(file.data)[end.end() :]
    lines = file.data[: end.start()].decode("latin-1").lower().splitlines()
    header = {words[0]: words[1:] for words in map(str.split, lines) if words}
    with malformed("header", struct.error):
        fields = header["fields"]
        if not {"x", "y"} <= set(fields):
            raise UnreadableError("it has no x and y fields. Export the points' positions too.")
        axes = [fields.index(axis) for axis in "xyz" if axis in fields]
        count = (
            int(header["points"][0])
            if "points" in header
            else int(header["width"][0]) * int(header["height"][0])
        )
        check_count(file.name, count, "points")
        repeats = np.array(header.get("count", [1] * len(fields)), np.uint32).astype(np.int64)
        if count <= 0:
            raise UnreadableError("it is empty: there are no points. Export it again.")
        if encoding == "ascii":
            vertices = _read_text(body, len(lines) + 1, count, repeats, axes)
        else:
            widths = np.array(header["size"], np.uint8) * repeats
            types = [_TYPES[header["type"][axis] + header["size"][axis]] for axis in axes]
            stride, offsets = int(widths.sum()), (widths.cumsum() - widths)[axes]
            strides = [stride] * len(axes)
            if encoding == "binary_compressed":
                # Compressed data hold one whole field after another.
                body = _unpack(file, body, count * stride)
                offsets, strides = offsets * count, list(widths[axes])
            check_present(count, len(body) // stride, "points")
            layouts = zip(types, offsets, strides, strict=True)
            vertices = np.column_stack(
                [np.ndarray(count, type, body, at, step) for type, at, step in layouts]
            )
    return Geometry(vertices, format=f"{encoding} PCD".replace("ascii", "ASCII").replace("binary_", ""))


def _read_text(
    body: memoryview, lines_before: int, count: int, repeats: np.ndarray, axes: list[int]
) -> np.ndarray:
    from seint_core.formats.text import read_rows

    points = read_rows(body, lines_before, (repeats.cumsum() - repeats)[axes].tolist(), int(repeats.sum()))
    check_present(count, len(points), "points")
    if len(points) > count:
        raise damaged(f"its header counts {count:,} points, but it holds {len(points):,}")
    return points


def _unpack(file: File, body: memoryview, expected: int) -> memoryview:
    import lzf

    check_present(8, len(body), "bytes of data")
    packed, size = struct.unpack_from("<II", body)
    check_present(packed, len(body) - 8, "bytes of data")
    file.unpacked.add(file.name, size)
    check_memory(2 * size, "Thin it first.")
    if size != expected or (data := lzf.decompress(bytes(body[8 : 8 + packed]), size)) is None:
        raise damaged("its compressed data do not match its header")
    return memoryview(data)
