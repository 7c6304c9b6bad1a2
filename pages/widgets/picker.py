"""Choosing shapes A and B, from the gallery or from files."""

import itertools
from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.session.cache import cached
from pages.session.digests import digest
from pages.session.state import Tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.files import upload_button
from pages.widgets.shape_state import Choice, Examples, ShapeState, WaitingTable, choose, receive
from seint_core import Shape, gallery
from seint_core.formats import EXTENSIONS, describe


def pick_shapes(
    store: SessionStore, examples: Examples, columns: Sequence[DeltaGenerator]
) -> tuple[Shape, Shape]:
    """A picker in each of two columns. They show `examples` until the user chooses on any page."""
    state = store[ShapeState]
    for side, column in zip("ab", columns, strict=True):
        with column:
            _menu_and_upload(store, side, examples)
            with st.container(key=f"messages-{side}"):
                if table := getattr(state, f"table_{side}"):
                    _ask_columns(store, side, examples, table)
                if isinstance(choice := state.choice(side, examples), Shape):
                    text.small(_described(choice))
    return state.shape("a", examples), state.shape("b", examples)


def _menu_and_upload(store: SessionStore, side: str, examples: Examples) -> None:
    state, label = store[ShapeState], side.upper()
    titles = _titles(state.uploads)
    choices = {title: choice for choice, title in titles.items()}

    def select(title: str) -> None:
        store.dismiss(side)
        setattr(state, f"table_{side}", None)
        choose(store, examples, **{side: choices[title]})

    with st.container(
        horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key=f"picker-{side}"
    ):
        st.html(text.badge(label), width="content")
        tied = Tie(f"shape-{side}", titles[state.choice(side, examples)], select)
        controls.menu(f"Shape {label}", choices, tied, labelled=False)
        # Several files, since a glTF file comes with its buffer.
        formats = ", ".join(EXTENSIONS)
        upload_button(
            store, side, f"Upload shape {label}: {formats}", partial(receive, store, side, examples)
        )


def _titles(uploads: list[Shape]) -> dict[Choice, str]:
    """No two are alike, since the browser sends an option's words."""
    examples = {name: name.capitalize() + " (2-D)" * (name in gallery.OUTLINES) for name in gallery.NAMES}
    titles: dict[Choice, str] = {}
    for shape in uploads:
        numbered = (f"{shape.name} ({number})" for number in itertools.count(2))
        taken = {*titles.values(), *examples.values()}
        titles[shape] = next(title for title in itertools.chain([shape.name], numbered) if title not in taken)
    return {**titles, **examples}  # type: ignore[dict-item]


def _ask_columns(store: SessionStore, side: str, examples: Examples, table: WaitingTable) -> None:
    state, key = store[ShapeState], f"columns-{side}-{digest(table.columns)}"
    text.notice(f"{table.problem} Shape {side.upper()} is still {state.shape(side, examples).name}.", "error")
    columns = st.multiselect("Which columns are the coordinates?", table.columns, key=key)
    with st.container(horizontal=True):
        st.button(
            "Use these columns",
            key=f"use-{key}",
            on_click=lambda: receive(store, side, examples, table.files, st.session_state[key]),
            disabled=not columns,
        )
        st.button(
            "Dismiss",
            key=f"drop-{key}",
            on_click=setattr,
            args=(state, f"table_{side}", None),
            type="tertiary",
        )


@cached
def _described(shape: Shape) -> str:
    facts = describe(shape)
    closed = {None: "", True: ", closed", False: ", open"}[facts.closed]
    size = f", {facts.size}" * (shape.dimension <= 3)
    words = " ".join([f"{facts.format}: {shape.summary}{closed}{size}.", *shape.notes])
    return words[0].upper() + words[1:]
