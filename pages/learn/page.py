"""Polar transport in ten steps."""

from collections.abc import Callable

import streamlit as st

from pages.learn import steps
from pages.learn.state import POINTS_IN_SPACE, SPACES, LearnState
from pages.learn.words import STEPS
from pages.session.cache import cached
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, outlines, text
from pages.widgets.notices import discard_button
from pages.widgets.outlines import OutlineState, example_menu
from pages.widgets.pair import Pair
from pages.widgets.picker import pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.reference_state import ReferenceState
from pages.widgets.sampled import SampledShape, sampled_pair
from seint_core import gallery
from seint_core.shapes.gallery.outlines import even_outline

Shapes = Callable[[], tuple[SampledShape, SampledShape]]

_HOVER = "Hover over a point to find it in the other figures. "


def show(store: SessionStore) -> None:
    state = store[LearnState]
    number = state.step
    step, show_step = STEPS[number - 1], steps.SHOW[number - 1]
    _show_navigation(state)
    text.heading(f"{number}. {step.title}", "")
    with st.container(key="lesson-text"):
        st.markdown(step.text)
    figure_slot = st.container()
    shows_a = show_step is not steps.settling and (show_step, state.blind) != (steps.blind_spots, "twist")
    with st.container(key="lesson-shapes-unused" if show_step is steps.pencil else "lesson-shapes"):
        shapes = _pick_outlines(store, shows_a) if state.space == "2-D" else _pick_solids(store, shows_a)

    def pair() -> Pair:
        return Pair(*shapes(), store[ReferenceState].options)

    with figure_slot:
        show_step(steps.Lesson(store, pair, store[ReferenceState].selected(pair())))
    with st.expander("The formula"):
        st.latex(step.formula)
        st.caption(step.legend)
    reference_editor(store, pair)


def _show_navigation(state: LearnState) -> None:
    step, is_last = tie(state, "step"), state.step == len(STEPS)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="steps"):
        st.button("Back", on_click=step.choose, args=(state.step - 1,), disabled=state.step == 1)
        controls.switch("Step", range(1, len(STEPS) + 1), step, labelled=False)
        st.button("Next", on_click=step.choose, args=(state.step + 1,), disabled=is_last, type="primary")
        st.space("stretch")
        controls.switch("Space", SPACES, tie(state, "space"), labelled=False, disabled=is_last)


@cached
def _outline(name: str) -> SampledShape:
    return SampledShape.of_points(even_outline(gallery.get(name).vertices, outlines.POINTS), name)


def _pick_outlines(store: SessionStore, shows_a: bool) -> Shapes:
    state, names = store[LearnState], store[OutlineState]
    own = state.sketch.name if state.sketch else outlines.DRAWING
    own = own if own == outlines.DRAWING else f"{own}, altered"
    with st.container(horizontal=True, vertical_alignment="center"):
        example_menu(
            store, "Outline A", gallery.OUTLINES, (names, "outline"), (state, "sketch"), own, side="A"
        )
        if state.step in (7, 8, 9):
            example_menu(store, "Outline B", gallery.OUTLINES, (names, "other"), side="B")
        controls.field(st.toggle, "Draw your own", tie(state, "sketching"), disabled=not shows_a)
        discard_button(store, "Reset the outline", "Your outline was reset.", state, "sketch")
    hints = "Drag any point of the first shape. " + _HOVER if shows_a else ""
    text.small(hints + "For a file of your own, switch to 3-D.")
    return lambda: (state.sketch or _outline(names.outline), _outline(names.other))


def _pick_solids(store: SessionStore, shows_a: bool) -> Shapes:
    shapes = sampled_pair(*pick_shapes(store, ("chair", "runner"), st.columns(2)), POINTS_IN_SPACE)
    text.small("Drag to look round. " + _HOVER if shows_a else "")
    return lambda: shapes
