"""What meshes and clouds have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.surfaces.arrays import farthest_first, lengths, neighbours, thinned, tree_of

if TYPE_CHECKING:
    from scipy.spatial import KDTree

# In RMS radii: surfaces this close coincide, however exact their files are.
BASE_RESOLUTION = 0.001
# A file so far from the origin that rounding costs it more than this has lost the shape, not blurred it.
_MAX_ROUNDING = 0.01
_SAMPLES = 4096
_SPREAD_OUT = 128


class Nearest(NamedTuple):
    """Where a surface is, as seen from each of n points.

    Attributes:
        distances: (n,).
        directions: (n, 3) unit vectors along which the distance grows.
        elements: (n,) the triangle, disc or point that is nearest.
        past_border: (n,) whether the point lies beside a scan's surface, rather than over it.
    """

    distances: np.ndarray
    directions: np.ndarray
    elements: np.ndarray
    past_border: np.ndarray

    @classmethod
    def of(
        cls, offsets: np.ndarray, normals: np.ndarray, elements: np.ndarray, past_border: np.ndarray
    ) -> "Nearest":
        """From the offsets to the points. A point on the surface has none, and takes the normal."""
        distances = lengths(offsets)
        apart = distances[:, None] > 1e-10
        directions = np.divide(offsets, distances[:, None], out=normals.copy(), where=apart)
        return cls(distances, directions, elements, past_border)

    @property
    def offsets(self) -> np.ndarray:
        return self.distances[:, None] * self.directions


class Target(Protocol):
    def nearest(self, points: np.ndarray) -> Nearest: ...


@dataclass(frozen=True, eq=False)
class Probes:
    """The points at which deviation is measured.

    Attributes:
        points: (n, 3).
        shares: (n,) of the shape, summing to 1.
        faces: (n,) the triangle each lies on; None on a cloud.
    """

    points: np.ndarray
    shares: np.ndarray
    faces: np.ndarray | None


class Surface(ABC):
    """Every array and length here is in the surface's own frame, whose unit is the RMS radius.

    Its resolution is `rounding` and `noise` everywhere, and `coarseness` from place to place.

    Attributes:
        vertices: (n, 3), without repeats.
        faces: (m, 3), or None.
        centre: (3,) the origin, in the shape's coordinates.
        radius: The RMS radius, in the shape's unit.
        axes: (3, 3) the principal axes as columns, widest first.
        closed: Whether it has an inside.
        is_scan: Whether it is a measurement of a surface, with noise and perhaps stray points.
    """

    vertices: np.ndarray
    faces: np.ndarray | None = None
    closed = False
    is_scan = False

    def __init__(self, shape: Shape, seed: int) -> None:
        self.shape = shape
        self.seed = seed

    def _set_frame(self, points: np.ndarray) -> None:
        # Measuring from one of the points first keeps the digits of a shape far from the origin.
        near = points - points[0]
        extent = max(near.max(), -near.min())
        near /= extent
        mean, second = self._moments(near)
        covariance = second - np.outer(mean, mean)
        self.centre = points[0] + mean * extent
        self.radius = float(np.sqrt(covariance.trace()) * extent)
        dimension = self.shape.dimension
        self.axes = np.eye(3)
        self.axes[:dimension, :dimension] = np.linalg.eigh(covariance[:dimension, :dimension])[1][:, ::-1]

    def _moments(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means of x and of x xᵀ."""
        return np.einsum("ni->i", points) / len(points), points.T @ points / len(points)

    @property
    def frame(self) -> np.ndarray:
        """(4, 4) from the surface's frame to the shape's coordinates."""
        matrix = np.diag([self.radius] * 3 + [1.0])
        matrix[:3, 3] = self.centre
        return matrix

    def into_frame(self, points: np.ndarray) -> np.ndarray:
        centred = padded(points) - self.centre
        centred /= self.radius
        return centred

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.vertices, np.broadcast_to(1 / len(self.vertices), len(self.vertices)), None)

    @cached_property
    def sample(self) -> np.ndarray:
        """Indices of a few thousand probes, even by area. Any number of the first covers the whole shape."""
        random = np.random.default_rng(self.seed)
        ends = self._sampling_weights().cumsum()
        steps = (np.arange(_SAMPLES) + random.uniform(0.001, 0.999)) * ends[-1] / _SAMPLES
        chosen = random.permutation(np.unique(np.searchsorted(ends, steps)))
        leading = farthest_first(self.probes.points[chosen[: 8 * _SPREAD_OUT]], _SPREAD_OUT)
        return np.concatenate([chosen[leading], np.delete(chosen, leading)])

    def _sampling_weights(self) -> np.ndarray:
        return self.probes.shares

    def points(self, count: int) -> np.ndarray:
        """Up to `count` points that cover the shape."""
        return self.probes.points[self.sample[:count]]

    def normals_at(self, count: int) -> np.ndarray:
        """Unit normals at those points, of either sign; zero where there is no surface."""
        return np.zeros_like(self.points(count))

    def corners(self, count: int) -> np.ndarray:
        """Vertices of the triangles under `points(count)`. They lie on the true surface, however coarse the rest."""
        return np.zeros((0, 3))

    @cached_property
    def rounding(self) -> float:
        """One step of single precision, if the coordinates were rounded to it."""
        vertices = thinned(self.shape.vertices, _SAMPLES)
        if (largest := float(np.abs(vertices).max())) > 1e38:
            return 0.0
        # Whole numbers are exact in single precision without having been rounded to it.
        is_rounded = (vertices.astype(np.float32) == vertices).all() and (vertices % 1).any()
        if self.is_scan:
            largest = float(np.abs(self.points(256) * self.radius + self.centre).max())
        return min(2**-23 * largest / self.radius, _MAX_ROUNDING) if is_rounded else 0.0

    @property
    def noise(self) -> float:
        """The standard deviation of its points about the surface, as their neighbours show it."""
        return 0.0

    def coarseness(self, elements: np.ndarray) -> np.ndarray:
        """How far each of these triangles or discs may lie from the surface that it stands for."""
        return np.zeros(len(elements))

    def coarseness_at(self, count: int) -> np.ndarray:
        """The same for `points(count)`. A scan's own points are on its surface."""
        return np.zeros(len(self.sample[:count]))

    @property
    def is_partial(self) -> bool:
        """Whether it is a scan that plainly stops short of a whole surface."""
        return False

    @property
    def has_border(self) -> bool:
        """Whether it is a scan that stops anywhere, if only at one small gap. This may look at every point."""
        return self.is_partial

    def are_on_border(self, elements: np.ndarray) -> np.ndarray:
        """Whether the surface stops at each of these triangles or discs."""
        return np.zeros(len(elements), dtype=bool)

    @abstractmethod
    def nearest(self, points: np.ndarray) -> Nearest: ...

    def closest(self, points: np.ndarray) -> Nearest:
        """`nearest`, with whatever extra care a measurement needs."""
        return self.nearest(points)

    @property
    @abstractmethod
    def sketch(self) -> Target:
        """A rough stand-in that answers `nearest` many times faster."""

    # What a scan tells of its sampling.

    @property
    def gap(self) -> float:
        """The widest gap that sampling alone would leave, where it is as dense as usual."""
        return 0.0

    def gaps(self, probes: np.ndarray) -> np.ndarray:
        """The same, round each of these probes."""
        return np.full(len(probes), self.gap)

    @cached_property
    def witnesses(self) -> np.ndarray:
        """Indices of enough probes to show which surface it reached."""
        return np.arange(len(self.probes.points))

    def around(self, points: np.ndarray, count: int) -> np.ndarray:
        """(n, count) indices of the witnesses nearest each point."""
        return self.witnesses[neighbours(self._witness_tree, points, min(count, len(self.witnesses)))[1]]

    @cached_property
    def _witness_tree(self) -> "KDTree":
        return tree_of(self.probes.points[self.witnesses])
