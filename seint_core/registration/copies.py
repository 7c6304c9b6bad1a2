"""Poses that are exact if B is a copy of A, or shares triangles with it. Mirror images are included."""

import itertools

import numpy as np

from seint_core.registration.transforms import (
    FLIPS,
    between_frames,
    frames,
    poses_of,
    procrustes,
)
from seint_core.surfaces import BASE_RESOLUTION, Mesh, Surface
from seint_core.surfaces.arrays import lengths, smallest, thinned

_NONE = np.zeros((0, 4, 4))
_ORDERS = np.array(list(itertools.permutations(range(3))))
# How many equally good partners are tried, since a regular part has many.
_TIES = 6
_TRIANGLES = 32


def are_cut_alike(a: Surface, b: Surface) -> bool:
    """Whether two meshes have as many vertices with each number of triangles, as copies do."""
    if a.faces is None or b.faces is None or len(a.faces) != len(b.faces):
        return False
    first, second = (np.bincount(np.bincount(faces.ravel())) for faces in (a.faces, b.faces))
    return np.array_equal(first, second)


def as_filed(a: Surface, b: Surface, scale: float) -> np.ndarray:
    """(4, 4) B where its file has it. `scale` is the size of B's frame in A's."""
    return poses_of(np.eye(3) * scale, b.centre * scale / b.radius - a.centre / a.radius)


def by_order(a: Surface, b: Surface, scale: float) -> np.ndarray:
    """The least-squares fits of vertex i to vertex i, if the files list as many."""
    if len(a.shape.vertices) != len(b.shape.vertices):
        return _NONE
    return procrustes(listed_vertices(a), listed_vertices(b), scale)


def listed_vertices(surface: Surface) -> np.ndarray:
    """A few thousand vertices, at even steps through the file."""
    return surface.into_frame(thinned(surface.shape.vertices, 4096))


def by_axes(a: Surface, b: Surface, scale: float) -> np.ndarray:
    """Principal axes onto principal axes, in any order, since nearly equal ones swap."""
    turns = (np.eye(3)[_ORDERS][:, None] @ FLIPS).reshape(-1, 3, 3)
    return poses_of(scale * a.axes @ turns @ b.axes.T)


def by_extremes(a: Surface, b: Surface, scale: float) -> np.ndarray:
    """Outermost vertices onto outermost vertices, which fixes a copy whose axes are all alike."""
    return poses_of(scale * between_frames(_extreme_frames(a, 1), _extreme_frames(b, _TIES)))


def _extreme_frames(surface: Surface, ties: int) -> np.ndarray:
    squares = lengths(surface.vertices) ** 2
    found = []
    for first in surface.vertices[smallest(-squares, ties)]:
        along = surface.vertices @ first / lengths(first)
        # The slope tells the two sides of a shape's waist apart.
        widths = np.sqrt(np.abs(squares - along**2)) + 0.3 * along
        found.append(frames(first, surface.vertices[smallest(-widths, ties)]))
    return np.concatenate(found)


def by_triangles(a: Surface, b: Surface, scale: float) -> np.ndarray:
    """Some of A's triangles onto their copies. A revision keeps many, and an unusual one fixes even a ball."""
    if not (isinstance(a, Mesh) and isinstance(b, Mesh)):
        return _NONE
    order = np.argsort(a.areas)
    gaps = np.diff(a.areas[order], prepend=0, append=a.areas.max())
    unusual = order[np.minimum(gaps[1:], gaps[:-1]).argmax()]
    chosen = np.unique([order[-1], unusual, *a.faces_at(_TRIANGLES)])
    fixed = a.vertices[a.faces[chosen]]

    order = np.argsort(b.areas)
    alike = np.searchsorted(b.areas[order] * scale**2, a.areas[chosen])[:, None] + np.arange(-_TIES, _TIES)
    corners = b.faces[order[alike.clip(0, len(order) - 1)]][..., _ORDERS]
    moving = b.vertices[corners.reshape(len(chosen), -1, 3)]
    is_copy = np.abs(scale * _sides(moving) - _sides(fixed)[:, None]).max(axis=2) < BASE_RESOLUTION / 4
    # Of several copies, those that stand as far from the centre are the likeliest.
    misfits = np.where(is_copy, np.abs(scale * lengths(moving) - lengths(fixed)[:, None]).max(axis=2), np.inf)
    best = np.argsort(misfits, axis=1)[:, : _TIES // 2]
    triangle, rank = np.nonzero(np.take_along_axis(is_copy, best, axis=1))
    return procrustes(fixed[triangle], moving[triangle, best[triangle, rank]], scale).reshape(-1, 4, 4)


def _sides(corners: np.ndarray) -> np.ndarray:
    return lengths(corners - np.roll(corners, 1, axis=-2))
