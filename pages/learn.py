"""Polar transport in ten steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from pages.widgets import live, own, sketch, text
from pages.widgets import reference_state as references
from pages.widgets.lesson_text import BLIND_SPOTS, SIZES_DIFFER, STEPS
from pages.widgets.picker import pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.settings import bound
from pages.widgets.sharing import shared
from seint_core.explore import Pair, lesson
from seint_core.explore.turning import with_b_turned
from seint_core.plots import lesson as figures
from seint_core.plots.points import unlike_in_size
from seint_core.plots.theme import DISTANCE_STYLES

POINTS_IN_SPACE = 384
state = st.session_state


def show(
    pair: Pair,
    drawn: Sequence[go.Figure | live.Drawing],
    *others: live.Listener | None,
    first: live.Listener | None = None,
) -> None:
    """Figures side by side. The first shows A, whose points can be handled; `others` hear the rest."""

    def hear_shape(event: live.Event) -> None:
        if event["gesture"] == "pick":
            state["picked point"] = event["index"]
        else:
            sketch.edit("sketch", pair.a.points, event)

    listeners = [first or hear_shape, *others, None, None]
    for place, (column, figure) in enumerate(zip(st.columns(len(drawn)), drawn, strict=True)):
        with column:
            live.show(
                figure,
                f"lesson-{place + 1}",
                f"Figure {place + 1} of this step",
                listener=listeners[place],
                sketching=place == 0 and first is None and state.get("sketching", False),
                group="lesson",
            )


def ignore(event: live.Event) -> None:
    """For a first figure that does not show the student's shape."""


def coordinates(pair: Pair, index: int) -> None:
    itself = shared("itself", Pair, pair.a, pair.a, pair.options)
    turn = shared("full turn", lesson.full_turn, itself)
    pose = with_b_turned(itself, (state["angle"], 0, 0))
    values = lesson.both_distances(pose)
    show(pair, figures.coordinates(pose, state["angle"], values, turn))
    live.slider("Turn the orange copy", "angle", 360, "°")
    text.row_of([text.reading(name, value, style=DISTANCE_STYLES[name]) for name, value in values.items()])


def radii(pair: Pair, index: int) -> None:
    show(pair, figures.radii(pair))


def transport(pair: Pair, index: int) -> None:
    drawn = figures.transport(pair, references.recipe().rows[index], movable=references.editable(index))
    show(pair, drawn, references.atom_gestures(index))


def ptd(pair: Pair, index: int) -> None:
    drawn = figures.ptd(pair, index, references.recipe().rows[index], movable=references.editable(index))
    show(pair, drawn, references.atom_gestures(index))


def twins(pair: Pair, index: int) -> None:
    twin = shared("twin", lesson.same_radii, pair)
    show(pair, figures.twins(twin, index))
    text.row_of(
        [
            text.reading("Gap between the PTD values", lesson.ptd_gap(twin, index)),
            text.reading(f"{pair.options.name}, from the next steps", twin.score.distance, twin.score.unit),
        ]
    )


def dcptd(pair: Pair, index: int) -> None:
    show(pair, figures.dcptd(pair, index, min(state.get("picked point", 0), len(pair.a.points) - 1)))


def quantiles(pair: Pair, index: int) -> None:
    show(pair, figures.quantiles(pair, index))
    text.row_of(
        [
            text.reading(
                f"Distance under reference {index + 1}", pair.score.by_reference[index], pair.score.unit
            )
        ],
        SIZES_DIFFER * (unlike_in_size(pair) and pair.options.size == "keep"),
    )


def settling(pair: Pair, index: int) -> None:
    show(
        pair,
        shared("settling", lambda pair: list(map(live.Drawing.of, figures.settling(pair))), pair),
        first=ignore,
    )
    finals = {name: values[-1] for name, values in lesson.running_reductions(pair).items()}
    text.row_of(
        [
            text.reading(name, value, pair.score.unit, style=DISTANCE_STYLES[name])
            for name, value in finals.items()
        ]
    )


