"""Lighter and finer copies of a shape, for drawing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from seint_core.shapes.shape import Shape

_ROUNDS = 24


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
    longest = np.sqrt(shape.face_areas.sum()) / 28
    vertices, triangles = split_long_edges(shape.vertices, shape.faces, lambda middles, spans: longest, faces)
    return replace(shape, vertices=vertices, faces=triangles, weights=None)


def split_long_edges(
    vertices: np.ndarray,
    faces: np.ndarray,
    allowed: Callable[[np.ndarray, np.ndarray], np.ndarray],
    most: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Halves edges longer than `allowed(middles, lengths)`, worst first, up to `most` triangles."""
    for _ in range(_ROUNDS):
        ends = np.roll(faces, -1, axis=1)
        keys, edges, uses = np.unique(
            (np.minimum(faces, ends) << 32 | np.maximum(faces, ends)).ravel(),
            return_inverse=True,
            return_counts=True,
        )
        first, second = vertices[keys >> 32], vertices[keys & 0xFFFFFFFF]
        middles, spans = (first + second) / 2, np.linalg.norm(first - second, axis=1)
        excess = spans / allowed(middles, spans)
        # Only a triangle's longest edge asks to be split, which turns slivers into fewer, rounder pieces.
        edges = edges.reshape(-1, 3)
        wanted = np.unique(edges[np.arange(len(edges)), spans[edges].argmax(axis=1)])
        wanted = wanted[excess[wanted] > max(1, excess[wanted].max() / 3)]
        wanted = wanted[np.argsort(-excess[wanted])]
        wanted = wanted[uses[wanted].cumsum() <= most - len(faces)]
        if not len(wanted):
            break
        new_vertex = np.full(len(keys), -1)
        new_vertex[wanted] = len(vertices) + np.arange(len(wanted))
        vertices, faces = np.concatenate([vertices, middles[wanted]]), _split(faces, new_vertex[edges])
    return vertices, faces


def _split(faces: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """`middles[f, i]` is the new vertex on the edge that leaves corner i, or -1. No cracks are left."""
    done = []
    while len(faces):
        whole = (middles < 0).all(axis=1)
        done.append(faces[whole])
        faces, middles = faces[~whole], middles[~whole]
        turn = (np.where(middles < 0, 2**62, middles).argmin(axis=1)[:, None] + np.arange(3)) % 3
        (p, q, r), (m, qr, rp) = (np.take_along_axis(array, turn, axis=1).T for array in (faces, middles))
        none = np.full(len(m), -1)
        faces = np.hstack([[p, m, r], [m, q, r]]).T
        middles = np.hstack([[none, none, rp], [none, qr, none]]).T
    return np.concatenate(done)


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
    whole = (merged != np.roll(merged, 1, axis=1)).all(axis=1)
    merged = merged[whole]
    # A triangle that was turned over would be lit from behind, and show as a dark fleck.
    old, new = (vertices[faces[:, 1:]] - vertices[faces[:, :1]] for faces in (triangles[whole], merged))
    turned_over = np.linalg.det(old @ new.swapaxes(1, 2)) < 0
    merged[turned_over] = merged[turned_over, ::-1]
    return merged[np.unique(_row_keys(np.sort(merged, axis=1)), return_index=True)[1]]


def _row_keys(rows: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row of whole numbers: sorting these is far quicker than sorting rows."""
    return rows.astype(np.int64) @ np.random.default_rng(0).integers(2**62, size=rows.shape[1])


def _subset(shape: Shape, source: np.ndarray, faces: np.ndarray | None) -> Shape:
    weights = None if shape.weights is None else shape.weights[source]
    if weights is not None and np.count_nonzero(weights) < 2:
        weights = None
    return Shape(shape.vertices[source], faces, weights, name=shape.name, units=shape.units)
