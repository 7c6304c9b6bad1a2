"""The default tolerance: the most that two records of one surface could differ by."""

from functools import cache
from typing import NamedTuple

import numpy as np

from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import carry, scales
from seint_core.comparison.poses.search import Fit
from seint_core.comparison.surfaces import Cloud, Mesh, Surface
from seint_core.comparison.surfaces.base import lengths, thinned
from seint_core.comparison.surfaces.folds import folds_of

# In RMS radii of A.
LEAST = 0.001
_MOST_FOR_ROUNDING = 0.01
_MOST_FOR_MESHES = 0.03
_MOST_FOR_CLOUDS = 0.12
# Gaussian noise stays within this many standard deviations, even at a million points.
_SIGMAS = 6


class Tolerance(NamedTuple):
    """An amount in RMS radii of A, and what most of it allows for."""

    amount: float
    reason: str


class Tolerances:
    """A share of the size, plus what rounding, facets and noise explain in a given pose.

    Each allowance is held to what is seen: coarse facets excuse nothing where both files have the
    same ones, nor does roughness that both share.
    """

    def __init__(self, a: Surface, b: Surface) -> None:
        self._a, self._b = a, b
        self._same_triangles = are_cut_alike(a, b)
        # A sparse scan's points lie further apart than that cap, and its discs further off.
        fewest = min((len(own.vertices) for own in (a, b) if isinstance(own, Cloud)), default=np.inf)
        self._most_for_clouds = max(_MOST_FOR_CLOUDS, 4 / fewest**0.5)
        self._folds = cache(folds_of)
        self.of = cache(self._of)

    def _of(self, fit: Fit, refaceted: bool = False) -> Tolerance:
        """`refaceted`: the pose lays triangles onto other triangles than their own copies."""
        gauges, radius = Gauge.both(self._a, self._b, fit.pose), self._a.radius
        alike = self._same_triangles and not refaceted
        facets = 0.0 if alike else sum(map(self._chord_error, gauges)) / radius
        noise = 10 * float(np.median(fit.distances))
        if noise > LEAST / 100:
            smoother, rougher = sorted(self._roughness(gauge) / radius for gauge in gauges)
            noise = min(noise, rougher - alike * smoother)
        scatter = (max(map(_noise, gauges)) + min(map(_coarseness, gauges))) / radius
        rounding = sum(map(_rounding, gauges)) / radius
        parts = [
            Tolerance(LEAST, "the size of the shapes"),
            Tolerance(min(rounding, _MOST_FOR_ROUNDING), "the rounding of the coordinates"),
            Tolerance(min(max(facets, noise), _MOST_FOR_MESHES), "the coarseness of the triangles"),
            Tolerance(min(scatter, self._most_for_clouds), "the scatter of the points"),
        ]
        return Tolerance(sum(part.amount for part in parts), max(parts).reason)

    def _chord_error(self, gauge: Gauge) -> float:
        """How far flat facets may lie from the curved surface they stand for."""
        if not isinstance(gauge.own, Mesh) or not (folds := self._folds(gauge.own)).chords.any():
            return 0.0
        chords, gaps = folds.chords * gauge.size, gauge.distances(folds.middles)
        # After a local edit, most curved facets still lie on the other surface.
        if chords @ (gaps > 0.03 * chords + LEAST / 100 * gauge.size) < 0.3 * chords.sum():
            return 0.0
        explained = np.maximum(1.5 * chords, 1.2 * folds.sags * gauge.size)
        return float(np.quantile(np.minimum(explained, 7.5 * gaps), 0.995))

    def _roughness(self, gauge: Gauge) -> float:
        return self._folds(gauge.own).roughness * gauge.size if isinstance(gauge.own, Mesh) else 0.0


def are_cut_alike(a: Surface, b: Surface) -> bool:
    """Whether two meshes have as many vertices with each number of triangles, as copies do."""
    if a.faces is None or b.faces is None or len(a.faces) != len(b.faces):
        return False
    first, second = (np.bincount(np.bincount(faces.ravel())) for faces in (a.faces, b.faces))
    return np.array_equal(first, second)


def _rounding(gauge: Gauge) -> float:
    """Single precision is coarse far from the origin."""
    vertices = thinned(gauge.own.shape.vertices, 4096)
    largest = float(np.abs(vertices).max())
    # Whole numbers are exact in single precision without having been rounded to it.
    if largest < 1e38 and (vertices.astype(np.float32) == vertices).all() and (vertices % 1).any():
        return 2**-23 * largest / gauge.own.radius * gauge.size
    return 0.0


def _noise(gauge: Gauge) -> float:
    """How far a scan's points stray. Noise differs between neighbours; a change of shape moves both."""
    from scipy.spatial import KDTree

    if not (isinstance(cloud := gauge.own, Cloud) and cloud.sampled):
        return 0.0
    points = carry(gauge.onto, thinned(cloud.vertices, 30_000))
    distances, directions = gauge.other.nearest(points)
    offsets = distances[:, None] * directions
    feet = points - offsets
    neighbours = KDTree(feet).query(thinned(feet, 2048), [2])[1][:, 0]
    # For Gaussian noise, the median of this difference is 0.95 standard deviations.
    spread = np.median(lengths(thinned(offsets, 2048) - offsets[neighbours]))
    # Unlike shapes give a spread too, so it is held to what the cloud shows by itself. That falls short
    # of the noise once the noise is as wide as the spacing, when the scatter nears half the spacing.
    scatter = np.median(cloud.scatter)
    most = scatter * (1.5 + 30 * (scatter / cloud.reach(1)) ** 2)
    return _SIGMAS * float(min(spread / scales(gauge.onto), most)) * gauge.size


def _coarseness(gauge: Gauge) -> float:
    """How far a scan's discs may lie from the surface. Only the finer of two scans need be allowed for."""
    if not (isinstance(gauge.own, Cloud) and gauge.own.sampled):
        return 0.0
    return 1.5 * float(np.quantile(gauge.own.scatter, 0.998)) * gauge.size
