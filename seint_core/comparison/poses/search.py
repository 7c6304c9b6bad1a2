"""From many starts to a few good poses: roughly on sketches, then exactly on the surfaces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import are_mirrored, carry, confined, scales, with_scale
from seint_core.comparison.poses import starts
from seint_core.comparison.poses.refining import Match
from seint_core.comparison.surfaces import Surface, Target
from seint_core.comparison.surfaces.base import farthest_first, lengths
from seint_core.parallel import cached_property

# What counts as near when poses are ranked, in RMS radii: on the sketches, and on the surfaces.
_ROUGH = 0.03
NEAR = 0.003
# Losing a fifth of a shape changes its RMS radius by less than this factor.
_SIZE_DOUBT = 1.6
_FINALISTS = 6
# Rough costs: of a start that is nearly right, and of shapes that have little in common.
_PROMISING = 0.5
_UNRELATED = 1.0
# The cost of a fit that lays hardly anything together.
_HOPELESS = 3.5
_POLISH = np.geomspace(3 * NEAR, NEAR / 30, 7)


class Kind(NamedTuple):
    """What a pose does besides turn and move. The simpler kinds sort first."""

    scaled: bool
    mirrored: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """A pose, and the distances it leaves at a sample of both surfaces, in A's frame.

    `inclusion` is the largest distance the better way round: small if one shape is a part of the other.
    """

    pose: np.ndarray
    kind: Kind
    distances: np.ndarray
    cost: float
    inclusion: float

    def beats(self, rival: "Fit") -> bool:
        """Under noise the costs of two poses can be alike though one leaves an end sticking out."""
        smaller, larger = sorted([self.inclusion, rival.inclusion])
        if abs(self.cost - rival.cost) < 0.03 * rival.cost and smaller < 0.5 * larger:
            return self.inclusion < rival.inclusion
        return self.cost < 0.998 * rival.cost - 1e-4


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
        guesses = starts.by_order, starts.by_triangles, starts.by_axes, starts.by_extremes
        poses = np.concatenate([guess(a, b) for guess in guesses])
        if not scaled and lengths(place[0, :3, 3]) < 1:
            poses = np.concatenate([place, poses])
        poses = self._prepared(poses, scaled)
        costs = _in_turn(self._exact(6).costs(poses, _ROUGH))
        if costs.min() > 3 * _PROMISING:
            return
        poses = poses[np.sort(np.argsort(costs)[:24])]
        costs = _in_turn(self._exact(48).costs(poses, _ROUGH))
        if (promising := costs < min(_PROMISING, 2 * costs.min() + 0.1)).any():
            self._finish(self._distinct(poses[promising], costs[promising], 3), scaled)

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
        pose, scaled = self.best.pose, self.best.kind.scaled
        slack = self._exact(384).slack(pose, NEAR, scaling=scaled)
        poses = confined(starts.slides(slack) @ pose, self.a.shape.dimension)
        if len(poses):
            stops = _stops(self.a, slack), _stops(self.b, np.linalg.inv(pose) @ slack @ pose)
            poses = self._rough(48).refine(poses, np.full(2, _ROUGH), scaling=False)
            poses = self._distinct(poses, self._close(stops, 32, 24).costs(poses, _ROUGH), _FINALISTS)
            poses = self._close(stops, 64, 128).refine(poses, np.geomspace(0.1, NEAR, 7), scaling=scaled)
            self._keep(self._distinct(poses, self._close(stops, 64, 512).costs(poses, NEAR), 1), scaled)

    def try_other_scaling(self) -> None:
        """Each rigid fit with its scale set free, and each scaled one with its scale taken back."""
        for kind, fit in list(self.fits.items()):
            if fit.cost < self.best.cost + 1 and (self.may_be_rigid or not kind.scaled):
                self._keep(self._prepared(fit.pose[None], not kind.scaled), not kind.scaled)

    def evened(self, fit: Fit, tolerance: float) -> Fit:
        """`fit` with every point within the tolerance pulling, where polishing heeds only the closest."""
        poses = self._exact(768).refine(fit.pose[None], np.full(5, 2 * tolerance), scaling=fit.kind.scaled)
        return self._fit(poses[0], fit.kind.scaled)

    def try_features(self, fit: Fit, on_a: np.ndarray, on_b: np.ndarray) -> list[Fit]:
        """Poses as good as `fit` overall that also suit these points, at most one of each handedness.

        A sample misses a small hole, so on a symmetric part the hole may have been left anywhere.
        """
        a, scaled = self.a, fit.kind.scaled
        poses = confined(starts.by_features(a, fit.pose, on_a, on_b), a.shape.dimension)
        rough = self._rough(32)
        poses = np.concatenate([poses, rough.refine(poses, np.full(3, 0.1), scaling=False)])
        poses = poses[rough.costs(poses, _ROUGH) < rough.costs(fit.pose[None], _ROUGH) + 0.15]
        poses = np.concatenate([poses, fit.pose[None]])
        features = on_a, on_b
        poses = self._distinct(
            poses, self._close(features, 12, 12).costs(poses, _ROUGH), _FINALISTS, apart=0.03
        )
        close = self._close(features, 64, 128)
        poses = close.refine(poses, np.geomspace(0.2, NEAR, 12), scaling=scaled)
        poses = self._distinct(poses, close.costs(poses, NEAR), 1)
        poses = self._close(features, 64, 1024).refine(poses, _POLISH, scaling=scaled)
        return [self._fit(pose, scaled) for pose in poses]

    def _narrow(self, poses: np.ndarray, scaled: bool, reach: float = 0.2) -> None:
        """Fewer poses on more points each round. Only new ones that could win go on to the surfaces."""
        poses = self._rough(48).refine(poses, np.geomspace(reach, _ROUGH, 6), scaling=scaled)
        poses = self._distinct(poses, self._rough(128).costs(poses, _ROUGH), 3 * _FINALISTS)
        poses = self._rough(128).refine(poses, np.full(3, _ROUGH), scaling=scaled)
        rough = self._rough(512)
        costs = rough.costs(poses, _ROUGH)
        wanted = np.ones(len(poses), dtype=bool)
        rivals = [rough.costs(fit.pose[None], _ROUGH)[0] for fit in self.fits.values()]
        bar = 1.5 * min([costs.min(), *rivals]) + 0.03
        for kind, fit in self.fits.items():
            if kind.scaled == scaled:
                known = (costs > bar) | (self._apart(poses, fit.pose) < _ROUGH)
                wanted &= ~known | (are_mirrored(poses) != kind.mirrored)
        if wanted.any():
            count = _FINALISTS if costs.min() < _UNRELATED else 1
            self._finish(self._distinct(poses[wanted], costs[wanted], count, bar=bar), scaled)

    def _finish(self, poses: np.ndarray, scaled: bool) -> None:
        poses = self._exact(64).refine(poses, np.geomspace(0.05, NEAR, 5), scaling=scaled)
        if len(poses) > len(set(are_mirrored(poses))):
            poses = self._distinct(poses, _in_turn(self._exact(384).costs(poses, NEAR)), 1)
        self._keep(poses, scaled)

    def _keep(self, poses: np.ndarray, scaled: bool) -> None:
        """Polishes the poses that could win, and keeps those that beat the fit of their kind."""
        for fit in sorted((self._fit(pose, scaled, 256) for pose in poses), key=lambda fit: fit.cost):
            rival = self.fits.get(fit.kind)
            if rival and fit.cost > 1.2 * rival.cost + 0.2:
                continue
            if fit.cost < min([_HOPELESS] + [other.cost + 1 for other in self.fits.values()]):
                fit = self._fit(self._exact(768).refine(fit.pose[None], _POLISH, scaling=scaled)[0], scaled)
            if rival is None or fit.beats(rival):
                self.fits[fit.kind] = fit

    def _fit(self, pose: np.ndarray, scaled: bool, count: int = 2048) -> Fit:
        gauges = Gauge.both(self.a, self.b, pose)[::-1]
        ways = [gauge.distances(gauge.own.points(count)) / self.a.radius for gauge in gauges]
        distances = np.concatenate(ways)
        cost = float(self._exact(count).cost_of(distances, NEAR))
        return Fit(pose, Kind(scaled, bool(are_mirrored(pose))), distances, cost, min(map(np.max, ways)))

    def _prepared(self, poses: np.ndarray, scaled: bool) -> np.ndarray:
        return confined(poses if scaled else with_scale(poses, self._true_scale), self.a.shape.dimension)

    def _distinct(
        self, poses: np.ndarray, costs: np.ndarray, count: int, apart: float = 0.1, bar: float | None = None
    ) -> np.ndarray:
        """The best of each handedness, and up to `count` in all that cost less than `bar`, no two alike."""
        order = np.argsort(costs, kind="stable")
        poses, costs = poses[order], costs[order]
        bar = 2 * costs[0] + 0.1 if bar is None else bar
        chosen: list[int] = []
        for mirrored in False, True:
            waiting = np.flatnonzero(are_mirrored(poses) == mirrored)
            for _ in range(count):
                if len(waiting):
                    chosen.append(waiting[0])
                    unlike = self._apart(poses[waiting], poses[waiting[0]]) > apart
                    waiting = waiting[unlike & (costs[waiting] < bar)]
        return poses[np.sort(chosen)]

    def _apart(self, poses: np.ndarray, pose: np.ndarray) -> np.ndarray:
        return lengths(carry(poses - pose, self.b.points(4))).max(axis=1) / scales(pose)

    def _exact(self, count: int) -> Match:
        return Match(self.a, self.b, self.a.points(count), self.b.points(count))

    def _close(self, chosen: Sequence[np.ndarray], count: int, others: int) -> Match:
        """Some chosen points of each surface, and others that cover it."""
        on_a = np.concatenate([chosen[0][:count], self.a.points(others)])
        return Match(self.a, self.b, on_a, np.concatenate([chosen[1][:count], self.b.points(others)]))

    def _rough(self, count: int) -> Match:
        return Match(*self._sketches, self.a.points(count), self.b.points(count))

    @cached_property
    def _sketches(self) -> tuple[Target, Target]:
        return self.a.sketch(), self.b.sketch()


def _in_turn(costs: np.ndarray) -> np.ndarray:
    """Of equal poses the earliest wins, so a symmetric part that is already in place stays there."""
    return costs + 1e-6 * np.arange(len(costs))


def _stops(surface: Surface, motions: np.ndarray) -> np.ndarray:
    """The points that face most squarely into (k, 4, 4) `motions`: the ends of a thread or a rail."""
    points = surface.points(4096)
    lifts = np.abs(np.vecdot(carry(motions, points), surface.nearest(points).directions)).max(axis=0)
    points = points[lifts >= 0.5 * np.sort(lifts)[-min(4, len(lifts))]]
    return points[farthest_first(points, 64)]