def blind_spots(pair: Pair, index: int) -> None:
    case = st.segmented_control(
        "Case",
        list(BLIND_SPOTS),
        required=True,
        format_func=lambda c: BLIND_SPOTS[c][0],
        label_visibility="collapsed",
        **bound("blind"),
    )
    if case == "twist":
        planks = {
            power: shared(f"planks {power}", lesson.twisted_planks, replace(pair.options, power=power))
            for power in (2, 1)
        }
        show(pair, figures.side_by_side(planks[1], movable=False), first=ignore)
        values = [
            text.reading(f"At power {power}", twisted.score.distance) for power, twisted in planks.items()
        ]
    else:
        altered = lesson.mirror_image(pair) if case == "mirror" else lesson.small_dent(pair)
        show(pair, figures.side_by_side(altered, movable=True))
        values = [
            text.reading("These two", altered.score.distance, pair.score.unit),
            text.reading(f"For scale: against {pair.b.name}", pair.score.distance, pair.score.unit),
        ]
    text.row_of(values, BLIND_SPOTS[case][1])


def pencil(pair: Pair, index: int) -> None:
    six = lesson.six_points(own.things().get("six points"))
    drawn = figures.side_by_side(six, movable=True, numbered=True)
    show(pair, drawn, first=lambda event: sketch.edit("six points", six.a.points, event, decimals=0))
    own.undo_button("Undo my changes", "six points")
    text.small(
        "A point's share is its PTD over the total, and “to 3” is its distance to point 3. Multiply each "
        "distance by that other point's share, and add them up: that is the DcPTD."
    )
    tables = lesson.worked_example(six)
    titles = [
        f"{side}, RMS radius s = {text.number(f.rms_radius, digits=4)}"
        for side, f in zip("AB", six.features, strict=True)
    ]
    for title, columns in zip([*titles, "Rank"], tables.values(), strict=True):
        cells = {
            name: [text.number(round(value, 4) + 0.0, digits=4) for value in column]
            for name, column in columns.items()
        }
        with st.container(key=f"pencil-{title[0]}"):
            text.table({title: list("123456")} | cells)
    text.row_of([text.reading("Distance", six.score.distance, remark="the root of the mean of gap²")])


FIGURES: list[Callable[[Pair, int], None]] = [
    coordinates, radii, transport, ptd, twins, dcptd, quantiles, settling, blind_spots, pencil
]  # fmt: skip


def go_to(step: int) -> None:
    state["step"] = step


number = state["step"]
step = STEPS[number - 1]
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="steps"):
    st.button("Back", on_click=go_to, args=(number - 1,), disabled=number == 1)
    st.segmented_control(
        "Step", range(1, len(STEPS) + 1), required=True, label_visibility="collapsed", **bound("step")
    )
    st.button(
        "Next",
        on_click=go_to,
        args=(number + 1,),
        disabled=number == len(STEPS),
        type="primary",
    )
    st.space("stretch")
    st.segmented_control(
        "Space",
        ["2-D", "3-D"],
        required=True,
        label_visibility="collapsed",
        disabled=number == len(STEPS),
        **bound("space"),
    )
text.heading(f"{number}. {step.title}", "")
with st.container(key="lesson-text"):
    st.markdown(step.text)
figure_slot = st.container()
shown = FIGURES[number - 1] is not settling  # That step has no figure of a shape.
hover = "Hover over a point to find it in the other figures. " * shown
with st.container(key="lesson-shapes-unused" if number == len(STEPS) else "lesson-shapes"):
    if state["space"] == "2-D":
        with st.container(horizontal=True, vertical_alignment="center"):
            shapes = sketch.pick_outlines(both=number in (7, 8, 9))
        text.small(
            "Drag any point of the first shape. " * shown + hover + "For a file of your own, switch to 3-D."
        )
    else:
        shapes = pick_shapes(("chair", "runner"), st.columns(2)).specimens(POINTS_IN_SPACE)
        text.small("Drag to look round. " * shown + hover)
current = shared("lesson pair", Pair, *shapes, references.options())
with figure_slot:
    FIGURES[number - 1](current, references.selected(current))
with st.expander("The formula"):
    st.latex(step.formula)
    st.caption(step.legend)
reference_editor(current)
