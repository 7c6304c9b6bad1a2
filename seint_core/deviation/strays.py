"""Tells a scanner's stray returns and noisy points from the points that sample a real change."""

import numpy as np

from seint_core.surfaces import ScanCloud, Surface
from seint_core.surfaces.arrays import components, neighbours, spread, tree_of
from seint_core.surfaces.discs import GAP, PATCH

# More points than this together are a surface, however many strays there are.
_MAX_GROUP = 4
# A group is a change if chance would give fewer like it than this in a scan.
_UNLIKELY = 0.02
# With this many points that are off by themselves, but only by a few tolerances, the noise has heavy tails.
# Such points come in runs, along silhouettes, so they are then judged by the median of a patch.
_MIN_SPIKES = 5
_SPIKE_HEIGHT = 3
_SPIKE_PATCH = 30
# This many points that lie flat, to this share of their length, sample a sheet or a wire.
_FORMATION = 8
_FLAT = 0.05


def find_strays(scan: Surface, apart: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """(n,) which of a scan's probes are strays.

    Args:
        apart: (n,) their distances from the other shape, in the scan's frame.
        excess: (n,) the same over their tolerances; 0 for those that are not judged.
    """
    off = np.flatnonzero(excess > 1)
    strays = np.zeros(len(excess), dtype=bool)
    if not len(off):
        return strays
    points, patch = scan.probes.points[off], scan.gap / GAP
    sizes, spans = _groups(points, patch)
    is_clear, is_alone = apart[off] > patch, sizes == 1
    found = _by_chance(sizes, spans / patch, is_clear, len(excess))
    found[found & is_clear] = ~_in_formation(points[found & is_clear], scan.shape.dimension)
    is_low = excess[off] < _SPIKE_HEIGHT
    if (is_alone & is_low).sum() >= _MIN_SPIKES:
        low = np.flatnonzero(is_low & ~found)
        found[low] = np.median(excess[scan.around(points[low], _SPIKE_PATCH)], axis=1) <= 1
    if isinstance(scan, ScanCloud):
        found |= scan.repeated[off]
    strays[off] = found
    return strays


def _groups(points: np.ndarray, patch: float) -> tuple[np.ndarray, np.ndarray]:
    """For each point, how many are linked to it by steps within a patch, and how far its nearest one is."""
    gaps, company = neighbours(
        tree_of(points), points, list(range(2, _MAX_GROUP + 2)), distance_upper_bound=patch
    )
    first, rank = np.nonzero(np.isfinite(gaps))
    groups = components(first, company[first, rank], len(points))
    return np.bincount(groups)[groups], gaps[:, 0]


def _by_chance(sizes: np.ndarray, spans: np.ndarray, is_clear: np.ndarray, count: int) -> np.ndarray:
    """Which points lie in groups that the scan's lone strays explain. `spans` are in patches.

    A lone point that is clear of the surface is a stray. One near it may have hit a small feature.
    """
    is_alone = sizes == 1
    lone = is_alone.sum()
    if lone < 3:
        return is_alone & is_clear
    # How likely a stray is to have another within a patch: by their number, or as the pairs show.
    crowding = min(0.5, max(PATCH * lone / count, ((sizes == 2).sum() / 2 - 1) / lone))
    chances = (crowding * spans.clip(max=1) ** 3) ** (sizes.clip(max=_MAX_GROUP) - 1)
    return (sizes <= _MAX_GROUP) & (lone * chances > _UNLIKELY)


def _in_formation(points: np.ndarray, dimension: int) -> np.ndarray:
    """Which points lie along a sheet or a wire, and so sample something, however thinly."""
    if len(points) < _FORMATION:
        return np.zeros(len(points), dtype=bool)
    deviations = spread(points[neighbours(tree_of(points), points, _FORMATION)[1]]).deviations
    flat = deviations[:, 3 - dimension] < _FLAT * deviations[:, 2]
    # A group or two may be flat by chance.
    return flat & (flat.sum() >= _FORMATION)
