"""A surface known only at points: a small disc stands at each."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.surfaces.base import Nearest, lengths

_CELLS = 110_000
_MARGIN = 0.4


@dataclass(frozen=True, eq=False)
class Discs:
    """(n, 3) centres and unit normals, and (n,) radii. A radius of zero is a bare point."""

    centres: np.ndarray
    normals: np.ndarray
    radii: np.ndarray

    def nearest(self, points: np.ndarray, discs: np.ndarray) -> Nearest:
        """From each point to the disc whose index is given for it."""
        normals = self.normals.take(discs, axis=0)
        offsets = points - self.centres.take(discs, axis=0)
        along = offsets - normals * np.einsum("ij,ij->i", offsets, normals)[:, None]
        covered = np.minimum(1, self.radii.take(discs) / (lengths(along) + 1e-30))
        return Nearest.of(offsets - along * covered[:, None], normals)


class DiscGrid:
    """Looks the nearest disc up in a table, so that thousands of poses can be tried."""

    def __init__(self, centres: np.ndarray, normals: np.ndarray) -> None:
        from scipy.ndimage import distance_transform_edt

        # A few stray points must not stretch the grid.
        low, high = np.quantile(centres, [0.002, 0.998], axis=0)
        self._corner = low - _MARGIN
        extent = high + _MARGIN - self._corner
        self._side = (extent.prod() / _CELLS) ** (1 / 3)
        self._counts = np.ceil(extent / self._side).astype(int)
        owners = np.full(self._counts, -1)
        owners.ravel()[self._cells(centres)] = np.arange(len(centres))
        closest = distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
        self._owners = owners[tuple(closest)].ravel()
        self._discs = Discs(centres, normals, np.where(normals.any(axis=1), 1.2 * self._side, 0))

    def _cells(self, points: np.ndarray) -> np.ndarray:
        boxes = ((points - self._corner) / self._side).astype(np.int64)
        return np.ravel_multi_index(tuple(boxes.T), self._counts, mode="clip")

    def nearest(self, points: np.ndarray) -> Nearest:
        return self._discs.nearest(points, self._owners.take(self._cells(points)))
