"""trimesh's meshes, clouds and scenes -> Shape."""

from typing import Any

import numpy as np

from seint_core.errors import ShapeError
from seint_core.formats.unit_names import UNIT_NAMES
from seint_core.shapes import Shape
from seint_core.shapes.units import METRES


def from_trimesh(geometry: Any, name: str) -> Shape:
    """A scene is flattened with its transforms and instances."""
    import trimesh

    parts: list[Any] = geometry.dump() if isinstance(geometry, trimesh.Scene) else [geometry]
    parts = [part for part in parts if isinstance(part, trimesh.Trimesh | trimesh.PointCloud)]
    meshes = [part for part in parts if len(getattr(part, "faces", ()))]
    if not parts:
        raise ShapeError(f"{name}: it holds no triangles and no points. Export it as a mesh.")
    units, scale = _units(name, {part.units for part in meshes or parts} - {None})
    vertices = scale * np.concatenate([part.vertices for part in meshes or parts])
    if not meshes:
        return Shape(vertices, name=name, units=units)
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    return Shape(
        vertices,
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
        name=name,
        units=units,
        notes=("Loose points beside the mesh were left out.",) if len(meshes) < len(parts) else (),
    )


def _units(name: str, declared: set[str]) -> tuple[str | None, float]:
    """Our name for the unit, and the factor to it: trimesh also knows yards, kilometres and the like."""
    from trimesh.units import unit_conversion

    known = {UNIT_NAMES.get(unit.strip().lower(), unit) for unit in declared}
    if len(known) > 1:
        raise ShapeError(f"{name}: its parts have different units. Give them one, with convert_units.")
    unit = next(iter(known), None)
    if unit is None or unit in METRES:
        return unit, 1.0
    try:
        return "meter", unit_conversion(unit, "meters")
    except ValueError:
        return None, 1.0
