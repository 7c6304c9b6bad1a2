"""One geometry of a COLLADA document -> its meshes and lines."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

import collada
import numpy as np
from collada.common import tag

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.records import Geometry

_PRIMITIVES = set(map(tag, ["triangles", "tristrips", "trifans", "polylist", "polygons"]))


def numbers(element: Element) -> np.ndarray:
    """Between blanks, a comma can only be the decimal mark of the writer's locale."""
    return np.fromstring((element.text or "").replace(",", "."), sep=" ")


def read_parts(name: str, document: collada.Collada, geometry: Element) -> list[Geometry]:
    """One part: a mesh, or the vertices of a geometry that has only lines or points."""
    if (mesh := geometry.find(tag("mesh"))) is None:
        if geometry.find(tag("brep")) is not None:
            raise UnreadableError("it has B-rep solids. Export it as a mesh, or as STEP.")
        return []
    if mesh.find(f"*/{tag('ph')}") is not None:
        raise UnreadableError("it has polygons with holes. Export it with its faces triangulated.")
    if (position := mesh.find(f"{tag('vertices')}/*[@semantic='POSITION']")) is None:
        return []
    sources = {f"#{source.get('id')}": source for source in mesh.iterfind(tag("source"))}
    vertices = _positions(sources[position.attrib["source"]])
    filled = [part for part in mesh if part.tag in _PRIMITIVES and part.findtext(tag("p"), "").strip()]
    if not filled:
        return [Geometry(vertices)]
    sizes, corners = map(
        np.concatenate, zip(*(_polygons(document, part, vertices) for part in filled), strict=True)
    )
    return [polygon_mesh(name, vertices, sizes, corners, "COLLADA")]


def _positions(source: Element) -> np.ndarray:
    """pycollada would round them to float32, turn NaN into 0 and ignore the accessor."""
    values = numbers(source.findall(tag("float_array"))[0])
    accessor = source.findall(f"*/{tag('accessor')}")[0]
    stride, offset = int(accessor.get("stride", "3")), int(accessor.get("offset", "0"))
    return values[offset:].reshape(-1, stride)[:, [0, 1, 2]]


def _polygons(
    document: collada.Collada, part: Element, vertices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many corners each has, and all those end to end."""
    inputs = part.findall(tag("input"))
    offsets = [int(entry.get("offset", "0")) for entry in inputs]
    own = offsets[[entry.get("semantic") for entry in inputs].index("VERTEX")]
    # Normals and the like matter only for the width of a corner, which a second input at their offset keeps.
    part[:] = [child for child in part if child.tag != tag("input")]
    for offset in own, max(offsets):
        SubElement(part, tag("input"), semantic="VERTEX", source="#all", offset=str(offset))
    source = collada.source.FloatSource("all", vertices.ravel(), tuple("XYZ"), xmlnode=part)
    kinds: dict[str, Any] = {
        tag("polylist"): collada.polylist.Polylist,
        tag("polygons"): collada.polygons.Polygons,
    }
    primitive = kinds.get(part.tag, collada.triangleset.TriangleSet).load(
        document, {"all": {"POSITION": source}}, part
    )
    corners = primitive.vertex_index.ravel().astype(np.int64)
    sizes = primitive.vcounts.astype(np.int64) if part.tag in kinds else np.full(len(corners) // 3, 3)
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise damaged("the sizes of its polygons do not fit their corners")
    return sizes, corners
