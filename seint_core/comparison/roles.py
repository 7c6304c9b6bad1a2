"""Decides what each shape is: a mesh, a scan whose points sample a surface, or a set of points that each count."""

from functools import partial

import numpy as np

from seint_core.errors import OptionError
from seint_core.parallel import thread_count, thread_map
from seint_core.registration import PoseSearch
from seint_core.registration.copies import by_order, listed_vertices
from seint_core.registration.starts import try_copies
from seint_core.registration.transforms import transform_points
from seint_core.shapes import Shape
from seint_core.surfaces import DistinctPoints, Mesh, PointSet, ScanCloud, Surface
from seint_core.surfaces.arrays import lengths
from seint_core.surfaces.discs import PATCH

# For each value of `scans`, whether A and B are scans; None leaves it to be guessed.
SCANS: dict[str, tuple[bool | None, bool | None]] = {
    "auto": (None, None),
    "a": (True, False),
    "b": (False, True),
    "both": (True, True),
    "none": (False, False),
}
_OPERATIONS_PER_ELEMENT = 2000
# In RMS radii: points listed in one order, and displaced by less than this, are the same points.
_DISPLACED = 0.1
# Separate samples of a surface lie a quarter of the way to their eighth neighbour apart; of an outline,
# at any phase. Nearer than these shares of it, they are the same points.
_SAME_ON_SURFACE = 0.17
_SAME_ON_OUTLINE = 0.005


def surfaces_of(a: Shape, b: Shape, scans: str, seed: int) -> tuple[Surface, Surface]:
    elements = sum(len(shape.vertices if shape.faces is None else shape.faces) for shape in (a, b))
    threads = thread_count(elements * _OPERATIONS_PER_ELEMENT)
    prepared = thread_map(
        partial(_prepared, seed=seed), list(zip((a, b), SCANS[scans], strict=True)), threads
    )
    (first, a_points), (second, b_points) = prepared
    if scans == "auto" and a_points and b_points and not _are_scans(first, second, a_points, b_points):
        return PointSet(a_points, seed), PointSet(b_points, seed)
    return first, second


def _prepared(role: tuple[Shape, bool | None], seed: int) -> tuple[Surface, DistinctPoints | None]:
    """What a shape seems to be by itself, with all that a search for the pose will ask of it."""
    (shape, is_scan), points = role, None
    surface: Surface
    if shape.faces is not None:
        surface = Mesh(shape, seed, is_scan)
        _ = surface.tree
    else:
        points = DistinctPoints(shape)
        if is_scan and (len(points.points) < 2 * PATCH or shape.dimension == 1):
            raise OptionError(
                f"{shape.name} has too few points to be a scan: {shape.summary}. Leave it out of scans."
            )
        if is_scan or (is_scan is None and points.is_dense):
            surface = ScanCloud(points, seed, is_partial=bool(is_scan))
        else:
            surface = PointSet(points, seed)
    _ = surface.sample, surface.noise, surface.is_partial
    return surface, points


def _are_scans(a: Surface, b: Surface, a_points: DistinctPoints, b_points: DistinctPoints) -> bool:
    if not (isinstance(a, ScanCloud) and isinstance(b, ScanCloud)):
        return False
    # A thin wall's two sides can pass for a filled space in one sample and not in the next.
    if not (a_points.is_thin or b_points.is_thin) or (a_points.is_bonded and b_points.is_bonded):
        return False
    return not _share_their_points(a, b, a_points)


def _share_their_points(a: ScanCloud, b: ScanCloud, a_points: DistinctPoints) -> bool:
    """Whether two clouds are the same points, perhaps displaced, rather than two samples of a surface."""
    if len(a.vertices) != len(b.vertices):
        return False
    for pose in by_order(a, b, 1.0):
        if np.median(lengths(transform_points(pose, listed_vertices(b)) - listed_vertices(a))) < _DISPLACED:
            return True
    search = PoseSearch(a, b, 1.0)
    try_copies(search.funnel, scaled=True)
    if not search.fits:
        return False
    # A stretch slides points along the surface, so it is fitted out before they are paired.
    points = np.column_stack([b.points(1024), np.ones(len(b.points(1024)))])
    moved = transform_points(a.frame @ max(search.fits, key=lambda fit: fit.score).pose, points[:, :3])
    for _ in range(12):
        partners = a_points.around(moved, 1)
        moved = points @ np.linalg.lstsq(points, partners)[0]
    share = _SAME_ON_OUTLINE if a.discs.is_curve else _SAME_ON_SURFACE
    return bool(np.median(lengths(moved - partners)) < share * a_points.reach(8))
