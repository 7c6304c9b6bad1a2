"""What a pose leaves at a sample of points, and its score: the area that coincides.

A least-squares cost is wrong for revisions: it prefers moving everything a little to leaving most of it exact.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from seint_core.parallel import cached_property
from seint_core.registration.icp import Icp, closeness
from seint_core.registration.transforms import are_mirrored, scales
from seint_core.surfaces import BASE_RESOLUTION

# In RMS radii: near enough to be the same place on two shapes that differ.
NEAR = 0.04
# In RMS radii: a scan that passes this near over a point, and does not meet it, contradicts it.
_CONTRADICTION = 0.15
# Sliding one scan over another gains overlap, so each share that is contradicted costs this many.
_CONTRADICTION_WEIGHT = 8


class Kind(NamedTuple):
    """What a pose does besides turn and move. The simpler kinds sort first."""

    scaled: bool
    mirrored: bool


class Origin(IntEnum):
    """Where a pose came from. Of two that score alike, the later in this list is the more natural."""

    SEARCH = 0
    CORNERS = 1
    FILES = 2


@dataclass(frozen=True, eq=False)
class Fit:
    """A pose, and what it leaves at a sample of B's points and then A's, in A's frame.

    Attributes:
        distances, resolutions: (n,). A point coincides if it is within its resolution.
        unseen: (n,) whether it lies past the border of a partial scan.
        split: How many of the points are B's.
        views: Whether A and B are partial scans.
        largest: The largest deviation, the better way round: small if one shape is a part of the other.
        worst: The largest deviation either way.
        gap: What a scan's sampling leaves between its points.
    """

    pose: np.ndarray
    kind: Kind
    distances: np.ndarray
    resolutions: np.ndarray
    unseen: np.ndarray
    split: int
    views: tuple[bool, bool]
    largest: float
    worst: float
    gap: float
    origin: Origin = Origin.SEARCH

    @property
    def between_views(self) -> bool:
        """Whether neither shape need lie wholly on the other."""
        return all(self.views)

    @cached_property
    def coincides(self) -> np.ndarray:
        return self.distances <= self.resolutions

    @cached_property
    def overlap(self) -> float:
        """The share of the smaller shape that coincides."""
        return self.share(self.coincides)

    @property
    def nearness(self) -> float:
        """The share of the smaller shape that lies near the other."""
        return self.share(self.distances <= np.maximum(NEAR, self.resolutions))

    @cached_property
    def agreement(self) -> float:
        """Of the surface where each passes over the other, the share that coincides."""
        met = self.coincides | (_are_off(self.distances, self.resolutions) & ~self.unseen)
        return float(self.coincides.sum() / max(1, met.sum()))

    @cached_property
    def votes(self) -> np.ndarray:
        """(n,) each point's part in the score."""
        votes = closeness(self.distances, self.resolutions)
        return votes * self.agreement**_CONTRADICTION_WEIGHT if self.between_views else votes

    @property
    def score(self) -> float:
        return float(self.votes.mean())

    @property
    def rough_score(self) -> float:
        return float(closeness(self.distances, 2 * NEAR + self.resolutions).mean())

    def share(self, which: np.ndarray) -> float:
        """Of the smaller shape, which is the one that any common area is the larger share of."""
        return float(max(which[: self.split].mean(), which[self.split :].mean()))


def _are_off(distances: np.ndarray, resolutions: np.ndarray) -> np.ndarray:
    """Which points pass close without meeting. A real scan's heavy tails lie within twice the resolution."""
    return (distances > 2 * resolutions) & (distances < _CONTRADICTION)


def fits_of(icp: Icp, poses: np.ndarray, scaled: bool, blur: float = BASE_RESOLUTION) -> list[Fit]:
    """`blur` is added to the resolution. Poses that are not yet polished need more."""
    if not len(poses):
        return []
    pairs, split = icp.correspondences(poses), len(icp.b_points)
    resolutions = blur + icp.noise(poses) + pairs.coarseness
    views, unseen = (icp.a.is_partial, icp.b.is_partial), pairs.unseen
    if all(views):
        unseen = unseen | icp.are_beside_border(pairs, _are_off(pairs.distances, resolutions) & ~unseen)
    return [
        Fit(
            pose=pose,
            kind=Kind(scaled, bool(are_mirrored(pose))),
            distances=distances,
            resolutions=resolutions[index],
            unseen=unseen[index],
            split=split,
            views=views,
            largest=float(min(distances[:split].max(), distances[split:].max())),
            worst=float(distances.max()),
            gap=max(icp.a.gap, icp.b.gap * float(scales(pose))),
        )
        for index, (pose, distances) in enumerate(zip(poses, pairs.distances, strict=True))
    ]


def rough_scores(icp: Icp, poses: np.ndarray, blur: float) -> np.ndarray:
    """(k,) the score at a coarse resolution, for sifting many poses that are not yet polished."""
    return closeness(icp.correspondences(poses).distances, blur + icp.noise(poses)).mean(axis=1)
