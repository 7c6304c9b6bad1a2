"""A mesh, with exact closest points and, if it is closed, an inside."""

import numpy as np

from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.shapes.topology import is_closed, weld
from seint_core.surfaces.arrays import dots, group_maxima, lengths, thinned, tree_of, unit
from seint_core.surfaces.base import Nearest, Probes, Surface
from seint_core.surfaces.curves import Curves
from seint_core.surfaces.discs import DiscGrid
from seint_core.surfaces.edges import adjacency, edge_ends, roughness
from seint_core.surfaces.solids import cone_volumes, facing_outward
from seint_core.surfaces.triangle_tree import TriangleTree
from seint_core.surfaces.union import united

_EVEN_PROBES = 30_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2
# Nearer than this, in RMS radii, a point is on the surface but for rounding, and its side is of no interest.
_TOUCHING = 1e-5
# Keeps a ray from running exactly into an edge.
_ASKEW = np.array([0.0317, 0.0571, 0.0893])


class Mesh(Surface):
    """If it is closed, its triangles face outward and its bodies are joined where they overlap.

    Attributes:
        areas: (m,).
        normals: (m, 3) unit vectors; zero for a triangle without area.
        across: (m, 3) the triangle across the edge that leaves each corner, or -1.
        bodies: Where bodies were joined, all their triangles as the file has them; otherwise None.
        volume: None unless it is closed.
        vertex_count: How many distinct vertices its file has.
    """

    faces: np.ndarray

    def __init__(self, shape: Shape, seed: int, is_scan: bool | None = None) -> None:
        """Unless `is_scan` says, it is a scan if it is open and as rough as a scanner leaves it."""
        super().__init__(shape, seed)
        points, faces = _welded(padded(shape.vertices), np.asarray(shape.faces))
        self.vertex_count, self.across = len(points), adjacency(faces)
        has_no_border = shape.dimension == 3 and (self.across.min() >= 0 or is_closed(Shape(points, faces)))
        bodies = None
        if has_no_border:
            outward = facing_outward(points - points[0], faces)
            if (outward != faces).any():
                faces, self.across = outward, adjacency(outward)
            if union := united(points, faces, self.across):
                bodies, (points, faces) = (points, faces), union
                self.across = adjacency(faces)
        self.faces = faces
        first, second, third = (points.take(corner, axis=0) for corner in faces.T)
        crosses = np.cross(second - first, third - first)
        self.areas, self.normals = lengths(crosses) / 2, unit(crosses)
        self._set_frame(points)
        self.vertices, self.areas = self.into_frame(points), self.areas / self.radius**2
        self.bodies = bodies and TriangleTree(self.into_frame(bodies[0]), bodies[1])
        volume = float(cone_volumes(self.vertices, faces).sum()) if has_no_border else 0.0
        # A sheet that is given once for each side has no border, and no inside either.
        self.closed = volume > 1e-9
        self.volume = volume if self.closed else None
        self.is_scan = not has_no_border and self.noise > 0 if is_scan is None else is_scan

    def _moments(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Integrated exactly, so they do not depend on how the surface is cut into triangles."""
        shares = self.areas / self.areas.sum()
        sums = sum(points.take(corner, axis=0) for corner in self.faces.T)
        masses = np.bincount(self.faces.ravel(), shares.repeat(3), len(points))
        second = (points.T * masses) @ points + (np.transpose(sums) * shares) @ sums
        return masses @ points / 3, second / 12

    @cached_property
    def tree(self) -> TriangleTree:
        return TriangleTree(self.vertices, self.faces)

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.vertices, self.faces, self.normals, self.areas, self.across)

    @cached_property
    def noise(self) -> float:
        return roughness(self.vertices, self.faces, self.normals, self.across)

    def coarseness(self, elements: np.ndarray) -> np.ndarray:
        """On a scan, the noise stands for it."""
        return np.zeros(len(elements)) if self.is_scan else self.curves.largest(elements)

    def coarseness_at(self, count: int) -> np.ndarray:
        return self.coarseness(self.faces_at(count))

    def corners(self, count: int) -> np.ndarray:
        return self.vertices[np.unique(self.faces[self.faces_at(0 if self.is_scan else count)])]

    def faces_at(self, count: int) -> np.ndarray:
        """The triangles under `points(count)`."""
        return np.asarray(self.probes.faces)[self.sample[:count]]

    @property
    def is_partial(self) -> bool:
        return self.is_scan

    @cached_property
    def probes(self) -> Probes:
        """Every vertex, the middle of every small triangle, and a lattice within every large or long one.

        A scanner measured only the vertices, so on a scan they alone stand for the surface.
        """
        shares = self.areas / self.areas.sum()
        homes = np.zeros(len(self.vertices), dtype=np.int64)
        homes[self.faces] = np.arange(len(shares))[:, None]
        if self.is_scan and self.noise:
            return Probes(self.vertices, np.bincount(self.faces.ravel(), shares.repeat(3) / 3), homes)
        step = max(np.sqrt(self.areas.sum() / _EVEN_PROBES), self._spans.sum() / _EVEN_PROBES) * 2
        counts = np.maximum(shares * _EVEN_PROBES, self._spans / step).round().clip(1).astype(np.int64)
        faces, rank = _ranks(counts)
        # Like triangles, as round a hole, must not all be probed at the same few places.
        shifts = np.random.default_rng(self.seed).uniform(0.1, 0.9, (2, len(counts)))
        shifts[:, counts == 1] = [[4 / 9], [0.5]]
        depth = np.sqrt((rank + shifts[0, faces]) / counts[faces])
        across = (rank * _GOLDEN_RATIO + shifts[1, faces]) % 1
        inner = np.zeros((len(faces), 3))
        weights = 1 - depth, depth * (1 - across), depth * across
        for corner, weight in zip(self.faces.take(faces, axis=0).T, weights, strict=True):
            inner += self.vertices.take(corner, axis=0) * weight[:, None]
        return Probes(
            np.concatenate([inner, self.vertices]),
            np.concatenate([(shares / counts)[faces], np.zeros(len(homes))]),
            np.concatenate([faces, homes]),
        )

    @cached_property
    def _spans(self) -> np.ndarray:
        """(m,) each triangle's longest edge."""
        import igl

        return igl.edge_lengths(self.vertices, self.faces).max(axis=1)

    @cached_property
    def gap(self) -> float:
        return float(np.median(self.gaps(self.sample))) if self.is_scan else 0.0

    def gaps(self, probes: np.ndarray) -> np.ndarray:
        if self.noise:
            return group_maxima(self._spans.repeat(3), self.faces.ravel(), len(self.vertices))[probes]
        return np.full(len(probes), 3 * np.sqrt(self.areas.sum() / _EVEN_PROBES))

    def border(self, step: float) -> tuple[np.ndarray, np.ndarray]:
        """Points along its border, at most about `step` apart, and the direction out of the surface at each."""
        edges = thinned(np.flatnonzero(self.across < 0), _EVEN_PROBES)
        start, end = (self.vertices[corner] for corner in edge_ends(self.faces, edges))
        spans = lengths(end - start)
        counts = np.ceil(spans / max(step, spans.sum() / _EVEN_PROBES)).astype(np.int64)
        edge, rank = _ranks(counts)
        outward = unit(np.cross(end - start, self.normals[edges // 3]))
        return start[edge] + (end - start)[edge] * ((rank + 0.5) / counts[edge])[:, None], outward[edge]

    def nearest(self, points: np.ndarray) -> Nearest:
        faces, places = self.tree.closest(points)
        offsets, normals = points - places, self.normals.take(faces, axis=0)
        past_border = np.zeros(len(points), dtype=bool)
        if self.is_scan:
            is_aside = dots(offsets, normals) ** 2 < 0.9 * dots(offsets, offsets)
            past_border = is_aside & self.are_on_border(faces)
        return Nearest.of(offsets, normals, faces, past_border)

    def are_on_border(self, elements: np.ndarray) -> np.ndarray:
        return self._touches_border[elements]

    @cached_property
    def _touches_border(self) -> np.ndarray:
        on_border = np.zeros(len(self.vertices), dtype=bool)
        on_border[self.faces[self.across < 0]] = True
        return on_border[self.faces].any(axis=1)

    def signs(self, points: np.ndarray, nearest: Nearest) -> np.ndarray:
        """-1 for the points that are inside it, if it is closed, and otherwise 1."""
        if not self.closed:
            return np.ones(len(points))
        heights = dots(nearest.directions, self.normals.take(nearest.elements, axis=0))
        # Off a sharp edge, one triangle's normal does not tell the side, but the first one a ray meets does.
        unsure = (np.abs(heights) < 0.9) & (nearest.distances > _TOUCHING)
        if unsure.any():
            rays = _ASKEW - nearest.directions[unsure]
            met = self.tree.first_met(points[unsure], rays)
            heights[unsure] = np.where(met < 0, 1, -dots(rays, self.normals[met]))
        return np.copysign(1, heights)

    @cached_property
    def sketch(self) -> DiscGrid:
        return DiscGrid(self.points(4096), self.normals_at(4096))

    def normals_at(self, count: int) -> np.ndarray:
        return self.normals[self.faces_at(count)]


def _ranks(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For so many points on each item: each point's item, and its place among that item's points."""
    items = np.arange(len(counts)).repeat(counts)
    return items, np.arange(len(items)) - (counts.cumsum() - counts)[items]


def _welded(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct vertices that triangles with three distinct corners use, and those triangles.

    Neighbours in space become neighbours in memory, which halves the time of a shuffled file.
    """
    points, distinct = weld(vertices)
    faces = distinct[faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    used = np.flatnonzero(np.bincount(faces.ravel()))
    order = used[tree_of(points[used]).indices]
    ranks = np.zeros(len(points), dtype=np.int64)
    ranks[order] = np.arange(len(order))
    faces = ranks[faces]
    return points[order], faces[np.argsort(faces[:, 0], kind="stable")]
