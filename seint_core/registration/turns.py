"""Poses that try every way round, or the ways in which a nearly symmetric shape could be mistaken for itself."""

import functools
import math

import numpy as np

from seint_core.registration.transforms import (
    FLIPS,
    between_frames,
    frames,
    poses_of,
    scales,
    spins,
    transform_points,
)
from seint_core.surfaces import Surface
from seint_core.surfaces.arrays import farthest_first, lengths

_SPINS = 36
_TURNS = 256


@functools.cache
def all_round(dimension: int) -> np.ndarray:
    """Rotations spread evenly, and their mirror images: about 30° apart in space, 10° in the plane."""
    import igl
    from scipy.spatial.transform import Rotation

    turns = Rotation.from_quat(igl.super_fibonacci(_TURNS)).as_matrix()
    if dimension < 3:
        turns = spins(np.array([0.0, 0, 1]), _SPINS)
    return poses_of(np.concatenate([turns, turns * [-1, 1, 1]]))


def about_axes(a: Surface, b: Surface, pose: np.ndarray) -> np.ndarray:
    """`pose`, spun and flipped about the principal axes, and slid along them until the ends meet.

    The axes of both shapes are used, since one may have lost a part and its true axes with it.
    """
    found = [_symmetries(a) @ pose, pose @ _symmetries(b)]
    for flipped in pose @ poses_of(b.axes @ FLIPS @ b.axes.T):
        spans = a.points(1024) @ a.axes, transform_points(flipped, b.points(1024)) @ a.axes
        for end in np.min, np.max:
            gaps = end(spans[0], axis=0) - end(spans[1], axis=0)
            found.append(poses_of(np.tile(np.eye(3), (3, 1, 1)), (a.axes * gaps).T) @ flipped)
    return np.concatenate(found)


def _symmetries(surface: Surface) -> np.ndarray:
    """Spins about the axis that the shape is roundest about, and flips of all three."""
    spreads = np.linalg.norm(surface.points(4096) @ surface.axes, axis=0)
    is_long = surface.shape.dimension == 3 and spreads[1] ** 2 < spreads[0] * spreads[2]
    axes = surface.axes if is_long else surface.axes[:, ::-1]
    flips = axes @ FLIPS[[0, 1, 4, 5]] @ axes.T
    return poses_of((spins(axes[:, 0], _SPINS)[:, None] @ flips).reshape(-1, 3, 3))


def exponential(generators: np.ndarray) -> np.ndarray:
    """Of (k, 4, 4) small motions. The series is exact to rounding for them, and SciPy's is slow on a stack."""
    return np.sum([np.linalg.matrix_power(generators, n) / math.factorial(n) for n in range(12)], axis=0)


def slides(generators: np.ndarray) -> np.ndarray:
    """Even steps both ways along each of (k, 4, 4) motions."""
    small = np.concatenate([generators, -generators]) * np.pi / _SPINS
    step = exponential(small)
    poses = [np.linalg.matrix_power(step, n) for n in range(_SPINS + 1)]
    # A spin is back where it began after one turn, but a screw goes on.
    pitches = np.vecdot(small[:, [2, 0, 1], [1, 2, 0]], small[:, :3, 3]) * (_SPINS / np.pi) ** 2
    poses += [np.linalg.matrix_power(step[np.abs(pitches) > 0.02], n) for n in range(_SPINS + 1, 4 * _SPINS)]
    slid = np.concatenate(poses)
    return slid[(np.abs(np.log(scales(slid))) < 0.5) & (lengths(slid[:, :3, 3]) < 2)]


def stops(surface: Surface, motions: np.ndarray) -> np.ndarray:
    """The points that face most squarely into (k, 4, 4) `motions`: the ends of a thread or a rail."""
    points = surface.points(4096)
    lifts = np.abs(np.vecdot(transform_points(motions, points), surface.nearest(points).directions)).max(
        axis=0
    )
    points = points[lifts >= 0.5 * np.sort(lifts)[-min(4, len(lifts))]]
    return points[farthest_first(points, 64)]


def onto_details(a: Surface, pose: np.ndarray, on_a: np.ndarray, on_b: np.ndarray) -> np.ndarray:
    """`pose`, turned about A's centre so that a place where B sticks out meets one where A does.

    Both lists of points start with their worst. `on_b` is in B's frame.
    """
    fixed, moving = (points[farthest_first(points, 4)] for points in (on_a, transform_points(pose, on_b)))
    turns = []
    for axis in a.axes.T:
        ends = np.array([axis, -axis])[:, None]
        turns.append(between_frames(frames(axis, fixed), frames(ends, moving).reshape(-1, 3, 3)))
    # A ball or a cube has no axes to go by, so a second detail fixes the spin, or every spin is tried.
    pairs = [frames(points[:, None], points)[~np.eye(len(points), dtype=bool)] for points in (fixed, moving)]
    turns.append(between_frames(pairs[0][:6], pairs[1]))
    target = frames(fixed[0], a.axes[:, 0]) @ spins(np.array([1.0, 0, 0]), _SPINS // 2)
    turns.append(between_frames(target, frames(moving, a.axes[:, 0])))
    return poses_of(np.concatenate(turns)) @ pose
