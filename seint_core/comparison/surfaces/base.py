"""What meshes and clouds have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.shapes.topology import weld

_SAMPLES = 4096
_SPREAD_OUT = 128


class Nearest(NamedTuple):
    """For each point, how far the surface is, and the unit direction in which that distance grows."""

    distances: np.ndarray
    directions: np.ndarray

    @classmethod
    def of(cls, offsets: np.ndarray, normals: np.ndarray) -> "Nearest":
        """From the offsets to the points. A point on the surface has none, and takes the normal."""
        distances = lengths(offsets)
        apart = distances[:, None] > 1e-10
        return cls(distances, np.divide(offsets, distances[:, None], out=normals.copy(), where=apart))


class Target(Protocol):
    def nearest(self, points: np.ndarray) -> Nearest: ...


@dataclass(frozen=True, eq=False)
class Probes:
    """The points at which deviation is measured.

    Attributes:
        points: (n, 3).
        shares: (n,) of the shape, summing to 1. A mesh's own vertices stand for no area.
        faces: (n,) the triangle each lies on; None on a cloud.
    """

    points: np.ndarray
    shares: np.ndarray
    faces: np.ndarray | None


class Surface(ABC):
    """Every array here is in the surface's own frame, whose unit is the RMS radius.

    Attributes:
        vertices: (n, 3), without repeats.
        faces: (m, 3), or None.
        centre: (3,) the origin, in the shape's coordinates.
        radius: The RMS radius, in the shape's unit.
        axes: (3, 3) the principal axes as columns, widest first.
        closed: Whether it has an inside.
        sampled: Whether it is a cloud that stands for a surface between its points.
    """

    vertices: np.ndarray
    faces: np.ndarray | None = None
    closed = False
    sampled = False

    def __init__(self, shape: Shape, seed: int) -> None:
        self.shape = shape
        self.seed = seed

    def _normalise(self, vertices: np.ndarray) -> None:
        # Measuring from one of the points first keeps the digits of a shape far from the origin.
        extent = np.ptp(vertices, axis=0).max()
        near = (vertices - vertices[0]) / extent
        mean, second = self._moments(near)
        covariance = second - np.outer(mean, mean)
        radius = np.sqrt(covariance.trace())
        self.vertices = (near - mean) / radius
        self.centre = vertices[0] + mean * extent
        self.radius = float(radius * extent)
        dimension = self.shape.dimension
        self.axes = np.eye(3)
        self.axes[:dimension, :dimension] = np.linalg.eigh(covariance[:dimension, :dimension])[1][:, ::-1]

    @property
    def frame(self) -> np.ndarray:
        """(4, 4) from the surface's frame to the shape's coordinates."""
        matrix = np.diag([self.radius] * 3 + [1.0])
        matrix[:3, 3] = self.centre
        return matrix

    def into_frame(self, points: np.ndarray) -> np.ndarray:
        return (padded(points) - self.centre) / self.radius

    @cached_property
    def sample(self) -> np.ndarray:
        """Indices of a few thousand probes, even by area. Any number of the first covers the whole shape."""
        random = np.random.default_rng(self.seed)
        ends = self.probes.shares.cumsum()
        steps = (np.arange(_SAMPLES) + random.uniform(0.001, 0.999)) / _SAMPLES
        chosen = random.permutation(np.unique(np.searchsorted(ends, steps)))
        leading = farthest_first(self.probes.points[chosen[: 8 * _SPREAD_OUT]], _SPREAD_OUT)
        return np.concatenate([chosen[leading], np.delete(chosen, leading)])

    def points(self, count: int) -> np.ndarray:
        """Up to `count` points that cover the shape."""
        return self.probes.points[self.sample[:count]]

    @property
    @abstractmethod
    def probes(self) -> Probes: ...

    @abstractmethod
    def nearest(self, points: np.ndarray) -> Nearest: ...

    @abstractmethod
    def sketch(self) -> Target:
        """A rough stand-in that answers `nearest` many times faster."""

    @abstractmethod
    def _moments(self, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means of x and of x xᵀ."""


def welded(vertices: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct vertices that `indices` use, and those indices renumbered.

    Neighbours in space become neighbours in memory, which halves the time of a shuffled file.
    """
    from scipy.spatial import KDTree

    used = np.bincount(indices.ravel(), minlength=len(vertices)) > 0
    points, distinct = weld(vertices if used.all() else vertices[used])
    order = KDTree(points, balanced_tree=False, compact_nodes=False).indices
    return points[order], np.argsort(order)[distinct][used.cumsum() - 1][indices].astype(np.int64, copy=False)


def thinned(values: np.ndarray, count: int) -> np.ndarray:
    """At most `count` rows, at even steps."""
    return values[:: 1 + len(values) // count]


def smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Indices of up to `count` values, from the smallest up."""
    chosen = np.argpartition(values, min(count, len(values)) - 1)[:count]
    return chosen[np.argsort(values[chosen])]


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def farthest_first(points: np.ndarray, count: int) -> np.ndarray:
    """Indices of up to `count` distinct points: the first, then each as far as can be from those before."""
    chosen = [0]
    gaps = lengths(points - points[0])
    while len(chosen) < count and gaps[farthest := int(gaps.argmax())] > 0:
        chosen.append(farthest)
        gaps = np.minimum(gaps, lengths(points - points[farthest]))
    return np.array(chosen)
