"""Measures both shapes in one pose. A tolerance of the user's own then needs no new measurement."""

from dataclasses import dataclass, field

import numpy as np

from seint_core.deviation import probing
from seint_core.deviation.allowances import Arcs, could_be_facets, disc_allowances, facet_allowances
from seint_core.deviation.distance import Distances, SurfaceDistance
from seint_core.deviation.facing import Facing
from seint_core.deviation.samples import Coverage, Deviation, DeviationSamples
from seint_core.deviation.strays import find_strays
from seint_core.deviation.tolerance import base_tolerance
from seint_core.deviation.witnesses import Witnesses
from seint_core.parallel import cached_property, thread_count, thread_map
from seint_core.registration.transforms import transform_points
from seint_core.surfaces import Mesh, Probes, ScanCloud, Surface
from seint_core.surfaces.arrays import neighbours, tree_of

_OPERATIONS_PER_PROBE = 2000
# In gaps: how far past its last points a scan is taken to have seen.
_OVERREACH = 0.9


@dataclass(eq=False)
class Side:
    """What is known of each probe of one shape. Lengths are in A's unit.

    Attributes:
        values: The deviation; NaN where it is unseen and was not measured.
        allowances: What coarseness adds to the base tolerance.
        seen: Whether the other shape has anything to say of it.
        vouched: Whether its value is that of a scan's point beside it, which is judged in its place.
        witnesses: The groups of such points.
    """

    distance: SurfaceDistance
    probes: Probes
    values: np.ndarray
    allowances: np.ndarray
    seen: np.ndarray
    vouched: np.ndarray
    witnesses: list[Witnesses] = field(default_factory=list)

    @classmethod
    def of(cls, distance: SurfaceDistance, probes: Probes, values: np.ndarray) -> "Side":
        count = len(values)
        return cls(distance, probes, values, np.zeros(count), np.ones(count, bool), np.zeros(count, bool))

    @property
    def needs_witnesses(self) -> bool:
        """Whether it is a mesh against a scan whose points are all that is known of its surface."""
        own, other = self.distance.own, self.distance.other
        return isinstance(own, Mesh) and other.is_scan and not (own.is_scan and isinstance(other, Mesh))

    def is_matched(self, base: float) -> np.ndarray:
        return self.vouched | (np.abs(self.values) <= base + self.allowances)

    @cached_property
    def lacking(self) -> np.ndarray:
        """(n,) which probes the other shape does not cover. A scan's isolated points are no surface."""
        own, other = self.distance.own, self.distance.other
        gap, lacking = other.gap * self.distance.other_size, ~self.seen
        if not self.witnesses:
            lacking &= np.abs(self.values) > gap / 2
        if isinstance(own, ScanCloud):
            lacking &= ~own.isolated
        if not lacking.any():
            return lacking
        # A scan vouches for a gap's width beyond its border, which is taken back. Normals keep a wall's sides apart.
        places, reach = self.probes.points, _OVERREACH * gap / self.distance.size
        if isinstance(own, Mesh):
            places = np.hstack([places, own.normals[np.asarray(self.probes.faces)] * reach * 0.6])
        apart = neighbours(tree_of(places[lacking]), places[~lacking], 1, distance_upper_bound=reach)[0]
        lacking[~lacking] = np.isfinite(apart)
        return lacking

    def call(self, witnesses: Witnesses) -> None:
        """Takes their word for the probes that have no value yet."""
        open_ = np.flatnonzero(np.isnan(self.values))
        self.values[open_] = witnesses.vouch(self.probes.points[open_], np.asarray(self.probes.faces)[open_])
        self.vouched = ~np.isnan(self.values)
        self.witnesses.append(witnesses)


