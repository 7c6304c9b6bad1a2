"""Poses worth refining. Each function gives a stack, mirror images included."""

import functools
import itertools
import math

import numpy as np

from seint_core.comparison.matrices import carry, frames, poses_of, rotations, scales
from seint_core.comparison.surfaces import Mesh, Surface
from seint_core.comparison.surfaces.base import farthest_first, lengths, smallest, thinned

_SIGNS = np.array([np.diag(signs) for signs in itertools.product((1.0, -1.0), repeat=3)])
_ORDERS = np.array(list(itertools.permutations(range(3))))
_SPINS = 36
_TURNS = 256
_TIES = 6


def in_place(a: Surface, b: Surface, factor: float) -> np.ndarray:
    """B where its file has it; `factor` converts its unit to A's."""
    return poses_of(np.eye(3)[None] * factor * b.radius / a.radius, (factor * b.centre - a.centre) / a.radius)


def by_order(a: Surface, b: Surface) -> np.ndarray:
    """The least-squares fits of vertex i to vertex i, if the files list as many."""
    if len(a.shape.vertices) != len(b.shape.vertices):
        return np.zeros((0, 4, 4))
    fixed, moving = listed_vertices(a), listed_vertices(b)
    left, _, right = np.linalg.svd((fixed - fixed.mean(axis=0)).T @ (moving - moving.mean(axis=0)))
    linear = left @ _SIGNS[:4] @ right
    return poses_of(linear, fixed.mean(axis=0) - linear @ moving.mean(axis=0))


def listed_vertices(surface: Surface) -> np.ndarray:
    """A few thousand vertices, at even steps through the file."""
    return surface.into_frame(thinned(surface.shape.vertices, 4096))


def by_axes(a: Surface, b: Surface) -> np.ndarray:
    """Principal axes onto principal axes, in any order, since nearly equal ones swap."""
    orders = np.eye(3)[_ORDERS]
    return poses_of(a.axes @ (orders[:, None] @ _SIGNS).reshape(-1, 3, 3) @ b.axes.T)


def by_extremes(a: Surface, b: Surface) -> np.ndarray:
    """Outermost vertices onto outermost vertices, which fixes a copy whose axes are all alike."""
    return poses_of(_between(_extreme_frames(a, 1), _extreme_frames(b, _TIES)))


def _extreme_frames(surface: Surface, ties: int) -> np.ndarray:
    squares = lengths(surface.vertices) ** 2
    found = []
    for first in surface.vertices[smallest(-squares, ties)]:
        along = surface.vertices @ first / lengths(first)
        # The slope tells the two sides of a shape's waist apart.
        widths = np.sqrt(np.abs(squares - along**2)) + 0.3 * along
        found.append(frames(first, surface.vertices[smallest(-widths, ties)]))
    return np.concatenate(found)


def by_triangles(a: Surface, b: Surface) -> np.ndarray:
    """A's largest triangle and its most unusual one onto their copies, which fixes even a faceted ball."""
    if not (isinstance(a, Mesh) and isinstance(b, Mesh)) or len(a.faces) != len(b.faces):
        return np.zeros((0, 4, 4))
    order = np.argsort(a.areas)
    gaps = np.diff(a.areas[order], prepend=0, append=a.areas.max())
    turns = []
    for face in order[-1], order[np.minimum(gaps[1:], gaps[:-1]).argmax()]:
        fixed = a.vertices[a.faces[face]]
        copies = b.faces[smallest(np.abs(b.areas - a.areas[face]), 2 * _TIES)]
        moving = b.vertices[copies[:, _ORDERS]].reshape(-1, 3, 3)
        misfits = np.abs(moving @ moving.swapaxes(1, 2) - fixed @ fixed.T).max(axis=(1, 2))
        moving = moving[smallest(misfits, _TIES)]
        turns.append(_between(_triangle_frames(fixed[None]), _triangle_frames(moving)))
    return poses_of(np.concatenate(turns))


