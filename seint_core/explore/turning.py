"""Turns one shape of a pair and measures everything afresh, assuming no invariance."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from seint_core import baselines
from seint_core.explore.pair import Pair
from seint_core.explore.specimen import Specimen
from seint_core.shapes import Shape
from seint_core.shapes.frames import turned

SEINT = "SEINT"
_BASELINES: dict[str, Callable[[Shape, Shape], float]] = {
    "Wasserstein": baselines.wasserstein,
    "Sliced Wasserstein": baselines.sliced_wasserstein,
    "Chamfer": baselines.chamfer,
}


def with_b_turned(pair: Pair, degrees: Sequence[float]) -> Pair:
    """B's measured points are turned. Its drawing is left out: a view turns that by moving its camera."""
    cloud = replace(pair.b.cloud, vertices=turned(pair.b.points, degrees))
    return Pair(pair.a, Specimen(cloud, None, cloud), pair.options)


def readings_on_the_way(pair: Pair, degrees: Sequence[float], steps: int = 8) -> list[dict[str, float]]:
    """At even steps from the unturned pose up to, but not including, `degrees`."""
    return [
        readings(with_b_turned(pair, [angle * step / steps for angle in degrees])) for step in range(steps)
    ]


def readings(pair: Pair) -> dict[str, float]:
    """SEINT and the pose-bound distances, by name."""
    others = {name: measure(pair.a.cloud, pair.b.cloud) for name, measure in _BASELINES.items()}
    return {SEINT: pair.score.distance} | others
