"""OFF, with or without colours, normals and texture coordinates."""

import re

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.records import File, Geometry, runs
from seint_core.formats.text import Words, decode, without_comments
from seint_core.limits import check_count

# The keyword is optional, and ModelNet glues the counts to it.
_HEADER = re.compile(
    rb"\s*+(?:(?:ST)?[CN]{0,2}OFF)?\s*+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]++\d*+)?[ \t]*$", re.I | re.M
)


def read(file: File) -> Geometry:
    text = without_comments(decode(file.data))
    if not (header := _HEADER.match(text)):
        raise UnreadableError(
            "it does not start with OFF and the counts of vertices and faces. Export it as plain OFF."
        )
    vertex_count, face_count = int(header[1]), int(header[2])
    check_count(file.name, vertex_count, "points")
    check_count(file.name, face_count, "faces")
    words = Words(text[header.end() :], header[0].count(b"\n"))
    check_present(vertex_count + face_count, len(words.firsts), "lines of vertices and faces")
    if len(words.firsts) > vertex_count + face_count:
        raise damaged(
            f"{words.place(words.firsts[vertex_count + face_count])} is beyond what its header counts"
        )
    vertices = words.table(np.arange(vertex_count), [0, 1, 2])
    face_lines = vertex_count + np.arange(face_count)
    sizes = words.integers(words.firsts[face_lines])
    if (sizes < 0).any():
        raise damaged("a face has a negative number of corners")
    words.check_length(face_lines, sizes + 1)
    corners = words.integers(runs(words.firsts[face_lines] + 1, sizes))
    return polygon_mesh(file.name, vertices, sizes, corners, "OFF")
