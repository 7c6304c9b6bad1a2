"""Which triangles meet, at what angle, and how rough that shows a mesh to be."""

import numpy as np

from seint_core.surfaces.arrays import dots, lengths, thinned, unit

# A smaller fold, in radians, is rounding.
FLAT_FOLD = 1e-3
# No scanner gives a mesh with fewer triangles, or with many edges longer than this, in RMS radii.
_MIN_SCAN_FACES = 1000
_MAX_SCAN_EDGE = 0.1
# The share of edges that join a peak to a pit: a half in raw noise, and near zero on smooth shapes.
_RAW = 0.4
_SMOOTHED = 0.2
# Designed surfaces are cut into flat quads. With this many flat edges only raw noise, in steps, makes a scan.
_MAX_FLAT_EDGES = 0.2
# In RMS radii.
_ROUNDING = 1e-5


def adjacency(faces: np.ndarray) -> np.ndarray:
    """(m, 3) the triangle across the edge that leaves each corner; -1 unless exactly two meet there."""
    ends = np.roll(faces, -1, axis=1)
    keys = (np.minimum(faces, ends) << 32 | np.maximum(faces, ends)).ravel()
    order = np.argsort(keys)
    alike = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    pairs = np.flatnonzero(alike[1:-1] & ~alike[:-2] & ~alike[2:])
    across = np.full(faces.size, -1)
    across[order[pairs]], across[order[pairs + 1]] = order[pairs + 1] // 3, order[pairs] // 3
    return across.reshape(-1, 3)


def edge_ends(faces: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vertices of edges that are numbered 3 × face + corner."""
    face, corner = np.divmod(edges, 3)
    return faces[face, corner], faces[face, (corner + 1) % 3]


def fold_angles(along: np.ndarray, normals: np.ndarray, other_normals: np.ndarray) -> np.ndarray:
    """Across edges that run `along` the first triangles. Positive is convex."""
    return np.arctan2(dots(np.cross(normals, other_normals), unit(along)), dots(normals, other_normals))


def roughness(vertices: np.ndarray, faces: np.ndarray, normals: np.ndarray, across: np.ndarray) -> float:
    """The standard deviation of the vertices about the surface if it is as rough as a scanner leaves it, or 0."""
    edges = thinned(np.flatnonzero(across.ravel() >= 0), 4096)
    if len(faces) < _MIN_SCAN_FACES or not len(edges):
        return 0.0
    bends = lengths(normals[edges // 3] - normals[across.ravel()[edges]])
    start, end = edge_ends(faces, edges)
    if np.quantile(lengths(vertices[start] - vertices[end]), 0.9) > _MAX_SCAN_EDGE:
        return 0.0
    heights = _heights(vertices, faces, normals, np.concatenate([start, end]))
    has_flats = (bends < FLAT_FOLD).mean() > _MAX_FLAT_EDGES
    if (heights[start] * heights[end] < 0).mean() < (_RAW if has_flats else _SMOOTHED):
        return 0.0
    # Half of Gaussian noise is within 0.67 deviations, and the neighbours' own noise adds a tenth.
    noise = float(np.median(np.abs(heights[start]))) / 0.73
    return noise if noise > _ROUNDING else 0.0


def _heights(vertices: np.ndarray, faces: np.ndarray, normals: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(n,) how far each wanted vertex stands above the mean of its neighbours."""
    is_wanted = np.zeros(len(vertices), dtype=bool)
    is_wanted[wanted] = True
    edges = np.flatnonzero(is_wanted[faces.ravel()])
    start, end = edge_ends(faces, edges)
    offsets, ups = np.zeros((2, len(vertices), 3))
    np.add.at(offsets, start, vertices[start] - vertices[end])
    np.add.at(ups, start, normals[edges // 3])
    return dots(offsets, unit(ups)) / np.bincount(start, minlength=len(vertices)).clip(1)
