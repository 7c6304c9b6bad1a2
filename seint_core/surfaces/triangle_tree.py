"""Exact closest points and rays on a list of triangles, from libigl's bounding-box tree."""

from typing import Any

import numpy as np

from seint_core.surfaces.arrays import cross, lengths, smallest, thinned, unit
from seint_core.surfaces.slivers import without_fans

_TRIANGLES_TRIED = 8
# libigl splits a box by the triangles' order along its longest side. Round an extrusion, that order is mere
# rounding unless each axis leans towards the next. A distance is then too long by a billionth at most.
_LEAN = np.eye(3) + 4e-5 * np.roll(np.eye(3), 1, axis=0)


class TriangleTree:
    def __init__(self, vertices: np.ndarray, faces: np.ndarray) -> None:
        import igl

        self._given = vertices, faces
        self._turn = _tightest_frame(vertices[thinned(faces, 1024)]) @ _LEAN
        self._back = np.linalg.inv(self._turn)
        self._vertices, self._faces = (
            vertices @ self._turn,
            np.ascontiguousarray(without_fans(vertices, faces)),
        )
        self._tree = igl.AABB()
        self._tree.init(self._vertices, self._faces)

    def __reduce__(self) -> tuple[Any, ...]:
        """libigl's tree cannot be pickled, so it is built again."""
        return TriangleTree, self._given

    def closest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The triangle nearest each point, and the nearest place on it."""
        _, faces, places = self._tree.squared_distance(self._vertices, self._faces, points @ self._turn)
        return faces, places @ self._back

    def first_met(self, points: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The first triangle that each ray meets, or -1."""
        # libigl takes a ray as parallel to a triangle when its length times the area is small.
        rays = points @ self._turn, 1e9 * directions @ self._turn
        return self._tree.intersect_ray_first(self._vertices, self._faces, *rays)[0]


def _tightest_frame(corners: np.ndarray) -> np.ndarray:
    """(3, 3) axes in which the boxes round these (m, 3, 3) triangles are small.

    A part's long triangles lie along its own axes. Turned from them, their boxes overlap, and a query
    costs up to seven times as much.
    """
    edges = corners - np.roll(corners, 1, axis=1)
    edges = np.take_along_axis(edges, np.argsort(lengths(edges))[..., None], axis=1)
    tried = edges[thinned(smallest(-lengths(edges[:, 2]), len(edges) // 2 + 1), _TRIANGLES_TRIED)]
    normals = unit(cross(tried[:, 1], tried[:, 2]))
    tried, normals = tried[lengths(normals) > 0.5], normals[lengths(normals) > 0.5]
    # Of a rectangle's two halves, the second longest edge is the rectangle's side.
    along = unit(tried[:, 1])
    frames = np.concatenate([np.eye(3)[None], np.stack([along, cross(normals, along), normals], axis=2)])
    sides = np.abs(edges.reshape(-1, 3) @ frames).reshape(len(frames), -1, 3, 3).max(axis=2)
    # A sliver's normal is too inexact to be square to its edge, so the frame is made so.
    return np.linalg.qr(frames[(sides * np.roll(sides, 1, axis=2)).sum(axis=(1, 2)).argmin()])[0]
