"""What the coarseness of facets, or of a scan's discs, adds to the tolerance of the points near them."""

import numpy as np

from seint_core.deviation.distance import Distances, SurfaceDistance
from seint_core.registration.transforms import transform_points
from seint_core.surfaces import Mesh, Probes, ScanCloud
from seint_core.surfaces.arrays import dots, lengths
from seint_core.surfaces.curves import MAX_ALLOWANCE
from seint_core.surfaces.discs import PATCH
from seint_core.surfaces.triangle_tree import TriangleTree

# A surface passes within this many RMS heights of a plane that was fitted to it.
_HEIGHTS = 3
# A smooth patch is cut alike in both meshes if this much of it lies on the other, to this share of its sag.
_ALIKE = 0.7
_EXACTLY = 0.02


def disc_allowances(
    distance: SurfaceDistance, points: np.ndarray | None, read: Distances, base: float
) -> np.ndarray:
    """(n,) how far a scan's discs may lie from the surface near each point, where that matters.

    At an edge, or where the sampling is sparse, a single point may miss every disc. A whole patch does not,
    which can be told if `read` is of all the probes, at these `points`.
    """
    own, other, apart = distance.own, distance.other, np.abs(read.values)
    allowances = np.zeros(len(apart))
    if not isinstance(other, ScanCloud):
        return allowances
    beyond = np.flatnonzero((apart > base) & (apart < base + other.gap * distance.other_size))
    discs = other.discs.patches(read.elements[beyond])
    tight, loose = (_HEIGHTS * distance.other_size * rms for rms in (discs.residuals, discs.thickness))
    if points is not None and own.is_scan:
        loose = np.maximum(loose, discs.radii * distance.other_size)
        tight = np.maximum(tight, distance.other_size * np.maximum(_HEIGHTS * other.misfit, discs.thickness))
        between = np.flatnonzero((apart[beyond] > base + tight) & (apart[beyond] <= base + loose))
        medians = np.median(apart[own.around(points[beyond[between]], PATCH)], axis=1)
        stands_off = between[medians > base + tight[between]]
        loose[stands_off] = tight[stands_off]
    allowances[beyond] = loose
    return allowances


class Arcs:
    """The slivers between a mesh's facets and the curves that they stand for. A deviation within one is excused.

    Args:
        values: The deviation at `probes`, which shows the curves that are cut alike in both shapes.
    """

    def __init__(self, distance: SurfaceDistance, probes: Probes, values: np.ndarray) -> None:
        assert isinstance(distance.own, Mesh)
        self._distance, self._mesh = distance, distance.own
        curves, faces = self._mesh.curves, np.asarray(probes.faces)
        patches, sags = curves.patches[curves.facets], curves.largest(faces)
        is_exact = np.abs(values) / distance.size < _EXACTLY * sags + distance.own.rounding
        excess = np.bincount(patches[faces], probes.shares * sags * (is_exact - _ALIKE), len(curves.patches))
        is_curved = curves.largest(np.arange(len(patches))) > 0
        self._faces = np.flatnonzero(is_curved & (excess[patches] <= 0))
        self._tree = None
        if len(self._faces):
            self._tree = TriangleTree(self._mesh.vertices, self._mesh.faces[self._faces])

    def allowances(self, places: np.ndarray, base: float) -> np.ndarray:
        """(n,) the thickness of the sliver that holds each of these places in A's coordinates, or 0."""
        if self._tree is None:
            return np.zeros(len(places))
        size, points = self._distance.size, self._distance.back(places)
        faces, feet = self._tree.closest(points)
        faces, offsets = self._faces[faces], points - feet
        above, below = self._mesh.curves.heights(faces, feet)
        heights, apart, margin = dots(offsets, self._mesh.normals[faces]), lengths(offsets), base / size / 2
        on_its_side = np.maximum(above * (heights > -margin), below * (heights < margin))
        return np.where(apart <= on_its_side + margin, on_its_side * size, 0)


def facet_allowances(
    distance: SurfaceDistance, points: np.ndarray, values: np.ndarray, arcs: list[Arcs], base: float
) -> np.ndarray:
    """(n,) for the points beyond the base: the slivers, of either mesh, that the way to the other lies in."""
    allowances = np.zeros(len(points))
    beyond = np.flatnonzero(could_be_facets(distance, values, base))
    there, nearest = distance.nearest(points[beyond])
    halfway = transform_points(distance.reversed.out, there - nearest.offsets / 2)
    allowances[beyond] = np.max([mesh.allowances(halfway, base) for mesh in arcs], axis=0)
    return allowances


def could_be_facets(distance: SurfaceDistance, values: np.ndarray, base: float) -> np.ndarray:
    return (np.abs(values) > base) & (np.abs(values) <= base + MAX_ALLOWANCE * distance.size)
