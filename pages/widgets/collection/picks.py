"""The two shapes of a collection that are on show, and the ways to choose them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import live, text
from pages.widgets import reference_state as references
from pages.widgets.picker import Picked, hand_over
from pages.widgets.settings import remember
from pages.widgets.sharing import drawn, shared
from seint_core.collection.mapping import Map
from seint_core.collection.result import Collection
from seint_core.explore import Pair, Specimen
from seint_core.explore.study import Study
from seint_core.plots.shapes import Frame, body, scene
from seint_core.plots.theme import COLOUR_A, COLOUR_B


@dataclass(frozen=True)
class Picks:
    """A and B, by their places in the collection."""

    collection: Collection
    study: Study

    @property
    def places(self) -> tuple[int, int]:
        """Until the user chooses: the first shape, and one a third of the way through."""
        names, chosen = self.collection.names, st.session_state.get("picks", (None, None))
        a, b = (
            names.index(name) if name in names else usual
            for name, usual in zip(chosen, (0, -(-len(names) // 3) % len(names)), strict=True)
        )
        return a, b

    def choose(self, a: int | None = None, b: int | None = None) -> None:
        now = self.places
        st.session_state["picks"] = tuple(
            self.collection.names[old if new is None else new] for old, new in zip(now, (a, b), strict=True)
        )

    def on_map(self, placed: Map) -> Callable[[live.Event], None]:
        """A click makes the nearest shape A, and the last A becomes B."""

        def hear(event: live.Event) -> None:
            index = event["index"] if "index" in event else placed.shape_at(event["x"], event["y"])
            if index in range(len(self.collection)) and index != self.places[0]:
                self.choose(index, self.places[0])

        return hear

    def on_heat_map(self, order: np.ndarray) -> Callable[[live.Event], None]:
        return lambda event: self.choose(*(int(order.take(round(event[axis]), mode="clip")) for axis in "yx"))

    def shapes(self) -> Picked:
        names = [self.collection.names[place] for place in self.places]
        a, b = (
            remember(f"member {side}", (self.study, name), partial(self.study.shape, name))
            for side, name in zip("ab", names, strict=True)
        )
        return Picked(a, b, a_uploaded=True, b_uploaded=True)

    def pair(self) -> Pair:
        specimens = self.shapes().specimens(st.session_state["samples"])
        return shared("collection pair", Pair, *specimens, references.options())

    def show(self, pair: Pair) -> None:
        for side, place, specimen, colour in zip(
            "ab", self.places, (pair.a, pair.b), (COLOUR_A, COLOUR_B), strict=True
        ):
            self._menu(side, place)
            drawing = drawn(f"member {side}", _view, specimen, colour)
            live.show(drawing, f"member-{side}", f"shape {side.upper()}")
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.html(
                text.reading("A to B", self.collection.between(*self.places), self.collection.unit),
                width="content",
            )
            if st.button("Open in Compare", icon=":material/compare:"):
                hand_over(self.shapes())
                st.switch_page("pages/compare.py")

    def _menu(self, side: str, place: int) -> None:
        names, key = self.collection.names, f"member-{side}-menu"
        st.session_state[key] = names[place]

        def select() -> None:
            if st.session_state[key] in names:
                self.choose(**{side: names.index(st.session_state[key])})

        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            st.html(text.badge(side.upper()), width="content")
            st.selectbox(
                f"Shape {side.upper()}", names, key=key, on_change=select, label_visibility="collapsed"
            )


def _view(specimen: Specimen, colour: str) -> go.Figure:
    return scene([body(specimen.drawn, Frame(specimen.reach), colour)], height=195)
