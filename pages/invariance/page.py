"""Turn a shape by hand and watch which distances notice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from pages.invariance import figures, words
from pages.invariance.changes import CHANGES, changed
from pages.invariance.readings import SEINT, readings, readings_on_the_way, standing_pair
from pages.invariance.state import InvarianceState
from pages.live import panels
from pages.live.gestures import Gesture
from pages.live.mounting import mount
from pages.live.panels import Drawable, drawn
from pages.session.digests import digest
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.pair import Pair
from pages.widgets.pair_figures import feature_histogram, shape_view
from pages.widgets.picker import pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.reference_state import ReferenceState
from pages.widgets.sampled import SampledShape
from pages.widgets.shape_state import ShapeState
from seint_core.baselines import EXACT_POINTS
from seint_core.comparison.scoring import Score
from seint_core.plots.theme import COLOUR_A, COLOUR_B, DISTANCE_STYLES
from seint_core.shapes.units import symbol

COLUMNS = [5, 5, 3]
ANSWERS_SHOWN = 90
VIEW_HEIGHT = 300
CHART_HEIGHT = 170


@dataclass(frozen=True)
class Stage:
    """The two shapes, as the state has them at each moment of a drag."""

    store: SessionStore
    a: SampledShape
    b: SampledShape

    def pair(self) -> Pair:
        state = self.store[InvarianceState]
        b = changed(self.b, state.change, state.amount / 100) if state.change else self.b
        return Pair(self.a, b, self.store[ReferenceState].options)

    def pose(self) -> Pair:
        return self.pair().with_b_turned(self.store[ShapeState].turn)

    def history(self) -> tuple[dict[str, float], ...]:
        """The latest readings, which end with those of this moment."""
        state, now = self.store[InvarianceState], readings(self.pose())
        if state.history_of != (shapes := digest(self.a, self.b)):
            state.history = tuple(readings_on_the_way(self.pair(), self.store[ShapeState].turn))
            state.history_of = shapes
        if state.history[-1] != now:
            state.history = (*state.history, now)[-ANSWERS_SHOWN:]
        return state.history


def show(store: SessionStore) -> None:
    text.heading(
        "Turn it. The distance stays put.",
        "Drag the orange shape. Ordinary distances mistake a new pose for a new shape; SEINT does not. "
        "Every value is computed afresh from the turned points.",
    )
    with st.container(key="pickers"):
        shapes = pick_shapes(store, ("runner", "runner"), st.columns(COLUMNS)[:2])
    stage = Stage(store, *standing_pair(*shapes, store[ReferenceState].samples))
    index = store[ReferenceState].selected(stage.pair())
    _show_stage(stage, index)
    _show_changes(store[InvarianceState])
    _show_charts(stage, index)
    text.terms(words.TERMS)
    reference_editor(store, stage.pair)


def _show_stage(stage: Stage, index: int) -> None:
    shapes = stage.store[ShapeState]

    def view(shape: SampledShape, colour: str, reach: float) -> Drawable:
        return drawn(
            shape_view, shape, stage.store[ReferenceState].recipe.rows[index], colour, reach, VIEW_HEIGHT
        )

    def hear_turn(gesture: Gesture) -> None:
        if gesture.kind == "turn":
            limited = (
                min(max(angle, -most), most)
                for angle, most in zip(gesture.place, (180, 90, 180), strict=True)
            )
            shapes.turn = tuple(round(angle, 1) + 0.0 for angle in limited)

    with st.container(key="stage"):
        still, turning, values = st.columns(COLUMNS)
    with still:
        panels.figure(
            lambda: view(stage.a, COLOUR_A, stage.a.reach), "shape-a", "Shape A, held still", posed="still"
        )
    with turning:
        label = "Shape B. Drag it, or press the arrow keys, to turn it"
        panels.figure(lambda: view(stage.pair().b, COLOUR_B, stage.b.reach), "shape-b", label, posed="turn")
    with values:
        panels.html("values", partial(_values, stage, stage.pair().score))
    mount("pose", "b", hear_turn, angles=shapes.turn)


def _values(stage: Stage, score: Score) -> str:
    """`score` is that of the last run: to find the noise floor again would halve the answers to a dragged atom."""
    turn, pair, values = stage.store[ShapeState].turn, stage.pair(), stage.history()[-1]
    points = max(len(pair.a.points), len(pair.b.points))
    if pair.a.resampled or pair.b.resampled:
        verdict = f"noise floor {text.number(score.noise_floor, digits=2)}"
    elif replace(score, distance=values[SEINT]).distinct:
        verdict = "the shape has changed"
    else:
        verdict = "zero, but for rounding"
    remarks = {SEINT: verdict}
    if points > EXACT_POINTS:
        remarks["Wasserstein"] = f"on {EXACT_POINTS} of the {points:,} points"
    lines = [
        text.reading(
            pair.options.name if name == SEINT else name,
            value,
            score.unit if name == SEINT else symbol(pair.a.cloud.units),
            remarks.get(name, ""),
            DISTANCE_STYLES[name],
        )
        for name, value in values.items()
    ]
    return f"<div class='values' data-turn='{','.join(map(str, turn))}'>{''.join(lines)}</div>"


def _show_changes(state: InvarianceState) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="break-it"):
        text.subheading("Now try to break it", width="content")
        controls.pills(
            "Change B",
            CHANGES,
            tie(state, "change"),
            wrap=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
        )
        panels.slider(
            "Amount",
            tie(state, "amount"),
            range(101),
            "{} %".format,
            disabled=state.change in (None, "mirror"),
            width=150,
        )
    st.html(f"<p class='why'>{words.WHY[state.change]}</p>")


def _show_charts(stage: Stage, index: int) -> None:
    def histogram(quantity: str) -> Drawable:
        return feature_histogram(stage.pose(), quantity, index, height=CHART_HEIGHT)

    charts: dict[str, tuple[str, Callable[[], Drawable]]] = {
        "running-trace": (
            "Only SEINT ignores the pose",
            lambda: figures.running_trace(stage.history(), ANSWERS_SHOWN, height=CHART_HEIGHT),
        ),
        "coordinates": (
            "Coordinates swing",
            lambda: figures.coordinate_histogram(stage.pose(), height=CHART_HEIGHT),
        ),
        "ptd": ("PTD stands still", partial(histogram, "PTD")),
        "dcptd": ("So does DcPTD", partial(histogram, "DcPTD")),
    }
    with st.container(key="charts"):
        for column, (name, (title, draw)) in zip(st.columns([3, 2, 2, 2]), charts.items(), strict=True):
            with column:
                text.subheading(title)
                panels.figure(draw, name, title)
