"""Tells a scan, whose points sample a surface, from a set of points that each count."""

import numpy as np

from seint_core.comparison.matrices import carry
from seint_core.comparison.poses import starts
from seint_core.comparison.poses.search import Search
from seint_core.comparison.strays import outlying
from seint_core.comparison.surfaces import Cloud, Surface
from seint_core.comparison.surfaces.base import lengths

# In RMS radii: points listed in one order, and displaced by less than this, are the same points.
_DISPLACED = 0.1


def as_scans(a: Surface, b: Surface, factor: float) -> tuple[Surface, Surface]:
    """The two surfaces, with each cloud that is a scan made ready as one, less its outlying points."""
    first, second = (
        own.without(outlying(own)) if isinstance(own, Cloud) and own.is_dense else None for own in (a, b)
    )
    if a.faces is None and b.faces is None and not (first and second and _are_scans(first, second, factor)):
        return a, b
    return first.as_samples() if first else a, second.as_samples() if second else b


def _are_scans(a: Cloud, b: Cloud, factor: float) -> bool:
    # A thin wall's two sides can pass for a filled space in one sample and not in the next.
    thin = a.is_thin or b.is_thin
    return thin and not (a.is_bonded and b.is_bonded) and not _share_their_points(a, b, factor)


def _share_their_points(a: Cloud, b: Cloud, factor: float) -> bool:
    """Whether two clouds are the same points, perhaps displaced, rather than two samples of a surface."""
    if len(a.places) != len(b.places):
        return False
    for pose in starts.by_order(a, b):
        shifts = carry(pose, starts.listed_vertices(b)) - starts.listed_vertices(a)
        if np.median(lengths(shifts)) < _DISPLACED:
            return True
    search = Search(a, b, factor)
    search.try_likely(scaled=True)
    if not search.fits:
        return False
    # A stretch slides points along the surface, so it is fitted out before they are paired.
    points = np.column_stack([b.points(1024), np.ones(len(b.points(1024)))])
    moved = carry(search.best.pose, points[:, :3])
    for _ in range(12):
        distances, directions = a.nearest(moved)
        moved = points @ np.linalg.lstsq(points, moved - distances[:, None] * directions)[0]
    # Separate samples of a surface lie a quarter of this reach apart; of an outline, at any phase.
    return bool(np.median(distances) < a.reach(8) * (0.17 if a.shape.dimension == 3 else 0.005))
