"""Turn a shape by hand and watch which distances notice."""

from collections import deque
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import live, seint_view, text
from pages.widgets import reference_state as references
from pages.widgets.picker import pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.settings import bound, remember, write_address
from pages.widgets.sharing import drawn, shared
from seint_core.baselines import EXACT_POINTS
from seint_core.explore import Pair, Specimen
from seint_core.explore.changes import CHANGES, changed
from seint_core.explore.turning import SEINT, readings, readings_on_the_way, with_b_turned
from seint_core.plots import distributions
from seint_core.plots.shapes import specimen_view
from seint_core.plots.theme import COLOUR_A, COLOUR_B, DISTANCE_STYLES
from seint_core.shapes.units import symbol

COLUMNS = [5, 5, 3]
ANSWERS_SHOWN = 90
VIEW_HEIGHT = 300
CHART_HEIGHT = 170

WHY = {
    None: "Pick a change to make to B. Two of the ten leave SEINT where it is: can you guess which?",
    "move": "SEINT measures from each shape's own centre, so moving B changes nothing.",
    "mirror": "A mirror keeps every distance within B, and SEINT uses nothing else. It cannot tell left from right.",
    "scale": "Every distance within B shrinks, and SEINT follows, unless Size is set to Ignore in the sidebar.",
    "stretch": "Distances across B grow while those along it stay, so its proportions change and SEINT moves.",
    "twist": "Twisting keeps most radii, but changes the distances between points. SEINT moves a little.",
    "bend": "Bending brings B's ends closer. SEINT measures straight through space, so it moves.",
    "noise": "Each point is jostled. Much of that averages out in the DcPTD, so SEINT moves only gently.",
    "outliers": "A few points are thrown far out. They are far from all the others, so SEINT moves a lot.",
    "cut": "With a piece gone, B has a new centre, new radii and a new size, so SEINT moves.",
    "flatten": "B loses its thickness. SEINT moves, and still compares the flat shape with the solid one.",
}
TERMS = seint_view.TERMS | {
    "Wasserstein": "How far the points travel when they are paired up as cheaply as possible.",
    "Sliced Wasserstein": "The same between the shapes' shadows on a line, over many lines.",
    "Chamfer": "The mean distance from a point to the nearest point of the other shape.",
}


def changed_pair(a: Specimen, b: Specimen) -> Pair:
    change, amount, options = st.session_state["change"], st.session_state["amount"], references.options()
    altered = shared("changed", changed, b, change, amount / 100) if change else b
    return shared("invariance pair", Pair, a, altered, options)


def hear_pose(event: live.Event) -> None:
    st.session_state["turn"] = tuple(round(float(angle), 1) + 0.0 for angle in event["angles"])


def show_views(pair: Pair, b_reach: float, index: int, columns: Sequence[DeltaGenerator]) -> None:
    atoms = references.recipe().rows[index]

    def view(side: int, specimen: Specimen, colour: str, reach: float) -> live.Drawing:
        # The rings need only the centre and the radius, so new options leave the drawing as it is.
        return drawn(
            f"turning {side}",
            lambda *_: specimen_view(specimen, pair.features[side], atoms, colour, reach, VIEW_HEIGHT),
            specimen,
            atoms,
            reach,
        )

    with columns[0]:
        live.show(view(0, pair.a, COLOUR_A, pair.a.reach), "shape-a", "Shape A, held still", posed="still")
    with columns[1]:
        label = "Shape B. Drag it, or press the arrow keys, to turn it"
        live.show(view(1, pair.b, COLOUR_B, b_reach), "shape-b", label, posed="turn")


def show_values(pose: Pair, values: dict[str, float], noise: float | None) -> None:
    points = max(len(pose.a.points), len(pose.b.points))
    above_zero = "the shape has changed" if noise is None else f"noise floor {text.number(noise, digits=2)}"
    remarks = {
        SEINT: above_zero if pose.score.distinct else "zero, but for rounding",
        "Wasserstein": f"on {EXACT_POINTS} of the {points:,} points" * (points > EXACT_POINTS),
    }
    lines = [
        text.reading(
            pose.options.name if name == SEINT else name,
            value,
            pose.score.unit if name == SEINT else symbol(pose.a.cloud.units),
            remarks.get(name, ""),
            DISTANCE_STYLES[name],
        )
        for name, value in values.items()
    ]
    turn = ",".join(map(str, st.session_state["turn"]))
    st.html(f"<div class='values' data-turn='{turn}'>{''.join(lines)}</div>")


def show_charts(pose: Pair, history: deque, index: int) -> None:
    charts = {
        "running-trace": (
            "Only SEINT ignores the pose",
            distributions.running_trace(history, ANSWERS_SHOWN, height=CHART_HEIGHT),
        ),
        "coordinates": ("Coordinates swing", distributions.coordinate_histogram(pose, height=CHART_HEIGHT)),
        "ptd": ("PTD stands still", distributions.feature_histogram(pose, "PTD", index, height=CHART_HEIGHT)),
        "dcptd": (
            "So does DcPTD",
            distributions.feature_histogram(pose, "DcPTD", index, height=CHART_HEIGHT),
        ),
    }
    with st.container(key="charts"):
        for column, (name, (title, figure)) in zip(st.columns([3, 2, 2, 2]), charts.items(), strict=True):
            with column:
                text.subheading(title)
                live.show(figure, name, title)


@st.fragment
@text.explained_errors()
def stage(a: Specimen, b: Specimen, edited: Pair, noise: float | None) -> None:
    """What a drag recomputes. `edited` is the pair that the reference editor shows."""
    pair = changed_pair(a, b)
    if pair is not edited and not live.held("amount"):
        st.rerun()
    index, turn = references.selected(edited), st.session_state["turn"]
    # Kept for this session and this pose alone: every turn is measured afresh.
    pose = remember("pose", (pair, turn), lambda: with_b_turned(pair, turn))
    values = remember("readings", pose, lambda: readings(pose))
    history = remember(
        "history", (a, b), lambda: deque(shared("way", readings_on_the_way, pair, turn), ANSWERS_SHOWN)
    )
    if history[-1] != values:
        history.append(values)

    with st.container(key="stage"):
        columns = st.columns(COLUMNS)
    show_views(pair, b.reach, index, columns)
    with columns[2]:
        show_values(pose, values, noise)
    live.mount("pose", "b", hear_pose, angles=turn)
    show_charts(pose, history, index)

    change = st.session_state["change"]
    with st.container(horizontal=True, vertical_alignment="center", key="break-it"):
        text.subheading("Now try to break it", width="content")
        st.pills(
            "Change B",
            CHANGES,
            wrap=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
            **bound("change"),
        )
        with st.container(width=150):
            live.slider("Amount", "amount", 100, " %", disabled=change in (None, "mirror"))
    st.html(f"<p class='why'>{WHY[change]}</p>")
    write_address("stage")


text.heading(
    "Turn it. The distance stays put.",
    "Drag the orange shape. Ordinary distances mistake a new pose for a new shape; SEINT does not. "
    "Every value is computed afresh from the turned points.",
)
with st.container(key="pickers"):
    picked = pick_shapes(("runner", "runner"), st.columns(COLUMNS)[:2])
sampled = picked.specimens(st.session_state["samples"])
first, second = (shared(f"standing {side}", Specimen.standing, one) for side, one in enumerate(sampled))
current = changed_pair(first, second)
# One shape on both sides is sampled alike on both, so no sampling noise comes between them.
floor = None if picked.a is picked.b else shared("noise", Pair, *sampled, current.options).score.noise_floor
stage(first, second, current, floor)
text.terms(TERMS)
reference_editor(current)
