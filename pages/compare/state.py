"""The Compare page's state. The tolerance is with the shapes, since a new shape resets it."""

from dataclasses import dataclass

from pages.session.state import State, between, linked, one_of
from seint_core.comparison.roles import SCANS

POSES = {"auto": "Best fit", "keep": "As they lie", "refine": "As they lie, polished"}
VIEWS = ("Deviation", "Overlaid", "Cross-section", "DcPTD", "PTD")
AXES = ("x", "y", "z")


@dataclass(eq=False)
class CompareState(State):
    """Attributes:
    view: None for the one that suits the verdict.
    region: The changed region that is chosen, counted from 1.
    cut: Where the cross-section lies, in percent; None for through that region, or the largest.
    subject: The digest of the alignment and the tolerance that `region` and `cut` were chosen for.
    """

    view: str | None = linked(None, one_of(VIEWS))
    pose: str = linked("auto", one_of(POSES))
    scans: str = linked("auto", one_of(SCANS))
    axis: str = linked("y", one_of(AXES))
    region: int | None = linked(None, between(1, 1000))
    cut: int | None = linked(None, between(0, 100))
    subject: str | None = None
