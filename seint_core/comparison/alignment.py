"""The long stage of a comparison: lays B onto A and measures it. It needs no tolerance and no references."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seint_core.comparison.deviation import worst_first
from seint_core.comparison.matrices import carry
from seint_core.comparison.placement import Placement
from seint_core.comparison.poses import starts
from seint_core.comparison.poses.refining import Match, penalties
from seint_core.comparison.poses.search import NEAR, Fit, Search
from seint_core.comparison.statistics import Statistics, describe
from seint_core.comparison.surfaces import Cloud, Surface, surface_of
from seint_core.comparison.surfaces.base import farthest_first, lengths
from seint_core.comparison.tolerance import Allowance, Resolution, default_tolerance
from seint_core.errors import check_integer
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import check_memory
from seint_core.shapes import Shape
from seint_core.shapes.units import conversion

Progress = Callable[[float, str], object]

_BYTES_PER_ELEMENT = 700
# A fit is trusted when this share of the surfaces lies together.
_ENOUGH_OVERLAP = 0.5


@dataclass(frozen=True, eq=False)
class Alignment:
    """What `judge` needs. It holds search trees, so it can be kept and shared but not pickled.

    Attributes:
        placements: The best pose of each kind, simplest first. Empty if the shapes cannot be aligned.
        likeliest: The one to show when none is within the tolerance.
        overlap: The share of both surfaces that lies together in that one.
        tolerance: The default, in A's unit, and `tolerance_reason`, what it mostly allows for.
    """

    a: Shape
    b: Shape
    statistics: tuple[Statistics, Statistics]
    placements: tuple[Placement, ...] = ()
    likeliest: Placement | None = None
    overlap: float = 0.0
    tolerance: float | None = None
    tolerance_reason: str = ""

    @property
    def doubtful(self) -> bool:
        return self.overlap < _ENOUGH_OVERLAP


def align(a: ShapeLike, b: ShapeLike, *, seed: int = 0, progress: Progress | None = None) -> Alignment:
    """Lays `b` onto `a` from any pose, mirrored or rescaled if need be, and measures the deviation.

    `progress(fraction, text)` is called from this thread as each step starts.
    """
    check_integer("seed", seed, 0)
    report = progress or (lambda fraction, text: None)
    a, b = as_shape(a, "the first shape").on(np), as_shape(b, "the second shape").on(np)
    if a.dimension != b.dimension or a.dimension > 3:
        return Alignment(a, b, (describe(a), describe(b)))
    elements = sum(len(shape.vertices if shape.faces is None else shape.faces) for shape in (a, b))
    check_memory(elements * _BYTES_PER_ELEMENT, "Simplify or thin the shapes first.")
    report(0.0, "Preparing the surfaces")
    surfaces = surface_of(a, seed), surface_of(b, seed)
    report(0.3, "Finding the pose")
    aligner = _Aligner(*surfaces)
    aligner.run(report)
    statistics = describe(a, surfaces[0]), describe(b, surfaces[1])
    fits, likeliest = aligner.search.fits, aligner.likeliest()
    amount, reason = aligner.tolerance()
    report(1.0, "Done")
    return Alignment(
        a,
        b,
        statistics,
        placements=tuple(aligner.place(fits[kind]) for kind in sorted(fits)),
        likeliest=aligner.place(likeliest),
        overlap=aligner.overlap(likeliest),
        tolerance=amount * surfaces[0].radius,
        tolerance_reason=reason,
    )


class _Aligner:
    """Searches no further than it must: a plain copy is settled by the first few poses."""

    def __init__(self, a: Surface, b: Surface) -> None:
        factor = conversion(b.shape.units, a.shape.units)
        if not _share_their_points(a, b, factor):
            a, b = _as_samples(a, b), _as_samples(b, a)
        self.search = Search(a, b, factor)
        self._resolutions = Resolution(a), Resolution(b)
        self._placements: dict[Fit, Placement] = {}
        self._tolerances: dict[Fit, Allowance] = {}

    def run(self, report: Progress) -> None:
        search = self.search
        scalings = (False, True) if search.may_be_rigid else (True,)
        for scaled in scalings:
            if not self._is_included():
                search.try_likely(scaled=scaled)
        if not self._is_plain_copy(sampled=True):
            report(0.4, "Trying every way round")
            for scaled in scalings:
                self._search_widely(scaled)
                if self.overlap(search.best) > 0.7:
                    break
        if search.best.kind.scaled or not self._is_included():
            search.try_other_scaling()
        report(0.6, "Measuring the deviation")
        if not self._is_plain_copy(sampled=False):
            report(0.8, "Checking for symmetry")
            self._match_features()

    def _search_widely(self, scaled: bool) -> None:
        search = self.search
        if not (search.fits and self._matches(search.best, sampled=True)):
            search.try_all_round(scaled=scaled)
        search.try_variants(scaled=search.best.kind.scaled or scaled)
        if self.overlap(search.best) > _ENOUGH_OVERLAP and not self._matches(search.best, sampled=True):
            search.try_sliding()

    def _is_included(self) -> bool:
        """Whether one shape lies wholly on the other, as far as the sample shows."""
        return bool(self.search.fits) and self.search.best.inclusion <= self.tolerance().amount

    def place(self, fit: Fit) -> Placement:
        if fit not in self._placements:
            self._placements[fit] = Placement(self.search.a, self.search.b, fit)
        return self._placements[fit]

    def tolerance(self) -> Allowance:
        best = self.search.best
        if best not in self._tolerances:
            self._tolerances[best] = default_tolerance(*self._resolutions, best)
        return self._tolerances[best]

    def overlap(self, fit: Fit) -> float:
        return float((fit.distances < np.clip(self.tolerance().amount, 0.01, 0.04)).mean())

    def likeliest(self) -> Fit:
        """The simplest fit that no other beats clearly."""
        chosen, *others = (self.search.fits[kind] for kind in sorted(self.search.fits))
        for fit in others:
            gain = chosen.cost - fit.cost
            # A free scale fits anything a little better, and so may the mirror image of an unrelated shape.
            if fit.kind.scaled != chosen.kind.scaled:
                clear = gain > 1 or fit.cost < 0.4 * chosen.cost
            else:
                clear = True
            if gain > 0.03 and clear and self.overlap(fit) >= _ENOUGH_OVERLAP:
                chosen = fit
        return chosen

    def _matches(self, fit: Fit, *, sampled: bool) -> bool:
        amount = self.tolerance().amount
        if sampled:
            return bool(fit.distances.max() <= amount)
        return self.place(fit).is_within(amount * self.search.a.radius)

    def _is_plain_copy(self, *, sampled: bool) -> bool:
        """Whether a fit without mirroring is within the default tolerance."""
        fits = self.search.fits
        return any(not kind.mirrored and self._matches(fits[kind], sampled=sampled) for kind in sorted(fits))

    def _match_features(self) -> None:
        """Where nearly everything fits, tries the poses that would make the rest fit too."""
        fits, likeliest = self.search.fits, self.likeliest()
        fit = fits.get(likeliest.kind._replace(mirrored=False), likeliest)
        if fit.cost > likeliest.cost + 0.3:
            fit = likeliest
        for _ in range(3):
            if (fit.distances > self.tolerance().amount).mean() > 0.05 or self._matches(fit, sampled=False):
                break
            features = self._features(fit)
            before = self._misfit(fit, features)
            found = [
                other
                for other in self.search.try_features(fit, *features)
                if other.cost < fit.cost + 0.05 and self._misfit(other, features) < 0.7 * before
            ]
            better = None
            for other in sorted(found, key=lambda other: other.kind):
                rival = fits.get(other.kind)
                if rival is None or rival.cost > fit.cost + 0.3 or self._is_better(other, rival):
                    fits[other.kind] = other
                    better = better or other
                if self._is_plain_copy(sampled=False):
                    return
            if better is None:
                break
            fit = better
        self.place(self.likeliest()).deviation  # noqa: B018 (measured now, while progress is shown)

    def _features(self, fit: Fit) -> list[np.ndarray]:
        """On each shape, in its frame, points spread over where it deviates most."""
        placement = self.place(fit)
        features = []
        for gauge, field in zip(
            placement.gauges, (placement.deviation.a, placement.deviation.b), strict=True
        ):
            worst = worst_first(field.values, 4096)
            points = gauge.back(field.points[worst[np.abs(field.values[worst]) >= 0.4 * field.max]])
            features.append(points[farthest_first(points, 64)])
        return features

    def _misfit(self, fit: Fit, features: list[np.ndarray]) -> float:
        return float(Match(self.search.a, self.search.b, *features).distances(fit.pose[None]).mean())

    def _is_better(self, fit: Fit, rival: Fit) -> bool:
        new, old = self.place(fit).deviation, self.place(rival).deviation
        near = NEAR * self.search.a.radius
        costs = [sum(f.shares @ penalties(f.values, near) for f in (d.a, d.b)) for d in (new, old)]
        return bool(new.max < 0.6 * old.max or costs[0] < 0.9 * costs[1])


def _share_their_points(a: Surface, b: Surface, factor: float) -> bool:
    """Whether two clouds are the same points, perhaps displaced, rather than two samples of a surface."""
    if not (isinstance(a, Cloud) and isinstance(b, Cloud)) or len(a.vertices) != len(b.vertices):
        return False
    for pose in starts.by_order(a, b):
        if np.median(lengths(carry(pose, starts.listed_vertices(b)) - starts.listed_vertices(a))) < 0.1:
            return True
    search = Search(a, b, factor)
    search.try_likely(scaled=True)
    return bool(np.median(search.best.distances) < 0.25 * a.spacing)


def _as_samples(own: Surface, other: Surface) -> Surface:
    if isinstance(own, Cloud) and own.is_dense and (other.faces is not None or own.is_thin):
        return own.as_samples()
    return own
