"""The lesson's state."""

from dataclasses import dataclass

from pages.learn.words import BLIND_SPOTS, STEPS
from pages.session.state import State, between, linked, one_of, own
from pages.widgets.sampled import SampledShape

POINTS_IN_SPACE = 384
SPACES = ("2-D", "3-D")


@dataclass(eq=False)
class LearnState(State):
    """Attributes:
    point: The one that is picked in step 6, counted from 1.
    sketch: Outline A as the student has altered or drawn it.
    six_points: The same for the last step.
    """

    step: int = linked(1, between(1, len(STEPS)))
    space: str = linked("2-D", one_of(SPACES))
    angle: int = linked(70, between(0, 360))
    blind: str = linked("mirror", one_of(BLIND_SPOTS))
    point: int = linked(1, between(1, POINTS_IN_SPACE))
    sketch: SampledShape | None = own()
    six_points: SampledShape | None = own()
    sketching: bool = False
