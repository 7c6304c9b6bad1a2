"""Beyond three dimensions there is no surface to align, but a copy of the same points can be recognised."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seint_core.shapes import Shape
from seint_core.shapes.topology import weld
from seint_core.shapes.units import conversion
from seint_core.surfaces import BASE_RESOLUTION
from seint_core.surfaces.arrays import lengths, thinned

# Of processor time. Counting steps will not do: a loose tolerance makes each a thousand times as dear.
_MOST_SECONDS = 5.0


class Congruence(NamedTuple):
    """B's points are A's, turned and perhaps mirrored, at `scale` times the size."""

    mirrored: bool
    scale: float


def find_congruence(a: Shape, b: Shape, tolerance: float | None) -> tuple[Congruence | None, bool]:
    """How B's points are a copy of A's, if they are; and whether the search ran to its end.

    In a copy, every point of each lies within the tolerance of one of the other's.
    """
    (x, a_radius), (y, b_radius) = _normalised(a), _normalised(b)
    slack = tolerance / a_radius if tolerance else BASE_RESOLUTION
    if x.shape != y.shape or (a.faces is None) != (b.faces is None):
        return None, True
    if np.abs(np.sort(lengths(x)) - np.sort(lengths(y))).max() > slack:
        return None, True
    scale = b_radius * conversion(b.units, a.units) / a_radius
    scale = 1.0 if abs(scale - 1) <= slack else scale
    found, start = None, time.thread_time()
    for turn in _turns(x, y, slack):
        # Once a mirror image is found, only a plain turn is of interest: a symmetric shape has both.
        if turn is not None and not (found and _mirrors(turn, x, slack)) and _coincide(x, y @ turn, slack):
            found = Congruence(_mirrors(turn, x, slack), scale)
            if not found.mirrored:
                break
        if time.thread_time() - start >= _MOST_SECONDS:
            return found, False
    return found, True


def _normalised(shape: Shape) -> tuple[np.ndarray, float]:
    """The distinct points that count, centred and divided by their RMS radius; and that radius."""
    if shape.faces is not None:
        # The same vertices may be joined into another surface, which the triangles' centres show.
        centres = shape.vertices[shape.faces].mean(axis=1)
        points = np.vstack([weld(shape.vertices[np.unique(shape.faces)])[0], centres])
    else:
        points = weld(shape.vertices if shape.weights is None else shape.vertices[shape.weights > 0])[0]
    points = points - points[0]
    extent = np.abs(points).max()
    points = (points - points.mean(axis=0)) / extent
    radius = np.sqrt((points**2).sum(axis=1).mean())
    return points / radius, float(radius * extent)


def _turns(x: np.ndarray, y: np.ndarray, slack: float) -> Iterator[np.ndarray | None]:
    """Orthogonal maps that may lay `y` on `x`, and None wherever the search could be given up.

    A few anchors that span `x` fix the map. Each is given a partner at the right distances from the
    centre and from the partners before it, in every way that there is.
    """
    from scipy.linalg import qr

    yield _procrustes(x, y)
    triangle, order = qr(x.T, mode="r", pivoting=True)
    anchors = x[order[: max(1, (np.abs(triangle.diagonal()) > slack / 4).sum())]]
    blend = np.random.default_rng(0).normal(size=len(anchors))
    reach = lengths(x).max()
    paths: list[list[int]] = [[]]
    while paths:
        path = paths.pop()
        done = len(path)
        # Seen along any blend of the anchors so far, all the points must fall alike.
        seen, seen_too = np.sort(x @ (blend[:done] @ anchors[:done])), np.sort(y @ (blend[:done] @ y[path]))
        if np.abs(seen - seen_too).max() > slack * reach * 2 * np.abs(blend[:done]).sum():
            yield None
        elif done == len(anchors):
            yield _procrustes(anchors, y[path])
        else:
            partners = _partners(anchors[: done + 1], y, path, slack)
            paths += [[*path, partner] for partner in reversed(partners)]
            if len(partners) != 1:
                yield None


def _partners(anchors: np.ndarray, y: np.ndarray, path: list[int], slack: float) -> list[int]:
    """The points of `y` that could stand for the last anchor, likeliest first, if `path` do for the rest."""
    misfits = np.abs(lengths(y) - lengths(anchors[-1]))
    partners = np.flatnonzero(misfits <= slack)
    for earlier, partner in zip(anchors, path, strict=False):
        if len(partners) > 1:
            errors = np.abs(lengths(y[partners] - y[partner]) - lengths(anchors[-1] - earlier))
            misfits[partners] += errors
            partners = partners[errors <= 2 * slack]
    return partners[np.argsort(misfits[partners])].tolist()


def _procrustes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(y.T @ x)
    return left @ right


def _mirrors(turn: np.ndarray, x: np.ndarray, slack: float) -> bool:
    """Points that leave a dimension free can be turned through it into their mirror image."""
    return bool(np.linalg.det(turn) < 0 and np.abs(x @ np.linalg.eigh(x.T @ x)[1][:, 0]).max() > slack / 2)


def _coincide(x: np.ndarray, laid: np.ndarray, slack: float) -> bool:
    """Whether the points pair off within `slack`, once all of them have had their say in the map."""
    from scipy.spatial import KDTree

    if lengths(laid - x).max() <= slack:
        return True
    # A glance at a few points is far cheaper than a tree.
    if any(lengths(laid - point).min() > 5 * slack for point in thinned(x, 4)):
        return False
    gaps, partners = KDTree(laid).query(x, distance_upper_bound=5 * slack)
    if np.isinf(gaps).any():
        return False
    laid = laid @ _procrustes(x, laid[partners])
    unpaired = np.delete(laid, partners, axis=0)
    return bool(lengths(laid[partners] - x).max() <= slack and (KDTree(x).query(unpaired)[0] <= slack).all())
