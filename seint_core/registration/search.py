"""Runs the generators, cheapest first, and narrows what each proposes to a polished pose of each hand."""

from collections.abc import Sequence
from dataclasses import replace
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
    could_win,
    fits_of,
    is_better,
    lead,
    rough_scores,
)
from seint_core.registration.doubt import apart, is_doubtful, slack
from seint_core.registration.icp import Icp
from seint_core.registration.transforms import are_mirrored, confined, scales, with_scale
from seint_core.surfaces import BASE_RESOLUTION, Surface

# Reaches, in RMS radii: of a pose from anywhere, of one that is about right, and of one that is right.
_FAR = 0.3
_ROUGH = 2 * NEAR
_FINE = 3 * BASE_RESOLUTION
_POLISH = np.geomspace(3 * _FINE, _FINE / 30, 7)
# How far the RMS radii of one object can differ: when it has lost a fifth, and when a scan saw a corner of it.
_SIZE_DOUBT = 1.6
_VIEW_SIZE_DOUBT = 5.0
# Tried for a partial scan of unknown scale, as multiples of the ratio of the RMS radii.
_VIEW_SCALES = np.geomspace(0.6, 1 / 0.6, 13)
_FINALISTS = 6
_EVEN_STEPS = 20
# The score is taken at this many points of each shape.
_SCORED = 2048
# With this share coinciding, only a symmetry of the pose or a shift of it could do better.
_MOSTLY = 0.9
# Two views that agree over this much of where they meet are in their true pose.
_AGREED = 0.85


