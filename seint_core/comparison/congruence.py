"""Beyond three dimensions there is no surface to align, but a copy of the same points can be recognised."""

from typing import NamedTuple

import numpy as np

from seint_core.comparison.tolerance import LEAST
from seint_core.shapes import Measure, Shape, sample
from seint_core.shapes.units import conversion


class Congruence(NamedTuple):
    """B's points are A's, turned and perhaps mirrored, at `scale` times the size."""

    mirrored: bool
    scale: float


def find_congruence(a: Shape, b: Shape) -> Congruence | None:
    """None unless every point of each lies within `LEAST` RMS radii of one of the other's."""
    first, second = (sample(shape, None) for shape in (a, b))
    if first.coordinates.shape != second.coordinates.shape or (a.faces is None) != (b.faces is None):
        return None
    scale = second.rms_radius * conversion(b.units, a.units) / first.rms_radius
    by_radius = second.squared_radii.argsort()[first.squared_radii.argsort().argsort()]
    for partners in np.arange(len(first)), by_radius:
        if (mirrored := _mirrored(first, second, partners)) is not None:
            return Congruence(mirrored, 1.0 if abs(scale - 1) <= LEAST else scale)
    return None


def _mirrored(a: Measure, b: Measure, partners: np.ndarray) -> bool | None:
    """Whether the orthogonal map that lays B on A is a reflection; None if these partners give no such map."""
    from scipy.spatial import KDTree

    x, y = a.coordinates.T, b.coordinates.T
    if np.abs(np.sqrt(a.squared_radii) - np.sqrt(b.squared_radii[partners])).max() > LEAST:
        return None
    # Rounding can swap points of nearly equal radius, so the second fit leaves out the worse half.
    good = np.ones(len(x), dtype=bool)
    for _ in range(2):
        left, spread, right = np.linalg.svd(y[partners[good]].T @ x[good])
        laid = y @ left @ right
        gaps = np.linalg.norm(laid[partners] - x, axis=1)
        good = gaps <= max(np.median(gaps), LEAST)
    for own, other in (x[gaps > LEAST], laid), (laid[partners[gaps > LEAST]], x):
        if len(own) and np.isinf(KDTree(other).query(own, distance_upper_bound=LEAST)[0]).any():
            return None
    # Points that leave a dimension free can be turned through it into their mirror image.
    return bool(np.linalg.det(left @ right) < 0 and spread[-1] > LEAST**2 * len(x) / len(x.T))
