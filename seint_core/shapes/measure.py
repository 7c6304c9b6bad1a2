"""Weighted points: what every distance is computed on."""

import math
from dataclasses import dataclass, replace

from seint_core.backend import Array, namespace
from seint_core.errors import ShapeError


@dataclass(frozen=True, eq=False)
class Measure:
    """Weighted points with their position and size taken out, on the CPU or the GPU.

    Attributes:
        coordinates: (p, n) float64, centred and of RMS radius 1. A row per axis keeps sums contiguous.
        squared_radii: (n,) of those coordinates.
        weights: (n,) positive and summing to 1, or None for equal ones.
        centre: (p,) the weighted mean, in the shape's own coordinates.
        rms_radius: In the shape's own unit.
    """

    coordinates: Array
    squared_radii: Array
    weights: Array | None
    centre: Array
    rms_radius: float

    @classmethod
    def of(cls, points: Array, weights: Array | None = None) -> "Measure":
        """From (n, p) points. Those of zero weight are left out."""
        xp = namespace(points)
        if weights is not None:
            weights = weights / weights.max()
            points, weights = points[weights > 0], weights[weights > 0]
            weights = None if weights.min() == 1 else weights / weights.sum()

        def mean(values: Array) -> Array:
            return values.sum(axis=-1) / len(points) if weights is None else values @ weights

        # Measuring from one of the points first keeps the digits of a shape far from the origin.
        coordinates = points.T.copy()
        coordinates -= points[0, :, None]
        offset = mean(coordinates)
        coordinates -= offset[:, None]
        squared_radii = xp.einsum("ij,ij->j", coordinates, coordinates)
        variance = float(mean(squared_radii))
        if variance < 1e-280:
            raise ShapeError(
                "The shape has no extent that can be measured. Use more samples or a smaller unit."
            )
        coordinates *= 1 / math.sqrt(variance)
        squared_radii *= 1 / variance
        return cls(coordinates, squared_radii, weights, points[0] + offset, math.sqrt(variance))

    def __len__(self) -> int:
        return len(self.squared_radii)

    def scaled(self, factor: float) -> "Measure":
        """The same measure in another unit of length."""
        if factor == 1:
            return self
        return replace(self, centre=self.centre * factor, rms_radius=self.rms_radius * factor)

    @property
    def points(self) -> Array:
        """(n, p), in the shape's own coordinates."""
        return self.coordinates.T * self.rms_radius + self.centre

    @property
    def masses(self) -> Array:
        """(n,) the weights, spelt out even when they are equal."""
        xp = namespace(self.coordinates)
        return xp.full(len(self), 1 / len(self)) if self.weights is None else self.weights
