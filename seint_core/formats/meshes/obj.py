"""Wavefront OBJ. Materials, textures and normals are never looked at."""

import re
from collections import Counter

import numpy as np

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.formats.meshes.obj_cuts import check_last_statement, check_whole
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.records import File, Geometry, counted, runs
from seint_core.formats.text import Words, decode, line_blocks, without_comments
from seint_core.limits import MAX_ELEMENTS, check_count

_KEYWORDS = ("v", "f", "vt", "vn", "l", "p", "mtllib", "usemtl")


def read(file: File) -> Geometry:
    # Counted roughly first, since reading a file past the limit takes seconds. A line has 8 bytes or more.
    if len(file.data) > 8 * MAX_ELEMENTS:
        for start, things in (b"\nf", "faces"), (b"\nv", "points"):
            check_count(file.name, file.data.count(start + b" ") + file.data.count(start + b"\t"), things)
    parts, highest = [], (0, "")
    seen: Counter[str] = Counter()
    for text, lines_before in line_blocks(file.data):
        words = Words(_statements(text), lines_before)
        lines = {keyword: words.lines_of(keyword) for keyword in _KEYWORDS}
        _check_statements(words)
        sizes = words.counts[lines["f"]] - 1
        places = runs(words.firsts[lines["f"]] + 1, sizes)
        vertices_above = seen["v"] + lines["v"].searchsorted(lines["f"])
        corners = _corners(words, places, vertices_above.repeat(sizes))
        # A face may come before its vertices, so the highest index is judged at the end.
        if corners.max(initial=0) > highest[0]:
            highest = corners.max(), words.place(places[corners.argmax()])
        parts.append((words.table(lines["v"], [1, 2, 3]), sizes, corners - 1))
        seen.update({keyword: len(found) for keyword, found in lines.items()})
    vertices, sizes, corners = map(np.concatenate, zip(*parts, strict=True))
    del parts
    if not seen["v"]:
        raise UnreadableError("it has no vertices (lines like 'v 1 2 3'). Export it again as OBJ.")
    if highest[0] > seen["v"]:
        raise damaged(f"the face index {highest[0]} on {highest[1]} is not among its {seen['v']:,} vertices")
    mesh = polygon_mesh(file.name, vertices, sizes, corners, "OBJ")
    check_whole(file.name, decode(file.data[:1000]), words, mesh, sizes, corners, seen)
    if not seen["f"]:
        mesh.notes.append("It has no faces, so its vertices are taken as points.")
    elif seen["l"]:
        mesh.notes.append(f"Left out {counted(seen['l'], 'line')} beside the surface.")
    return mesh


def _statements(text: bytes) -> bytes:
    code = without_comments(text)
    # A group's name or a material's path may end in a backslash that continues nothing.
    return re.sub(rb"\\[ \t]*\n(?=[ \t]*[-+.\d\\])", b" ", code) if b"\\" in code else code


def _check_statements(words: Words) -> None:
    if len(words.lines_of("surf")):
        raise UnreadableError("it has free-form (NURBS) surfaces. Export it as polygons.")
    initials = words.initials(words.firsts)
    if len(stray := words.firsts[np.isin(initials, list(b"+-.0123456789")) | (initials > 127)]):
        raise damaged(f"{words.place(stray[0])} does not start with a keyword")
    check_last_statement(words)


def _corners(words: Words, places: np.ndarray, vertices_above: np.ndarray) -> np.ndarray:
    """Counted from 1. A negative index counts back from its own line."""
    written = words.integers(places, until=b"/")
    corners = np.where(written < 0, vertices_above + written + 1, written)
    if corners.min(initial=1) < 1:
        wrong = corners.argmin()
        raise damaged(f"the face index {written[wrong]} on {words.place(places[wrong])} names no vertex")
    return corners
