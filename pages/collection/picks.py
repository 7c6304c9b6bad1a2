"""The two shapes of a collection that are on show, and the ways to choose them."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.collection.state import CollectionState
from pages.collection.study import Study
from pages.live import panels
from pages.live.gestures import Gesture, Listener
from pages.live.panels import drawn
from pages.session.state import Tie
from pages.session.store import SessionStore
from pages.widgets import controls, shape_state, text
from pages.widgets.reference_state import ReferenceState
from pages.widgets.sampled import SampledShape, sampled_pair
from seint_core import Shape
from seint_core.collection.mapping import Map
from seint_core.collection.result import Collection
from seint_core.plots.shapes import Frame, body, scene
from seint_core.plots.theme import COLOUR_A, COLOUR_B


@dataclass(frozen=True)
class Picks:
    """A and B, by their places in the collection."""

    store: SessionStore
    collection: Collection
    study: Study

    @property
    def state(self) -> CollectionState:
        return self.store[CollectionState]

    @property
    def places(self) -> tuple[int, int]:
        """Until the user chooses: the first shape, and one a third of the way through."""
        names, chosen = self.collection.names, self.state.picks or ("", "")
        a, b = (
            names.index(name) if name in names else usual
            for name, usual in zip(chosen, (0, -(-len(names) // 3) % len(names)), strict=True)
        )
        return a, b

    def choose(self, a: int | None = None, b: int | None = None) -> None:
        names, now = self.collection.names, self.places
        self.state.picks = names[now[0] if a is None else a], names[now[1] if b is None else b]

    def on_map(self, placed: Map) -> Listener:
        """A click makes the nearest shape A, and the last A becomes B."""

        def hear(gesture: Gesture) -> None:
            index = placed.shape_at(*gesture.place) if gesture.kind == "click" else gesture.index
            if index in range(len(self.collection)) and index != self.places[0]:
                self.choose(index, self.places[0])

        return hear

    def on_heat_map(self, order: np.ndarray) -> Listener:
        def hear(gesture: Gesture) -> None:
            if gesture.kind == "click":
                self.choose(*(int(order.take(round(part), mode="clip")) for part in gesture.place[::-1]))

        return hear

    def shapes(self) -> tuple[Shape, Shape]:
        a, b = (self.study.shape(self.collection.names[place]) for place in self.places)
        return a, b

    def sampled(self) -> tuple[SampledShape, SampledShape]:
        return sampled_pair(*self.shapes(), self.store[ReferenceState].samples)

    def show(self, sampled: tuple[SampledShape, SampledShape]) -> None:
        for side, place, shape, colour in zip("ab", self.places, sampled, (COLOUR_A, COLOUR_B), strict=True):
            self._menu(side, place)
            panels.figure(drawn(_view, shape, colour), f"member-{side}", f"shape {side.upper()}")
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.html(
                text.reading("A to B", self.collection.between(*self.places), self.collection.unit),
                width="content",
            )
            if st.button("Open in Compare", icon=":material/compare:"):
                a, b = self.shapes()
                shape_state.choose(self.store, (a.name, b.name), a=a, b=b, upload_a=a, upload_b=b)
                st.switch_page(st.session_state["pages"]["compare"])

    def _menu(self, side: str, place: int) -> None:
        names = self.collection.names
        tied = Tie(f"member-{side}", names[place], lambda name: self.choose(**{side: names.index(name)}))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            st.html(text.badge(side.upper()), width="content")
            controls.menu(f"Shape {side.upper()}", names, tied, labelled=False)


def _view(shape: SampledShape, colour: str) -> go.Figure:
    return scene([body(shape.drawn, Frame(shape.reach), colour)], height=195)
