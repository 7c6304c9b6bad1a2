"""Choosing shapes A and B, from the gallery or from files."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import own, text
from pages.widgets.settings import UPLOAD, remember, write_address
from pages.widgets.sharing import shared
from pages.widgets.uploads import Inbox
from seint_core import Shape, gallery
from seint_core.explore import Specimen
from seint_core.formats import describe
from seint_core.shapes.frames import turned

_gallery_shape = functools.cache(gallery.get)


@dataclass(frozen=True)
class Picked:
    a: Shape
    b: Shape
    a_uploaded: bool
    b_uploaded: bool

    @property
    def public(self) -> bool:
        return not (self.a_uploaded or self.b_uploaded)

    def posed(self, degrees: Sequence[float]) -> "Picked":
        """With a gallery shape B turned, as files from two sources would be."""
        if self.b_uploaded:
            return self
        b = remember(
            "posed b",
            (self.b, degrees),
            lambda: replace(self.b, vertices=turned(self.b.vertices, degrees)),
            public=True,
        )
        return replace(self, b=b)

    def specimens(self, samples: int) -> tuple[Specimen, Specimen]:
        """Both in A's unit, sampled once for as long as they stay chosen."""
        a = shared("specimen a", Specimen.of, self.a, samples)
        return a, shared("specimen b", Specimen.of, self.b, samples, self.a.units)


def pick_shapes(examples: tuple[str, str], columns: Sequence[DeltaGenerator]) -> Picked:
    """A picker in each of two columns. They show `examples` until the user chooses on any page."""
    shapes = []
    for side, example, column in zip("ab", examples, columns, strict=True):
        with column:
            shapes.append(_pick(side, example, examples))
    return Picked(shapes[0], shapes[1], *(st.session_state[side] == UPLOAD for side in "ab"))


def hand_over(picked: Picked) -> None:
    """Makes two shapes from elsewhere the pair that every page shows."""
    for side, shape in ("a", picked.a), ("b", picked.b):
        own.things()[f"inbox {side}"] = Inbox(side, shape)
        st.session_state.update({side: UPLOAD, "tolerance": None})


def _choose(side: str, choice: str, examples: tuple[str, str]) -> None:
    # Both sides are pinned, so that the pair on screen is the pair that follows the user.
    for other, example in zip("ab", examples, strict=True):
        st.session_state[other] = st.session_state[other] or example
    st.session_state[side] = choice
    # A tolerance that suited the last pair could hide a change in this one.
    st.session_state["tolerance"] = None


def _pick(side: str, example: str, examples: tuple[str, str]) -> Shape:
    state, label = st.session_state, side.upper()
    inbox: Inbox = own.things().setdefault(f"inbox {side}", Inbox(side))
    row = st.container(
        horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key=f"picker-{side}"
    )
    messages = st.container(key=f"messages-{side}")
    with messages:
        if inbox.read():
            _choose(side, UPLOAD, examples)
            write_address(side)
    upload, choice = inbox.shape, state[side] or example

    def select() -> None:
        inbox.dismiss()
        _choose(side, state[f"shape-{side}"], examples)

    state[f"shape-{side}"] = choice
    with row:
        st.html(text.badge(label), width="content")
        st.selectbox(
            f"Shape {label}",
            ([UPLOAD] if upload else []) + list(gallery.NAMES),
            format_func=lambda name: upload.name if upload and name == UPLOAD else _title(name),
            key=f"shape-{side}",
            on_change=select,
            label_visibility="collapsed",
        )
        inbox.uploader()
    shape = upload if upload and choice == UPLOAD else _gallery_shape(choice)
    with messages:
        inbox.show_problem()
        if shape is upload:
            text.small(remember(f"description {side}", shape, lambda: _described(shape)))
    return shape


def _described(shape: Shape) -> str:
    facts = describe(shape)
    closed = {None: "", True: ", closed", False: ", open"}[facts.closed]
    size = f", {facts.size}" * (shape.dimension <= 3)
    words = " ".join([f"{facts.format}: {shape.summary}{closed}{size}.", *shape.notes])
    return words[0].upper() + words[1:]


def _title(name: str) -> str:
    return name.capitalize() + " (2-D)" * (name in gallery.OUTLINES)
