"""Runs the generators, cheapest first, and passes what each proposes to the funnel."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seint_core.parallel import thread_count, thread_map
from seint_core.registration import copies, features, shifts, turns
from seint_core.registration.choice import (
    MIN_COINCIDENCE,
    MIN_VIEW_OVERLAP,
    NEAR,
    Fit,
    Kind,
    Origin,
    fits_of,
    is_more_natural,
    lead,
    rough_scores,
)
from seint_core.registration.doubt import is_doubtful, relief, rivals_of, slack
from seint_core.registration.funnel import FAR, FINALISTS, FINE, MAX_SIZE_RATIO, POLISH, ROUGH, Funnel, sifted
from seint_core.registration.transforms import apart, confined, scales, with_scale
from seint_core.surfaces import Surface

# How far the RMS radii of one object can differ, when it has lost a fifth.
_SIZE_DOUBT = 1.6
# Tried for a partial scan of unknown scale, as multiples of the ratio of the RMS radii.
_VIEW_SCALES = np.geomspace(0.6, 1 / 0.6, 13)
# With this share coinciding, only a symmetry of the pose or a shift of it could do better.
_MOSTLY = 0.9
# Two views are in their true pose if they agree over this much of where they meet, and this much is not flat.
_AGREED = 0.85
_CURVED = 0.5
# The share of a scan's points that its noise takes beyond twice the resolution.
_TAILS = 0.01


class PoseSearch:
    """Finds the best fit of each kind. `factor` converts B's unit to A's.

    Attributes:
        scale: The size of B's frame in A's, in a rigid pose.
    """

    def __init__(self, a: Surface, b: Surface, factor: float) -> None:
        self.a, self.b = a, b
        self.scale = factor * b.radius / a.radius
        self.funnel = Funnel(a, b, self.scale, faceted=not copies.are_cut_alike(a, b))
        self._doubts: dict[tuple[Fit, int], bool] = {}
        self._is_given = False
        self._has_view = a.is_partial or b.is_partial

    @property
    def fits(self) -> list[Fit]:
        """The best of each kind, simplest first."""
        return self.funnel.fits

    @property
    def _leader(self) -> Fit:
        return max(self.fits, key=lambda fit: fit.score)

    def run(self) -> None:
        """Searches no further than it must: a plain copy is settled by the first few poses."""
        doubt = MAX_SIZE_RATIO if self._has_view else _SIZE_DOUBT
        may_be_rigid = 1 / doubt < self.scale < doubt
        scalings = (False, True) if may_be_rigid else (True,)
        steps: list[Callable[[bool], None]] = [
            partial(self._try_features, size=size) for size in features.VOXELS
        ]
        steps += [self._try_all_round, self._try_symmetries, self._try_slides]
        self._try_as_filed()
        for scaled in scalings:
            if not self._is_settled():
                self.try_copies(scaled)
        for scaled in scalings:
            for step in steps:
                if not self._is_settled():
                    step(scaled)
            if self._leader.nearness > _MOSTLY:
                break
        # A scan on the wrong side of a thin wall misses only along the rim, which passes for noise.
        if not self._is_settled() or (self._has_view and relief(self.funnel.scorer, self._leader) < _CURVED):
            self._try_shifts()
        if self._leader.kind.scaled or not self._is_settled():
            self._try_other_scaling()
        self._even_out()
        if not may_be_rigid and all(fit.kind.scaled or fit.overlap < MIN_COINCIDENCE for fit in self.fits):
            self.funnel.best = {fit.kind: fit for fit in self.fits if fit.kind.scaled}

    def keep(self, pose: np.ndarray, scaled: bool, *, refine: bool) -> None:
        """In place of a search: the user's own pose, as it is or polished where it lies."""
        funnel, self._is_given = self.funnel, not refine
        funnel.offer(funnel.scored(pose, scaled, Origin.FILES))
        if refine:
            for reach in FAR, ROUGH / 4:
                (near,) = funnel.icp(512).refine(pose[None], np.geomspace(reach, FINE, 12), scaling=False)
                funnel.offer(funnel.scored(funnel.polished(near, scaling=False), scaled))
            self._even_out(may_resize=False)

    def is_doubtful(self, fit: Fit) -> bool:
        if self._is_given:
            # The user vouches for the pose, but two scans that hardly meet in it show nothing.
            return fit.between_views and fit.nearness < MIN_VIEW_OVERLAP
        rivals = rivals_of(self.b, fit, self.funnel.tried)
        if (key := (fit, len(rivals))) not in self._doubts:
            self._doubts[key] = is_doubtful(self.funnel.scorer, fit, rivals)
        return self._doubts[key]

    def _is_settled(self) -> bool:
        """Whether some pose that is not a mirror image is so good that no other could be better."""
        for fit in self.fits:
            if fit.kind.mirrored or lead(fit, self._leader) < 0:
                continue
            if fit.between_views and self._is_unmistakable(fit):
                return True
            slip = _TAILS if self.a.is_scan or self.b.is_scan else 0
            on_other = fit.distances <= fit.resolutions * (2 if slip else 1)
            if on_other.mean() >= 1 - slip:
                return True
            if self._has_view and fit.share(on_other) >= 1 - slip and not self.is_doubtful(fit):
                return True
        return False

    def _is_unmistakable(self, fit: Fit) -> bool:
        """Flat faces meet in many poses, and curved ones in only one."""
        is_curved = fit.agreement > _AGREED and relief(self.funnel.scorer, fit) > _CURVED
        return is_curved and not self.is_doubtful(fit)

    # The generators. Each passes its poses to the stage of the funnel that suits how far off they may be.

    def _try_as_filed(self) -> None:
        pose = copies.as_filed(self.a, self.b, self.scale)
        if rough_scores(self.funnel.icp(64), pose[None], FINE) > MIN_COINCIDENCE / 8:
            self.funnel.offer(self.funnel.scored(pose, False, Origin.FILES))

    def try_copies(self, scaled: bool) -> None:
        a, b, funnel, scale = self.a, self.b, self.funnel, 1.0 if scaled else self.scale
        if (
            a.is_partial
            and b.is_partial
            and a.faces is b.faces is None
            and len(a.vertices) != len(b.vertices)
        ):
            return  # Two views of one thing have no whole-shape cue in common.
        generators = [copies.by_order, copies.by_triangles, copies.by_axes, copies.by_extremes]
        filed = [] if scaled else [copies.as_filed(a, b, scale)[None]]
        poses = self._prepared(
            np.concatenate(filed + [generator(a, b, scale) for generator in generators]), scaled
        )
        poses = sifted(funnel.icp(3), poses, ROUGH, 32 + len(poses) // 4)
        poses = sifted(funnel.icp(12), poses, ROUGH, 24)
        scores = rough_scores(funnel.icp(48), poses, NEAR)
        promising = scores > MIN_COINCIDENCE
        funnel.finish(funnel.distinct(poses[promising], scores[promising], 3, FINE), scaled, NEAR / 2)

    def _try_features(self, scaled: bool, size: float) -> None:
        a, b, funnel = self.a, self.b, self.funnel
        if not self._has_view or a.shape.dimension < 3:
            return
        scale = 1.0 if scaled else self.scale
        voxel = features.voxel_for(size, scale)
        on_a, on_b = thread_map(
            lambda side: features.keypoints(*side), [(a, voxel), (b, voxel / scale)], thread_count(1e8)
        )
        poses = features.by_features(on_a, on_b, voxel, _VIEW_SCALES if scaled else np.array([scale]))[:48]
        poses = funnel.distinct(poses, np.ones(len(poses)), FINALISTS, 2 * voxel)
        poses = funnel.icp(48).refine(poses, np.geomspace(voxel, voxel / 3, 3), scaling=scaled)
        scores = rough_scores(funnel.icp(128), poses, voxel / 3)
        funnel.finish(funnel.distinct(poses, scores, 3), scaled, voxel / 3)

    def _try_all_round(self, scaled: bool) -> None:
        if self.fits and self._leader.overlap > _MOSTLY and not self._has_view:
            return
        poses = np.concatenate([copies.by_axes(self.a, self.b, 1.0), turns.all_round(self.a.shape.dimension)])
        poses = self.funnel.icp(24, rough=True).refine(
            self._prepared(poses, scaled), np.full(4, FAR), scaling=False
        )
        self.funnel.narrow(poses, scaled, 2 * ROUGH)

    def _try_symmetries(self, scaled: bool) -> None:
        start = self._nearest_miss()
        scaled = scaled or start.kind.scaled
        poses = self._prepared(turns.about_axes(self.a, self.b, start.pose), scaled)
        poses = self.funnel.icp(32, rough=True).refine(poses, np.array([ROUGH, NEAR]), scaling=False)
        self.funnel.narrow(poses, scaled, NEAR)

    def _try_slides(self, scaled: bool) -> None:
        """Along a thread or a rail only the ends tell where B belongs, and refining does not look so far."""
        start, funnel = self._nearest_miss(), self.funnel
        pose, scaled = start.pose, start.kind.scaled
        if start.nearness < 0.5 or not len(motions := slack(funnel.icp(512), start)):
            return
        if len(poses := confined(turns.slides(motions) @ pose, self.a.shape.dimension)):
            stops = turns.stops(self.a, motions), turns.stops(self.b, np.linalg.inv(pose) @ motions @ pose)
            poses = funnel.icp(48, rough=True).refine(poses, np.full(2, NEAR), scaling=False)
            poses = funnel.distinct(poses, rough_scores(funnel.icp(24, stops, 32), poses, NEAR), FINALISTS)
            ends = funnel.icp(64, stops)
            poses = ends.refine(poses, np.geomspace(ROUGH, FINE, 7), scaling=scaled)
            own, *scores = rough_scores(ends, np.array([pose, *poses]), NEAR / 2)
            if max(scores) > own + 1 / len(ends.a_points):
                funnel.offer(funnel.scored(funnel.polished(poses[np.argmax(scores)], scaled, stops), scaled))

    def _try_shifts(self) -> None:
        nearest = max(fit.nearness for fit in self.fits)
        for fit in self.fits:
            if fit.score > _MOSTLY * self._leader.score or (fit is self.fits[0] and fit.nearness >= nearest):
                # Each round puts the faces of at least one more direction right.
                for _ in range(3):
                    if not self._shift(fit.kind, Origin.SEARCH):
                        break
                self._shift(fit.kind, Origin.CORNERS)

    def _shift(self, kind: Kind, origin: Origin) -> bool:
        """Moves the best fit of a kind so that corners meet, or else faces. Returns whether that was better."""
        a, b, funnel = self.a, self.b, self.funnel
        start = funnel.best[kind]
        resolution = float(start.resolutions.min())
        by_corners = origin is Origin.CORNERS
        poses = (
            shifts.by_corners(a, b, start.pose)
            if by_corners
            else shifts.by_planes(a, b, start.pose, resolution)
        )
        poses = confined(poses, a.shape.dimension)
        poses = poses[apart(b, poses, start.pose) > resolution / 2]
        if start.nearness < MIN_COINCIDENCE or not len(poses):
            return False
        # What is off now tells the poses apart, though it may be no more than a rim.
        off = funnel.misses(start)
        poses = sifted(funnel.icp(32, off, 32), poses, resolution, FINALISTS // 2)
        own, *scores = rough_scores(funnel.icp(256, off), np.array([start.pose, *poses]), resolution)
        if max(scores) > _MOSTLY * own:
            pose = poses[np.argmax(scores)]
            # Vertices that meet are exact already.
            pose = pose if by_corners else funnel.polished(pose, kind.scaled, reaches=POLISH[-3:])
            funnel.offer(funnel.scored(pose, kind.scaled, origin))
        return funnel.best[kind] is not start

    def _try_other_scaling(self) -> None:
        """Each rigid fit with its scale set free, and each scaled one with its scale taken back."""
        for fit in self.fits:
            scaled = not fit.kind.scaled
            is_plausible = scaled or 1 / _SIZE_DOUBT < scales(fit.pose) / self.scale < _SIZE_DOUBT
            if is_plausible and fit.nearness > self._nearest_miss().nearness / 2:
                self.funnel.finish(self._prepared(fit.pose[None], scaled), scaled, ROUGH)

    def _even_out(self, may_resize: bool = True) -> None:
        """Where whole shapes hardly coincide in any pose, tries the robust least-squares pose."""
        funnel = self.funnel
        for best in self.fits:
            if (
                best.overlap >= MIN_COINCIDENCE
                or best.between_views
                or best.nearness < self._leader.nearness / 2
            ):
                continue
            kind, few = best.kind, funnel.icp(192)
            # Polishing draws such a pose to one side, so the other scaling's may be the better start.
            others = [fit.pose for fit in self.fits if fit.kind == Kind(not kind.scaled, kind.mirrored)]
            poses = self._prepared(np.array([self._nearest_miss(kind).pose, *others]), kind.scaled)
            options = {"scaling": kind.scaled and may_resize, "least_squares": True}
            even = funnel.scored(
                sifted(few, few.refine(poses, np.zeros(10), **options), ROUGH, 1), kind.scaled
            )
            if even.largest < 4 * np.median(even.distances):
                # In an even gap every point pulls, and only the whole sample pulls evenly.
                even = funnel.scored(
                    funnel.icp(4096).refine(even.pose[None], np.zeros(5), **options), kind.scaled
                )
            if even.kind == kind and is_more_natural(even, best):
                funnel.best[kind] = even

    def try_details(self, fit: Fit, on_a: np.ndarray, on_b: np.ndarray) -> list[Fit]:
        """Poses as good as `fit` overall that bring these points much nearer, at most one of each hand.

        A sample misses a small hole, so on a symmetric part the hole may have been left anywhere.
        """
        funnel, details, scaled = self.funnel, (on_a, on_b), fit.kind.scaled
        rough, close = funnel.icp(32, rough=True), funnel.icp(128, details)
        poses = confined(turns.onto_details(self.a, fit.pose, on_a, on_b), self.a.shape.dimension)
        poses = np.concatenate([fit.pose[None], poses, rough.refine(poses, np.full(3, ROUGH), scaling=False)])
        scores = rough_scores(rough, poses, ROUGH)
        poses = poses[scores > _MOSTLY * scores[0]]
        poses = funnel.distinct(
            poses, rough_scores(funnel.icp(12, details, 12), poses, NEAR), FINALISTS, NEAR
        )
        poses = close.refine(poses, np.geomspace(2 * ROUGH, FINE, 12), scaling=scaled)
        poses = funnel.distinct(poses, rough_scores(close, poses, FINE), 1)
        misses = funnel.icp(0, details).correspondences(np.array([fit.pose, *poses])).distances.mean(axis=1)
        poses = np.array(
            [funnel.polished(pose, scaled, details) for pose in poses[misses[1:] < 0.7 * misses[0]]]
        )
        return [found for found in fits_of(funnel.scorer, poses, scaled) if lead(found, fit) >= 0]

    def _nearest_miss(self, kind: Kind | None = None) -> Fit:
        """The fit to go on from: the leader, or if that hardly coincides, the best at a coarse resolution."""
        if kind is None and (self._leader.overlap >= MIN_COINCIDENCE or self._leader.between_views):
            return self._leader
        return max(
            (fit for fit in self.funnel.tried if kind in (None, fit.kind)), key=lambda fit: fit.rough_score
        )

    def _prepared(self, poses: np.ndarray, scaled: bool) -> np.ndarray:
        return confined(poses if scaled else with_scale(poses, self.scale), self.a.shape.dimension)
