"""Measures a turned pair afresh, assuming no invariance."""

from collections.abc import Sequence
from dataclasses import replace

from pages.session.cache import cached
from pages.widgets.pair import Pair
from pages.widgets.sampled import SampledShape, sampled_pair
from seint_core import baselines
from seint_core.baselines import pose_bound, sliced
from seint_core.baselines.cloud import as_they_stand
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.transport.line import Quantiles

SEINT = "SEINT"


def standing_pair(a: Shape, b: Shape, samples: int) -> tuple[SampledShape, SampledShape]:
    """Ready to be turned in space."""
    first, second = sampled_pair(a, b, samples)
    # One shape on both sides is sampled alike on both, so no sampling noise comes between them.
    return _standing(first, first is not second), _standing(second, first is not second)


@cached
def _standing(shape: SampledShape, noisy: bool) -> SampledShape:
    return (shape if noisy else replace(shape, resampled=None)).standing()


def readings_on_the_way(pair: Pair, degrees: Sequence[float], steps: int = 8) -> list[dict[str, float]]:
    """At even steps from the unturned pose up to, but not including, `degrees`."""
    return [
        readings(pair.with_b_turned([angle * step / steps for angle in degrees])) for step in range(steps)
    ]


def readings(pair: Pair) -> dict[str, float]:
    """SEINT and the pose-bound distances, by name."""
    return {SEINT: pair.distance} | _pose_bound(pair.a.cloud, pair.b.cloud)


@cached
def _pose_bound(a: Shape, b: Shape) -> dict[str, float]:
    """As the functions of `baselines` give them, but the shape that stands still is prepared only once."""
    dimension = max(a.dimension, b.dimension)
    (a_shadows, a_tree), (b_shadows, b_tree) = _prepared(a, dimension), _prepared(b, dimension)
    return {
        "Wasserstein": baselines.wasserstein(a, b),
        "Sliced Wasserstein": sliced.wasserstein(a_shadows, b_shadows),
        "Chamfer": pose_bound.chamfer(a_tree, b_tree),
    }


@cached
def _prepared(shape: Shape, dimension: int) -> tuple[Quantiles, pose_bound.Searchable]:
    [cloud] = as_they_stand([shape])
    cloud = replace(cloud, points=padded(cloud.points, dimension))
    return sliced.shadows(cloud, seed=0), pose_bound.Searchable.of(cloud)
