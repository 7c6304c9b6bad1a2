"""Wavefront OBJ. Materials, textures and normals are never looked at."""

import re

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, truncated
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.records import File, Geometry, counted, runs
from seint_core.formats.text import Words, decode, without_comments
from seint_core.limits import check_count


def read(file: File) -> Geometry:
    text = decode(file.data)
    code = without_comments(text)
    if b"\\" in code:
        # A group's name or a material's path may end in a backslash that continues nothing.
        code = re.sub(rb"\\[ \t]*\n(?=[ \t]*[-+.\d\\])", b" ", code)
    # Counted roughly first, since splitting a file past the limit into words takes seconds.
    for start, things in (b"\nf ", "faces"), (b"\nv ", "points"):
        check_count(file.name, code.count(start) + code.startswith(start[1:]), things)
    words = Words(code)
    vertex_lines, face_lines = words.lines_of("v"), words.lines_of("f")
    _check_whole(text, words, vertex_lines, face_lines)
    vertices = words.table(vertex_lines, [1, 2, 3])
    words.check_length(face_lines[-1:], 4)
    sizes = words.counts[face_lines] - 1
    corner_words = runs(words.firsts[face_lines] + 1, sizes)
    written = words.integers(corner_words, until=b"/")
    corners = written - 1
    if (written < 0).any():
        seen = vertex_lines.searchsorted(face_lines).repeat(sizes)
        corners = np.where(written < 0, seen + written, corners)
    if len(wrong := np.flatnonzero((corners < 0) | (corners >= len(vertices)))):
        raise damaged(
            f"the face index {written[wrong[0]]} on {words.place(corner_words[wrong[0]])} "
            f"is not among its {len(vertices):,} vertices"
        )
    mesh = polygon_mesh(file.name, vertices, sizes, corners, "OBJ")
    if not len(face_lines):
        mesh.notes.append("It has no faces, so its vertices are taken as points.")
    elif lines := len(words.lines_of("l")):
        mesh.notes.append(f"Left out {counted(lines, 'line')} beside the surface.")
    return mesh


def _check_whole(text: bytes, words: Words, vertex_lines: np.ndarray, face_lines: np.ndarray) -> None:
    """OBJ has no counts and no end mark, so a cut shows only in what its writer happened to leave."""
    if not len(vertex_lines):
        raise UnreadableError("it has no vertices (lines like 'v 1 2 3'). Export it again as OBJ.")
    if len(words.lines_of("surf")):
        raise UnreadableError("it has free-form (NURBS) surfaces. Export it as polygons.")
    initials = words.initials(words.firsts)
    if len(stray := words.firsts[np.isin(initials, list(b"+-.0123456789")) | (initials > 127)]):
        raise damaged(f"{words.place(stray[0])} does not start with a keyword")
    if not len(face_lines) and len(words.lines_of("vt")):
        raise truncated("it has texture coordinates but no faces")
    if promise := re.search(rb"^# Vertices: (\d{1,12})\n# Faces: (\d{1,12})$", text[:1000], re.MULTILINE):
        check_present(int(promise[1]), len(vertex_lines), "vertices")
        check_present(int(promise[2]), int((words.counts[face_lines] - 3).clip(1).sum()), "triangles")
    if len(face_lines) and len({corner.count("/") for corner in words.line(face_lines[-1])[1:]}) > 1:
        raise truncated("it ends within a face")
