"""STL, binary or ASCII."""

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, truncated
from seint_core.formats.records import File, Geometry, counted
from seint_core.formats.signatures import fits_binary_stl
from seint_core.limits import check_count, check_memory
from seint_core.shapes.topology import is_closed, weld

_HEADER = 84
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_FACETS_AT_ONCE = 2**17
# A letter for each kind of line, so that an ASCII file's outline is a short string.
_LETTERS = {"solid": "s", "outer": "o", "vertex": "v", "endfacet": "f", "endsolid": "e", "end": "e"}


def read(file: File) -> Geometry:
    # A binary header may start with "solid" too, but a count within the limit has a byte that no text has.
    has_count = file.data[83:_HEADER] == b"\1" or b"\0" in file.data[: _HEADER + _FACET.itemsize]
    is_binary = fits_binary_stl(file.data) or (has_count and not file.data.startswith(_UTF16_MARKS))
    return _read_binary(file) if is_binary else _read_ascii(file)


def _read_binary(file: File) -> Geometry:
    if len(file.data) < _HEADER:
        raise truncated("it ends within its header")
    count = int.from_bytes(file.data[80:_HEADER], "little")
    present, spare_bytes = divmod(len(file.data) - _HEADER, _FACET.itemsize)
    notes = []
    # A program that writes to a stream cannot go back to fill the count in.
    if count == spare_bytes == 0:
        count = present
        notes.append("Its header counts no triangles, so they were counted from its length.")
    check_count(file.name, count, "faces")
    check_present(count, present, "triangles")
    rest = file.data[_HEADER + count * _FACET.itemsize :]
    if present > count and len(set(rest[:4096] + rest[-4096:]) - set(b"\0\r\n\x1a ")) > 1:
        raise damaged(f"its header counts {count:,} triangles, but there are data for {present:,}")
    if rest:
        notes.append(f"Ignored {counted(len(rest), 'byte')} after the last triangle.")
    check_memory(count * 200, "Simplify it first.")
    facets = np.frombuffer(file.data, _FACET, count, _HEADER)["corners"]
    blocks = (facets[start : start + _FACETS_AT_ONCE] for start in range(0, count, _FACETS_AT_ONCE))
    parts = [weld(block.reshape(-1, 3)) for block in blocks]
    return Geometry(*_joined(parts), format="binary STL", notes=notes)


def _read_ascii(file: File) -> Geometry:
    from seint_core.formats.text import word_blocks

    outline, parts = bytearray(), []
    for words in word_blocks(file.data):
        letters = np.full(len(words.firsts), ord("."), np.uint8)
        for keyword, letter in _LETTERS.items():
            letters[words.lines_of(keyword)] = ord(letter)
        outline += letters.tobytes()
        if len(lines := np.flatnonzero(letters == ord("v"))):
            parts.append(weld(words.table(lines, [1, 2, 3])))
    if b"o" not in outline and b"s" not in outline:
        raise UnreadableError("it is not an STL file: it has no solid and no facets. Export it again.")
    is_ended = outline.rfind(b"e") > max(outline.rfind(b"v"), outline.rfind(b"s"))
    if not is_ended and not outline.endswith(b"f"):
        raise truncated("it ends within a facet")
    if not outline.count(b"v") == 3 * outline.count(b"o") == 3 * outline.count(b"ovvv"):
        raise damaged("not every facet has three vertices")
    mesh = Geometry(*_joined(parts), format="ASCII STL")
    if not is_ended:
        if not is_closed(mesh.to_shape(file.name)):
            raise truncated("its surface is open and the closing 'endsolid' is missing")
        mesh.notes.append("The closing 'endsolid' is missing, but its surface is closed.")
    return mesh


def _joined(parts: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Welded runs of corners -> vertices and faces. Welding all corners at once takes far more memory."""
    if not parts:
        raise UnreadableError("it is empty: there are no triangles. Select the model and export it again.")
    distinct, corners = zip(*parts, strict=True)
    if len(parts) == 1:
        return distinct[0], corners[0].reshape(-1, 3)
    vertices, indices = weld(np.concatenate(distinct))
    for run, renumbered in zip(corners, np.split(indices, np.cumsum(list(map(len, distinct)))), strict=False):
        run[:] = renumbered[run]
    return vertices, np.concatenate(corners).reshape(-1, 3)