class Measurement:
    """B on A in one pose.

    Args:
        cut_alike: Whether the pose lays each triangle on its own copy, so that facets explain nothing.
        trusted: Whether the pose can be relied on. If not, what a scan lacks is measured like the rest.

    Attributes:
        tolerance: The default base.
        sides: Of A and of B.
    """

    def __init__(self, a: Surface, b: Surface, pose: np.ndarray, *, cut_alike: bool, trusted: bool) -> None:
        distances = SurfaceDistance.both(a, b, pose)
        self.tolerance, self._trusted = base_tolerance(distances), trusted
        threads = thread_count(sum(len(own.probes.points) for own in (a, b)) * _OPERATIONS_PER_PROBE)
        self.sides = thread_map(self._measured, distances, threads)
        if not cut_alike:
            self._allow_for_facets()
        base, opposites = self.tolerance.amount, list(zip(self.sides, self.sides[::-1], strict=True))
        for side, scan in opposites:
            if side.needs_witnesses:
                side.call(Witnesses(side.distance, scan.is_matched(base)))
        self._unmatched = [~side.is_matched(base) for side in self.sides]
        for index, side in enumerate(self.sides):
            if not side.needs_witnesses and self._may_be_unseen(side):
                unmatched = np.flatnonzero(self._unmatched[index])
                side.seen[unmatched] = self._is_faced(index, side.probes.points[unmatched])
        for side, scan in opposites:
            if side.needs_witnesses:
                self._fill_gaps(side, scan)

    def _measured(self, distance: SurfaceDistance) -> Side:
        own, other, probes = distance.own, distance.other, probing.probes_for(distance)
        side = Side.of(distance, probes, np.full(len(probes.points), np.nan))
        if side.needs_witnesses:
            return side
        read = distance.measure(probes.points)
        if isinstance(own, Mesh) and not (own.is_scan or other.is_scan):
            probes = probing.joined(probes, own, probing.peaks(distance, own, probes.points, read.values))
            read = Distances(*map(np.append, read, distance.measure(probes.points[len(read.values) :])))
        side = Side.of(distance, probes, read.values)
        side.allowances = disc_allowances(distance, probes.points, read, self.tolerance.amount)
        return side

    def _allow_for_facets(self) -> None:
        base = self.tolerance.amount
        wanting = [side for side in self.sides if could_be_facets(side.distance, side.values, base).any()]
        meshes = [side for side in self.sides if isinstance(side.distance.own, Mesh)]
        if len(meshes) == 2:
            # Between two meshes, the noise stands for a scan's facets.
            meshes = [side for side in meshes if not side.distance.own.is_scan]
        if wanting and meshes:
            arcs = [Arcs(side.distance, side.probes, side.values) for side in meshes]
            for side in wanting:
                side.allowances += facet_allowances(
                    side.distance, side.probes.points, side.values, arcs, base
                )

    def _may_be_unseen(self, side: Side) -> bool:
        """Whether it has surface that the other lacks, and the other is a scan that may not have reached it."""
        other = side.distance.other
        return other.is_scan and not side.is_matched(self.tolerance.amount).all() and other.has_border

    @cached_property
    def _facing(self) -> Facing:
        return Facing((self.sides[0].distance, self.sides[1].distance), self._unmatched)

    def _is_faced(self, index: int, points: np.ndarray) -> np.ndarray:
        return self._facing.holds(index, transform_points(self.sides[index].distance.out, points))

    def _fill_gaps(self, side: Side, scan: Side) -> None:
        """Of a mesh, what no matched point of the scan vouches for is faced by an unmatched one, unseen, or lacking."""
        base = self.tolerance.amount
        if self._may_be_unseen(side):
            side.call(Witnesses(side.distance, scan.seen & ~scan.is_matched(base), squarely=True))
            side.seen = side.vouched
        gaps = np.flatnonzero(~side.vouched & self.judged(side))
        read = side.distance.measure(side.probes.points[gaps])
        side.values[gaps] = read.values
        side.allowances[gaps] = disc_allowances(side.distance, None, read, base)

    def judged(self, side: Side) -> np.ndarray:
        """(n,) which probes bear on the deviation, unless they are strays."""
        return side.seen if self._trusted else np.ones_like(side.seen)

    def read(self, index: int, points: np.ndarray) -> np.ndarray:
        """(n,) the deviation at any points of a mesh, shape 0 or 1, in its frame; NaN where it is unseen."""
        side = self.sides[index]
        values, is_all_judged = np.full(len(points), np.nan), self.judged(side).all()
        for witnesses in side.witnesses:
            rest = np.isnan(values)
            values[rest] = witnesses.vouch(points[rest], side.distance.own.nearest(points[rest]).elements)
        if is_all_judged or not side.witnesses:
            rest = np.isnan(values)
            values[rest] = side.distance.measure(points[rest]).values
        if not (is_all_judged or side.witnesses):
            unmatched = np.flatnonzero(np.abs(values) > self.tolerance.amount)
            values[unmatched[~self._is_faced(index, points[unmatched])]] = np.nan
        return values

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(*(max(0.0, 1 - float(side.probes.shares @ side.lacking)) for side in self.sides))

    @property
    def has_unseen(self) -> bool:
        return self._trusted and min(self.coverage) < 1

    def deviation(self, tolerance: float | None = None) -> Deviation:
        """With the default tolerance and its allowances, or with this one everywhere."""
        # A mesh borrows its values from a scan's points, but none from those that are set aside.
        order = [1, 0] if self.sides[0].witnesses else [0, 1]
        first = self._samples(self.sides[order[0]], tolerance, np.inf)
        both = first, self._samples(self.sides[order[1]], tolerance, first.max)
        return Deviation(both[order[0]], both[order[1]], tolerance or self.tolerance.amount)

    def _samples(self, side: Side, tolerance: float | None, most_vouched: float) -> DeviationSamples:
        distance, own, judged = side.distance, side.distance.own, self.judged(side)
        values, limits = side.values, self.tolerance.amount + side.allowances
        is_stray = own.isolated & ~judged if isinstance(own, ScanCloud) else np.zeros_like(judged)
        if isinstance(own, ScanCloud) or (own.is_scan and own.noise):
            # A loose tolerance does not turn a stray into surface.
            excess = np.where(
                judged & ~side.vouched, np.abs(values) / limits.clip(max=tolerance or np.inf), 0
            )
            is_stray |= find_strays(own, np.abs(values) / distance.size, excess)
        if tolerance:
            limits = np.full(len(values), tolerance)
        if side.witnesses:
            values = np.where(side.vouched, values.clip(max=most_vouched), values)
            limits[side.vouched] = np.inf
        kept = judged & ~is_stray
        if side.witnesses and self._trusted:
            # A scan is noisiest along its border, which must not count for all the surface beyond it.
            kept &= ~side.lacking
        chosen = slice(None) if kept.all() else kept
        shares = side.probes.shares[chosen]
        return DeviationSamples(
            points=transform_points(distance.out, side.probes.points[chosen]),
            values=values[chosen],
            shares=shares / (shares.sum() or 1),
            tolerances=limits[chosen],
            signed=distance.other.closed,
            area=float(own.areas.sum()) * distance.size**2 if isinstance(own, Mesh) else None,
            extent=float(shares.sum()),
            is_stray=is_stray,
        )
