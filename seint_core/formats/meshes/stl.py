"""STL, binary or ASCII."""

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, truncated
from seint_core.formats.records import File, Geometry, counted
from seint_core.formats.signatures import fits_binary_stl
from seint_core.limits import check_count, check_memory
from seint_core.shapes.topology import weld

_HEADER = 84
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read(file: File) -> Geometry:
    # A binary header may start with "solid" too, but a count within the limit has a byte that no text has.
    has_count = file.data[83:_HEADER] == b"\1" or b"\0" in file.data[: _HEADER + _FACET.itemsize]
    is_binary = fits_binary_stl(file.data) or (has_count and not file.data.startswith(_UTF16_MARKS))
    corners, notes = _read_binary(file) if is_binary else _read_ascii(file)
    if not len(corners):
        raise UnreadableError("it is empty: there are no triangles. Select the model and export it again.")
    check_memory(len(corners) * 100, "Simplify it first.")
    vertices, indices = weld(corners)
    format = "binary STL" if is_binary else "ASCII STL"
    return Geometry(vertices, indices.reshape(-1, 3), format=format, notes=notes)


def _read_binary(file: File) -> tuple[np.ndarray, list[str]]:
    if len(file.data) < _HEADER:
        raise truncated("it ends within its header")
    count = int.from_bytes(file.data[80:_HEADER], "little")
    check_count(file.name, count, "faces")
    present = (len(file.data) - _HEADER) // _FACET.itemsize
    check_present(count, present, "triangles")
    rest = file.data[_HEADER + count * _FACET.itemsize :]
    if present > count and len(set(rest[:4096] + rest[-4096:]) - set(b"\0\r\n\x1a ")) > 1:
        raise damaged(f"its header counts {count:,} triangles, but there are data for {present:,}")
    notes = [f"Ignored {counted(len(rest), 'byte')} after the last triangle."] if rest else []
    return np.frombuffer(file.data, _FACET, count, _HEADER)["corners"].reshape(-1, 3), notes


def _read_ascii(file: File) -> tuple[np.ndarray, list[str]]:
    from seint_core.formats.text import Words, decode

    words = Words(decode(file.data))
    vertices, loops, ends = (words.lines_of(keyword) for keyword in ("vertex", "outer", "endsolid"))
    if not (len(loops) or len(words.lines_of("solid"))):
        raise UnreadableError("it is not an STL file: it has no solid and no facets. Export it again.")
    last = len(words.firsts) - 1
    ends = np.union1d(ends, words.lines_of("end"))
    is_ended = ends.max(initial=-1) > max(vertices.max(initial=0), words.lines_of("solid").max(initial=0))
    if not is_ended and last not in words.lines_of("endfacet"):
        raise truncated("it ends within a facet")
    if not np.array_equal(vertices, (loops[:, None] + [1, 2, 3]).ravel()):
        raise damaged("not every facet has three vertices")
    notes = [] if is_ended else ["The closing 'endsolid' is missing, so the file may have been cut short."]
    return words.table(vertices, [1, 2, 3]), notes
