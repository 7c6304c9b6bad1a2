"""OFF, with or without colours, normals and texture coordinates."""

import re
from itertools import chain

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.records import File, Geometry, runs
from seint_core.formats.text import Words, line_blocks, without_comments
from seint_core.limits import check_count

# The keyword is optional, and ModelNet glues the counts to it.
_HEADER = re.compile(
    rb"\s*+(?:(?:ST)?[CN]{0,2}OFF)?\s*+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]++\d*+)?[ \t]*$", re.I | re.M
)


def read(file: File) -> Geometry:
    blocks = ((without_comments(text), lines_before) for text, lines_before in line_blocks(file.data))
    head, _ = next(blocks)
    if not (header := _HEADER.match(head)):
        raise UnreadableError(
            "it does not start with OFF and the counts of vertices and faces. Export it as plain OFF."
        )
    vertex_count, face_count = int(header[1]), int(header[2])
    check_count(file.name, vertex_count, "points")
    check_count(file.name, face_count, "faces")
    parts, done = [], 0
    for block in chain([(head[header.end() :], header[0].count(b"\n"))], blocks):
        words = Words(*block)
        counts = np.array([vertex_count, vertex_count + face_count])
        vertex_lines, face_lines, surplus = np.split(np.arange(len(words.firsts)), (counts - done).clip(0))
        if len(surplus):
            raise damaged(f"{words.place(words.firsts[surplus[0]])} is beyond what its header counts")
        parts.append((words.table(vertex_lines, [0, 1, 2]), *_polygons(words, face_lines)))
        done += len(words.firsts)
    check_present(vertex_count + face_count, done, "lines of vertices and faces")
    vertices, sizes, corners = map(np.concatenate, zip(*parts, strict=True))
    return polygon_mesh(file.name, vertices, sizes, corners, "OFF")


def _polygons(words: Words, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = words.integers(words.firsts[lines])
    if (sizes < 0).any():
        raise damaged("a face has a negative number of corners")
    words.check_length(lines, sizes + 1)
    return sizes, words.integers(runs(words.firsts[lines] + 1, sizes))
