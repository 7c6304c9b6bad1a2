"""A cloud: either points that each count, or samples of a surface that runs on between them."""

import numpy as np

from seint_core.parallel import cached_property
from seint_core.surfaces import borders
from seint_core.surfaces.arrays import (
    group_means,
    lengths,
    neighbours,
    spread,
    tree_of,
    voxels,
)
from seint_core.surfaces.base import Nearest, Surface
from seint_core.surfaces.discs import PATCH, DiscGrid, Discs, fit_patches
from seint_core.surfaces.points import DistinctPoints

# A denser scan is thinned to about this many discs. All its points are still measured.
_MAX_DISCS = 250_000
_MIN_PATCHES = 64
# A patch this narrow for its length holds one of a scanner's lines. Few may, since those have no normal.
_LINE = 0.35
_MAX_LINES = 0.15
# Of a wide patch's radius. With more than both, it is a blob of noise.
_MAX_THICKNESS = 0.15
_MAX_RESIDUAL = 0.05
# At an edge or on a thin wall, the nearest disc may be on another face. So many more are tried for a point
# that is still so many standard deviations off.
_DISCS_TRIED = (6, 4), (32, 8)


class Cloud(Surface):
    """Either kind.

    Attributes:
        rows: For each point of the shape, its index in `vertices`; -1 if it has no weight.
    """

    def __init__(self, cloud: DistinctPoints, seed: int, core: np.ndarray) -> None:
        super().__init__(cloud.shape, seed)
        self._set_frame(core)
        self.vertices, self.rows = self.into_frame(cloud.points), cloud.rows

    @cached_property
    def sketch(self) -> DiscGrid:
        return DiscGrid(self.points(2048), self.normals_at(2048))


class PointSet(Cloud):
    """Atoms, landmarks or a lattice: there is nothing between the points."""

    def __init__(self, cloud: DistinctPoints, seed: int) -> None:
        super().__init__(cloud, seed, cloud.points)
        self._tree = tree_of(self.vertices)

    def nearest(self, points: np.ndarray) -> Nearest:
        nearest = neighbours(self._tree, points, 1)[1]
        offsets = points - self.vertices.take(nearest, axis=0)
        return Nearest.of(offsets, np.zeros_like(points), nearest, np.zeros(len(points), dtype=bool))


class ScanCloud(Cloud):
    """Samples of a surface or a curve. Isolated points are measured, but bear on nothing else.

    Attributes:
        discs: The surface between the points.
        isolated: (n,) which points are far from the rest, or `repeated`: many returns at one spot.
    """

    is_scan = True

    def __init__(self, cloud: DistinctPoints, seed: int, *, is_partial: bool = False) -> None:
        """`is_partial`: take it to have a border, though none shows."""
        self.isolated, self.repeated = cloud.isolated, cloud.repeated
        self._declared_partial = is_partial
        core = np.flatnonzero(~self.isolated)
        super().__init__(cloud, seed, cloud.points.take(core, axis=0))
        centres = self.vertices.take(core, axis=0)
        is_curve, spacing = _sampling(cloud, self.points(128) * self.radius + self.centre)
        if spacing:
            first, voxel = voxels(centres, spacing / self.radius)
            core, centres = core[first], group_means(centres, voxel)
        self.discs = Discs(centres, is_curve)
        self._is_thinned = bool(spacing)
        self.witnesses, self._witness_tree = core, self.discs.tree

    def _sampling_weights(self) -> np.ndarray:
        return ~self.isolated

    def nearest(self, points: np.ndarray) -> Nearest:
        return self.discs.nearest(points, self.discs.locate(points)[:, None])

    def closest(self, points: np.ndarray) -> Nearest:
        nearest = self.nearest(points)
        for count, sigmas in _DISCS_TRIED:
            is_off = (nearest.distances > sigmas * self.noise) & (nearest.distances < self.gap)
            unsure = np.flatnonzero(is_off)
            around = neighbours(self.discs.tree, points[unsure], min(count, len(self.discs.centres)))[1]
            better = self.discs.nearest(points[unsure], around)
            nearest.distances[unsure], nearest.directions[unsure] = better.distances, better.directions
        return nearest

    def normals_at(self, count: int) -> np.ndarray:
        axes = self.discs.patches(self._sample_discs[:count]).axes
        return np.zeros_like(axes) if self.discs.is_curve else axes

    @cached_property
    def _sample_discs(self) -> np.ndarray:
        if not self._is_thinned:
            return np.searchsorted(self.witnesses, self.sample)
        return self.discs.locate(self.vertices[self.sample])

    @cached_property
    def noise(self) -> float:
        points = self.points(384)
        heights = self.discs.nearest(points, neighbours(self.discs.tree, points, [2])[1]).distances
        # Gaussian noise leaves a third within 0.43 deviations. On a thin wall, up to half meet the wrong side.
        return float(np.quantile(heights, 1 / 3)) / 0.43

    @cached_property
    def misfit(self) -> float:
        """How far from their neighbours' discs the worst twentieth of its points are. On a sparse scan, that is far."""
        points = self.points(256)
        around = neighbours(self.discs.tree, points, list(range(2, min(8, len(self.discs.centres)))))[1]
        return float(np.quantile(self.discs.nearest(points, around).distances, 0.95))

    def coarseness(self, elements: np.ndarray) -> np.ndarray:
        return self.discs.patches(elements).residuals

    @property
    def gap(self) -> float:
        return self.discs.gap

    def gaps(self, probes: np.ndarray) -> np.ndarray:
        discs = self.discs.locate(self.vertices[probes])
        return self.discs.radii(self.discs.patches(discs))

    @cached_property
    def is_partial(self) -> bool:
        return self._declared_partial or borders.has_long_border(self.discs, self.noise)

    @cached_property
    def has_border(self) -> bool:
        return self.is_partial or borders.has_any_border(self.discs, self.noise)

    def are_on_border(self, elements: np.ndarray) -> np.ndarray:
        return borders.are_on_border(self.discs, elements)


def _sampling(cloud: DistinctPoints, places: np.ndarray) -> tuple[bool, float]:
    """Whether the points sample a curve; and the spacing to thin them to, or 0 if they serve as they are.

    A patch must be wide enough to span several of a scanner's lines, and to lie flat despite the noise.
    """
    count = len(cloud.points)
    size = max(PATCH, PATCH * count // _MAX_DISCS)
    best, least = 0.0, np.inf
    while True:
        wide = cloud.around(places, min(3 * size, count))
        _, width, length = spread(wide[:, :size]).deviations.T
        lines, can_grow = (width < _LINE * length).mean(), 2 * _MIN_PATCHES * size <= count
        if cloud.shape.dimension == 2 or (lines > 0.5 and (cloud.dimension == 2 or not can_grow)):
            return True, 0.0
        # A thin wall is thick too, but its faces are far flatter than any plane through noise.
        fitted = fit_patches(wide[:, :: size // PATCH])
        thickness, residual = np.median([fitted.thickness, fitted.residuals] / fitted.radii, axis=1)
        if thickness > least:
            return False, best
        # A patch of 12 is about two spacings in radius.
        best = float(np.median(lengths(wide[:, size - 1] - wide[:, 0]))) / 2 if size > PATCH else 0.0
        is_flat = thickness < _MAX_THICKNESS or residual < _MAX_RESIDUAL
        if (is_flat and lines < _MAX_LINES) or not can_grow:
            return False, best
        size, least = 2 * size, thickness if lines < _MAX_LINES else np.inf
