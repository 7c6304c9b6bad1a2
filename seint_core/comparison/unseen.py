"""Patches that a scan missed though it saw all round them. Each may be a shadow, or a hole."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.regions import MAX_REGIONS, ball_round, box_side
from seint_core.deviation import Measurement
from seint_core.deviation.measurement import Side
from seint_core.registration.transforms import transform_points
from seint_core.surfaces import Mesh
from seint_core.surfaces.arrays import connected, dots, lengths, neighbours, thinned, tree_of, unit

# A patch that is larger than this share of the seen surface lies beyond the scan, not within it.
_MAX_SHARE = 0.25
# The directions to the seen surface round a patch have a mean this short if it is enclosed.
_BALANCED = 0.5
# The cosine between normals that face the same way.
_ALIKE = 0.3
# With this share of it along its own scan's border, a patch is open to the outside.
_OPEN = 0.02
_MAX_POINTS = 100_000


@dataclass(frozen=True)
class UnseenPatch:
    """In A's coordinates.

    Attributes:
        shape: "a" or "b": the one that has this surface.
        centre: Its middle.
        size: Its width, out to the surface that was seen.
    """

    shape: str
    centre: tuple[float, ...]
    size: float


def enclosed_patches(measurement: Measurement) -> tuple[UnseenPatch, ...]:
    """The largest, widest first."""
    patches = [
        patch
        for name, side in zip("ab", measurement.sides, strict=True)
        for patch in _patches(measurement, side, name)
    ]
    return tuple(sorted(patches, key=lambda patch: -patch.size)[:MAX_REGIONS])


def _patches(measurement: Measurement, side: Side, name: str) -> list[UnseenPatch]:
    lacking, seen = (thinned(np.flatnonzero(which), _MAX_POINTS) for which in (side.lacking, ~side.lacking))
    if not (len(lacking) and len(seen)):
        return []
    distance, own, probes = side.distance, side.distance.own, side.probes
    box = box_side(measurement) / distance.size
    # A mesh's edges belong to two faces at once, and would join the two sides of a wall.
    lacking = lacking[probes.shares[lacking] > 0]
    normals = own.normals[np.asarray(probes.faces)[lacking]] if isinstance(own, Mesh) else None
    labels = connected(probes.points[lacking], box, normals)
    shares = np.bincount(labels, probes.shares[lacking])
    shares *= (probes.shares @ side.lacking) / (shares.sum() or 1)
    small = np.flatnonzero(shares < _MAX_SHARE * (probes.shares @ side.seen))
    if not len(small):
        return []
    gap, tree, patches = distance.other.gap * distance.other_size, tree_of(probes.points[seen]), []
    for label in small[np.argsort(-shares[small])[:MAX_REGIONS]]:
        members = thinned(np.flatnonzero(labels == label), 2000)
        points = probes.points[lacking[members]]
        if own.is_partial and own.are_on_border(own.nearest(thinned(points, 200)).elements).mean() > _OPEN:
            continue
        apart, beside = neighbours(tree, points, 8, distance_upper_bound=box + gap / distance.size)
        member, rank = np.nonzero(np.isfinite(apart))
        rim = seen[beside[member, rank]]
        if isinstance(own, Mesh) and normals is not None:
            # The front of a thin wall does not enclose its back.
            rim = rim[dots(own.normals[np.asarray(probes.faces)[rim]], normals[members[member]]) > _ALIKE]
        rim = probes.points[np.unique(rim)]
        if len(rim) and lengths(unit(rim - points.mean(axis=0)).mean(axis=0)) < _BALANCED:
            centre, radius = ball_round(transform_points(distance.out, points))
            patches.append(UnseenPatch(name, centre, 2 * radius))
    return patches