def _triangle_frames(corners: np.ndarray) -> np.ndarray:
    return frames(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


@functools.cache
def all_round(dimension: int) -> np.ndarray:
    """Rotations spread evenly: about 30° apart in space, 10° in the plane."""
    import igl
    from scipy.spatial.transform import Rotation

    turns = Rotation.from_quat(igl.super_fibonacci(_TURNS)).as_matrix()
    if dimension < 3:
        turns = _spins(np.array([0.0, 0, 1]), _SPINS)
    return poses_of(np.concatenate([turns, turns * [-1, 1, 1]]))


def variants(a: Surface, b: Surface, pose: np.ndarray) -> np.ndarray:
    """`pose`, changed by what a shape's near symmetries may be: spins, flips and slides on its axes.

    The axes of both shapes are used, since one may have lost a part and its true axes with it.
    """
    found = [_symmetries(a) @ pose, pose @ _symmetries(b)]
    for flipped in pose @ poses_of(b.axes @ _SIGNS @ b.axes.T):
        spans = a.points(1024) @ a.axes, carry(flipped, b.points(1024)) @ a.axes
        for end in np.min, np.max:
            gaps = end(spans[0], axis=0) - end(spans[1], axis=0)
            found.append(poses_of(np.tile(np.eye(3), (3, 1, 1)), (a.axes * gaps).T) @ flipped)
    return np.concatenate(found)


def _symmetries(surface: Surface) -> np.ndarray:
    """Spins about the axis that the shape is roundest about, and flips of all three."""
    spreads = np.linalg.norm(surface.points(4096) @ surface.axes, axis=0)
    long = surface.shape.dimension == 3 and spreads[1] ** 2 < spreads[0] * spreads[2]
    axes = surface.axes if long else surface.axes[:, ::-1]
    flips = axes @ _SIGNS[[0, 1, 4, 5]] @ axes.T
    return poses_of((_spins(axes[:, 0], _SPINS)[:, None] @ flips).reshape(-1, 3, 3))


def slides(generators: np.ndarray) -> np.ndarray:
    """Even steps both ways along each of (k, 4, 4) motions."""
    # The series for exp is exact to rounding at this step, and SciPy's expm is slow on a stack.
    small = np.concatenate([generators, -generators]) * np.pi / _SPINS
    step = np.sum([np.linalg.matrix_power(small, n) / math.factorial(n) for n in range(12)], axis=0)
    poses = [np.linalg.matrix_power(step, n) for n in range(_SPINS + 1)]
    # A spin is back where it began after one turn, but a screw goes on.
    pitches = np.vecdot(small[:, [2, 0, 1], [1, 2, 0]], small[:, :3, 3]) * (_SPINS / np.pi) ** 2
    poses += [np.linalg.matrix_power(step[np.abs(pitches) > 0.02], n) for n in range(_SPINS + 1, 4 * _SPINS)]
    slid = np.concatenate(poses)
    return slid[(np.abs(np.log(scales(slid))) < 0.5) & (lengths(slid[:, :3, 3]) < 2)]


def by_features(a: Surface, pose: np.ndarray, on_a: np.ndarray, on_b: np.ndarray) -> np.ndarray:
    """`pose`, turned about A's centre so that a place where B sticks out meets one where A does.

    Both lists of points start with their worst. `on_b` is in B's frame.
    """
    fixed, moving = (points[farthest_first(points, 4)] for points in (on_a, carry(pose, on_b)))
    turns = []
    for axis in a.axes.T:
        ends = np.array([axis, -axis])[:, None]
        turns.append(_between(frames(axis, fixed), frames(ends, moving).reshape(-1, 3, 3)))
    # A ball or a cube has no axes to go by, so a second feature fixes the spin, or every spin is tried.
    pairs = [frames(points[:, None], points)[~np.eye(len(points), dtype=bool)] for points in (fixed, moving)]
    turns.append(_between(pairs[0][:6], pairs[1]))
    target = frames(fixed[0], a.axes[:, 0]) @ _spins(np.array([1.0, 0, 0]), _SPINS // 2)
    turns.append(_between(target, frames(moving, a.axes[:, 0])))
    return poses_of(np.concatenate(turns)) @ pose


def _between(targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """What carries each source frame onto each target frame, and onto its mirror image."""
    targets = np.concatenate([targets, targets * [1, 1, -1]])
    return (targets[:, None] @ sources.swapaxes(1, 2)).reshape(-1, 3, 3)


def _spins(axis: np.ndarray, count: int) -> np.ndarray:
    return rotations(np.outer(np.arange(count) * 2 * np.pi / count, axis))
