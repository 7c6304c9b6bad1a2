"""What a user should know of a shape before trusting a distance to it."""

from dataclasses import dataclass, field

import numpy as np

from seint_core.backend import to_host
from seint_core.formats.molecules.molecule import Molecule
from seint_core.shapes import Shape
from seint_core.shapes.topology import is_closed
from seint_core.shapes.units import box_size


@dataclass(frozen=True)
class Description:
    """Plain values, fit for JSON.

    Attributes:
        format: None unless the shape came from a file.
        vertices: How many vertices or points it has.
        faces: How many triangles; 0 for a cloud.
        extents: The sides of its bounding box, in `units`.
        closed: Whether its surface has no border; None for a cloud.
        elements: How many atoms of each element a molecule has; None for other shapes.
    """

    name: str
    format: str | None
    vertices: int
    faces: int
    dimension: int
    extents: tuple[float, ...]
    units: str | None
    closed: bool | None
    notes: tuple[str, ...]
    elements: dict[str, int] | None = field(default=None, hash=False)

    @property
    def size(self) -> str:
        return box_size(self.extents, self.units)


def describe(shape: Shape) -> Description:
    return Description(
        name=shape.name,
        format=shape.format,
        vertices=len(shape.vertices),
        faces=0 if shape.faces is None else len(shape.faces),
        dimension=shape.dimension,
        extents=tuple(float(np.ptp(axis)) for axis in to_host(shape.vertices).T),
        units=shape.units,
        closed=None if shape.faces is None else is_closed(shape),
        notes=shape.notes,
        elements=shape.composition if isinstance(shape, Molecule) else None,
    )
