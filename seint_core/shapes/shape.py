"""A mesh or a cloud of points, checked once so that later steps can trust it."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import NoReturn

import numpy as np

from seint_core.backend import Array, Namespace, move, namespace, real_array
from seint_core.errors import ShapeError
from seint_core.limits import MAX_COORDINATE, check_count
from seint_core.parallel import cached_property
from seint_core.shapes.units import METRES


@dataclass(frozen=True, eq=False, repr=False)
class Shape:
    """Vertices, perhaps with triangles. The arrays are not copied; CuPy arrays stay on the GPU.

    Attributes:
        vertices: (n, p) float64, in any dimension p.
        faces: (m, 3) vertex indices, or None for a cloud.
        weights: (n,) non-negative, or None for equal ones. On a mesh they are a density over the surface.
        name: What messages and figures call it.
        units: The unit its file declared, such as "millimeter", or None.
        notes: What was dropped or assumed while reading it.
        format: The kind of file it was read from, such as "binary STL", or None.

    Raises:
        ShapeError: If the arrays do not describe a shape with some extent.
    """

    vertices: Array
    faces: Array | None = None
    weights: Array | None = None
    _: KW_ONLY
    name: str = "shape"
    units: str | None = None
    notes: tuple[str, ...] = ()
    format: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vertices", self._checked_vertices())
        object.__setattr__(self, "faces", self._checked_faces())
        object.__setattr__(self, "weights", self._checked_weights())
        object.__setattr__(self, "notes", tuple(self.notes))
        if self.units is not None and self.units not in METRES:
            self._refuse(f"its unit {self.units!r} is unknown. Use None or one of {', '.join(METRES)}.")
        self._check_extent()

    def __repr__(self) -> str:
        return f"<Shape {self.name!r}: {self.summary}>"

    @property
    def dimension(self) -> int:
        return self.vertices.shape[1]

    @property
    def summary(self) -> str:
        count = f"{len(self.vertices):,} points" if self.faces is None else f"{len(self.faces):,} triangles"
        return f"{count} in {self.dimension}-D"

    @cached_property
    def face_areas(self) -> Array:
        """(m,)"""
        if self.faces is None:
            self._refuse("it is a cloud of points, so it has no area.")
        coordinates = namespace(self.vertices).ascontiguousarray(self.vertices.T)
        return _areas(*(coordinates.take(corner, axis=1) for corner in self.faces.T))

    def on(self, xp: Namespace) -> "Shape":
        """The same shape with its arrays in NumPy or CuPy."""
        if namespace(self.vertices) is xp:
            return self
        return replace(self, vertices=move(self.vertices, xp))

    def _refuse(self, cause: str) -> NoReturn:
        raise ShapeError(f"{self.name}: {cause}")

    def _numbers(self, values: Array, what: str) -> Array:
        return real_array(values, f"{self.name}: its {what}")

    def _checked_vertices(self) -> Array:
        vertices = self._numbers(self.vertices, "coordinates")
        if vertices.size == 0:
            self._refuse("it is empty: there are no points.")
        if vertices.ndim != 2:
            self._refuse(f"its coordinates have shape {vertices.shape}. Give one row per point: (n, p).")
        check_count(self.name, len(vertices), "points")
        xp = namespace(vertices)
        vertices = vertices.astype(xp.float64, copy=False)
        if not (vertices.min() > -MAX_COORDINATE and vertices.max() < MAX_COORDINATE):
            rows = xp.flatnonzero(~xp.isfinite(vertices).all(axis=1))
            if not len(rows):
                self._refuse(f"its coordinates exceed {MAX_COORDINATE:g}. Use a larger unit.")
            self._refuse(
                f"NaN or infinite coordinates in {len(rows):,} of its points, first at index {int(rows[0])}. "
                "Remove those points."
            )
        return vertices

    def _checked_faces(self) -> Array | None:
        if self.faces is None or (faces := self._numbers(self.faces, "faces")).size == 0:
            return None
        if faces.ndim != 2 or faces.shape[1] != 3 or faces.dtype.kind not in "iu":
            self._refuse(
                f"its faces are {faces.dtype.name} of shape {faces.shape}. "
                "Give triangles as (m, 3) integer vertex indices."
            )
        check_count(self.name, len(faces), "faces")
        for index in int(faces.min()), int(faces.max()):
            if not 0 <= index < len(self.vertices):
                self._refuse(
                    f"the face index {index} is not among its {len(self.vertices):,} vertices "
                    "(counted from 0). Repair the mesh or export it again."
                )
        return move(faces, namespace(self.vertices)).astype(np.int64, copy=False)

    def _checked_weights(self) -> Array | None:
        if self.weights is None:
            return None
        xp = namespace(self.vertices)
        weights = move(self._numbers(self.weights, "weights"), xp).astype(xp.float64, copy=False)
        if weights.shape != (len(self.vertices),):
            self._refuse(f"its weights have shape {weights.shape}. Give one for each of its points.")
        if not xp.isfinite(weights).all():
            self._refuse("some weights are NaN or infinite. Give finite ones.")
        if weights.min() < 0:
            self._refuse(f"it has a negative weight, {float(weights.min()):g}. Weights must be zero or more.")
        if not weights.any():
            self._refuse("all its weights are zero. At least two points need a positive weight.")
        return weights

    def _check_extent(self) -> None:
        if self.faces is None:
            points = self.vertices if self.weights is None else self.vertices[self.weights > 0]
            # The first test settles nearly every cloud without a pass over it.
            if (points[0] == points[-1]).all() and (points[0] == points).all():
                which = "points" if self.weights is None else "points of positive weight"
                self._refuse(f"it has no extent: all its {which} are identical. It needs two distinct ones.")
            return
        faces = self.faces if self.weights is None else self.faces[(self.weights[self.faces] > 0).any(axis=1)]
        # A few triangles settle nearly every mesh too.
        if not (self._any_area(faces[:: 1 + len(faces) // 16]) or self._any_area(faces)):
            self._refuse("its triangles have no area. Drop the faces to use its vertices as points.")

    def _any_area(self, faces: Array) -> bool:
        first, second, third = (self.vertices[corner].T for corner in faces.T)
        # Collinear corners leave an area of rounding noise, small beside the triangle's own sides.
        noise = 1e-14 * ((second - first) ** 2 + (third - first) ** 2).sum(axis=0)
        return bool((_areas(first, second, third) > noise).any())


def _areas(first: Array, second: Array, third: Array) -> Array:
    """From (p, m) corners, as base times height: that works in any dimension and stays exact on slivers."""
    xp = namespace(first)
    base, side = second - first, third - first
    squared_base = (base * base).sum(axis=0)
    side -= base * ((base * side).sum(axis=0) / xp.where(squared_base > 0, squared_base, 1))
    return xp.sqrt(squared_base * (side * side).sum(axis=0)) / 2
