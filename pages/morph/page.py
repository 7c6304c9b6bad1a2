"""A cloud flows down the gradient of SEINT, and beside it down that of the Chamfer distance."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from pages.live import panels
from pages.live.gestures import Gesture
from pages.live.mounting import mount
from pages.live.panels import drawn
from pages.morph import figures, flows, words
from pages.morph.flows import Flow
from pages.morph.state import MorphState
from pages.session.digests import digest
from pages.session.state import Snapshot, Tie, tie
from pages.session.store import SessionStore
from pages.widgets import controls, outlines, text
from pages.widgets.notices import discard_button
from pages.widgets.pair import Pair
from pages.widgets.reference_editor import reference_editor
from pages.widgets.reference_state import ReferenceState
from seint_core import gallery
from seint_core.plots.theme import DISTANCE_STYLES
from seint_core.polar import Options
from seint_core.shapes.frames import turned


def show(store: SessionStore) -> None:
    state, references = store[MorphState], store[ReferenceState]
    text.heading(
        "Follow the gradient.",
        "The blue cloud moves whichever way lowers its distance to the orange target, as a model's output does in "
        "training. Turn the target: only one of the two flows notices.",
    )
    _show_examples(store)
    start, target = flows.outlines(state.start, state.target, state.drawing)
    options = references.options
    if state.references == "one":
        options = replace(options, references=flows.ONE_REFERENCE)
    _show_stage(store, start.points, target.points, options)
    _show_choices(store)
    text.terms(words.TERMS)
    reference_editor(store, lambda: Pair(start, target, references.options))


def _show_examples(store: SessionStore) -> None:
    state = store[MorphState]
    shown = None if state.drawing else (state.start, state.target, state.references)

    def choose(example: str | None) -> None:
        if example and state.drawing:
            store.offer_undo("Your drawing gave way to an example.", Snapshot.of(state))
        if example:
            state.start, state.target, state.references = words.EXAMPLES[example]
            state.drawing = None

    name = next((name for name, values in words.EXAMPLES.items() if values == shown), None)
    controls.pills("Example", words.EXAMPLES, Tie("example", name, choose), label_visibility="collapsed")


def _show_choices(store: SessionStore) -> None:
    state = store[MorphState]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.menu("Start", flows.STARTS, tie(state, "start"), format_func=words.start_title, width=180)
        outlines.example_menu(store, "Target", gallery.OUTLINES, (state, "target"), (state, "drawing"))
        controls.switch(
            "References",
            ["all", "one"],
            tie(state, "references"),
            format_func={"all": "All in the sidebar", "one": "Only one"}.__getitem__,
            help="Each reference is one more test that the cloud must pass. One alone is easily fooled.",
        )
        controls.field(st.toggle, "Draw a target", tie(state, "sketching"))
        discard_button(store, "Remove my drawing", "Your drawing was removed.", state, "drawing")


def _show_stage(store: SessionStore, start: np.ndarray, target: np.ndarray, options: Options) -> None:
    state, name = store[MorphState], options.name
    # SEINT's loss is the same for every pose of the target, and so is its flow.
    seint = flows.seint_flow(start, target, options)

    def goal() -> np.ndarray:
        return turned(target, (state.turn, 0, 0))

    def chamfer() -> Flow:
        return flows.chamfer_flow(start, goal())

    def hear(gesture: Gesture) -> None:
        if outlines.take_stroke(store, state, "drawing", gesture):
            state.turn, state.sketching = 0, False

    view = partial(
        panels.figure,
        listener=hear if state.sketching else None,
        prompt=outlines.PROMPT if state.sketching else None,
    )
    with st.container(key="stage"):
        left, middle, right = st.columns([4, 4, 3])
    # Both at SEINT's scale, which a turn leaves alone.
    with left:
        text.subheading(f"{name} ignores the pose")
        label = f"The cloud flowing towards the target under {name}"
        view(lambda: drawn(figures.stage, seint, goal(), seint.reach, overlay=True), "seint-flow", label)
    with middle:
        text.subheading("Chamfer chases the pose")
        label = "The cloud flowing towards the target under Chamfer"
        view(lambda: drawn(figures.stage, chamfer(), goal(), seint.reach), "chamfer-flow", label)
    with right:
        text.subheading("Each flow's own loss")
        label = "The two losses at every step"
        panels.figure(
            lambda: drawn(figures.loss_curves, {name: seint, "Chamfer": chamfer()}), "loss-curves", label
        )
    playing, turning = st.columns([8, 3], vertical_alignment="center")
    with playing:
        mount("player", "flows", steps=flows.STEPS, take=digest(seint))
    with turning:
        panels.slider("Turn the target", tie(state, "turn"), range(361), "{}°".format)
    text.small(words.KEY)
    left, right = st.columns(2)
    with left:
        panels.html("seint-outcome", lambda: _outcome(name, seint, words.seint_verdict(seint, options)))
    with right:
        panels.html(
            "chamfer-outcome", lambda: _outcome("Chamfer", chamfer(), words.chamfer_verdict(chamfer()))
        )


def _outcome(name: str, flow: Flow, verdict: str) -> str:
    return text.row(
        [
            text.reading(
                f"{name} loss", flow.losses[-1], remark="at the last step", style=DISTANCE_STYLES[name]
            ),
            text.share("Gap", flow.gap, "from the target's shape"),
            text.share("Travel", flow.travel, "of the target's radius"),
        ],
        verdict,
    )
