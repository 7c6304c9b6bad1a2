"""The traces that a cut leaves in an OBJ, a format with no counts and no end mark."""

import re
from collections import Counter

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, truncated
from seint_core.formats.records import Geometry
from seint_core.formats.text import Words
from seint_core.shapes.topology import is_closed

# Such as "# Faces: 12", "# number of triangles: 12" and "# face count = 12".
_PROMISE = rb"(?im)^# *(?:number of )?%b(?: count)? *[:=] *(\d{1,12}) *$"
# A line is held against those of its kind above it. Among a few, any may be the shortest.
_MIN_NEIGHBOURS, _MAX_NEIGHBOURS = 8, 500


def check_last_statement(words: Words) -> None:
    """Refuses a last line that has no end and lacks some of its values."""
    if not (words.ends_mid_line and len(words.firsts)):
        return
    keyword, *values = words.line(len(words.firsts) - 1)
    slashes = {corner.count("/") for corner in values}
    if keyword.lower() == "f" and (len(values) < 3 or len(slashes) > 1):
        raise truncated("it ends within a face")
    if keyword.lower() in ("v", "vn", "vt") and values and values[-1][-1] in "+-eE":
        raise truncated("it ends within a number")


def check_whole(
    name: str,
    head: bytes,
    words: Words,
    mesh: Geometry,
    sizes: np.ndarray,
    corners: np.ndarray,
    seen: Counter[str],
) -> None:
    """`head` is the file's start and `words` its end. `seen` counts its statements by keyword."""
    is_counted = _check_promises(head, mesh, sizes)
    if not seen["f"] and seen["vt"]:
        raise truncated("it has texture coordinates but no faces")
    if seen["l"] or seen["p"]:
        return
    if not seen["f"] and seen["vn"] not in (0, seen["v"]):
        raise truncated(f"it has {seen['vn']:,} normals for its {seen['v']:,} vertices, and no faces")
    # A part that keeps all its model's vertices is whole, and unlike nearly every cut it ends with its line.
    if not (words.ends_mid_line and len(words.firsts)):
        return
    last = words.line(len(words.firsts) - 1)
    alike = words.lines_of(last[0].lower()) if len(last[0]) <= len("vn") else np.empty(0, int)
    above = [words.line(line) for line in alike[-_MAX_NEIGHBOURS:-1]]
    if seen["f"]:
        evidence = _cut_in_mesh(name, mesh, sizes, corners, last, above, is_counted)
    else:
        evidence = _cut_in_cloud(last, above, seen, is_counted)
    if evidence:
        raise UnreadableError(
            f"it looks truncated: its last line has no end, and {evidence}. "
            "Copy or export it again or, if it is whole, add a line break at its end."
        )


def _check_promises(head: bytes, mesh: Geometry, sizes: np.ndarray) -> bool:
    """Whether a comment counts the faces, or a cloud's vertices."""
    # Faces vouch for the vertices above them, and some writers count a vertex once for each of its faces.
    vertices = None if len(sizes) else re.search(_PROMISE % b"vert(?:ex|ices)", head)
    if vertices:
        check_present(int(vertices[1]), len(mesh.vertices), "vertices")
    if faces := re.search(_PROMISE % b"(?:face|triangle)s?", head):
        check_present(int(faces[1]), int((sizes - 2).clip(1).sum()), "faces")
    return bool(faces or vertices)


def _cut_in_cloud(last: list[str], above: list[list[str]], seen: Counter[str], is_counted: bool) -> str:
    if _has_fewer_values(last, above) or _has_shorter_number(last, above):
        return "stops short of the lines above it"
    if not is_counted and (seen["vn"] or seen["mtllib"] or seen["usemtl"] or last[0].lower() != "v"):
        return "it has what leads up to faces, but no faces"
    return ""


def _cut_in_mesh(
    name: str,
    mesh: Geometry,
    sizes: np.ndarray,
    corners: np.ndarray,
    last: list[str],
    above: list[list[str]],
    is_counted: bool,
) -> str:
    keyword, count = last[0].lower(), len(mesh.vertices)
    uses = np.bincount(corners, minlength=count)
    if not is_counted and (keyword == "o" or "usemtl".startswith(keyword)):
        return "it begins a part that has no faces"
    if keyword in ("v", "vn", "vt") and (not uses[-3:].any() or _has_fewer_values(last, above)):
        return "it ends among vertices that no face uses"
    if is_closed(mesh.to_shape(name)):
        return ""
    if keyword == "f" and _is_short_face(last, above, mesh, corners[-sizes[-1] :]):
        return "its face stops short of those above it"
    # Faces that were cut off leave their vertices behind. Whole files have a few.
    unused, tail = count - np.count_nonzero(uses), count - 1 - corners.max(initial=0)
    if not is_counted and (tail > max(2, count / 100) or unused > max(2, count / 10)):
        return f"no face uses {unused:,} of its {count:,} vertices"
    return ""


def _has_fewer_values(last: list[str], above: list[list[str]]) -> bool:
    return len(above) >= _MIN_NEIGHBOURS and len(last) < min(map(len, above))


def _has_shorter_number(last: list[str], above: list[list[str]]) -> bool:
    """Whether its last number has fewer decimals than all those above it, which its first has not."""
    if len(above) < _MIN_NEIGHBOURS or len(last) < 3:
        return False
    fewest = min(_decimals(line[-1]) for line in above)
    return _decimals(last[-1]) < fewest <= _decimals(last[1])


def _decimals(number: str) -> int:
    return len(number.partition(".")[2])


def _is_short_face(last: list[str], above: list[list[str]], mesh: Geometry, corners: np.ndarray) -> bool:
    if _has_fewer_values(last, above):
        return True
    if "/" in last[-1]:  # The cut can only be in the index of a normal or a texture coordinate.
        lengths = [
            len(corner.rpartition("/")[2])
            for line in [*above[-_MIN_NEIGHBOURS:], last]
            for corner in line[1:]
        ]
        return len(above) >= _MIN_NEIGHBOURS and lengths[-1] < min(lengths[:-1])
    # An index that lost digits names a far vertex, whose other faces share no edge with this one.
    assert mesh.faces is not None
    around = mesh.faces[(mesh.faces == corners[-1]).any(axis=1)]
    others = around[~np.isin(around, corners).all(axis=1)]
    could_be_longer = 10 * (corners[-1] + 1) <= len(mesh.vertices) or last[-1].startswith("-")
    return bool(could_be_longer and len(others) and not np.isin(others, corners[[0, -2]]).any())
