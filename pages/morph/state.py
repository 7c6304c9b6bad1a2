"""The Morph page's state."""

from dataclasses import dataclass

from pages.morph.flows import STARTS
from pages.session.state import State, between, linked, one_of, own
from pages.widgets.sampled import SampledShape
from seint_core import gallery


@dataclass(eq=False)
class MorphState(State):
    """A `drawing` takes the target's place."""

    target: str = linked("fish", one_of(gallery.OUTLINES), "morph-target")
    start: str = linked("squashed", one_of(STARTS), "morph-start")
    references: str = linked("all", one_of(("all", "one")), "morph-references")
    turn: int = linked(110, between(0, 360), "morph-turn")
    drawing: SampledShape | None = own()
    sketching: bool = False
