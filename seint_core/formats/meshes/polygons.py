"""Polygons and strips -> triangles that cover the same surface."""

import numpy as np

from seint_core.formats.records import Geometry, check_indices, counted
from seint_core.limits import check_count

_BLOCK = 2**16


def polygon_mesh(
    name: str, vertices: np.ndarray, sizes: np.ndarray, corners: np.ndarray, format: str
) -> Geometry:
    """`corners` holds the polygons' vertex indices end to end, and `sizes` how many each has."""
    check_count(name, int(np.maximum(sizes - 2, 0).sum()), "faces")
    if (sizes == 3).all():
        return Geometry(vertices, corners.reshape(-1, 3), format=format)
    check_indices(corners, len(vertices))
    notes = []
    if lines := int((sizes < 3).sum()):
        notes.append(f"Left out {counted(lines, 'face')} of fewer than three corners.")
    if polygons := int((sizes > 3).sum()):
        notes.append(f"Split {counted(polygons, 'polygon')} into triangles.")
    spatial = np.pad(vertices.astype(np.float64, copy=False), [(0, 0), (0, 3 - vertices.shape[1])])
    starts = sizes.cumsum() - sizes
    faces = [np.empty((0, 3), np.int64)]
    for size in np.unique(sizes[sizes >= 3]):
        chosen = starts[sizes == size]
        for block in np.array_split(chosen, min(len(chosen), 1 + len(chosen) * size // _BLOCK)):
            faces += _triangulate(spatial, corners[block[:, None] + np.arange(size)])
    return Geometry(vertices, np.concatenate(faces), format=format, notes=notes)


def strip_triangles(strips: np.ndarray) -> np.ndarray:
    """The triangles of strips that are parted by -1, all wound like the first of their strip."""
    faces = np.column_stack([strips[:-2], strips[1:-1], strips[2:]])
    steps = np.arange(len(faces))
    odd = (steps - np.maximum.accumulate(np.where(faces[:, 0] == -1, steps + 1, 0))) % 2 == 1
    faces[odd] = faces[odd, ::-1]
    return faces[(faces != -1).all(axis=1)]


def fan_triangles(rings: np.ndarray) -> np.ndarray:
    """(k, n) polygons -> (k (n − 2), 3) triangles around each first corner."""
    return np.stack(np.broadcast_arrays(rings[:, :1], rings[:, 1:-1], rings[:, 2:]), axis=-1).reshape(-1, 3)


def _triangulate(vertices: np.ndarray, rings: np.ndarray) -> list[np.ndarray]:
    """A fan covers a polygon exactly when none of its triangles is turned over."""
    if rings.shape[1] == 3:
        return [rings]
    faces = []
    # From one of two neighbouring corners a fan suits every quadrilateral.
    for _ in range(2):
        spokes = vertices.take(rings[:, 1:], axis=0) - vertices.take(rings[:, :1], axis=0)
        blades = np.cross(spokes[:, :-1], spokes[:, 1:])
        normals = np.einsum("kni->ki", blades)
        facing = np.einsum("kni,ki->kn", blades, normals)
        folded = (facing < -1e-12 * np.einsum("ki,ki->k", normals, normals)[:, None]).any(axis=1)
        faces.append(fan_triangles(rings[~folded]))
        if not folded.any():
            return faces
        rings, normals = np.roll(rings[folded], 1, axis=1), normals[folded]
    return faces + _clip_ears(vertices, rings, normals)


def _clip_ears(vertices: np.ndarray, rings: np.ndarray, normals: np.ndarray) -> list[np.ndarray]:
    import manifold3d

    # Seen along the axis nearest its normal, from the side where it runs anticlockwise.
    along = np.abs(normals).argmax(axis=1)[:, None]
    axes = (along + np.where(np.take_along_axis(normals, along, 1) > 0, [1, 2], [2, 1])) % 3
    outlines = np.take_along_axis(vertices[rings] - vertices[rings[:, :1]], axes[:, None], axis=2)
    return [
        ring[manifold3d.triangulate([outline], allow_convex=False)]
        for ring, outline in zip(rings, outlines, strict=True)
    ]
