"""Shifts of a pose that is turned the right way. Refining stops at the first face that it meets; these look further."""

import itertools

import numpy as np

from seint_core.registration.transforms import poses_of, scales, transform_points
from seint_core.surfaces import BASE_RESOLUTION, Surface
from seint_core.surfaces.arrays import lengths, smallest, unit, voxels

# In RMS radii.
_LONGEST = 0.5
_CORNER_SHIFTS = 12
# Normals whose product is at least this are parallel, and this share of a shape must have them.
_PARALLEL = 0.99
_MIN_FLAT = 0.04
_SHIFTS_A_DIRECTION = 3


def by_corners(a: Surface, b: Surface, pose: np.ndarray) -> np.ndarray:
    """So that many vertices meet. Each part that a revision moved as a whole gives one shift."""
    # Vertices of large triangles, since lettering has more vertices than all the rest.
    fixed, moving = a.corners(32), b.corners(256)
    if not (len(fixed) and len(moving)):
        return np.zeros((0, 4, 4))
    shifts = (fixed[:, None] - transform_points(pose, moving)).reshape(-1, 3)
    shifts = shifts[lengths(shifts) < _LONGEST]
    first, voxel = voxels(shifts, BASE_RESOLUTION)
    return _shifted(pose, shifts[first[smallest(-np.bincount(voxel), _CORNER_SHIFTS)]])


def by_planes(a: Surface, b: Surface, pose: np.ndarray, resolution: float) -> np.ndarray:
    """So that other parallel faces meet, as when a scan was laid on the wrong side of a thin wall."""
    directions = _main_directions(a.normals_at(256))
    if not len(directions):
        return np.zeros((0, 4, 4))
    sides = [
        (a.points(1024), a.normals_at(1024)),
        (transform_points(pose, b.points(1024)), b.normals_at(1024) @ pose[:3, :3].T / scales(pose)),
    ]
    choices = []
    for direction in directions:
        fixed, moving = (
            points[np.abs(normals @ direction) > _PARALLEL] @ direction for points, normals in sides
        )
        choices.append(_commonest((fixed[:, None] - moving[:128]).ravel(), resolution))
    return _shifted(pose, np.array(list(itertools.product(*choices))) @ np.linalg.pinv(directions).T)


def _main_directions(normals: np.ndarray) -> np.ndarray:
    """(k, 3) the normals of up to three large families of parallel faces, at wide angles to each other."""
    directions: list[np.ndarray] = []
    least = _MIN_FLAT * len(normals)
    while len(directions) < 3 and len(normals):
        products = normals @ normals.T
        best = products[(np.abs(products) > _PARALLEL).sum(axis=1).argmax()]
        family = np.abs(best) > _PARALLEL
        if family.sum() < least:
            break
        directions.append(unit(np.sign(best[family]) @ normals[family]))
        normals = normals[np.abs(best) < 0.5]
    return np.reshape(directions, (-1, 3))


def _commonest(offsets: np.ndarray, resolution: float) -> list[float]:
    """No offset at all, and the few others that occur most, to the resolution."""
    found = [0.0]
    offsets = offsets[(np.abs(offsets) < _LONGEST) & (np.abs(offsets) > resolution)]
    while len(found) < _SHIFTS_A_DIRECTION and len(offsets):
        bins = ((offsets + _LONGEST) / resolution).astype(np.int64)
        found.append(float(np.median(offsets[bins == np.bincount(bins).argmax()])))
        offsets = offsets[np.abs(offsets - found[-1]) > 2 * resolution]
    return found


def _shifted(pose: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    return poses_of(np.tile(np.eye(3), (len(shifts), 1, 1)), shifts) @ pose
