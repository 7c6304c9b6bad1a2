"""Which of two poses is better, and which kind of pose to believe. No other module decides either.

The score is the area that coincides. A least-squares cost is wrong for revisions: it prefers moving
everything a little to leaving most of it exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from seint_core.parallel import cached_property
from seint_core.registration.icp import Icp, closeness
from seint_core.registration.transforms import are_mirrored, scales
from seint_core.surfaces import BASE_RESOLUTION

# Whole shapes that coincide over less than this in every pose do so by chance, as two rods do along a line.
MIN_COINCIDENCE = 0.25
# In RMS radii: near enough to be the same place on two shapes that differ.
NEAR = 0.04
# In RMS radii: a scan that passes this near over a point, and does not meet it, contradicts it.
_CONTRADICTION = 0.15
# Sliding one scan over another gains overlap, so each share that is contradicted costs this many.
_CONTRADICTION_WEIGHT = 8
# Two views that meet by chance cross and part, so that only about half of what passes close coincides.
MIN_AGREEMENT = 0.75
MIN_VIEW_OVERLAP = 0.1
# In RMS radii: the gaps of a scan of a thousand points or so.
_SPARSE = 0.25
# A largest deviation is clearly lower at this share of another.
_CLEARLY_LOWER = 0.6
# A smaller gain in the score is a symmetric twin of the rival.
_WORTH = 0.005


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
    largest = np.minimum(pairs.distances[:, :split].max(axis=1), pairs.distances[:, split:].max(axis=1))
    views, unseen_points = (icp.a.is_partial, icp.b.is_partial), pairs.unseen
    gap = max(icp.a.gap, icp.b.gap * float(scales(poses[0])))
    if all(views):
        is_off = _are_off(pairs.distances, resolutions) & ~unseen_points
        unseen_points = unseen_points | icp.are_beside_border(pairs, is_off)
    return [
        Fit(
            pose,
            Kind(scaled, bool(mirrored)),
            distances,
            resolution,
            unseen,
            split,
            views,
            float(most),
            float(distances.max()),
            gap,
        )
        for pose, mirrored, distances, resolution, unseen, most in zip(
            poses, are_mirrored(poses), pairs.distances, resolutions, unseen_points, largest, strict=True
        )
    ]


def rough_scores(icp: Icp, poses: np.ndarray, blur: float) -> np.ndarray:
    """(k,) the score at a coarse resolution, for sifting many poses that are not yet polished."""
    return closeness(icp.correspondences(poses).distances, blur + icp.noise(poses)).mean(axis=1)


def lead(fit: Fit, rival: Fit) -> int:
    """1 if `fit` scores higher than sampling explains, -1 if `rival` does, and 0 for a tie."""
    gains = fit.votes - rival.votes
    # A view's own points come first. Which part of a whole shape it covers says little of the pose.
    own = {(True, False): gains[fit.split :], (False, True): gains[: fit.split]}.get(fit.views)
    # The files' pose is tried against many, one of which would gain two deviations by chance.
    sigmas = 4 if Origin.FILES in (fit.origin, rival.origin) else 2
    return (0 if own is None else _sign_of_mean(own, sigmas)) or _sign_of_mean(gains, sigmas)


def _sign_of_mean(gains: np.ndarray, sigmas: int) -> int:
    # Both poses are measured at the same points, so only those that they disagree on are in doubt.
    error = sigmas * gains.std() / np.sqrt(len(gains)) + 1 / len(gains)
    return int(gains.mean() > error) - int(gains.mean() < -error)


def is_better(fit: Fit, rival: Fit) -> bool:
    """Of two poses of one kind, the one that keeps more surface together.

    A tie goes to the one that is clearly nearer to a match, and then to the one that the files have.
    """
    if _is_within_gaps(fit) != _is_within_gaps(rival) and not fit.between_views:
        return _is_within_gaps(fit)
    if by_score := lead(fit, rival):
        return by_score > 0
    if _is_clearly_nearer(rival, fit):
        return False
    if _is_clearly_nearer(fit, rival):
        # One way round, a sample may miss a change by chance. That must not turn a part that lies in place.
        return rival.origin is not Origin.FILES or fit.worst < _CLEARLY_LOWER * rival.worst
    if fit.origin != rival.origin:
        return fit.origin > rival.origin
    return fit.score > rival.score + 1 / len(fit.votes)


def is_clearly_better(fit: Fit, rival: Fit) -> bool:
    by_score = lead(fit, rival)
    return by_score > 0 or (by_score == 0 and _is_clearly_nearer(fit, rival))


def is_more_natural(even: Fit, best: Fit) -> bool:
    """Whether a least-squares pose should replace one that coincides over little, as two rods do along a line."""
    if lead(best, even) <= 0:
        return best.origin is not Origin.FILES or _is_clearly_nearer(even, best)
    return best.origin is not Origin.FILES and _is_clearly_nearer(even, best)


def could_win(fit: Fit, rival: Fit) -> bool:
    """Whether a pose is worth polishing. That may gain it a tenth of what a polished rival leaves apart."""
    return fit.score > rival.score + _WORTH - (1 - rival.score) / 10 * rival.score or _is_clearly_nearer(
        fit, rival
    )


def _is_within_gaps(fit: Fit) -> bool:
    """Whether a scan's sampling could explain all that is left. If it is sparse, that says more than the score."""
    return bool(fit.worst < fit.gap / 2 and fit.gap > _SPARSE)


def _is_clearly_nearer(fit: Fit, rival: Fit) -> bool:
    is_apart = rival.largest > np.median(rival.resolutions) and not fit.between_views
    return bool(is_apart and fit.largest < _CLEARLY_LOWER * rival.largest)


def is_supported(fit: Fit) -> bool:
    """Whether two views share enough, and contradict each other little enough, to be of one thing."""
    return fit.overlap >= MIN_VIEW_OVERLAP and fit.agreement >= MIN_AGREEMENT


def likeliest(fits: Sequence[Fit]) -> Fit:
    """Of the best of each kind, simplest first, the one to show when none is a match.

    A mirror or a scale must keep clearly more together without raising the largest deviation. A thicker
    rod, shrunk, coincides over nine tenths, but its ends are then nine times as far off.
    """
    chosen, *others = fits
    for fit in others:
        if fit.between_views:
            # Neither lies wholly on the other, so what they contradict stands for the largest deviation.
            if is_supported(fit) and not is_supported(chosen):
                chosen = fit
            continue
        if max(fit.overlap, chosen.overlap) >= MIN_COINCIDENCE:
            keeps_more = fit.overlap - chosen.overlap > (1 - chosen.overlap) / 4 and lead(fit, chosen) > 0
        else:
            # Lying near is weaker evidence than coinciding, so it takes more.
            keeps_more = fit.nearness - chosen.nearness > (1 - chosen.nearness) / 2
        if keeps_more and fit.largest <= 1.1 * chosen.largest:
            chosen = fit
    return chosen
