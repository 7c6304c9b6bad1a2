"""Which parts of a mesh a scan reached. The gaps between a scan's points are no deviation."""

import numpy as np

from seint_core.deviation.distance import SurfaceDistance
from seint_core.surfaces import Mesh, ScanCloud
from seint_core.surfaces.arrays import dots, neighbours, tree_of

# A point is on the far side of a wall from a witness if their normals' product is under this.
_OPPOSITE = -0.5
# If a scan saw both sides of a thin wall, one of this many witnesses is on the right side.
_TRIED = 16
# A point faces a triangle if the way to it is this near its normal. Those of a table top meet only an edge.
_SQUARELY = 0.9


class Witnesses:
    """Points of a scan, each of which vouches for the mesh round its foot, on its own side of a wall.

    Args:
        distance: From the mesh to the scan.
        chosen: (n,) which of the scan's probes may be witnesses.
        squarely: Whether to take only those that face the mesh.
    """

    def __init__(self, distance: SurfaceDistance, chosen: np.ndarray, *, squarely: bool = False) -> None:
        mesh, scan = distance.own, distance.other
        assert isinstance(mesh, Mesh)
        self._mesh, self._scan, self._ratio = mesh, scan, distance.other_size / distance.size
        probes = scan.witnesses
        if isinstance(scan, ScanCloud) and not squarely:
            # An isolated point that lies on the mesh is no stray. It vouches for every side of the speck that it hit.
            probes = np.append(probes, np.flatnonzero(scan.isolated & ~scan.repeated))
        probes = probes[chosen[probes]]
        there, nearest = distance.reversed.nearest(scan.probes.points[probes])
        kept = np.abs(dots(nearest.directions, mesh.normals[nearest.elements])) >= (
            _SQUARELY if squarely else 0
        )
        self._probes, self._normals = probes[kept], mesh.normals[nearest.elements[kept]]
        self._normals[np.flatnonzero(kept) >= chosen[scan.witnesses].sum()] = 0
        self._values = nearest.distances[kept] * distance.size
        self._tree = tree_of((there - nearest.offsets)[kept])

    def vouch(self, points: np.ndarray, faces: np.ndarray) -> np.ndarray:
        """(n,) the deviation of the witness for each of the mesh's points, or NaN if there is none."""
        values, normals = np.full(len(points), np.nan), self._mesh.normals
        usual, waiting = self._scan.gap * self._ratio, np.arange(len(points))
        for ranks in ([1], list(range(1, _TRIED + 1))) if len(self._probes) else ():
            apart, found = neighbours(self._tree, points[waiting], ranks, distance_upper_bound=3 * usual)
            any_near = np.isfinite(apart[:, 0])
            waiting, apart = waiting[any_near], apart[any_near]
            found = found[any_near].clip(max=len(self._probes) - 1)
            apart[dots(normals[faces[waiting], None], self._normals[found]) < _OPPOSITE] = np.inf
            best = np.arange(len(waiting)), apart.argmin(axis=1)
            apart, found = apart[best], found[best]
            reached = apart <= usual
            # Where the scan is sparser than usual, its gaps are wider.
            wide = np.flatnonzero(~reached & np.isfinite(apart))
            reached[wide] = apart[wide] <= self._scan.gaps(self._probes[found[wide]]) * self._ratio
            values[waiting[reached]] = self._values[found[reached]]
            waiting = waiting[np.isinf(apart)]
        return values
