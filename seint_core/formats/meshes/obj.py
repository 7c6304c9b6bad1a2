"""Wavefront OBJ. Materials, textures and normals are never looked at."""

import re
from collections import Counter

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, truncated
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.records import File, Geometry, counted, runs
from seint_core.formats.text import Words, decode, line_blocks, without_comments
from seint_core.limits import MAX_ELEMENTS, check_count
from seint_core.shapes.topology import is_closed

# Such as "# Faces: 12", "# number of triangles: 12" and "# face count = 12".
_PROMISE = rb"(?im)^# *(?:number of )?%b(?: count)? *[:=] *(\d{1,12}) *$"


def read(file: File) -> Geometry:
    # Counted roughly first, since reading a file past the limit takes seconds. A line has 8 bytes or more.
    if len(file.data) > 8 * MAX_ELEMENTS:
        for start, things in (b"\nf", "faces"), (b"\nv", "points"):
            check_count(file.name, file.data.count(start + b" ") + file.data.count(start + b"\t"), things)
    parts, highest, above_last_face = [], (0, ""), 0
    seen: Counter[str] = Counter()
    for text, lines_before in line_blocks(file.data):
        words = Words(_statements(text), lines_before)
        lines = {keyword: words.lines_of(keyword) for keyword in ("v", "f", "vt", "l", "p")}
        _check_statements(words, lines["f"])
        sizes = words.counts[lines["f"]] - 1
        places = runs(words.firsts[lines["f"]] + 1, sizes)
        vertices_above = seen["v"] + lines["v"].searchsorted(lines["f"])
        corners = _corners(words, places, vertices_above.repeat(sizes))
        # A face may come before its vertices, so the highest index is judged at the end.
        if corners.max(initial=0) > highest[0]:
            highest = corners.max(), words.place(places[corners.argmax()])
        parts.append((words.table(lines["v"], [1, 2, 3]), sizes, corners - 1))
        seen.update({keyword: len(found) for keyword, found in lines.items()})
        above_last_face = vertices_above.max(initial=above_last_face)
    vertices, sizes, corners = map(np.concatenate, zip(*parts, strict=True))
    del parts
    if not seen["v"]:
        raise UnreadableError("it has no vertices (lines like 'v 1 2 3'). Export it again as OBJ.")
    if highest[0] > seen["v"]:
        raise damaged(f"the face index {highest[0]} on {highest[1]} is not among its {seen['v']:,} vertices")
    mesh = polygon_mesh(file.name, vertices, sizes, corners, "OBJ")
    is_counted = _check_promises(decode(file.data[:1000]), mesh, sizes)
    if not seen["f"]:
        if seen["vt"]:
            raise truncated("it has texture coordinates but no faces")
        mesh.notes.append("It has no faces, so its vertices are taken as points.")
    elif seen["l"]:
        mesh.notes.append(f"Left out {counted(seen['l'], 'line')} beside the surface.")
    # A part that keeps all its model's vertices is whole, and unlike nearly every cut it ends with its line.
    elif not (is_counted or seen["p"] or text.endswith(b"\n")):
        _check_unused(file.name, mesh, corners, ends_in_vertices=seen["v"] > above_last_face)
    return mesh


def _statements(text: bytes) -> bytes:
    code = without_comments(text)
    # A group's name or a material's path may end in a backslash that continues nothing.
    return re.sub(rb"\\[ \t]*\n(?=[ \t]*[-+.\d\\])", b" ", code) if b"\\" in code else code


def _check_statements(words: Words, face_lines: np.ndarray) -> None:
    if len(words.lines_of("surf")):
        raise UnreadableError("it has free-form (NURBS) surfaces. Export it as polygons.")
    initials = words.initials(words.firsts)
    if len(stray := words.firsts[np.isin(initials, list(b"+-.0123456789")) | (initials > 127)]):
        raise damaged(f"{words.place(stray[0])} does not start with a keyword")
    if words.ends_mid_line and len(words.firsts) - 1 in face_lines[-1:]:
        corners = words.line(face_lines[-1])[1:]
        if len(corners) < 3 or len({corner.count("/") for corner in corners}) > 1:
            raise truncated("it ends within a face")


def _corners(words: Words, places: np.ndarray, vertices_above: np.ndarray) -> np.ndarray:
    """Counted from 1. A negative index counts back from its own line."""
    written = words.integers(places, until=b"/")
    corners = np.where(written < 0, vertices_above + written + 1, written)
    if corners.min(initial=1) < 1:
        wrong = corners.argmin()
        raise damaged(f"the face index {written[wrong]} on {words.place(places[wrong])} names no vertex")
    return corners


def _check_promises(head: bytes, mesh: Geometry, sizes: np.ndarray) -> bool:
    """Whether a comment counts the faces. OBJ itself has no counts and no end mark."""
    # Faces vouch for the vertices above them, and some writers count a vertex once for each of its faces.
    if not len(sizes) and (vertices := re.search(_PROMISE % b"vert(?:ex|ices)", head)):
        check_present(int(vertices[1]), len(mesh.vertices), "vertices")
    if faces := re.search(_PROMISE % b"(?:face|triangle)s?", head):
        check_present(int(faces[1]), int((sizes - 2).clip(1).sum()), "faces")
    return faces is not None


def _check_unused(name: str, mesh: Geometry, corners: np.ndarray, *, ends_in_vertices: bool) -> None:
    """Faces that were cut off leave their vertices behind. Whole files have a few, or a closed surface."""
    count = len(mesh.vertices)
    unused = count - np.count_nonzero(np.bincount(corners))
    has_tail = count - 1 - corners.max(initial=0) > max(2, count / 100)
    if (has_tail and ends_in_vertices) or (
        (has_tail or unused > max(2, count / 10)) and not is_closed(mesh.to_shape(name))
    ):
        raise UnreadableError(
            f"it looks truncated: its last line has no end, and no face uses {unused:,} of its {count:,} vertices. "
            "Copy or export it again or, if it is whole, add a line break at its end."
        )
