"""A shape's area, volume, size and counts."""

from dataclasses import dataclass

import numpy as np

from seint_core.shapes import Shape
from seint_core.surfaces import Mesh, Surface


@dataclass(frozen=True)
class Statistics:
    """Of a shape as its file has it, in its own unit.

    Attributes:
        vertices: How many distinct ones, so that an STL counts as the mesh it was made from.
        faces: How many triangles; None for a cloud, as is `area`.
        volume: None unless it is a closed mesh. Where bodies overlap, their common part counts once.
        size: The sides of the box round it, along the file's axes.
    """

    name: str
    units: str | None
    vertices: int
    faces: int | None
    area: float | None
    volume: float | None
    size: tuple[float, ...]


def statistics_of(shape: Shape, surface: Surface | None = None) -> Statistics:
    if surface is None and shape.faces is not None and shape.dimension <= 3:
        surface = Mesh(shape, seed=0)
    volume = None
    if isinstance(surface, Mesh) and surface.volume is not None:
        volume = surface.volume * surface.radius**3
    vertices, scale = (shape.vertices, 1.0) if surface is None else (surface.vertices, surface.radius)
    return Statistics(
        name=shape.name,
        units=shape.units,
        vertices=surface.vertex_count if isinstance(surface, Mesh) else len(vertices),
        faces=None if shape.faces is None else len(shape.faces),
        area=None if shape.faces is None else float(shape.face_areas.sum()),
        volume=volume,
        size=tuple(float(np.ptp(column)) * scale for column in vertices.T[: shape.dimension]),
    )
