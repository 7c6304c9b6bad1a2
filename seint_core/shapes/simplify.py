"""Lighter and finer copies of a shape, for drawing."""

from dataclasses import replace

import numpy as np

from seint_core.shapes.shape import Shape


def lighter(shape: Shape, faces: int = 30_000) -> tuple[Shape, np.ndarray]:
    """A copy on the CPU with at most `faces` triangles or points, and each new vertex's old index.

    Vertices that share a box of a grid are merged, so the shape keeps its outline and loses detail
    smaller than a box. Unused vertices are dropped.
    """
    shape = shape.on(np)
    if shape.faces is None:
        source = np.arange(len(shape.vertices))
        if len(source) > faces:
            source = np.sort(np.random.default_rng(0).choice(len(source), faces, replace=False))
        return _subset(shape, source, None), source
    triangles = shape.faces
    side = np.sqrt(2.5 * shape.face_areas.sum() / faces)
    while len(triangles) > faces:
        triangles = _merge(shape.vertices, triangles, side)
        side *= max(1.1, np.sqrt(len(triangles) / faces))
    if not len(triangles):  # Specks, each smaller than a box.
        triangles = shape.faces[np.argsort(shape.face_areas)[-faces:]]
    source, renumbered = np.unique(triangles, return_inverse=True)
    return _subset(shape, source, renumbered.reshape(-1, 3)), source


def finer(shape: Shape, faces: int = 30_000) -> Shape:
    """The same surface with its long edges halved, up to `faces` triangles, so it can be painted and bent."""
    if shape.faces is None:
        return shape
    vertices, triangles = shape.vertices, shape.faces
    longest_allowed = np.sqrt(shape.face_areas.sum()) / 28
    while (room := faces - len(triangles)) > 0:
        corners = vertices[triangles]
        lengths = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2)
        longest = lengths.max(axis=1)
        # The longest go first, so that running out of room leaves an even mesh.
        split = np.flatnonzero(longest > max(longest_allowed, 0.7 * longest.max()))[:room]
        if not len(split):
            break
        first = lengths[split].argmax(axis=1)
        start, end, apex = (triangles[split, (first + step) % 3] for step in range(3))
        edges = np.minimum(start, end) * len(vertices) + np.maximum(start, end)
        _, once, middle = np.unique(edges, return_index=True, return_inverse=True)
        middle += len(vertices)
        vertices = np.vstack([vertices, (vertices[start[once]] + vertices[end[once]]) / 2])
        halves = np.column_stack([start, middle, apex, middle, end, apex]).reshape(-1, 3)
        triangles = np.vstack([np.delete(triangles, split, axis=0), halves])
    return replace(shape, vertices=vertices, faces=triangles, weights=None)


def _merge(vertices: np.ndarray, triangles: np.ndarray, side: float) -> np.ndarray:
    used = np.flatnonzero(np.bincount(triangles.ravel()))
    places = (vertices[used] - vertices[used[0]]) / side + 0.37
    boxes = np.floor(places)
    # The vertex nearest a box's middle stands for it, which keeps the new triangles well shaped.
    order = np.argsort(((places - boxes - 0.5) ** 2).sum(axis=1))
    _, first, box = np.unique(_row_keys(boxes[order]), return_index=True, return_inverse=True)
    stand_in = np.zeros(len(vertices), dtype=np.int64)
    stand_in[used[order]] = used[order[first]][box]
    merged = stand_in[triangles]
    merged = merged[(merged != np.roll(merged, 1, axis=1)).all(axis=1)]
    return merged[np.unique(_row_keys(np.sort(merged, axis=1)), return_index=True)[1]]


def _row_keys(rows: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row of whole numbers: sorting these is far quicker than sorting rows."""
    return rows.astype(np.int64) @ np.random.default_rng(0).integers(2**62, size=rows.shape[1])


def _subset(shape: Shape, source: np.ndarray, faces: np.ndarray | None) -> Shape:
    weights = None if shape.weights is None else shape.weights[source]
    if weights is not None and np.count_nonzero(weights) < 2:
        weights = None
    return Shape(shape.vertices[source], faces, weights, name=shape.name, units=shape.units)
