"""A cloud flows down the gradient of SEINT, and beside it down that of the Chamfer distance."""

import uuid
from dataclasses import replace

import numpy as np
import streamlit as st

from pages.widgets import live, own, sketch, text
from pages.widgets import reference_state as references
from pages.widgets.morph import wording
from pages.widgets.reference_editor import reference_editor
from pages.widgets.settings import bound, remember, write_address
from pages.widgets.sharing import shared
from seint_core import gallery
from seint_core.explore import Pair, Specimen, morph
from seint_core.plots import morph as figures
from seint_core.plots.theme import DISTANCE_STYLES
from seint_core.polar import Options
from seint_core.shapes.frames import turned

EXAMPLE_SETTINGS = ("morph-start", "morph-target", "morph-references")
SKETCH = "morph sketch"
state = st.session_state


def hear_stroke(event: live.Event) -> None:
    before = own.things().get(SKETCH)
    if event["gesture"] == "stroke":
        sketch.edit(SKETCH, np.empty((0, 2)), event)
    if own.things().get(SKETCH) is not before:
        state["morph-turn"] = 0


def pick_example() -> None:
    if example := state["morph-example"]:
        state.update(zip(EXAMPLE_SETTINGS, wording.EXAMPLES[example], strict=True))
        own.forget(SKETCH)


def examples() -> None:
    chosen = None if SKETCH in own.things() else tuple(state[name] for name in EXAMPLE_SETTINGS)
    state["morph-example"] = next(
        (name for name, values in wording.EXAMPLES.items() if values == chosen), None
    )
    st.pills(
        "Example", wording.EXAMPLES, key="morph-example", on_change=pick_example, label_visibility="collapsed"
    )


def choices() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Start", morph.STARTS, format_func=wording.start_title, width=180, **bound("morph-start")
        )
        st.selectbox(
            "Target",
            gallery.OUTLINES,
            format_func=str.capitalize,
            width=130,
            disabled=SKETCH in own.things(),
            **bound("morph-target"),
        )
        st.segmented_control(
            "References",
            ["all", "one"],
            required=True,
            format_func={"all": "All in the sidebar", "one": "Only one"}.__getitem__,
            help="Each reference is one more test that the cloud must pass. One alone is easily fooled.",
            **bound("morph-references"),
        )
        st.toggle("Draw a target", key="sketching", help="Then draw one closed outline in either view.")
        own.undo_button("Remove my drawing", SKETCH)


def show_outcome(name: str, flow: morph.Flow, verdict: str) -> None:
    text.row_of(
        [
            text.reading(
                f"{name} loss", flow.losses[-1], remark="at the last step", style=DISTANCE_STYLES[name]
            ),
            text.share("Gap", flow.gap, "from the target's shape"),
            text.share("Travel", flow.travel, "of the target's radius"),
        ],
        verdict,
    )


@st.fragment
@text.explained_errors()
def stage(start: Specimen, target: Specimen, options: Options, drawn: Specimen | None) -> None:
    """What a turn of the target recomputes."""
    if own.things().get(SKETCH) is not drawn:
        st.rerun()
    goal = turned(target.points, (state["morph-turn"], 0, 0))
    # SEINT's loss is the same for every pose of the target, and so is its flow.
    seint = shared(
        "seint flow",
        lambda a, b, options: morph.seint_flow(a.points, b.points, options),
        start,
        target,
        options,
    )
    chamfer = shared(
        "chamfer flow", lambda a, *_: morph.chamfer_flow(a.points, goal), start, target, state["morph-turn"]
    )
    flows = {options.name: seint, "Chamfer": chamfer}
    with st.container(key="stage"):
        columns = st.columns([4, 4, 3])
    for column, (name, flow) in zip(columns, flows.items(), strict=False):
        with column:
            text.subheading(f"{name} ignores the pose" if flow is seint else "Chamfer chases the pose")
            live.show(
                # Both at SEINT's scale, which a turn leaves alone.
                figures.stage(flow, goal, seint.reach, overlay=flow is seint),
                "seint-flow" if flow is seint else "chamfer-flow",
                f"The cloud flowing towards the target under {name}",
                listener=hear_stroke if state["sketching"] else None,
                sketching=state["sketching"],
            )
    with columns[2]:
        text.subheading("Each flow's own loss")
        live.show(figures.loss_curves(flows), "loss-curves", "The two losses at every step")
    playing, turning = st.columns([8, 3], vertical_alignment="center")
    with playing:
        take = remember("morph take", (start, target, options), lambda: uuid.uuid4().hex)
        live.mount("player", "flows", steps=morph.STEPS, take=take)
    with turning:
        live.slider("Turn the target", "morph-turn", 360, "°")
    text.small(wording.KEY)
    left, right = st.columns(2)
    with left, st.container(key="seint-outcome"):
        show_outcome(options.name, seint, wording.seint_verdict(seint, options.name))
    with right, st.container(key="chamfer-outcome"):
        show_outcome("Chamfer", chamfer, wording.chamfer_verdict(chamfer))
    write_address("stage")


text.heading(
    "Follow the gradient.",
    "The blue cloud moves whichever way lowers its distance to the orange target, as a model's output does in "
    "training. Turn the target: only one of the two flows notices.",
)
state.setdefault("sketching", False)
examples()
chosen = state["morph-start"], state["morph-target"], own.things().get(SKETCH)
pair = shared("morph outlines", morph.outlines, *chosen)
edited = references.options()
stage(
    *pair,
    edited if state["morph-references"] == "all" else replace(edited, references=morph.ONE_REFERENCE),
    chosen[2],
)
choices()
text.terms(wording.TERMS)
reference_editor(shared("morph pair", Pair, *pair, edited))
