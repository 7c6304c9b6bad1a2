"""Narrows many rough poses to a few polished ones: fewer poses, on more points, at each stage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seint_core.registration.choice import MIN_COINCIDENCE, could_win, is_better
from seint_core.registration.fits import NEAR, Fit, Kind, Origin, fits_of, rough_scores
from seint_core.registration.icp import Icp
from seint_core.registration.transforms import apart, are_mirrored, confined, scales, with_scale
from seint_core.surfaces import BASE_RESOLUTION, Surface

# Reaches, in RMS radii: of a pose from anywhere, of one that is about right, and of one that is right.
FAR = 0.3
ROUGH = 2 * NEAR
FINE = 3 * BASE_RESOLUTION
POLISH = np.geomspace(3 * FINE, FINE / 30, 7)
FINALISTS = 6
# How far the RMS radii of one object can differ: when it has lost a fifth, and when a scan saw only a corner.
WHOLE_SIZE_RATIO = 1.6
MAX_SIZE_RATIO = 5.0
# The points of each shape at which finalists are screened, and at which a polished pose is scored.
_SCREENED = 256
_SCORED = 2048
# A pose with less than this share of the best score is dropped.
_CONTENDER = 0.7
_POLISHES = 4


class Funnel:
    """Keeps the best fit of each kind.

    Attributes:
        tried: Every finalist, polished or not.
        scorer: What a polished pose is measured with.
    """

    def __init__(self, a: Surface, b: Surface, scale: float, *, faceted: bool) -> None:
        """`scale` is the size of B's frame in A's, in a rigid pose."""
        self.a, self.b, self.scale, self._faceted = a, b, scale, faceted
        self.has_view = a.is_partial or b.is_partial
        self.best: dict[Kind, Fit] = {}
        self.tried: list[Fit] = []
        # Between two views, a wrong pose is wrong over much of the overlap, and fewer points show it.
        self.scorer = Icp.on(
            a, b, _SCORED // 2 if a.is_partial and b.is_partial else _SCORED, faceted=faceted
        )
        self._screened: dict[Fit, Fit] = {}

    @property
    def fits(self) -> list[Fit]:
        """The best of each kind, simplest first."""
        return [self.best[kind] for kind in sorted(self.best)]

    @property
    def leader(self) -> Fit:
        return max(self.fits, key=lambda fit: fit.score)

    def nearest_miss(self, kind: Kind | None = None) -> Fit:
        """The fit to go on from: the leader, or if that hardly coincides, the best at a coarse resolution."""
        if kind is None and (self.leader.overlap >= MIN_COINCIDENCE or self.leader.between_views):
            return self.leader
        return max((fit for fit in self.tried if kind in (None, fit.kind)), key=lambda fit: fit.rough_score)

    def prepared(self, poses: np.ndarray, scaled: bool) -> np.ndarray:
        """At the rigid scale unless it is free, and in the plane of flat shapes."""
        return confined(poses if scaled else with_scale(poses, self.scale), self.a.shape.dimension)

    def icp(
        self, count: int, chosen: Sequence[np.ndarray] = (), most: int = 64, *, rough: bool = False
    ) -> Icp:
        """On `count` points that cover each surface, after up to `most` that were chosen on each."""
        return Icp.on(self.a, self.b, count, [extra[:most] for extra in chosen], rough=rough)

    def scored(self, pose: np.ndarray, scaled: bool, origin: Origin = Origin.SEARCH) -> Fit:
        poses = pose.reshape(1, 4, 4)
        if scaled and origin is not Origin.FILES and self._are_rigid(poses)[0]:
            poses, scaled = with_scale(poses, self.scale), False
        return replace(*fits_of(self.scorer, poses, scaled), origin=origin)

    def _are_rigid(self, poses: np.ndarray) -> np.ndarray:
        """A scale that moves no point out of the resolution is none."""
        least = (BASE_RESOLUTION + self.scorer.noise(poses)[:, 0] / 3) / 3
        return np.abs(np.log(scales(poses) / self.scale)) < least

    def offer(self, fit: Fit) -> None:
        self.tried.append(fit)
        if fit.kind not in self.best or is_better(fit, self.best[fit.kind]):
            self.best[fit.kind] = fit

    def misses(self, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """The points of A and of B that a scored pose leaves apart, unless a view explains that."""
        on_b, on_a = np.split((fit.distances > 2 * fit.resolutions) & ~fit.unseen, [fit.split])
        # Where a view saw one side of a wall, all of the other side is apart.
        on_a &= self.a.is_partial or not self.b.is_partial
        on_b &= self.b.is_partial or not self.a.is_partial
        return self.scorer.a_points[on_a], self.scorer.b_points[on_b]

    def narrow(self, poses: np.ndarray, scaled: bool, reach: float) -> None:
        """From hundreds of poses, on the sketches."""
        few, more = self.icp(48, rough=True), self.icp(128, rough=True)
        poses = sifted(few, poses, reach, 16 + len(poses) // 4)
        poses = few.refine(poses, np.geomspace(reach, NEAR, 6), scaling=scaled)
        poses = self.distinct(poses, rough_scores(more, poses, ROUGH), 3 * FINALISTS)
        poses = more.refine(poses, np.full(3, NEAR), scaling=scaled)
        poses = self.distinct(poses, rough_scores(self.icp(512, rough=True), poses, NEAR), FINALISTS)
        self.finish(self._untried(poses, scaled), scaled, NEAR)

    def _untried(self, poses: np.ndarray, scaled: bool) -> np.ndarray:
        """Without those that have already been through the last stage."""
        for fit in self.tried:
            if fit.kind.scaled == scaled:
                poses = poses[apart(self.b, poses, fit.pose) > NEAR / 2]
        return poses

    def finish(self, poses: np.ndarray, scaled: bool, reach: float) -> None:
        """From a few, on the surfaces. The best of each hand is polished if it could win."""
        if scaled:
            poses = with_scale(poses, scales(poses).clip(1 / MAX_SIZE_RATIO, MAX_SIZE_RATIO))
        poses = self.icp(64).refine(poses, np.geomspace(reach, FINE, 5), scaling=scaled)
        if scaled:
            is_rigid = self._are_rigid(poses)
            self._screen_and_polish(with_scale(poses[is_rigid], self.scale), False)
            poses = poses[~is_rigid]
        self._screen_and_polish(poses, scaled)

    def _screen_and_polish(self, poses: np.ndarray, scaled: bool) -> None:
        fits = sorted(fits_of(self.icp(_SCREENED), poses, scaled, FINE), key=lambda fit: -fit.score)
        self.tried += fits
        for kind in sorted({fit.kind for fit in fits}):
            fit = next(fit for fit in fits if fit.kind == kind)
            # A pose has to beat the best of its kind, and of each simpler one.
            if all(could_win(fit, self._screen(best)) for best in self.fits if best.kind <= kind):
                is_hopeless = fit.score < fits[0].score / 2
                self.offer(self.scored(fit.pose if is_hopeless else self.polished(fit.pose, scaled), scaled))

    def _screen(self, fit: Fit) -> Fit:
        if fit not in self._screened:
            (self._screened[fit],) = fits_of(self.icp(_SCREENED), fit.pose[None], fit.kind.scaled, FINE)
        return self._screened[fit]

    def polished(
        self,
        pose: np.ndarray,
        scaling: bool,
        details: Sequence[np.ndarray] = (),
        reaches: np.ndarray = POLISH,
    ) -> np.ndarray:
        # Noise averages out over many points. Exact surfaces need few.
        count = 640 if self.a.is_scan or self.b.is_scan else 384
        if self._faceted and not details:
            details = self.a.corners(32), self.b.corners(32)
        most = 4 * count
        for _ in range(_POLISHES):
            start, icp = pose, Icp.on(self.a, self.b, count, details, faceted=self._faceted)
            icp = icp.near(start, 4 * reaches[0])
            (pose,) = icp.refine(start[None], reaches, scaling=scaling)
            # In a narrow overlap too few of them are left, and under noise ICP closes in slowly.
            if len(icp.a_points) + len(icp.b_points) < count / 2 and count < most:
                count = most
            elif not self.has_view or apart(self.b, start, pose) < FINE + icp.noise(pose[None])[0, 0] / 4:
                break
        return pose

    def distinct(self, poses: np.ndarray, scores: np.ndarray, count: int, gap: float = 0.1) -> np.ndarray:
        """The best of each hand, and up to `count` of each that score nearly as well, no two alike."""
        # Of equal poses the earliest wins, so that a symmetric part stays where it is.
        order = np.argsort(1e-6 * np.arange(len(scores)) - scores)
        poses, scores = poses[order], scores[order]
        chosen: list[int] = []
        for mirrored in False, True:
            waiting = np.flatnonzero(are_mirrored(poses) == mirrored)
            for _ in range(count):
                if len(waiting):
                    chosen.append(waiting[0])
                    unlike = apart(self.b, poses[waiting], poses[waiting[0]]) > gap
                    waiting = waiting[unlike & (scores[waiting] > _CONTENDER * scores[0])]
        return poses[sorted(chosen)]


def sifted(icp: Icp, poses: np.ndarray, blur: float, count: int) -> np.ndarray:
    """The best at a coarse resolution, in their order."""
    if len(poses) <= count:
        return poses
    return poses[np.sort(np.argsort(-rough_scores(icp, poses, blur), kind="stable")[:count])]
