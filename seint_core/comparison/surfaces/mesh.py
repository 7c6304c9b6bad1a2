"""A mesh, with exact closest points from libigl."""

from collections.abc import Sequence

import numpy as np

from seint_core.comparison.surfaces.base import Nearest, Probes, Surface, lengths, thinned, welded
from seint_core.comparison.surfaces.discs import DiscGrid
from seint_core.comparison.surfaces.winding import cone_volumes, facing_outward
from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.shapes.topology import is_closed

_EVEN_PROBES = 30_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_BLOCK = 262_144
# Nearer than this, in RMS radii, a point is on the surface but for rounding, and its side is of no interest.
_TOUCHING = 1e-5
# Keeps a ray from running exactly into an edge.
_ASKEW = np.array([0.0317, 0.0571, 0.0893])


class Mesh(Surface):
    """Its triangles face outward if it is closed.

    Attributes:
        areas: (m,).
        volume: None unless it is closed.
        normals: (m, 3) unit vectors; zero for a triangle without area.
    """

    faces: np.ndarray
    volume: float | None

    def __init__(self, shape: Shape, seed: int) -> None:
        import igl

        super().__init__(shape, seed)
        vertices, faces = welded(padded(shape.vertices), np.asarray(shape.faces))
        kept = np.flatnonzero((faces != np.roll(faces, 1, axis=1)).all(axis=1))
        kept = kept[np.argsort(faces[kept, 0], kind="stable")]
        self.faces, self.areas = faces[kept], shape.face_areas[kept]
        self._normalise(vertices)
        self.areas = self.areas / self.radius**2
        self.volume = None
        if shape.dimension == 3 and is_closed(Shape(vertices, self.faces)):
            self.faces = facing_outward(self.vertices, self.faces)
            volume = float(cone_volumes(self.vertices, self.faces).sum())
            # A sheet that is given once for each side has no border, and no inside either.
            self.closed = volume > 1e-9
            self.volume = volume if self.closed else None
        self.normals = igl.per_face_normals(self.vertices, self.faces, np.zeros(3))
        self._tree = igl.AABB()
        self._tree.init(self.vertices, self.faces)

    def _moments(self, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Integrated exactly, so they do not depend on how the surface is cut into triangles."""
        shares = self.areas / self.areas.sum()
        sums = sum(vertices.take(corner, axis=0) for corner in self.faces.T)
        masses = np.bincount(self.faces.ravel(), shares.repeat(3), len(vertices))
        second = (vertices.T * masses) @ vertices + (np.transpose(sums) * shares) @ sums
        return masses @ vertices / 3, second / 12

    @cached_property
    def probes(self) -> Probes:
        """Every vertex, the middle of every small triangle, and a lattice within every large or long one."""
        import igl

        shares = self.areas / self.areas.sum()
        spans = igl.edge_lengths(self.vertices, self.faces).max(axis=1)
        step = max(np.sqrt(self.areas.sum() / _EVEN_PROBES), spans.sum() / _EVEN_PROBES) * 2
        counts = np.maximum(shares * _EVEN_PROBES, spans / step).round().clip(1).astype(np.int64)
        faces = np.arange(len(counts)).repeat(counts)
        rank = np.arange(len(faces)) - (counts.cumsum() - counts)[faces]
        # Like triangles, as round a hole, must not all be probed at the same few places.
        shifts = np.random.default_rng(self.seed).uniform(0.1, 0.9, (2, len(counts)))
        shifts[:, counts == 1] = [[4 / 9], [0.5]]
        depth = np.sqrt((rank + shifts[0, faces]) / counts[faces])
        across = (rank * _GOLDEN_RATIO + shifts[1, faces]) % 1
        inner = self.within(faces, np.column_stack([1 - depth, depth * (1 - across), depth * across]))
        homes = np.full(len(self.vertices), -1)
        homes[self.faces] = np.arange(len(counts))[:, None]
        used = homes >= 0
        return Probes(
            np.concatenate([inner, self.vertices[used]]),
            np.concatenate([(shares / counts)[faces], np.zeros(used.sum())]),
            np.concatenate([faces, homes[used]]),
        )

    @cached_property
    def neighbours(self) -> np.ndarray:
        """(m, 3) the triangle across the edge that leaves each corner, or -1."""
        import igl

        return igl.triangle_triangle_adjacency(self.faces)[0].astype(np.int64, copy=False)

    def beyond_border(self, steps: Sequence[float]) -> np.ndarray:
        """Points that far past the border's edges, in the planes of their triangles."""
        faces, corners = thinned(np.argwhere(self.neighbours < 0), _EVEN_PROBES // len(steps)).T
        start, end = (self.vertices[self.faces[faces, (corners + i) % 3]] for i in (0, 1))
        outward = np.cross(end - start, self.normals[faces]) / (lengths(end - start)[:, None] + 1e-30)
        return np.concatenate([(start + end) / 2 + step * outward for step in steps])

    def within(self, faces: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The points of those triangles that have (n, 3) barycentric `weights`."""
        points = np.zeros((len(faces), 3))
        for corner, weight in zip(self.faces.take(faces, axis=0).T, weights.T, strict=True):
            points += self.vertices.take(corner, axis=0) * weight[:, None]
        return points

    def closest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The triangle nearest each point, and the nearest place on it."""
        _, faces, places = self._tree.squared_distance(self.vertices, self.faces, points)
        return faces, places

    def nearest(self, points: np.ndarray) -> Nearest:
        faces, places = self.closest(points)
        return Nearest.of(points - places, self.normals.take(faces, axis=0))

    def deviations(self, points: np.ndarray) -> np.ndarray:
        """Distances to the surface; negative inside a closed one."""
        return np.concatenate(
            [self._deviations(block) for block in np.array_split(points, 1 + len(points) // _BLOCK)]
        )

    def _deviations(self, points: np.ndarray) -> np.ndarray:
        faces, places = self.closest(points)
        offsets = points - places
        distances = lengths(offsets)
        if not self.closed:
            return distances
        heights = np.einsum("ij,ij->i", offsets, self.normals.take(faces, axis=0))
        # Off a sharp edge, one triangle's normal does not tell the side, but the first one a ray meets does.
        unsure = (np.abs(heights) < 0.9 * distances) & (distances > _TOUCHING)
        if unsure.any():
            rays = _ASKEW - offsets[unsure] / distances[unsure, None]
            met = self.first_met(points[unsure], rays)
            heights[unsure] = np.where(met < 0, 1, -np.vecdot(rays, self.normals[met]))
        return np.copysign(distances, heights)

    def first_met(self, points: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The first triangle that each ray meets, or -1."""
        # libigl takes a ray as parallel to a triangle when its length times the area is small.
        return self._tree.intersect_ray_first(self.vertices, self.faces, points, 1e9 * directions)[0]

    def sketch(self) -> DiscGrid:
        faces: np.ndarray = self.probes.faces  # type: ignore[assignment]
        return DiscGrid(self.probes.points[self.sample], self.normals[faces[self.sample]])
