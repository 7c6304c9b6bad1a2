"""Shapes A and B, which follow the user from page to page, and the ways they change."""

import functools
from dataclasses import dataclass
from typing import TypeAlias

from pages.session.footprint import footprint
from pages.session.state import Snapshot, State, between, coordinates, linked, one_of, own
from pages.session.store import SessionStore
from pages.session.stores import STORES
from seint_core import SeintError, Shape, gallery, load
from seint_core.formats import AmbiguousColumnsError

Choice: TypeAlias = str | Shape
Examples: TypeAlias = tuple[str, str]

MAX_TOLERANCE = 1e60
_gallery_shape = functools.cache(gallery.get)


@dataclass(frozen=True, eq=False)
class WaitingTable:
    """An upload that cannot be read until the user says which of its `columns` are coordinates."""

    files: dict[str, bytes]
    columns: tuple[str, ...]
    problem: str


@dataclass(eq=False)
class ShapeState(State):
    """`a` and `b` are None until the user chooses, so that each page opens on its own examples."""

    a: Choice | None = linked(None, one_of(gallery.NAMES))
    b: Choice | None = linked(None, one_of(gallery.NAMES))
    turn: tuple[float, ...] = linked((50.0, -20.0, 25.0), coordinates((-180, 180), (-90, 90), (-180, 180)))
    tolerance: float | None = linked(None, between(0.0, MAX_TOLERANCE))
    upload_a: Shape | None = own()
    upload_b: Shape | None = own()
    table_a: WaitingTable | None = own()
    table_b: WaitingTable | None = own()

    def private_fields(self) -> set[str]:
        return super().private_fields() | {side for side in "ab" if isinstance(getattr(self, side), Shape)}

    @property
    def uploads(self) -> list[Shape]:
        """Each side's last, and any older one that is still on show."""
        held = self.upload_a, self.upload_b, self.a, self.b
        return list(dict.fromkeys(one for one in held if isinstance(one, Shape)))

    def choice(self, side: str, examples: Examples) -> Choice:
        return getattr(self, side) or examples["ab".index(side)]

    def shape(self, side: str, examples: Examples) -> Shape:
        choice = self.choice(side, examples)
        return _gallery_shape(choice) if isinstance(choice, str) else choice


def choose(store: SessionStore, examples: Examples, **changes: Choice) -> None:
    """Sets `a`, `b` or the uploads, and offers an undo if that loses an upload or a typed tolerance."""
    state = store[ShapeState]
    before = Snapshot.of(state, "a", "b", "tolerance", "upload_a", "upload_b")
    uploads, had_tolerance = state.uploads, state.tolerance is not None
    # Both sides are pinned, so that the pair on screen is the pair that follows the user.
    pinned = {side: state.choice(side, examples) for side in "ab"}
    # A tolerance that suited the last pair could hide a change in this one.
    vars(state).update(pinned | changes, tolerance=None)
    if lost := [shape.name for shape in uploads if shape not in state.uploads]:
        store.offer_undo(f"{' and '.join(lost)} gave way to another shape.", before)
    elif had_tolerance:
        store.offer_undo("With another shape, the tolerance is automatic again.", before)


def receive(
    store: SessionStore,
    side: str,
    examples: Examples,
    files: dict[str, bytes],
    columns: list[str] | None = None,
) -> None:
    """Files that cannot be read leave the shape that is on show in place."""
    state, table = store[ShapeState], None
    try:
        shape = load(files, columns=columns)
        STORES.check_room(footprint(shape))
        choose(store, examples, **{side: shape, f"upload_{side}": shape})
        store.dismiss(side)
    except SeintError as error:
        if isinstance(error, AmbiguousColumnsError) and error.columns:
            table = WaitingTable(files, error.columns, str(error))
        else:
            store.refuse(f"{error} Shape {side.upper()} is still {state.shape(side, examples).name}.", side)
            table = getattr(state, f"table_{side}") if columns else None
    setattr(state, f"table_{side}", table)
