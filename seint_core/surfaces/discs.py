"""A surface known only at points: a small disc (a surfel) stands at each, or a short segment on a curve."""

import itertools
from typing import NamedTuple

import numpy as np

from seint_core.surfaces.arrays import cross, dots, lengths, neighbours, spread, thinned, tree_of, unit
from seint_core.surfaces.base import Nearest

# A disc is fitted to this many points, its own included, and a segment to five.
PATCH = 12
CURVE_PATCH = 5
# A disc's radius over its patch's. Random samples seldom leave a wider gap, even at a sharp corner.
GAP = 1.5
# In patch radii. A thicker patch straddles an edge or a thin wall, and points this near a plane lie on it.
_THICK = 0.1
_ON_PLANE = 0.15
_PLANES_TRIED = np.array(list(itertools.combinations(range(1, 6), 2)))
# A far point is over a disc within this slope of its axis, which allows for the error of the normal.
_CONE = 0.3
# In RMS radii. From farther off, the exact nearest centre costs ten times as much and tells little more.
_AFAR = 0.15
_FEW = 2048
_BLOCK = 16_384

_GRID_CELLS = 60_000
_GRID_MARGIN = 0.4


class Patches(NamedTuple):
    """What was fitted round each of n points.

    Attributes:
        axes: (n, 3) the normal; on a curve, the tangent.
        radii: (n,) to the patch's farthest point.
        thickness: (n,) the RMS distance of all the patch's points from its best plane.
        residuals: (n,) the same for those on the centre's own face, where it straddles an edge or a wall.
    """

    axes: np.ndarray
    radii: np.ndarray
    thickness: np.ndarray
    residuals: np.ndarray

    @property
    def is_plain(self) -> np.ndarray:
        return self.thickness <= _THICK * self.radii


def fit_patches(groups: np.ndarray, is_curve: bool = False) -> Patches:
    """To (n, k, 3) groups, each a point and then its neighbours from the nearest out."""
    groups = groups - groups[:, :1]
    radii = lengths(groups[:, -1])
    if is_curve:
        deviations, tangents = spread(groups, axis=2)
        thickness = lengths(deviations[:, :2])
        return Patches(tangents, radii, thickness, thickness)
    deviations, normals = spread(groups)
    thickness, residuals = deviations[:, 0], deviations[:, 0].copy()
    thick = np.flatnonzero(thickness > _THICK * radii)
    if len(thick) and groups.shape[1] > _PLANES_TRIED.max():
        own_face = spread(groups[thick], _on_own_face(groups[thick], _ON_PLANE * radii[thick]))
        # Some plane always fits half of a noisy patch better, but not by this much.
        better = own_face.deviations[:, 0] < thickness[thick] / 3
        normals[thick[better]] = own_face.axis[better]
        residuals[thick[better]] = own_face.deviations[better, 0]
    return Patches(normals, radii, thickness, residuals)


def _on_own_face(groups: np.ndarray, within: np.ndarray) -> np.ndarray:
    """(n, k) which points lie on the plane through the first that holds the most."""
    normals = unit(cross(groups[:, _PLANES_TRIED[:, 0]], groups[:, _PLANES_TRIED[:, 1]]))
    heights = np.abs(normals @ groups.swapaxes(1, 2)) / within[:, None, None]
    # Three points in a line span no plane.
    costs = heights.clip(max=1).sum(axis=2) + groups.shape[1] * ~normals.any(axis=2)
    return (heights[np.arange(len(groups)), costs.argmin(axis=1)] < 1).astype(float)


