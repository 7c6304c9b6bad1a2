"""How far the points of one surface are from the other, in one pose."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seint_core.parallel import thread_count, thread_map
from seint_core.registration.transforms import scales, transform_points
from seint_core.surfaces import BASE_RESOLUTION, Mesh, Nearest, Surface
from seint_core.surfaces.arrays import lengths
from seint_core.surfaces.curves import MAX_ALLOWANCE

_BLOCK = 65_536
_OPERATIONS_PER_POINT = 2000


class Distances(NamedTuple):
    """For each of n points.

    Attributes:
        values: In A's unit; negative inside a closed mesh.
        elements: The other surface's nearest triangle, disc or point.
    """

    values: np.ndarray
    elements: np.ndarray


@dataclass(frozen=True, eq=False)
class SurfaceDistance:
    """Takes points of `own`, in its frame.

    Attributes:
        onto: (4, 4) from its frame to the other's.
        out: (4, 4) from its frame to A's coordinates.
    """

    own: Surface
    other: Surface
    onto: np.ndarray
    out: np.ndarray

    @classmethod
    def both(cls, a: Surface, b: Surface, pose: np.ndarray) -> tuple["SurfaceDistance", "SurfaceDistance"]:
        forward = cls(a, b, np.linalg.inv(pose), a.frame)
        return forward, forward.reversed

    @property
    def reversed(self) -> "SurfaceDistance":
        inverse = np.linalg.inv(self.onto)
        return SurfaceDistance(self.other, self.own, inverse, self.out @ inverse)

    @property
    def size(self) -> float:
        """The RMS radius of `own`, in A's unit."""
        return float(scales(self.out))

    @property
    def other_size(self) -> float:
        return self.size / float(scales(self.onto))

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, Nearest]:
        """The points in the other's frame, and where it is from there."""
        there = transform_points(self.onto, points)
        return there, self.other.closest(there)

    def measure(self, points: np.ndarray) -> Distances:
        blocks = np.array_split(points, 1 + len(points) // _BLOCK)
        results = thread_map(self._measure, blocks, thread_count(len(points) * _OPERATIONS_PER_POINT))
        return Distances(*map(np.concatenate, zip(*results, strict=True)))

    def _measure(self, points: np.ndarray) -> Distances:
        there, nearest = self.nearest(points)
        values = nearest.distances * self.other_size
        if isinstance(self.other, Mesh):
            values *= self.other.signs(there, nearest)
            if self.other.bodies:
                unsure = np.flatnonzero(self._may_be_on_inner_face(values))
                apart = lengths(there[unsure] - self.other.bodies.closest(there[unsure])[1])
                values[unsure] = np.copysign(
                    np.minimum(np.abs(values[unsure]), apart * self.other_size), values[unsure]
                )
        return Distances(values, nearest.elements)

    def _may_be_on_inner_face(self, values: np.ndarray) -> np.ndarray:
        """Which points are also measured against the faces that joining the other's bodies took away."""
        if not self.own.closed:
            # A cracked mesh keeps its inner faces, and so does a cloud that was drawn from the file.
            return values < 0
        # Where faces nearly coincide, rounding decides how two copies are joined.
        is_joined = isinstance(self.own, Mesh) and self.own.bodies is not None
        return (
            (np.abs(values) < MAX_ALLOWANCE * self.size)
            & (np.abs(values) > BASE_RESOLUTION * self.size)
            & is_joined
        )

    def back(self, points: np.ndarray) -> np.ndarray:
        """From A's coordinates to the frame."""
        return (points - self.out[:3, 3]) @ np.linalg.inv(self.out[:3, :3]).T
