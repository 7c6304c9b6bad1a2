"""Tells a scanner's stray returns from the points that sample a real change."""

import numpy as np

from seint_core.comparison.surfaces import Cloud
from seint_core.comparison.surfaces.base import thinned
from seint_core.comparison.surfaces.cloud import neighbours, spreads, tree_of

# A point's patch reaches to its neighbour of this rank. One sample in 16,000 is alone in a typical patch.
_PATCH = 10
# More points than this together are a surface, however many strays there are.
_LARGEST_GROUP = 4
# A group is a change if chance would give fewer like it than this in a scan.
_UNLIKELY = 0.02
_FORMATION = 8
# Strays that fill the space round a thin part fall near it up to this many times as often as clear of it.
_NEAR_PER_CLEAR = 3


def outlying(cloud: Cloud) -> np.ndarray:
    """(n,) which places are so far from the rest that the pose is better sought without them."""
    tree = tree_of(cloud.places)
    patches = neighbours(tree, thinned(cloud.places, 1024), [_PATCH + 1])[0]
    # Strays have the widest patches, and the sparse side of an uneven scan the next widest.
    far = 2 * np.quantile(patches, 0.8)
    return neighbours(tree, cloud.places, [_LARGEST_GROUP + 1])[0][:, 0] > far


def find_strays(cloud: Cloud, off: np.ndarray) -> np.ndarray:
    """(n,) which of a scan's places are strays, of those that are `off` the other shape.

    A stray is alone in its patch. A point that is close enough to others to have hit a small feature
    counts as a change, unless the scan has enough lone strays to explain it.
    """
    if not off.any() or (~off).sum() <= _PATCH:
        return off & cloud.aside
    points, dimension = cloud.places[off], cloud.shape.dimension
    gaps, company = neighbours(tree_of(points), points, list(range(2, _LARGEST_GROUP + 2)))
    heights, patches = _standing(points, cloud.places[~off], gaps[:, -1])
    together = gaps <= patches[:, None]
    # A missing neighbour has the index one past the end.
    counts = np.append(1 + together.sum(axis=1), 0)
    sizes = np.maximum(counts[:-1], (counts[company] * together).max(axis=1))
    clear, single = heights > patches, sizes == 1
    strays = clear & single
    if strays.sum() > 1:
        alike = np.where(clear, strays.sum(), max(1, (single & ~clear).sum()))
        small = alike * _chances(gaps / patches[:, None], sizes, dimension) > _UNLIKELY
        explained = (small & ~clear).sum() <= _NEAR_PER_CLEAR * (strays.sum() - 1)
        strays |= small & (clear | explained)
    strays[strays] = ~_in_formation(points[strays, :dimension])
    found = np.zeros_like(off)
    found[off] = strays
    return found


def _standing(points: np.ndarray, surface: np.ndarray, room: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each point is from those of `surface`, and how far a patch reaches there.

    A point with less `room` than a typical patch is in a crowd, and need not be measured.
    """
    tree = tree_of(surface)
    typical = np.median(neighbours(tree, thinned(surface, 1024), [_PATCH + 1])[0])
    heights, patches, few = np.zeros(len(points)), np.full(len(points), typical), room > typical
    heights[few], feet = neighbours(tree, points[few], 1)
    patches[few] = neighbours(tree, surface[feet], [_PATCH + 1])[0][:, 0].clip(typical)
    return heights, patches


def _in_formation(points: np.ndarray) -> np.ndarray:
    """Which points lie along a sheet or a wire, and so sample something, however thinly."""
    if len(points) < _FORMATION:
        return np.zeros(len(points), dtype=bool)
    thickness, *_, length = spreads(points[neighbours(tree_of(points), points, _FORMATION)[1]]).T
    flat = thickness < 0.05 * length
    # A group or two may be flat by chance.
    return flat & (flat.sum() >= _FORMATION)


def _chances(gaps: np.ndarray, sizes: np.ndarray, dimension: int) -> np.ndarray:
    """How likely a stray is to fall in a group as large and as tight as each point's. `gaps` are in patches."""
    per_patch = np.log(2) / np.median(gaps[sizes == 1, 0]) ** dimension
    reaches = gaps[np.arange(len(gaps)), sizes - 2].clip(max=1)
    return (per_patch * reaches**dimension) ** (sizes - 1) * (sizes <= _LARGEST_GROUP)
