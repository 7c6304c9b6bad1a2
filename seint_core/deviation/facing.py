"""Where unmatched surface of two scans faces each other. That is a change; the rest of it is merely unseen."""

from typing import NamedTuple

import numpy as np

from seint_core.deviation.distance import SurfaceDistance
from seint_core.registration.transforms import transform_points
from seint_core.surfaces import Nearest, ScanCloud
from seint_core.surfaces.arrays import connected, group_maxima, neighbours, tree_of, voxels
from seint_core.surfaces.discs import CURVE_PATCH, PATCH

# In RMS radii: unmatched surface is thinned to points this far apart, unless the scan is sparser.
_SPACING = 0.01
# Two scans' outliers meet now and then, but not over this many patches.
_MIN_PATCHES = 0.5


class Unmatched(NamedTuple):
    """One shape's surface that the other does not match, thinned out.

    Attributes:
        points: (n, 3) in its own frame.
        places, feet: (n, 3) the same, and the nearest places on the other shape, in A's coordinates.
        nearest: The other shape, as seen from each.
        pieces: (n,) a label for each connected piece.
        masses: (n,) how many of the scan's witnesses each stands for.
    """

    distance: SurfaceDistance
    is_unmatched: np.ndarray
    points: np.ndarray
    places: np.ndarray
    feet: np.ndarray
    nearest: Nearest
    pieces: np.ndarray
    masses: np.ndarray

    @classmethod
    def of(cls, distance: SurfaceDistance, is_unmatched: np.ndarray, gap: float) -> "Unmatched":
        own = distance.own
        points = own.probes.points[own.witnesses[is_unmatched[own.witnesses]]]
        first, voxel = voxels(points, max(_SPACING, gap / distance.size / 2))
        points, masses = points[first], np.bincount(voxel, minlength=len(first))
        there = transform_points(distance.onto, points)
        nearest = distance.other.nearest(there)
        places = transform_points(distance.out, points)
        feet = transform_points(distance.reversed.out, there - nearest.offsets)
        pieces = connected(points, max(2 * _SPACING, gap / distance.size / 2))
        return cls(distance, is_unmatched, points, places, feet, nearest, pieces, masses)

    @property
    def heights(self) -> np.ndarray:
        """(n,) how far each point is from the other shape, in A's unit."""
        return self.nearest.distances * self.distance.other_size

    def faced(self, facing: np.ndarray) -> np.ndarray:
        """(n,) the share of each point's piece that is among those `facing`; 0 if they are very few."""
        own, masses = self.distance.own, np.zeros(len(self.points))
        masses[facing] = self.masses[facing]
        faced, whole = np.bincount(self.pieces, masses), np.bincount(self.pieces, self.masses)
        least = _MIN_PATCHES * (CURVE_PATCH if isinstance(own, ScanCloud) and own.discs.is_curve else PATCH)
        return (faced / whole * (faced >= least))[self.pieces]

    def rims(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n,) for the pieces of the `chosen` points: whether they adjoin matched surface, and fork there.

        Where a change begins, both scans go on. Where unseen surface begins, the other scan stops.
        """
        indices = np.flatnonzero(chosen)
        beside = self.distance.own.around(self.points[indices], PATCH)
        rim = indices[~self.is_unmatched[beside].all(axis=1)]
        stops = self.distance.other.are_on_border(self.nearest.elements[rim])
        count = self.pieces.max(initial=0) + 1
        whole, stopped = (np.bincount(self.pieces[rim], weights, count) for weights in (None, stops))
        return (whole > 0)[self.pieces], (stopped < whole / 2)[self.pieces]


class Facing:
    """The changes between two scans.

    A change is a piece of unmatched surface that faces unmatched surface of the other shape, and forks from the
    rest. The two sides of an ear, each seen by one scan, face each other too, but they do not fork.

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
        heights = [side.heights[ends] for side, ends in zip(sides, pairs.T, strict=True)]
        changes, kept, detached = [], [], []
        for side, ends, opposite in zip(sides, pairs.T, heights[::-1], strict=True):
            faced = side.faced(ends)
            is_attached, forks = side.rims((faced > 0) & (side.heights < 2 * gap))
            changes.append(forks)
            # What faces a change from much farther off than it is high lies behind a wall.
            tops = group_maxima(side.heights, side.pieces, len(side.pieces))[side.pieces]
            kept.append(forks[ends] & (opposite < 2 * tops[ends]))
            detached.append(((faced > 0.5) & ~is_attached)[ends])
        # A piece that adjoins nothing, such as a step seen from above, must face another like it.
        pairs = pairs[kept[0] | kept[1] | (detached[0] & detached[1])]
        for change, ends in zip(changes, pairs.T, strict=True):
            change[ends] = True
        self._trees = [tree_of(side.places[change]) for side, change in zip(sides, changes, strict=True)]

    def _pairs(self, own: Unmatched, other: Unmatched) -> np.ndarray:
        """(k, 2) indices of points of `own`, and of the points of `other` at their feet."""
        over = np.flatnonzero(~own.nearest.past_border)
        apart, partners = neighbours(
            tree_of(other.places), own.feet[over], 1, distance_upper_bound=self._reach
        )
        return np.column_stack([over, partners])[np.isfinite(apart)]

    def holds(self, side: int, places: np.ndarray) -> np.ndarray:
        """Which of these places on shape 0 or 1, in A's coordinates, belong to a change."""
        return np.isfinite(neighbours(self._trees[side], places, 1, distance_upper_bound=self._reach)[0])