def offsets_from_discs(
    offsets: np.ndarray, axes: np.ndarray, radii: np.ndarray, spacing: float, is_curve: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """From offsets to the discs' centres, those to the discs; and which points lie over no centre."""
    on_axis = axes * dots(offsets, axes)[..., None]
    along, across = (on_axis, offsets - on_axis) if is_curve else (offsets - on_axis, on_axis)
    aside = lengths(along)
    covered = np.minimum(1, radii / (aside + 1e-300))
    return offsets - along * covered[..., None], aside > np.maximum(spacing, _CONE * lengths(across))


class Discs:
    """One at each of (n, 3) `centres`. A disc is fitted when first needed: a search for the pose needs few."""

    def __init__(self, centres: np.ndarray, is_curve: bool) -> None:
        self.centres, self.is_curve = centres, is_curve
        self.tree = tree_of(centres)
        self._count = min(CURVE_PATCH if is_curve else PATCH, len(centres))
        self._table = np.zeros((len(centres), 6))
        self._is_fitted = np.zeros(len(centres), dtype=bool)
        self._few = thinned(np.arange(len(centres)), _FEW)
        self._few_tree = tree_of(centres[self._few])
        self.gap = GAP * float(np.median(neighbours(self.tree, thinned(centres, 256), [self._count])[0]))

    def locate(self, points: np.ndarray) -> np.ndarray:
        """(n,) the disc whose centre is nearest each point; from afar, the nearest of a few."""
        distances, discs = neighbours(self.tree, points, 1, distance_upper_bound=_AFAR)
        afar = np.isinf(distances)
        discs[afar] = self._few[neighbours(self._few_tree, points[afar], 1)[1]]
        return discs

    def patches(self, discs: np.ndarray) -> Patches:
        missing = np.unique(discs[~self._is_fitted[discs]])
        for start in range(0, len(missing), _BLOCK):
            block = missing[start : start + _BLOCK]
            around = neighbours(self.tree, self.centres[block], self._count)[1]
            self._table[block] = np.column_stack(
                fit_patches(self.centres.take(around, axis=0), self.is_curve)
            )
            self._is_fitted[block] = True
        rows = self._table.take(discs, axis=0)
        return Patches(rows[..., :3], rows[..., 3], rows[..., 4], rows[..., 5])

    def radii(self, patches: Patches) -> np.ndarray:
        """A stray point's neighbours are far away, and its disc must not cover the gap."""
        return (GAP * patches.radii).clip(self.gap, 3 * self.gap)

    def nearest(self, points: np.ndarray, discs: np.ndarray) -> Nearest:
        """From each point to the nearest of the (n, k) discs that are given for it."""
        patches = self.patches(discs)
        offsets = points[:, None] - self.centres.take(discs, axis=0)
        offsets, past_border = offsets_from_discs(
            offsets, patches.axes, self.radii(patches), self.gap / GAP / 2, self.is_curve
        )
        best = (
            (slice(None), 0) if discs.shape[1] == 1 else (np.arange(len(discs)), lengths(offsets).argmin(1))
        )
        normals = np.zeros_like(points) if self.is_curve else patches.axes[best]
        return Nearest.of(offsets[best], normals, discs[best], past_border[best])


class DiscGrid:
    """Looks the nearest disc up in a table, so that thousands of poses can be tried.

    A centre whose normal is zero is a bare point.
    """

    def __init__(self, centres: np.ndarray, normals: np.ndarray) -> None:
        from scipy.ndimage import distance_transform_edt

        # A few stray points must not stretch the grid.
        low, high = np.quantile(centres, [0.002, 0.998], axis=0)
        self._corner = low - _GRID_MARGIN
        extent = high + _GRID_MARGIN - self._corner
        self._side = (extent.prod() / _GRID_CELLS) ** (1 / 3)
        self._counts = np.ceil(extent / self._side).astype(int)
        owners = np.full(self._counts, -1)
        owners.ravel()[self._cells(centres)] = np.arange(len(centres))
        closest = distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
        self._owners = owners[tuple(closest)].ravel()
        self._centres, self._normals = centres, normals
        self._radii = np.where(normals.any(axis=1), 1.2 * self._side, 0)

    def _cells(self, points: np.ndarray) -> np.ndarray:
        cells = ((points - self._corner) / self._side).astype(np.int64)
        return np.ravel_multi_index(tuple(cells.T), self._counts, mode="clip")

    def nearest(self, points: np.ndarray) -> Nearest:
        discs = self._owners.take(self._cells(points))
        normals, radii = self._normals.take(discs, axis=0), self._radii.take(discs)
        offsets = points - self._centres.take(discs, axis=0)
        offsets, past_border = offsets_from_discs(offsets, normals, radii, 1.2 * self._side)
        return Nearest.of(offsets, normals, discs, past_border & (radii > 0))
