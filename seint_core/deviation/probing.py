"""Where on a shape to measure, so that no change between two meshes falls between the points."""

import numpy as np

from seint_core.deviation.distance import SurfaceDistance
from seint_core.registration.transforms import transform_points
from seint_core.surfaces import Mesh, Probes
from seint_core.surfaces.arrays import farthest_first, smallest, voxels

_CLIMBERS = 32
_TRIES = 8
_MANY = 200_000
# In RMS radii.
_BOX = 0.03
_BORDER_STEP = 0.01
_PAST_BORDER = 0.0015, 0.006


def probes_for(distance: SurfaceDistance) -> Probes:
    """The shape's own probes; between two meshes, also points where a border shows a change."""
    own, other = distance.own, distance.other
    if not isinstance(own, Mesh) or own.is_scan or other.is_scan:
        return own.probes
    extra = [np.zeros((0, 3))]
    if not own.closed:
        extra.append(own.border(_BORDER_STEP)[0])
    if isinstance(other, Mesh) and not other.closed:
        # A pinhole in the other mesh has all its vertices on this one, and may fall between the probes.
        border, outward = other.border(_BORDER_STEP)
        extra += [transform_points(distance.reversed.onto, border + step * outward) for step in _PAST_BORDER]
    return joined(_telling_probes(distance), own, np.concatenate(extra))


def joined(probes: Probes, mesh: Mesh, points: np.ndarray) -> Probes:
    """With the places on the mesh that are nearest these points, which stand for no area."""
    if not len(points):
        return probes
    faces, places = mesh.tree.closest(points)
    return Probes(
        np.concatenate([probes.points, places]),
        np.pad(probes.shares, (0, len(places))),
        np.concatenate([np.asarray(probes.faces), faces]),
    )


def _telling_probes(distance: SurfaceDistance) -> Probes:
    """Of a heavy mesh's far-off probes, one stands for each small box.

    A far query costs as much as fifty near ones. A box keeps all its probes if the peak could be in it.
    """
    probes, diagonal = distance.own.probes, _BOX * 3**0.5 * distance.size
    if len(probes.points) < _MANY or np.quantile(_apart(distance, distance.own.points(512)), 0.98) < diagonal:
        return probes
    first, box = voxels(probes.points, _BOX)
    apart = _apart(distance, probes.points[first])
    thinned = (apart > diagonal / 4) & (apart + diagonal < apart.max())
    kept, shares = ~thinned[box], probes.shares.copy()
    kept[first], shares[first[thinned]] = True, np.bincount(box, shares)[thinned]
    return Probes(probes.points[kept], shares[kept], np.asarray(probes.faces)[kept])


def peaks(distance: SurfaceDistance, mesh: Mesh, points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The peaks that lie between probes, found by walking uphill from the highest of these `points`."""
    highest = smallest(-np.abs(values), 16 * _CLIMBERS)
    points = points[highest[farthest_first(points[highest], _CLIMBERS)]]
    spacing = np.sqrt(mesh.areas.sum() * mesh.probes.shares.max())
    random = np.random.default_rng(mesh.seed)
    for stride in spacing * 0.6 ** np.arange(8):
        tries = points[:, None] + stride * random.normal(size=(len(points), _TRIES, 3))
        tries[:, 0] = points
        tries = mesh.tree.closest(tries.reshape(-1, 3))[1]
        best = _apart(distance, tries).reshape(-1, _TRIES).argmax(axis=1)
        points = tries[best + _TRIES * np.arange(len(points))]
    return points


def _apart(distance: SurfaceDistance, points: np.ndarray) -> np.ndarray:
    return distance.nearest(points)[1].distances * distance.other_size
