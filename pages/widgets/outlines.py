"""Flat examples that the user may alter or draw over, and the menus that choose them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pages.live.gestures import Gesture
from pages.session.state import Snapshot, State, Tie, linked, one_of
from pages.session.store import SessionStore
from pages.widgets import controls
from pages.widgets.sampled import SampledShape
from seint_core import SeintError, gallery
from seint_core.shapes.gallery.outlines import even_outline

POINTS = 60
DRAWING = "your drawing"
PROMPT = "Draw one closed outline here"


@dataclass(eq=False)
class OutlineState(State):
    """The two outlines of the lesson and of the Hilbert page."""

    outline: str = linked("cat", one_of(gallery.OUTLINES))
    other: str = linked("fish", one_of(gallery.OUTLINES))


def take_stroke(store: SessionStore, state: State, field: str, gesture: Gesture) -> bool:
    """Puts the outline that was drawn into `field`, unless it is no shape. Says whether it did."""
    if gesture.points is None or len(np.unique(gesture.points, axis=0)) < 3:
        return False
    try:
        drawing = SampledShape.of_points(even_outline(gesture.points, POINTS), DRAWING)
    except SeintError:
        return False
    if getattr(state, field) is not None:
        store.offer_undo("The new drawing took the place of your last shape.", Snapshot.of(state, field))
    setattr(state, field, drawing)
    return True


def example_menu(
    store: SessionStore,
    label: str,
    examples: Iterable[Any],
    chosen: tuple[State, str],
    altered: tuple[State, str] | None = None,
    altered_name: str = DRAWING,
    *,
    side: str = "",
) -> None:
    """A menu for the field `chosen`. While the field `altered` holds the user's own, the menu names that.

    Args:
        side: Stands before each entry, in place of the label.
    """
    own = altered if altered and getattr(*altered) is not None else None

    def choose(example: Any) -> None:
        if own and example != altered_name:
            snapshots = (Snapshot.of(*field) for field in (chosen, own))
            store.offer_undo(f"{altered_name.capitalize()} gave way to an example.", *snapshots)
            setattr(*own, None)
        if example != altered_name:
            setattr(*chosen, example)

    controls.menu(
        label,
        [altered_name, *examples] if own else examples,
        Tie(chosen[1], altered_name if own else getattr(*chosen), choose),
        labelled=not side,
        format_func=lambda name: f"{side}: " * bool(side) + str(name).capitalize(),
        width=170 if own else 130,
    )
