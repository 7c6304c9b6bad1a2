"""Tells a scanner's stray returns from the points that sample a real change."""

import numpy as np

from seint_core.comparison.gauge import Gauge
from seint_core.comparison.surfaces import Cloud
from seint_core.comparison.surfaces.base import thinned
from seint_core.comparison.surfaces.cloud import neighbours, tree_of

# A point's patch reaches to its neighbour of this rank. One sample in 16,000 is alone in a typical patch.
_PATCH = 10
# More points than this together are a surface, however many strays there are.
_LARGEST_GROUP = 4
_UNLIKELY = 0.02
# Strays that fill the space round a thin part fall near it up to this many times as often as clear of it.
_NEAR_PER_CLEAR = 3


def outlying(cloud: Cloud) -> np.ndarray:
    """(n,) which places are so far from the rest that the pose is better sought without them."""
    tree = tree_of(cloud.places)
    patches = neighbours(tree, thinned(cloud.places, 1024), [_PATCH + 1])[0]
    # Strays have the widest patches, and the sparse side of an uneven scan the next widest.
    far = 2 * np.quantile(patches, 0.8)
    return neighbours(tree, cloud.places, [_LARGEST_GROUP + 1])[0][:, 0] > far


def find_strays(gauge: Gauge, measured: np.ndarray, tolerance: float) -> np.ndarray:
    """Which of a scan's places are strays, given the deviations `measured` at those it has kept.

    A stray is off the other shape and alone in its patch. One that is close enough to the rest to have
    hit a small feature counts as a change, unless the scan has enough clear strays to explain it.
    """
    cloud: Cloud = gauge.own  # type: ignore[assignment]
    points = cloud.into_frame(cloud.places)
    off = np.zeros(len(points), dtype=bool)
    off[~cloud.aside] = np.abs(measured) > tolerance
    if cloud.aside.any():
        off[cloud.aside] = gauge.distances(points[cloud.aside]) > tolerance
    if not off.any() or (~off).sum() <= _PATCH:
        return off & cloud.aside
    on, points = tree_of(points[~off]), points[off]
    gaps, company = neighbours(tree_of(points), points, list(range(2, _LARGEST_GROUP + 2)))
    typical = np.median(neighbours(on, thinned(on.data, 1024), [_PATCH + 1])[0])
    # Only the few that are not in a crowd need their own patch measured.
    few = np.flatnonzero(gaps[:, -1] > typical)
    heights, patches = np.zeros(len(points)), np.full(len(points), typical)
    heights[few], feet = neighbours(on, points[few], 1)
    patches[few] = neighbours(on, on.data[feet], [_PATCH + 1])[0][:, 0].clip(typical)
    together = gaps <= patches[:, None]
    counts = np.append(1 + together.sum(axis=1), 0)
    sizes = np.maximum(counts[:-1], (counts[company] * together).max(axis=1))
    clear = heights > patches
    strays = clear & (sizes == 1)
    if strays.sum() > 1:
        small = sizes <= _chance_size(gaps[sizes == 1, 0] / patches[sizes == 1], cloud.shape.dimension)
        strays |= small & (clear | ((small & ~clear).sum() <= _NEAR_PER_CLEAR * (strays.sum() - 1)))
    off[off] = strays
    return off


def _chance_size(gaps: np.ndarray, dimension: int) -> int:
    """The largest group that strays would form by chance, from the gaps between lone ones, in patches."""
    per_patch = np.log(2) / np.median(gaps) ** dimension
    return int((len(gaps) * per_patch ** np.arange(_LARGEST_GROUP) > _UNLIKELY).sum())
