"""The Invariance page's state. B's pose is with the shapes, since Compare shows it too."""

from dataclasses import dataclass

from pages.invariance.changes import CHANGES
from pages.session.state import State, between, linked, one_of


@dataclass(eq=False)
class InvarianceState(State):
    """`history` holds the latest readings of the two shapes whose digest is `history_of`."""

    change: str | None = linked(None, one_of(CHANGES))
    amount: int = linked(50, between(0, 100))
    history: tuple[dict[str, float], ...] = ()
    history_of: str = ""
