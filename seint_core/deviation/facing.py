"""Where unmatched surface of two scans faces each other. That is a change; the rest of it is merely unseen."""

from typing import NamedTuple

import numpy as np

from seint_core.deviation.distance import SurfaceDistance
from seint_core.registration.transforms import transform_points
from seint_core.surfaces import ScanCloud, Surface
from seint_core.surfaces.arrays import connected, neighbours, tree_of, voxels
from seint_core.surfaces.discs import CURVE_PATCH, PATCH

# In RMS radii: unmatched surface is thinned to points this far apart, unless the scan is sparser.
_SPACING = 0.01
# Two scans' outliers meet now and then, but not over this many patches.
_MIN_PATCHES = 0.5


class Unmatched(NamedTuple):
    """One shape's surface that the other does not match, thinned out, in A's coordinates.

    Attributes:
        points, feet: (n, 3); a foot is the nearest place on the other shape.
        is_over: (n,) whether the point lies over that, and not past its border.
        pieces: (n,) a label for each connected piece.
        masses: (n,) how many of the scan's witnesses each stands for.
    """

    points: np.ndarray
    feet: np.ndarray
    is_over: np.ndarray
    pieces: np.ndarray
    masses: np.ndarray

    @classmethod
    def of(cls, distance: SurfaceDistance, unmatched: np.ndarray, gap: float) -> "Unmatched":
        own = distance.own
        points = own.probes.points[own.witnesses[unmatched[own.witnesses]]]
        first, voxel = voxels(points, max(_SPACING, gap / distance.size / 3))
        there, nearest = distance.nearest(points[first])
        places = transform_points(distance.out, points[first])
        feet = transform_points(distance.reversed.out, there - nearest.offsets)
        pieces = connected(points[first], max(2 * _SPACING, gap / distance.size / 2))
        return cls(places, feet, ~nearest.past_border, pieces, np.bincount(voxel, minlength=len(first)))


class Facing:
    """The changes between two scans.

    A change is a piece of unmatched surface, most of which faces unmatched surface of the other shape. What a
    scan did not reach may face some too, across a gap or a wall, but runs on far beyond that.

    Args:
        unmatched: For A and for B, which probes are so.
    """

    def __init__(
        self, distances: tuple[SurfaceDistance, SurfaceDistance], unmatched: list[np.ndarray]
    ) -> None:
        gap = max(distance.own.gap * distance.size for distance in distances)
        self._reach = max(gap / 2, 2 * _SPACING * distances[0].size)
        sides = [Unmatched.of(*side, gap) for side in zip(distances, unmatched, strict=True)]
        pairs = np.concatenate([self._pairs(*sides), self._pairs(*sides[::-1])[:, ::-1]])
        changes = [
            _mostly(side, ends, distance.own)
            for side, ends, distance in zip(sides, pairs.T, distances, strict=True)
        ]
        pairs = pairs[changes[0][pairs[:, 0]] | changes[1][pairs[:, 1]]]
        for change, ends in zip(changes, pairs.T, strict=True):
            change[ends] = True
        self._trees = [tree_of(side.points[change]) for side, change in zip(sides, changes, strict=True)]

    def _pairs(self, own: Unmatched, other: Unmatched) -> np.ndarray:
        """(k, 2) indices of points of `own`, and of the points of `other` at their feet."""
        over = np.flatnonzero(own.is_over)
        apart, partners = neighbours(
            tree_of(other.points), own.feet[over], 1, distance_upper_bound=self._reach
        )
        return np.column_stack([over, partners])[np.isfinite(apart)]

    def holds(self, side: int, places: np.ndarray) -> np.ndarray:
        """Which of these places on shape 0 or 1, in A's coordinates, belong to a change."""
        return np.isfinite(neighbours(self._trees[side], places, 1, distance_upper_bound=self._reach)[0])


def _mostly(side: Unmatched, facing: np.ndarray, own: Surface) -> np.ndarray:
    """(n,) which points lie in a piece that is mostly among those `facing`."""
    masses = np.zeros(len(side.points))
    masses[facing] = side.masses[facing]
    faced, whole = np.bincount(side.pieces, masses), np.bincount(side.pieces, side.masses)
    least = _MIN_PATCHES * (CURVE_PATCH if isinstance(own, ScanCloud) and own.discs.is_curve else PATCH)
    return ((faced > whole / 2) & (faced >= least))[side.pieces]
