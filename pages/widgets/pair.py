"""Two sampled shapes under one set of options: everything that SEINT computes for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pages.session.cache import cached
from pages.widgets.recipe import MAX_EDITABLE, Atoms
from pages.widgets.sampled import SampledShape
from seint_core.comparison.scoring import ROUNDING, Score, distance_unit
from seint_core.polar import Features, Options
from seint_core.polar.features import measure_features
from seint_core.polar.metric import measures, reduce_references, size_factor
from seint_core.polar.telling import most_telling
from seint_core.shapes import Measure, Shape
from seint_core.shapes.frames import turned
from seint_core.transport.line import Quantiles, squared_wasserstein

# Less than this may be rounding.
_MIN_GAIN = 1e-4


@dataclass(frozen=True, eq=False)
class Pair:
    """B must already be in A's unit. Each shape's features are cached apart, so moving one spares the other."""

    a: SampledShape
    b: SampledShape
    options: Options

    @property
    def features(self) -> tuple[Features, Features]:
        return _features(self.a.cloud, self.options), _features(self.b.cloud, self.options)

    @property
    def distance(self) -> float:
        return reduce_references(_by_reference(self.a.cloud, self.b.cloud, self.options), self.options.reduce)

    @property
    def score(self) -> Score:
        return _score(self)

    @property
    def least_favourable(self) -> int | None:
        """The reference that sets the shapes furthest apart; None where only noise would choose it."""
        return int(self.score.by_reference.argmax()) if self.score.distinct else None

    def with_b_turned(self, degrees: Sequence[float]) -> "Pair":
        """B's measured points are turned. Its drawing is left out: a view turns that by moving its camera."""
        return Pair(self.a, _turned(self.b.cloud, tuple(degrees)), self.options)

    def more_telling(self, start: Atoms) -> tuple[Atoms, float] | None:
        """A reference short enough to edit, searched for from `start`, and the share by which it beats them all."""
        if len(start) > MAX_EDITABLE:
            start = tuple(np.quantile(start, (np.arange(8) + 0.5) / 8))
        a, b = _measures([self.a.cloud, self.b.cloud], self.options)
        atoms, distance = most_telling(a, b, self.options, start)
        gain = distance / float(self.score.by_reference.max()) - 1
        return (tuple(atoms), gain) if gain > _MIN_GAIN else None


def _measures(clouds: list[Shape], options: Options) -> list[Measure]:
    return measures(clouds, replace(options, samples=None))


@cached
def _turned(cloud: Shape, degrees: tuple[float, ...]) -> SampledShape:
    return SampledShape.of_cloud(replace(cloud, vertices=turned(cloud.vertices, degrees)))


@cached
def _features(cloud: Shape, options: Options) -> Features:
    return measure_features(_measures([cloud], options)[0], options).on(np)


@cached
def _quantiles(cloud: Shape, options: Options) -> Quantiles:
    """In float64, whose squares hold a shape of any size."""
    features = _features(cloud, options)
    ascending = Quantiles.of(features.dcptd.copy(), None if cloud.weights is None else features.weights)
    return replace(ascending, values=ascending.values.astype(np.float64))


@cached
def _by_reference(a: Shape, b: Shape, options: Options) -> np.ndarray:
    return np.sqrt(squared_wasserstein(_quantiles(a, options), _quantiles(b, options)))


@cached
def _score(pair: Pair) -> Score:
    """As `comparison.score` gives it, but from the features that the figures need anyway."""
    options, sides = pair.options, (pair.a, pair.b)
    sizes = [
        size_factor(f.rms_radius, options.power) if options.size == "keep" else 1.0 for f in pair.features
    ]
    noises = [
        reduce_references(_by_reference(side.cloud, side.resampled, options), options.reduce)
        for side in sides
        if side.resampled
    ]
    return Score(
        distance=pair.distance,
        noise_floor=max([ROUNDING * max(sizes), *noises]),
        by_reference=_by_reference(pair.a.cloud, pair.b.cloud, options),
        scale=sizes[0],
        unit=distance_unit(pair.a.cloud.units or pair.b.cloud.units, options.power, options.size),
    )
