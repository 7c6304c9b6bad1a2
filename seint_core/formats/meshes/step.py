"""STEP, meshed by Open CASCADE (the 'step' extra)."""

from codecs import BOM_UTF8
from dataclasses import replace

import numpy as np

from seint_core.formats.faults import UnreadableError, check_extra
from seint_core.formats.meshes import gltf
from seint_core.formats.meshes.gltf_buffers import Document
from seint_core.formats.meshes.step_text import (
    checked_text,
    count_solid_faces,
    declared_unit,
    without_paperwork,
)
from seint_core.formats.native import convert
from seint_core.formats.records import File, Geometry
from seint_core.limits import check_memory
from seint_core.shapes.units import conversion

# Both as shares of the whole. Real models often lose a sliver of a face.
_MOST_LOST, _COARSEST_ROUNDING = 5e-3, 1e-3


def read(file: File) -> Geometry:
    check_memory(20 * len(file.data), "Export it as STL.")
    data = without_paperwork(file.data.removeprefix(BOM_UTF8))
    text = checked_text(data)
    check_extra("step", "cascadio")
    converted = replace(file, data=convert("step_to_glb", data)["glb"].tobytes())
    mesh = gltf.read(converted)
    if mesh.faces is None:
        raise UnreadableError("it has curves but no surfaces. Export the solid.")
    document = Document(converted)
    _check_precision(document, mesh.vertices)
    # Open CASCADE leaves out, without a word, any face that it cannot build or mesh.
    meshed = sum(len(part["primitives"]) for part in document.json["meshes"])
    if meshed < count_solid_faces(text) and _lost_share(mesh.vertices[mesh.faces].astype(float)) > _MOST_LOST:
        raise UnreadableError("some faces of its solids could not be meshed. Repair it, or export it as STL.")
    units = declared_unit(text)
    vertices = mesh.vertices.astype(float) * conversion(mesh.units, units)
    notes = ["Its curved surfaces were approximated by triangles.", *mesh.notes]
    return Geometry(vertices, mesh.faces, format="STEP", units=units, notes=notes)


def _check_precision(document: Document, vertices: np.ndarray) -> None:
    """Each part comes in float32, as it lies before it is placed."""
    bounds = [
        bound for item in document.json["accessors"] for bound in item.get("min", []) + item.get("max", [])
    ]
    if (
        np.spacing(np.abs(np.array(bounds, np.float32)).max())
        > _COARSEST_ROUNDING * np.ptp(vertices, axis=0).max()
    ):
        raise UnreadableError(
            "it is too far from the origin to be meshed finely. Move it there and export it again."
        )


def _lost_share(triangles: np.ndarray) -> float:
    """Roughly how much of a solid's surface is missing. Cracks between its faces count for nothing.

    Over a whole surface the normals add up to zero, and position × normal to a multiple of the identity.
    """
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    centres = triangles.mean(axis=1)
    centres -= np.average(centres, axis=0, weights=areas)
    moments = centres.T @ normals / np.average(np.linalg.norm(centres, axis=1), weights=areas)
    unevenness = moments - np.eye(3) * moments.trace() / 3
    return float(np.fmax(np.linalg.norm(normals.sum(axis=0)), np.linalg.norm(unevenness)) / areas.sum())
