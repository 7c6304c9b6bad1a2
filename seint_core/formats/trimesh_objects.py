"""trimesh's meshes, clouds and scenes -> Shape."""

from typing import Any

import numpy as np

from seint_core.errors import ShapeError
from seint_core.formats.unit_names import UNIT_NAMES
from seint_core.shapes import Shape


def from_trimesh(geometry: Any, name: str) -> Shape:
    """A scene is flattened with its transforms and instances."""
    import trimesh

    parts: list[Any] = geometry.dump() if isinstance(geometry, trimesh.Scene) else [geometry]
    parts = [part for part in parts if isinstance(part, trimesh.Trimesh | trimesh.PointCloud)]
    if not parts:
        raise ShapeError(f"{name}: it holds no triangles and no points. Export it as a mesh.")
    units = UNIT_NAMES.get(str(geometry.units).lower())
    meshes = [part for part in parts if len(getattr(part, "faces", ()))]
    if not meshes:
        return Shape(np.concatenate([part.vertices for part in parts]), name=name, units=units)
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    return Shape(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
        name=name,
        units=units,
        notes=("Loose points beside the mesh were left out.",) if len(meshes) < len(parts) else (),
    )
