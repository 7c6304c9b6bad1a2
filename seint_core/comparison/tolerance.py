"""The default tolerance: the most that two records of one surface could differ by."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from seint_core.comparison.matrices import carry, scales
from seint_core.comparison.poses.search import Fit
from seint_core.comparison.surfaces import Cloud, Mesh, Surface
from seint_core.comparison.surfaces.base import lengths

# All in RMS radii of A.
LEAST = 0.001
_MOST_FOR_MESHES = 0.03
_MOST_FOR_CLOUDS = 0.15

# A sharper fold is an edge of the design. A 12-sided prism is a coarse cylinder; an octagon is itself.
_GENTLE = np.radians(32)
_FOLDS = 30_000
# Gaussian noise stays within this many deviations, even at a million points.
_SIGMAS = 6


class Allowance(NamedTuple):
    """A part of the tolerance, in RMS radii of A, and what it allows for."""

    amount: float
    reason: str


def default_tolerance(a: "Resolution", b: "Resolution", fit: Fit) -> Allowance:
    """A share of the size, plus what rounding, triangles, noise and gaps between points explain.

    Coarseness excuses nothing when both files have the same triangles, nor roughness when they agree.
    """
    typical = float(np.median(fit.distances))
    same_triangles = a.is_cut_like(b)
    sizes = [(a, 1.0, np.linalg.inv(fit.pose)), (b, float(scales(fit.pose)), fit.pose)]
    facets = sum(
        size * own.chord_error
        for (own, size, onto), other in zip(sizes, (b, a), strict=True)
        if not same_triangles and own.departs_from(other.surface, onto)
    )
    noise = 10 * typical
    if noise > LEAST / 100:
        smoother, rougher = sorted(size * own.roughness for own, size, _ in sizes)
        noise = min(noise, rougher - same_triangles * smoother)
    scatter = max(
        size * own.scatter(other.surface, onto)
        for (own, size, onto), other in zip(sizes, (b, a), strict=True)
    )
    parts = [
        Allowance(LEAST, "the size of the shapes"),
        Allowance(sum(size * own.rounding for own, size, _ in sizes), "the rounding of the coordinates"),
        Allowance(min(max(facets, noise), _MOST_FOR_MESHES), "the coarseness of the triangles"),
        Allowance(min(scatter, _MOST_FOR_CLOUDS), "the scatter of the points"),
    ]
    return Allowance(sum(part.amount for part in parts), max(parts).reason)


class Resolution:
    """How finely one file records its surface, in its own RMS radii."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface

    @cached_property
    def rounding(self) -> float:
        """Single precision is coarse far from the origin."""
        vertices = self.surface.shape.vertices
        vertices = vertices[:: 1 + len(vertices) // _FOLDS]
        largest = np.abs(vertices).max()
        single = largest < 1e38 and (vertices.astype(np.float32) == vertices).all()
        # Whole numbers are exact in single precision without having been rounded to it.
        return (
            min(2**-23 * largest / self.surface.radius, 10 * LEAST) if single and (vertices % 1).any() else 0
        )

    def scatter(self, other: Surface, onto: np.ndarray) -> float:
        """How far a scan's points stray. Between two clouds, the gaps between the points count too."""
        from scipy.spatial import KDTree

        cloud = self.surface
        if not (isinstance(cloud, Cloud) and cloud.sampled):
            return 0.0
        if isinstance(other, Cloud):
            return 2 * float(np.quantile(cloud.scatter(), 0.998))
        # Noise differs between neighbours, while a change of shape carries them along together.
        points = carry(onto, cloud.vertices[:: 1 + len(cloud.vertices) // _FOLDS])
        distances, directions = other.nearest(points)
        offsets = distances[:, None] * directions
        feet = points - offsets
        some = slice(None, None, 1 + len(feet) // 2048)
        neighbours = KDTree(feet).query(feet[some], [2])[1][:, 0]
        return _SIGMAS * float(np.median(lengths(offsets[some] - offsets[neighbours])) / scales(onto))

    @cached_property
    def chord_error(self) -> float:
        """How far the flat triangles may lie from the curved surface they stand for."""
        errors = self._chords[1]
        return 1.5 * float(np.quantile(errors, 0.995)) if len(errors) else 0.0

    @cached_property
    def roughness(self) -> float:
        """The peaks of a scan's noise, which folds a surface both ways; a smooth one folds mostly one way."""
        _, angles, widths = self._folds
        if not len(angles):
            return 0.0
        inward, outward = np.quantile(angles * widths * (np.abs(angles) < 2 * _GENTLE), [0.25, 0.75])
        return 5 * max(0.0, min(-inward, outward))

    def is_cut_like(self, other: "Resolution") -> bool:
        """Whether both meshes have as many vertices with each number of triangles, as copies do."""
        first, second = self.surface.faces, other.surface.faces
        if first is None or second is None or len(first) != len(second):
            return False
        own, others = (np.bincount(np.bincount(faces.ravel())) for faces in (first, second))
        return np.array_equal(own, others)

    def departs_from(self, other: Surface, onto: np.ndarray) -> bool:
        """Whether its curved facets lie off the other surface. After a local edit, most still lie on it."""
        middles, errors = (values[:: 1 + len(values) // 1024] for values in self._chords)
        gaps = other.nearest(carry(onto, middles)).distances / scales(onto) if len(errors) else errors
        return bool(errors @ (gaps > 0.03 * errors + 1e-5) > 0.3 * errors.sum())

    @cached_property
    def _chords(self) -> tuple[np.ndarray, np.ndarray]:
        """The middles of the curved facets, and the height of the arc over each."""
        middles, angles, widths = self._folds
        curved = (np.abs(angles) > 1e-3) & (np.abs(angles) < _GENTLE)
        return middles[curved], np.abs(angles * widths)[curved] / 8

    @cached_property
    def _folds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """At a sample of edges: the middle and width of the narrower triangle, and the signed angle."""
        import igl

        mesh = self.surface
        if not isinstance(mesh, Mesh):
            return np.zeros((0, 3)), np.zeros(0), np.zeros(0)
        across = igl.triangle_triangle_adjacency(mesh.faces)[0].ravel()
        edges = np.flatnonzero(across > np.arange(len(across)) // 3)
        if len(edges) > _FOLDS:
            edges = np.random.default_rng(mesh.seed).choice(edges, _FOLDS)
        (first, corner), second = np.divmod(edges, 3), across[edges]
        along = mesh.vertices[mesh.faces[first, (corner + 1) % 3]] - mesh.vertices[mesh.faces[first, corner]]
        spans = np.maximum(lengths(along), 1e-30)
        sines = np.vecdot(np.cross(mesh.normals[first], mesh.normals[second]), along) / spans
        angles = np.arctan2(sines, np.vecdot(mesh.normals[first], mesh.normals[second]))
        narrower = np.where(mesh.areas[first] < mesh.areas[second], first, second)
        return mesh.vertices[mesh.faces[narrower]].mean(axis=1), angles, 2 * mesh.areas[narrower] / spans
