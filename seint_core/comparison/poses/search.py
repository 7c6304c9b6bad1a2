"""From many starts to a few good poses: roughly on sketches, then exactly on the surfaces."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import are_mirrored, carry, confined, scales, with_scale
from seint_core.comparison.poses import starts
from seint_core.comparison.poses.refining import Match
from seint_core.comparison.surfaces import Surface, Target
from seint_core.comparison.surfaces.base import lengths

# What counts as near when poses are ranked, in RMS radii: on the sketches, and on the surfaces.
_ROUGH = 0.03
NEAR = 0.003
# Losing a fifth of a shape changes its RMS radius by less than this factor.
_SIZE_DOUBT = 1.6
_FINALISTS = 6


class Kind(NamedTuple):
    """What a pose does besides turn and move. The simpler kinds sort first."""

    scaled: bool
    mirrored: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """A pose, and the distances it leaves at a sample of both surfaces, in A's frame."""

    pose: np.ndarray
    kind: Kind
    distances: np.ndarray
    cost: float


class Search:
    """Keeps the best fit of each kind. `factor` converts B's unit to A's."""

    def __init__(self, a: Surface, b: Surface, factor: float) -> None:
        self.a, self.b = a, b
        self.fits: dict[Kind, Fit] = {}
        self._factor = factor
        self._true_scale = factor * b.radius / a.radius
        self.may_be_rigid = 1 / _SIZE_DOUBT < self._true_scale < _SIZE_DOUBT

    @property
    def best(self) -> Fit:
        return min(self.fits.values(), key=lambda fit: fit.cost)

    def try_likely(self, *, scaled: bool) -> None:
        """The few poses that settle a whole copy."""
        a, b = self.a, self.b
        place = starts.in_place(a, b, self._factor)
        poses = np.concatenate([starts.by_order(a, b), starts.by_axes(a, b), starts.by_extremes(a, b)])
        if not scaled and lengths(place[0, :3, 3]) < 1:
            poses = np.concatenate([place, poses])
        poses = self._prepared(poses, scaled)
        # Of equal poses the earliest wins, so a symmetric part that is already in place stays there.
        costs = self._exact(32).costs(poses, _ROUGH) + 1e-6 * np.arange(len(poses))
        self._finish(self._distinct(poses, costs, 3), scaled)

    def try_all_round(self, *, scaled: bool) -> None:
        poses = np.concatenate([starts.by_axes(self.a, self.b), starts.all_round(self.a.shape.dimension)])
        poses = self._rough(24).refine(self._prepared(poses, scaled), np.full(4, 0.3), scaling=False)
        poses = poses[np.argsort(self._rough(48).costs(poses, 2 * _ROUGH))[: 16 + len(poses) // 4]]
        self._narrow(poses, scaled)

    def try_variants(self, *, scaled: bool) -> None:
        poses = self._prepared(starts.variants(self.a, self.b, self.best.pose), scaled)
        poses = self._rough(32).refine(poses, np.array([0.1, 0.05]), scaling=False)
        poses = poses[np.argsort(self._rough(64).costs(poses, _ROUGH))[: 16 + len(poses) // 4]]
        self._narrow(poses, scaled, reach=0.05)

    def try_sliding(self) -> None:
        """Along a thread or a rail only the ends tell where B belongs, and refining does not look so far."""
        best, match = self.best, self._exact(384)
        slack = match.slack(best.pose, NEAR, scaling=best.kind.scaled)
        poses = confined(starts.slides(slack) @ best.pose, self.a.shape.dimension)
        if len(poses):
            poses = self._rough(48).refine(poses, np.full(2, _ROUGH), scaling=False)
            poses = poses[np.argsort(self._rough(256).costs(poses, _ROUGH))[:32]]
            poses = self._distinct(poses, match.costs(poses, 5 * NEAR), 4)
            poses = match.refine(poses, np.geomspace(0.1, NEAR, 7), scaling=best.kind.scaled)
            self._keep(self._distinct(poses, self._exact(1024).costs(poses, NEAR), 1), best.kind.scaled)

    def try_other_scaling(self) -> None:
        """Each rigid fit with its scale set free, and each scaled one with its scale taken back."""
        for kind, fit in list(self.fits.items()):
            if fit.cost < self.best.cost + 1 and (self.may_be_rigid or not kind.scaled):
                self._keep(self._prepared(fit.pose[None], not kind.scaled), not kind.scaled)

    def try_features(self, fit: Fit, on_a: np.ndarray, on_b: np.ndarray) -> list[Fit]:
        """Poses as good as `fit` overall that also suit these points, at most one of each handedness.

        A sample misses a small hole, so on a symmetric part the hole may have been left anywhere.
        """
        a, b, scaled = self.a, self.b, fit.kind.scaled
        poses = confined(starts.by_features(a, fit.pose, on_a, on_b), a.shape.dimension)
        rough = self._rough(32)
        poses = np.concatenate([poses, rough.refine(poses, np.full(3, 0.1), scaling=False)])
        poses = poses[rough.costs(poses, _ROUGH) < rough.costs(fit.pose[None], _ROUGH) + 0.15]
        poses = np.concatenate([poses, fit.pose[None]])

        def match(features: int, others: int) -> Match:
            points = [np.concatenate([on[:features], s.points(others)]) for on, s in ((on_a, a), (on_b, b))]
            return Match(a, b, *points)

        poses = self._distinct(poses, match(12, 12).costs(poses, _ROUGH), _FINALISTS, apart=0.03)
        close = match(64, 128)
        poses = close.refine(poses, np.geomspace(0.2, NEAR, 12), scaling=scaled)
        poses = self._distinct(poses, close.costs(poses, NEAR), 1)
        poses = match(64, 1024).refine(poses, np.geomspace(3 * NEAR, NEAR / 30, 6), scaling=scaled)
        return [self._fit(pose, scaled) for pose in poses]

    def _narrow(self, poses: np.ndarray, scaled: bool, reach: float = 0.2) -> None:
        poses = self._rough(48).refine(poses, np.geomspace(reach, _ROUGH, 6), scaling=scaled)
        poses = self._distinct(poses, self._rough(128).costs(poses, _ROUGH), 3 * _FINALISTS)
        poses = self._rough(128).refine(poses, np.full(3, _ROUGH), scaling=scaled)
        self._finish(self._distinct(poses, self._rough(512).costs(poses, _ROUGH), _FINALISTS), scaled)

    def _finish(self, poses: np.ndarray, scaled: bool) -> None:
        poses = self._exact(96).refine(poses, np.geomspace(0.05, NEAR, 5), scaling=scaled)
        costs = self._exact(512).costs(poses, NEAR) + 1e-6 * np.arange(len(poses))
        self._keep(self._distinct(poses, costs, 1), scaled)

    def _keep(self, poses: np.ndarray, scaled: bool) -> None:
        for pose in poses:
            fit = self._fit(pose, scaled)
            rival = self.fits.get(fit.kind)
            if not self.fits or fit.cost < self.best.cost + 1:
                reaches = np.geomspace(3 * NEAR, NEAR / 30, 8)
                fit = self._fit(self._exact(1024).refine(pose[None], reaches, scaling=scaled)[0], scaled)
            if rival is None or fit.cost < 0.995 * rival.cost - 1e-4:
                self.fits[fit.kind] = fit

    def _fit(self, pose: np.ndarray, scaled: bool) -> Fit:
        kind = Kind(scaled, bool(are_mirrored(pose)))
        gauges = Gauge.both(self.a, self.b, pose)[::-1]
        distances = (
            np.concatenate([gauge.distances(gauge.own.points(1024)) for gauge in gauges]) / self.a.radius
        )
        return Fit(pose, kind, distances, float(self._exact(1024).cost_of(distances, NEAR)))

    def _prepared(self, poses: np.ndarray, scaled: bool) -> np.ndarray:
        return confined(poses if scaled else with_scale(poses, self._true_scale), self.a.shape.dimension)

    def _distinct(self, poses: np.ndarray, costs: np.ndarray, count: int, apart: float = 0.1) -> np.ndarray:
        """The `count` best of each handedness, no two alike. Hopeless ones are left out."""
        order = np.argsort(costs, kind="stable")
        poses, costs = poses[order], costs[order]
        places = carry(poses, self.b.points(4)) / scales(poses)[:, None, None]
        chosen = []
        for mirrored in False, True:
            waiting = np.flatnonzero(are_mirrored(poses) == mirrored)
            for rank in range(count):
                if not len(waiting) or (rank and costs[waiting[0]] > 2 * costs[0] + 0.1):
                    break
                chosen.append(waiting[0])
                waiting = waiting[lengths(places[waiting] - places[waiting[0]]).max(axis=1) > apart]
        return poses[np.sort(chosen)]

    def _exact(self, count: int) -> Match:
        return Match(self.a, self.b, self.a.points(count), self.b.points(count))

    def _rough(self, count: int) -> Match:
        return Match(*self._sketches, self.a.points(count), self.b.points(count))

    @cached_property
    def _sketches(self) -> tuple[Target, Target]:
        return self.a.sketch(), self.b.sketch()
