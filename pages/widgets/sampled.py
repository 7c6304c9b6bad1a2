"""A shape sampled once, with a light copy to draw."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pages.session.cache import cached
from seint_core.comparison.scoring import draws
from seint_core.errors import ShapeError
from seint_core.parallel import cached_property
from seint_core.polar import Options
from seint_core.shapes import Shape
from seint_core.shapes.cells import principal_axes
from seint_core.shapes.frames import padded, upright
from seint_core.shapes.simplify import finer, lighter
from seint_core.shapes.units import conversion

_DRAWN_FACES = 20_000
_DRAWN_POINTS = 8_000


@dataclass(frozen=True, eq=False)
class SampledShape:
    """Everything is on the CPU, centred, and in at least two dimensions; beyond three, the widest come first.

    Attributes:
        cloud: The points that are measured.
        resampled: The same drawn with another seed, for the noise floor; None if nothing was sampled.
        drawn: The mesh or the points that are shown.
    """

    cloud: Shape
    resampled: Shape | None
    drawn: Shape

    @classmethod
    def of(cls, shape: Shape, samples: int = 2048, units: str | None = None) -> "SampledShape":
        """`units` is a unit to convert to, if the shape declares one too."""
        first, *others = draws(shape, Options(samples=samples, backend="numpy"))
        frame = np.eye(shape.dimension) if shape.dimension <= 3 else principal_axes(first.coordinates)
        frame = frame * conversion(shape.units, units)

        def placed(points: np.ndarray, faces: np.ndarray | None, weights: np.ndarray | None) -> Shape:
            points = padded((points - first.centre) @ frame.T, 2)
            return Shape(
                points, faces, weights, name=shape.name, units=shape.units and (units or shape.units)
            )

        light, _ = lighter(shape, _DRAWN_POINTS if shape.faces is None else _DRAWN_FACES)
        drawn = finer(placed(light.vertices, light.faces, light.weights), _DRAWN_FACES)
        clouds = [placed(measure.points, None, measure.weights) for measure in (first, *others)]
        return cls(clouds[0], clouds[1] if others else None, drawn)

    @classmethod
    def of_cloud(cls, cloud: Shape) -> "SampledShape":
        return cls(cloud, None, cloud)

    @classmethod
    def of_points(cls, points: np.ndarray, name: str, weights: np.ndarray | None = None) -> "SampledShape":
        """It stays where it is, so that a point being dragged does not move the others."""
        return cls.of_cloud(Shape(points, weights=weights, name=name))

    @property
    def name(self) -> str:
        return self.cloud.name

    @property
    def points(self) -> np.ndarray:
        return self.cloud.vertices

    @cached_property
    def reach(self) -> float:
        """The radius of a ball about the origin that holds it."""
        return max(float(np.linalg.norm(s.vertices, axis=1).max()) for s in (self.cloud, self.drawn))

    def mapped(self, move: Callable[[np.ndarray], np.ndarray]) -> "SampledShape":
        """With every point moved."""
        cloud = replace(self.cloud, vertices=move(self.points))
        resampled = self.resampled and replace(self.resampled, vertices=move(self.resampled.vertices))
        try:
            return SampledShape(cloud, resampled, replace(self.drawn, vertices=move(self.drawn.vertices)))
        except ShapeError:  # The triangles have been squashed to lines.
            return SampledShape(cloud, resampled, cloud)

    def standing(self) -> "SampledShape":
        """In three dimensions or more, ready to be turned in space."""
        return self.mapped(upright)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A value for each drawn vertex, blended from those of the nearest measured points."""
        nearest, shares = _neighbours(self)
        return (values[nearest] * shares).sum(axis=1)


@cached
def _neighbours(shape: SampledShape) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial import KDTree

    gaps, nearest = KDTree(shape.points).query(shape.drawn.vertices, k=min(8, len(shape.points)))
    gaps = gaps / shape.reach + 1e-12
    # Shares fade to nothing at the last neighbour, so colours stay smooth where neighbours change.
    shares = 1 / gaps - 0.999 / gaps[:, -1:]
    return nearest, shares / shares.sum(axis=1, keepdims=True)


@cached
def _sampled(shape: Shape, samples: int, units: str | None) -> SampledShape:
    return SampledShape.of(shape, samples, units)


def sampled_pair(a: Shape, b: Shape, samples: int) -> tuple[SampledShape, SampledShape]:
    """Both in A's unit."""
    return _sampled(a, samples, a.units), _sampled(b, samples, a.units)
