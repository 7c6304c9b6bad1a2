"""SEINT with other distances within a shape than the straight line (appendix B.3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.backend import Array, Namespace, block_elements, keep_heap, move, namespace
from seint_core.errors import ShapeError
from seint_core.polar.dcptd import PolarField
from seint_core.polar.options import Options
from seint_core.polar.ptd import charges
from seint_core.shapes import Measure, MetricSpace, Shape, sample
from seint_core.shapes.geodesics import geodesic_distances

_ORDERS = {"l1": 1, "linf": np.inf}


@dataclass(frozen=True, eq=False)
class GroundMeasure(Measure):
    """A measure whose radii and RMS radius are those of another ground distance.

    Attributes:
        table: (n, n) distances in RMS radii, or None if they follow from the coordinates by `norm`.
        norm: The order of that norm.
    """

    table: Array | None = None
    norm: float = 2

    def distances(self, rows: Array) -> Array:
        """(len(rows), n) in RMS radii."""
        if self.table is not None:
            return self.table[rows]
        xp = namespace(self.coordinates)
        result = xp.zeros((len(rows), len(self)))
        for axis in self.coordinates:
            (xp.add if self.norm == 1 else xp.maximum)(result, xp.abs(axis[rows, None] - axis), out=result)
        return result


class _GroundField(PolarField):
    def _distance_sums(self, measure: Any, squared_radii: Array, options: Options) -> Array:
        xp, shares = namespace(squared_radii), charges(self.ptd(), self.masses)
        columns = xp.empty(shares.shape[::-1])
        columns[self.order] = shares.T
        step = max(1, block_elements(xp) // len(measure))
        blocks = (measure.distances(self.order[top : top + step]) for top in range(0, len(measure), step))
        return xp.concatenate([block**options.power @ columns for block in blocks]).T.astype(self.dtype)


def field_of(measure: Measure, options: Options) -> PolarField:
    keep_heap(2**22 + 32 * options.references.count * measure.squared_radii.size)
    return (_GroundField if isinstance(measure, GroundMeasure) else PolarField)(measure, options)


def measure_of(shape: Shape | MetricSpace, options: Options, xp: Namespace) -> Measure:
    """What stands for a shape under the ground distance of `options`."""
    if isinstance(shape, MetricSpace):
        return _of_space(shape, options.ground, xp)
    if options.ground == "geodesic":
        points, weights, table = geodesic_distances(shape, options.points, options.seed)
        radii = np.average(table, axis=1, weights=weights)
        return _tabled(points, weights, radii, table, shape.name, xp)
    measure = sample(shape.on(xp), options.samples, options.seed)
    if options.ground == "euclidean":
        return measure
    norm = _ORDERS[options.ground]
    squares = xp.linalg.norm(measure.coordinates, ord=norm, axis=0) ** 2
    size = float(squares @ measure.masses) ** 0.5
    coordinates, rms_radius = measure.coordinates / size, measure.rms_radius * size
    return GroundMeasure(
        coordinates, squares / size**2, measure.weights, measure.centre, rms_radius, norm=norm
    )


def _of_space(space: MetricSpace, ground: str, xp: Namespace) -> GroundMeasure:
    masses = np.ones(len(space.distances)) if space.weights is None else space.weights
    kept = np.flatnonzero(masses)
    table, masses = space.distances[np.ix_(kept, kept)], masses[kept] / masses.max()
    weights = masses / masses.sum()
    if space.base is not None:
        radii = space.distances[space.base, kept]
    elif ground == "euclidean":
        # The distance to the mean, from distances alone: a Euclidean matrix then equals its own points.
        squares = table**2 @ weights
        radii = np.sqrt(np.maximum(squares - squares @ weights / 2, 0))
    else:
        radii = table @ weights
    points = np.zeros((len(kept), 1))  # They have no place of their own.
    return _tabled(points, None if masses.min() == 1 else weights, radii, table, space.name, xp)


def _tabled(
    points: np.ndarray,
    weights: np.ndarray | None,
    radii: np.ndarray,
    table: np.ndarray,
    name: str,
    xp: Namespace,
) -> GroundMeasure:
    size = float(np.sqrt(np.average(radii**2, weights=weights)))
    if not size > 1e-140:
        raise ShapeError(
            f"{name}: it has no extent that can be measured. Use more samples or a smaller unit."
        )
    centre = np.average(points, axis=0, weights=weights)
    table /= size
    return GroundMeasure(
        coordinates=move((points - centre).T / size, xp),
        squared_radii=move((radii / size) ** 2, xp),
        weights=None if weights is None else move(weights, xp),
        centre=move(centre, xp),
        rms_radius=size,
        table=move(table, xp),
    )
