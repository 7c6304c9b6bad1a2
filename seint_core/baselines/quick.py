"""Pose-bound distances for figures that follow a drag: two clouds in, no resampling, a length out."""

import numpy as np

from seint_core.baselines import pose_bound, sliced
from seint_core.baselines.cloud import Cloud, as_they_stand, check_table
from seint_core.errors import check_integer
from seint_core.shapes import Shape

# Exact transport takes cubic time; this many points keep it to a few milliseconds.
EXACT_POINTS = 192


def matching(a: Shape, b: Shape, count: int = EXACT_POINTS) -> tuple[np.ndarray, np.ndarray]:
    """Two (n, p) arrays whose rows are paired at the least total squared distance, for n ≤ `count`."""
    x, y = _picked(a, b, count)
    return x.points, y.points[pose_bound.partners(x, y)]


def wasserstein(a: Shape, b: Shape, count: int = EXACT_POINTS) -> float:
    """The 2-Wasserstein distance between at most `count` points of each, picked evenly by mass."""
    return pose_bound.wasserstein(*_picked(a, b, count))


def sliced_wasserstein(a: Shape, b: Shape, directions: int = sliced.DIRECTIONS, seed: int = 0) -> float:
    """The root mean square of the 2-Wasserstein distances along random directions."""
    x, y = (sliced.shadows(cloud, seed, directions) for cloud in as_they_stand([a, b]))
    return sliced.wasserstein(x, y)


def chamfer(a: Shape, b: Shape) -> float:
    """The mean distance from a point to the other cloud's nearest, averaged over both directions."""
    return pose_bound.chamfer(*map(pose_bound.Searchable.of, as_they_stand([a, b])))


def _picked(a: Shape, b: Shape, count: int) -> list[Cloud]:
    check_integer("count", count, 1)
    if a.weights is None and b.weights is None and len(a.vertices) == len(b.vertices):
        count = min(count, len(a.vertices))
    check_table(count, count)
    # An even stride would beat against any period in the order of the points.
    levels = (np.arange(count) + np.random.default_rng(0).uniform(0.01, 0.99, count)) / count
    return [Cloud(c.points[c.masses.cumsum().searchsorted(levels)]) for c in as_they_stand([a, b])]
