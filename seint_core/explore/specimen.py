"""A shape sampled once, with a light copy to draw."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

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
class Specimen:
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
    def of(cls, shape: Shape, samples: int = 2048, units: str | None = None) -> "Specimen":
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

    def mapped(self, move: Callable[[np.ndarray], np.ndarray]) -> "Specimen":
        """With every point moved. The points stay the same ones, so no sampling noise comes in."""
        cloud = replace(self.cloud, vertices=move(self.points))
        try:
            return Specimen(cloud, None, replace(self.drawn, vertices=move(self.drawn.vertices)))
        except ShapeError:  # The triangles have been squashed to lines.
            return Specimen(cloud, None, cloud)

    def standing(self) -> "Specimen":
        """In three dimensions or more, ready to be turned in space."""
        return self.mapped(upright)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A value for each drawn vertex, blended from those of the nearest measured points."""
        nearest, shares = self._neighbours
        return (values[nearest] * shares).sum(axis=1)

    @cached_property
    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        from scipy.spatial import KDTree

        gaps, nearest = KDTree(self.points).query(self.drawn.vertices, k=min(8, len(self.points)))
        gaps = gaps / self.reach + 1e-12
        # Shares fade to nothing at the last neighbour, so colours stay smooth where neighbours change.
        shares = 1 / gaps - 0.999 / gaps[:, -1:]
        return nearest, shares / shares.sum(axis=1, keepdims=True)