class PoseSearch:
    """Keeps the best fit of each kind. `factor` converts B's unit to A's.

    Attributes:
        scale: The size of B's frame in A's, in a rigid pose.
    """

    def __init__(self, a: Surface, b: Surface, factor: float) -> None:
        self.a, self.b = a, b
        self.scale = factor * b.radius / a.radius
        self._best: dict[Kind, Fit] = {}
        self._tried: list[Fit] = []
        self._doubts: dict[tuple[Fit, int], bool] = {}
        self._is_given = False
        self._has_view = a.is_partial or b.is_partial
        self._faceted = not are_cut_alike(a, b)
        self._scorer = Icp.on(a, b, _SCORED, faceted=self._faceted)

    @property
    def fits(self) -> list[Fit]:
        """The best of each kind, simplest first."""
        return [self._best[kind] for kind in sorted(self._best)]

    @property
    def _leader(self) -> Fit:
        return max(self.fits, key=lambda fit: fit.score)

    def run(self) -> None:
        """Searches no further than it must: a plain copy is settled by the first few poses."""
        doubt = _VIEW_SIZE_DOUBT if self._has_view else _SIZE_DOUBT
        may_be_rigid = 1 / doubt < self.scale < doubt
        filed = copies.as_filed(self.a, self.b, self.scale)
        if rough_scores(self._icp(64), filed[None], _FINE) > MIN_COINCIDENCE / 4:
            self._offer_as_filed(filed, False)
        for scaled in False, True:
            if not self._is_settled():
                self.try_copies(scaled)
        steps = [self._try_features, self._try_all_round, self._try_symmetries, self._try_slides]
        for scaled in (False, True) if may_be_rigid else (True,):
            for step in steps:
                if not self._is_settled():
                    step(scaled)
            if self._leader.nearness > _MOSTLY:
                break
        # A scan on the wrong side of a thin wall misses only along the rim, which passes for noise.
        if self._has_view or not self._is_settled():
            self._try_shifts()
        if self._leader.kind.scaled or not self._is_settled():
            self._try_other_scaling(may_be_rigid)
        self._even_out()
        if not may_be_rigid and all(fit.kind.scaled or fit.overlap < MIN_COINCIDENCE for fit in self.fits):
            self._best = {kind: fit for kind, fit in self._best.items() if kind.scaled}

    def keep(self, pose: np.ndarray, scaled: bool, *, refine: bool) -> None:
        """In place of a search: the user's own pose, as it is or polished where it lies."""
        self._is_given = not refine
        self._offer_as_filed(pose, scaled)
        if refine:
            for reach in _FAR, _ROUGH / 4:
                near = self._icp(512).refine(pose[None], np.geomspace(reach, _FINE, 12), scaling=False)
                self.offer(*fits_of(self._scorer, self._polished(near, _POLISH, scaling=False), scaled))
            self._even_out(scaling=False)

    def _offer_as_filed(self, pose: np.ndarray, scaled: bool) -> None:
        self.offer(replace(*fits_of(self._scorer, pose[None], scaled), origin=Origin.FILES))

    def offer(self, fit: Fit) -> None:
        self._tried.append(fit)
        if fit.kind not in self._best or is_better(fit, self._best[fit.kind]):
            self._best[fit.kind] = fit

    def is_doubtful(self, fit: Fit) -> bool:
        if self._is_given:
            # The user vouches for the pose, but two scans that hardly meet in it show nothing.
            return fit.between_views and fit.nearness < MIN_VIEW_OVERLAP
        key = fit, len(self._tried)
        if key not in self._doubts:
            self._doubts[key] = is_doubtful(
                self._scorer,
                fit,
                np.array([other.pose for other in self._tried if other.kind == fit.kind] or [fit.pose]),
            )
        return self._doubts[key]

    def _is_settled(self) -> bool:
        """Whether some pose that is not a mirror image is so good that no other could be better."""
        for fit in self.fits:
            if fit.kind.mirrored or lead(fit, self._leader) < 0:
                continue
            if fit.between_views and fit.agreement > _AGREED and not self.is_doubtful(fit):
                return True
            # Noise has tails, and a real scan's are heavy.
            slip = 0.01 if self.a.is_scan or self.b.is_scan else 0
            on_other = fit.distances <= fit.resolutions * (2 if slip else 1)
            if (fit.share(on_other) if self._has_view else on_other.mean()) >= 1 - slip:
                return True
        return False

    # The generators. Each passes its poses to the stage of the funnel that suits how far off they may be.

    def try_copies(self, scaled: bool) -> None:
        a, b, scale = self.a, self.b, 1.0 if scaled else self.scale
        if (
            a.is_partial
            and b.is_partial
            and a.faces is b.faces is None
            and len(a.vertices) != len(b.vertices)
        ):
            return  # Two views of one thing have no whole-shape cue in common.
        generators = [copies.by_order, copies.by_triangles, copies.by_axes, copies.by_extremes]
        poses = [generator(a, b, scale) for generator in generators]
        filed = copies.as_filed(a, b, self.scale)[None][: not scaled]
        poses = self._prepared(np.concatenate([filed, *poses]), scaled)
        if len(poses):
            poses = poses[self._sifted(self._icp(8), poses, _ROUGH, 48)]
            scores = rough_scores(self._icp(48), poses, NEAR)
            promising = scores > MIN_COINCIDENCE
            self._finish(self._distinct(poses[promising], scores[promising], 3, _FINE), scaled, NEAR / 2)

    def _try_features(self, scaled: bool) -> None:
        a, b = self.a, self.b
        if not self._has_view or a.shape.dimension < 3:
            return
        scale = 1.0 if scaled else self.scale
        voxel = features.voxel_for(scale)
        described = thread_map(
            lambda side: features.keypoints(*side), [(a, voxel), (b, voxel / scale)], thread_count(1e8)
        )
        poses = features.by_features(*described, voxel, _VIEW_SCALES if scaled else np.array([scale]))
        poses = self._distinct(poses[:48], np.ones(len(poses[:48])), _FINALISTS, 2 * voxel)
        poses = self._icp(96).refine(poses, np.geomspace(voxel, voxel / 3, 3), scaling=scaled)
        self._finish(
            self._distinct(poses, rough_scores(self._icp(192), poses, voxel / 3), 3), scaled, voxel / 3
        )

    def _try_all_round(self, scaled: bool) -> None:
        if self._best and self._leader.overlap > _MOSTLY and not self._has_view:
            return
        poses = np.concatenate([copies.by_axes(self.a, self.b, 1.0), turns.all_round(self.a.shape.dimension)])
        poses = self._icp(24, rough=True).refine(
            self._prepared(poses, scaled), np.full(4, _FAR), scaling=False
        )
        self._narrow(poses, scaled, 2 * _ROUGH)

    def _try_symmetries(self, scaled: bool) -> None:
        start = self._nearest_miss()
        scaled = scaled or start.kind.scaled
        poses = self._prepared(turns.about_axes(self.a, self.b, start.pose), scaled)
        poses = self._icp(32, rough=True).refine(poses, np.array([_ROUGH, NEAR]), scaling=False)
        self._narrow(poses, scaled, NEAR)

    def _try_slides(self, scaled: bool) -> None:
        """Along a thread or a rail only the ends tell where B belongs, and refining does not look so far."""
        start = self._nearest_miss()
        pose, scaled = start.pose, start.kind.scaled
        if start.nearness < 0.5 or not len(motions := slack(self._scorer, start)):
            return
        if len(poses := confined(turns.slides(motions) @ pose, self.a.shape.dimension)):
            stops = turns.stops(self.a, motions), turns.stops(self.b, np.linalg.inv(pose) @ motions @ pose)
            poses = self._icp(48, rough=True).refine(poses, np.full(2, NEAR), scaling=False)
            poses = self._distinct(poses, rough_scores(self._icp(24, stops, 32), poses, NEAR), _FINALISTS)
            poses = self._icp(128, stops).refine(poses, np.geomspace(_ROUGH, _FINE, 7), scaling=scaled)
            self._finish(poses, scaled, _FINE)

    def _try_shifts(self) -> None:
        a, b = self.a, self.b
        for kind in [fit.kind for fit in self.fits if fit.score > _MOSTLY * self._leader.score]:
            resolution = float(self._best[kind].resolutions.min())
            for origin, generator in (
                (Origin.SEARCH, partial(shifts.by_planes, resolution=resolution)),
                (Origin.CORNERS, shifts.by_corners),
            ):
                start = self._best[kind]
                poses = confined(generator(a, b, start.pose), a.shape.dimension)
                if start.nearness > MIN_COINCIDENCE and len(poses):
                    poses = poses[self._sifted(self._icp(64), poses, resolution, _FINALISTS)]
                    pose = poses[self._sifted(self._icp(384), poses, resolution, 1)]
                    if apart(b, pose, start.pose) > resolution / 2:
                        if origin is Origin.SEARCH:
                            pose = self._polished(pose, _POLISH[-3:], scaling=kind.scaled)
                        self.offer(replace(*fits_of(self._scorer, pose, kind.scaled), origin=origin))

    def _try_other_scaling(self, may_be_rigid: bool) -> None:
        """Each rigid fit with its scale set free, and each scaled one with its scale taken back."""
        for fit in self.fits:
            if fit.nearness > self._nearest_miss().nearness / 2 and (may_be_rigid or not fit.kind.scaled):
                self._finish(self._prepared(fit.pose[None], not fit.kind.scaled), not fit.kind.scaled, _ROUGH)

    def try_details(self, fit: Fit, on_a: np.ndarray, on_b: np.ndarray) -> list[Fit]:
        """Poses as good as `fit` overall that bring these points much nearer, at most one of each hand.

        A sample misses a small hole, so on a symmetric part the hole may have been left anywhere.
        """
        details, scaled, rough = (on_a, on_b), fit.kind.scaled, self._icp(32, rough=True)
        poses = confined(turns.onto_details(self.a, fit.pose, on_a, on_b), self.a.shape.dimension)
        poses = np.concatenate(
            [fit.pose[None], poses, rough.refine(poses, np.full(3, _ROUGH), scaling=False)]
        )
        scores = rough_scores(rough, poses, _ROUGH)
        poses = poses[scores > _MOSTLY * scores[0]]
        poses = self._distinct(poses, rough_scores(self._icp(12, details, 12), poses, NEAR), _FINALISTS, NEAR)
        close = self._icp(128, details)
        poses = close.refine(poses, np.geomspace(2 * _ROUGH, _FINE, 12), scaling=scaled)
        poses = self._distinct(poses, rough_scores(close, poses, _FINE), 1)
        misses = self._icp(0, details).correspondences(np.array([fit.pose, *poses])).distances.mean(axis=1)
        poses = self._polished(poses[misses[1:] < 0.7 * misses[0]], _POLISH, *details, scaling=scaled)
        return [found for found in fits_of(self._scorer, poses, scaled) if lead(found, fit) >= 0]

    # The funnel: fewer poses on more points at each stage.

    def _narrow(self, poses: np.ndarray, scaled: bool, reach: float) -> None:
        """On the sketches."""
        few, more = self._icp(48, rough=True), self._icp(128, rough=True)
        poses = poses[self._sifted(few, poses, reach, 16 + len(poses) // 4)]
        poses = few.refine(poses, np.geomspace(reach, NEAR, 6), scaling=scaled)
        poses = self._distinct(poses, rough_scores(more, poses, _ROUGH), 3 * _FINALISTS)
        poses = more.refine(poses, np.full(3, NEAR), scaling=scaled)
        scores = rough_scores(self._icp(512, rough=True), poses, NEAR)
        self._finish(self._distinct(poses, scores, _FINALISTS), scaled, NEAR)

    def _finish(self, poses: np.ndarray, scaled: bool, reach: float) -> None:
        """On the surfaces. The best of each hand is polished if it could win; all are remembered as rivals."""
        poses = poses[np.abs(np.log(scales(poses))) < np.log(_VIEW_SIZE_DOUBT)] if scaled else poses
        poses = self._icp(96).refine(poses, np.geomspace(reach, _FINE, 5), scaling=scaled)
        screen = self._icp(384)
        fits = sorted(fits_of(screen, poses, scaled, _FINE), key=lambda fit: -fit.score)
        self._tried += fits
        for kind in sorted({fit.kind for fit in fits}):
            fit = next(fit for fit in fits if fit.kind == kind)
            # A pose has to beat the best of its kind, and of each simpler one.
            rivals = np.reshape([best.pose for best in self.fits if best.kind <= kind], (-1, 4, 4))
            if all(could_win(fit, rival) for rival in fits_of(screen, rivals, scaled, _FINE)):
                pose = fit.pose[None]
                if fit.score >= fits[0].score / 2:
                    pose = self._polished(pose, _POLISH, scaling=scaled)
                self.offer(*fits_of(self._scorer, pose, scaled))

    def _polished(
        self, poses: np.ndarray, reaches: np.ndarray, *details: np.ndarray, scaling: bool
    ) -> np.ndarray:
        icp = Icp.on(self.a, self.b, 768, *[details] if details else [], faceted=self._faceted)
        if len(poses) == 1:
            icp = icp.near(poses[0], 4 * reaches[0])
        return icp.refine(poses, reaches, scaling=scaling)

    def _even_out(self, scaling: bool = True) -> None:
        """Where whole shapes hardly coincide in any pose, the robust least-squares pose is the natural one."""
        for best in self.fits:
            is_in_running = best.nearness > self._leader.nearness / 2
            if best.overlap < MIN_COINCIDENCE and is_in_running and not best.between_views:
                kind, few = best.kind, self._icp(256)
                # Polishing draws such a pose to one side, so the other scaling's may be the better start.
                others = [fit.pose for fit in self.fits if fit.kind == Kind(not kind.scaled, kind.mirrored)]
                poses = self._prepared(
                    np.array([self._nearest_miss(kind).pose, *others]), kind.scaled or not scaling
                )
                poses = few.refine(
                    poses, np.zeros(_EVEN_STEPS), scaling=kind.scaled and scaling, least_squares=True
                )
                pose = poses[self._sifted(few, poses, _ROUGH, 1)]
                self._best[kind] = fits_of(self._scorer, pose, kind.scaled)[0]

    def _nearest_miss(self, kind: Kind | None = None) -> Fit:
        """The fit to go on from: the leader, or if that hardly coincides, the best at a coarse resolution."""
        if kind is None and (self._leader.overlap >= MIN_COINCIDENCE or self._leader.between_views):
            return self._leader
        return max((fit for fit in self._tried if kind in (None, fit.kind)), key=lambda fit: fit.rough_score)

    def _sifted(self, icp: Icp, poses: np.ndarray, blur: float, count: int) -> np.ndarray:
        """Indices of the best, in their order."""
        return np.sort(np.argsort(-rough_scores(icp, poses, blur), kind="stable")[:count])

    def _distinct(self, poses: np.ndarray, scores: np.ndarray, count: int, gap: float = 0.1) -> np.ndarray:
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
                    waiting = waiting[unlike & (scores[waiting] > 0.7 * scores[0])]
        return poses[sorted(chosen)]

    def _prepared(self, poses: np.ndarray, scaled: bool) -> np.ndarray:
        return confined(poses if scaled else with_scale(poses, self.scale), self.a.shape.dimension)

    def _icp(
        self, count: int, chosen: Sequence[np.ndarray] = (), most: int = 64, *, rough: bool = False
    ) -> Icp:
        """On `count` points that cover each surface, after up to `most` that were chosen on each."""
        return Icp.on(
            self.a, self.b, count, *[[extra[:most] for extra in chosen]] if chosen else [], rough=rough
        )


def are_cut_alike(a: Surface, b: Surface) -> bool:
    """Whether two meshes have as many vertices with each number of triangles, as copies do."""
    if a.faces is None or b.faces is None or len(a.faces) != len(b.faces):
        return False
    first, second = (np.bincount(np.bincount(faces.ravel())) for faces in (a.faces, b.faces))
    return np.array_equal(first, second)
