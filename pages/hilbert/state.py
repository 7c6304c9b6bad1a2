"""The Hilbert page's state."""

from dataclasses import dataclass

import numpy as np

from pages.session.state import Codec, State, between, coordinates, linked, one_of, own, within
from pages.widgets.sampled import SampledShape
from seint_core.hilbert.options import KERNELS

PARTS = ("Transport", "Outlier", "Topology", "Classifier")
EXAMPLES = ("Point sets", "Digits")
METHODS = {"hilbert": "Hilbert Sinkhorn", "sinkhorn": "Sinkhorn", "rbf": "Pixel by pixel"}
TRAINING_COPIES = (2, 3, 5, 10)
HEAT_TIMES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
MAX_SHARE = 30
OUTLIER_RANGES = ((-1.2, 4.6), (-1.7, 1.7))


def _ladder(exponents: range, rungs: tuple[float, ...]) -> tuple[float, ...]:
    return (*(float(f"{rung}e{exponent}") for exponent in exponents for rung in rungs), 10.0**exponents.stop)


EPSILONS = (0.0, *_ladder(range(-4, 1), (1, 1.5, 2, 3, 5, 7)))
BANDWIDTHS = _ladder(range(-1, 1), (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8))


def _rung(ladder: tuple[float, ...]) -> Codec:
    """A link may hold any number within the ladder's ends; the nearest rung is taken."""

    def parse(text: str) -> float:
        value = within(text, ladder[0], ladder[-1])
        return min(ladder, key=lambda rung: abs(rung - value))

    return Codec(parse, "{:g}".format)


@dataclass(eq=False)
class HilbertState(State):
    """Attributes:
    moved_a, moved_b: A point set as the user has dragged it.
    strokes_a, strokes_b, strokes_read: What the user has drawn on each pad.
    held_median: The default bandwidth as it was when the point that is being dragged was taken up.
    """

    part: str = linked(PARTS[0], one_of(PARTS))
    sets: str = linked(EXAMPLES[0], one_of(EXAMPLES), "between")
    kernel: str = linked("gaussian", one_of(KERNELS))
    bandwidth: float = linked(1.0, _rung(BANDWIDTHS))
    epsilon: float = linked(0.01, _rung(EPSILONS))
    debias: bool = linked(True, one_of((True, False)))
    digit_a: int = linked(3, between(0, 9), "digit-a")
    digit_b: int = linked(7, between(0, 9), "digit-b")
    outlier: tuple[float, ...] = linked((2.4, 0.6), coordinates(*OUTLIER_RANGES))
    share: int = linked(10, between(0, MAX_SHARE), "outlier-share")
    heat: float = linked(0.02, _rung(HEAT_TIMES))
    classifier: str = linked("hilbert", one_of(METHODS))
    training: int = linked(5, one_of(TRAINING_COPIES))
    moved_a: SampledShape | None = own()
    moved_b: SampledShape | None = own()
    strokes_a: list[np.ndarray] | None = own()
    strokes_b: list[np.ndarray] | None = own()
    strokes_read: list[np.ndarray] | None = own()
    held_median: float | None = None
