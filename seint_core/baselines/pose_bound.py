"""Distances between coordinates as they stand. Each takes two clouds and returns a length."""

import numpy as np

from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.transport.line import Quantiles, squared_wasserstein

# Exact transport takes cubic time; this many points keep it to a few milliseconds.
EXACT_POINTS = 192


def matching(a: Shape, b: Shape, count: int = EXACT_POINTS) -> tuple[np.ndarray, np.ndarray]:
    """Two (n, p) arrays whose rows are paired at the least total squared distance, for n ≤ `count`."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    if a.weights is None and b.weights is None and len(a.vertices) == len(b.vertices):
        count = min(count, len(a.vertices))
    # An even stride would beat against any period in the order of the points.
    levels = (np.arange(count) + np.random.default_rng(0).uniform(0.01, 0.99, count)) / count
    x, y = (
        points[_masses(s).cumsum().searchsorted(levels)]
        for points, s in zip(_points(a, b), (a, b), strict=True)
    )
    return x, y[linear_sum_assignment(cdist(x, y, "sqeuclidean"))[1]]


def wasserstein(a: Shape, b: Shape, count: int = EXACT_POINTS) -> float:
    """The 2-Wasserstein distance between at most `count` points of each, picked evenly by mass."""
    x, y = matching(a, b, count)
    return float(np.sqrt(((x - y) ** 2).sum(axis=1).mean()))


def sliced_wasserstein(a: Shape, b: Shape, directions: int = 50, seed: int = 0) -> float:
    """The root mean square of the 2-Wasserstein distances along random directions."""
    x, y = _points(a, b)
    axes = np.random.default_rng(seed).normal(size=(directions, x.shape[1]))
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    shadows = (
        Quantiles.of(axes @ points.T, None if shape.weights is None else _masses(shape))
        for points, shape in ((x, a), (y, b))
    )
    return float(np.sqrt(squared_wasserstein(*shadows).mean()))


def chamfer(a: Shape, b: Shape) -> float:
    """The mean distance from a point to the other cloud's nearest, averaged over both directions."""
    from scipy.spatial import KDTree

    x, y = _points(a, b)
    return float(KDTree(y).query(x)[0] @ _masses(a) + KDTree(x).query(y)[0] @ _masses(b)) / 2


def _points(a: Shape, b: Shape) -> tuple[np.ndarray, np.ndarray]:
    dimension = max(a.dimension, b.dimension)
    return padded(a.vertices, dimension), padded(b.vertices, dimension)


def _masses(shape: Shape) -> np.ndarray:
    weights = np.ones(len(shape.vertices)) if shape.weights is None else shape.weights
    return weights / weights.sum()
