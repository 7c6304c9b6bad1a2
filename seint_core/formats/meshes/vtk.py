"""VTK's legacy and XML formats (the 'vtk' extra): surfaces, points, and the boundary of a volume mesh."""

import re

import numpy as np

from seint_core.formats.faults import UnreadableError, check_extra, damaged, excerpt, truncated
from seint_core.formats.meshes.polygons import polygon_mesh, strip_triangles
from seint_core.formats.native import convert
from seint_core.formats.records import File, Geometry, check_indices, counted
from seint_core.formats.text import decode
from seint_core.limits import check_count, check_memory

_LEGACY = re.compile(rb"(?i)# vtk DataFile.*\n.*\n\s*(ASCII|BINARY)\s+DATASET\s+(\w+)")
_XML = re.compile(rb"""<VTKFile\s[^>]*?(?<!_)type\s*=\s*["'](\w+)""")
_WITH_POINTS = {b"polydata", b"unstructuredgrid", b"unstructured_grid", b"structured_grid"}
_IMAGES = {b"structured_points", b"rectilinear_grid", b"imagedata", b"rectilineargrid"}
_POINT_COUNTS = (rb"\nPOINTS +(\d{1,18})", rb"""NumberOfPoints *= *["'] *(\d{1,18})""")
_CELL_COUNTS = (
    rb"\n(?:POLYGONS|CELLS) +(\d{1,18}) +(?!0\b)",
    rb"""NumberOf(?:Polys|Cells) *= *["'] *(\d{1,18})""",
)


def read(file: File) -> Geometry:
    is_binary = re.search(rb"(?im)^\s*BINARY\s*$|<VTKFile", file.data[:4096]) and file.data[:1] in b"#<"
    data = file.data if is_binary else _as_text(file.data)
    is_xml = _check_kind(data)
    points, cells = (
        sum(map(int, re.findall(forms[is_xml], data))) for forms in (_POINT_COUNTS, _CELL_COUNTS)
    )
    check_count(file.name, points, "points")
    check_count(file.name, cells, "cells")
    check_memory(100 * points + 200 * cells, "Simplify it first.")
    check_extra("vtk", "vtkmodules")
    arrays = convert("vtk_to_surface", data)
    check_count(file.name, len(arrays["points"]), "points")
    if cells and not arrays["cell_count"]:
        raise truncated("the types of its cells are missing")
    mesh = _mesh(file.name, arrays, "XML VTK" if is_xml else "legacy VTK")
    if lines := int(arrays["line_count"]):
        fate = "Took the points of" if mesh.faces is None or not len(mesh.faces) else "Left out"
        mesh.notes.append(f"{fate} {counted(lines, 'line')}.")
    if arrays["has_volume"]:
        mesh.notes.append("It is a mesh of a volume; this is its boundary.")
    return mesh


def _as_text(data: bytes) -> bytes:
    """Writers declare "float" whatever digits they give, and VTK would round map coordinates to that."""
    return re.sub(rb"(?i)(\nPOINTS +\d+ +)float\b", rb"\1double", decode(data).lstrip(), count=1) + b"\n"


def _check_kind(data: bytes) -> bool:
    """Whether it is XML."""
    if not (header := _LEGACY.match(data) or _XML.search(data[:4096])):
        raise UnreadableError("it does not start like a VTK data set. Export it again, as VTP.")
    kind, is_xml = header.groups()[-1], header.re is _XML
    if kind.lower() in _IMAGES:
        raise UnreadableError("it is a grid of values, not a shape. Extract a contour, and save that as VTP.")
    if kind.lower() not in _WITH_POINTS:
        raise UnreadableError(
            f"VTK data of the kind {excerpt(kind.decode())} are not read. Extract the surface, and save it as VTP."
        )
    if is_xml and b"</VTKFile>" not in data[-4096:]:
        raise truncated("its closing tag is missing")
    return is_xml


def _mesh(name: str, arrays: dict[str, np.ndarray], format: str) -> Geometry:
    sizes, corners = _cells(arrays, "Polys")
    lengths, strips = _cells(arrays, "Strips")
    check_indices(strips, len(arrays["points"]))
    check_count(name, len(strips) - 2 * len(lengths), "faces")
    triangles = strip_triangles(np.insert(strips, lengths.cumsum(), -1))
    sizes, corners = np.append(sizes, np.full(len(triangles), 3)), np.append(corners, triangles)
    return polygon_mesh(name, arrays["points"], sizes, corners, format)


def _cells(arrays: dict[str, np.ndarray], kind: str) -> tuple[np.ndarray, np.ndarray]:
    """How many corners each has, and all those end to end."""
    offsets, corners = (
        arrays.get(f"{kind} {part}", np.empty(0)).astype(np.int64) for part in ("offsets", "corners")
    )
    sizes = np.diff(offsets)
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise damaged("the offsets of its cells do not fit their corners")
    return sizes, corners
