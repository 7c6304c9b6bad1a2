"""The figures and values of each step, which follow the student's hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from pages.learn import figures, quantities
from pages.learn.board import unlike_in_size
from pages.learn.state import LearnState
from pages.learn.words import BLIND_SPOTS, SIZES_DIFFER
from pages.live import panels
from pages.live.gestures import Gesture, Listener
from pages.live.panels import Drawing, all_drawn
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, outlines, text
from pages.widgets.notices import discard_button
from pages.widgets.pair import Pair
from pages.widgets.recipe import Atoms
from pages.widgets.reference_state import ReferenceState, atom_listener
from pages.widgets.sampled import SampledShape
from seint_core import SeintError
from seint_core.plots.theme import DISTANCE_STYLES


@dataclass(frozen=True)
class Lesson:
    """Attributes:
    pair: Gives the shapes and the references as they are at each moment of a drag.
    index: The reference on show.
    """

    store: SessionStore
    pair: Callable[[], Pair]
    index: int

    @property
    def state(self) -> LearnState:
        return self.store[LearnState]

    @property
    def atoms(self) -> Atoms:
        return self.store[ReferenceState].recipe.rows[self.index]

    def show_shape(self, draw: Callable[[], list[Drawing]], *, with_atoms: bool = False) -> None:
        """The first figure shows A. Only an outline of the 2-D lesson can be altered there."""
        flat = self.state.space == "2-D"

        def hear(gesture: Gesture) -> None:
            if gesture.kind == "pick":
                self.state.point = min(gesture.index + 1, len(self.pair().a.points))
            elif flat and gesture.kind == "move":
                self.state.sketch = _moved(self.pair().a, gesture, decimals=2) or self.state.sketch
            elif flat and outlines.take_stroke(self.store, self.state, "sketch", gesture):
                self.state.sketching = False

        second = atom_listener(self.store, self.index) if with_atoms else None
        _show(
            draw,
            hear,
            second,
            movable=flat,
            prompt=outlines.PROMPT if flat and self.state.sketching else None,
        )


def _moved(shape: SampledShape, gesture: Gesture, decimals: int) -> SampledShape | None:
    """None if that would leave no shape."""
    points = shape.points.copy()
    points[gesture.index : gesture.index + 1] = [round(part, decimals) for part in gesture.place]
    try:
        return SampledShape.of_points(points, shape.name)
    except SeintError:
        return None


def _show(
    draw: Callable[[], list[Drawing]],
    first: Listener | None = None,
    second: Listener | None = None,
    *,
    movable: bool = True,
    prompt: str | None = None,
) -> None:
    """Figures side by side. `movable` and `prompt` are for the first."""
    for place, column in enumerate(st.columns(len(draw()))):
        with column:
            panels.figure(
                lambda place=place: draw()[place],  # type: ignore[misc]
                f"lesson-{place + 1}",
                f"Figure {place + 1} of this step",
                listener=(first, second, None)[place],
                movable=movable or place > 0,
                prompt=None if place else prompt,
                group="lesson",
            )


def coordinates(lesson: Lesson) -> None:
    def itself() -> Pair:
        return replace(pair := lesson.pair(), b=pair.a)

    def values() -> str:
        found = quantities.both_distances(itself().with_b_turned((lesson.state.angle, 0, 0)))
        return text.row(
            [text.reading(name, value, style=DISTANCE_STYLES[name]) for name, value in found.items()]
        )

    lesson.show_shape(lambda: all_drawn(figures.coordinates, itself(), lesson.state.angle))
    panels.slider("Turn the orange copy", tie(lesson.state, "angle"), range(361), "{}°".format)
    panels.html("lesson", values)


def radii(lesson: Lesson) -> None:
    lesson.show_shape(lambda: all_drawn(figures.radii, lesson.pair()))


def transport(lesson: Lesson) -> None:
    movable = lesson.store[ReferenceState].editable(lesson.index)
    lesson.show_shape(
        lambda: all_drawn(figures.transport, lesson.pair(), lesson.atoms, movable=movable), with_atoms=True
    )


def ptd(lesson: Lesson) -> None:
    movable = lesson.store[ReferenceState].editable(lesson.index)
    lesson.show_shape(
        lambda: all_drawn(figures.ptd, lesson.pair(), lesson.index, lesson.atoms, movable=movable),
        with_atoms=True,
    )


def twins(lesson: Lesson) -> None:
    def values() -> str:
        twin = quantities.same_radii(lesson.pair())
        return text.row(
            [
                text.reading("Gap between the PTD values", quantities.ptd_gap(twin, lesson.index)),
                text.reading(f"{twin.options.name}, from the next steps", twin.distance, twin.score.unit),
            ]
        )

    lesson.show_shape(lambda: all_drawn(figures.twins, quantities.same_radii(lesson.pair()), lesson.index))
    panels.html("lesson", values)


def dcptd(lesson: Lesson) -> None:
    def draw() -> list[Drawing]:
        pair = lesson.pair()
        return all_drawn(
            figures.dcptd, pair, lesson.index, min(lesson.state.point, len(pair.features[0].radii)) - 1
        )

    lesson.show_shape(draw)


def quantiles(lesson: Lesson) -> None:
    def values() -> str:
        pair, name = lesson.pair(), f"Distance under reference {lesson.index + 1}"
        reading = text.reading(name, pair.score.by_reference[lesson.index], pair.score.unit)
        return text.row(
            [reading], SIZES_DIFFER if unlike_in_size(pair) and pair.options.size == "keep" else ""
        )

    lesson.show_shape(lambda: all_drawn(figures.quantiles, lesson.pair(), lesson.index))
    panels.html("lesson", values)


def settling(lesson: Lesson) -> None:
    def values() -> str:
        pair = lesson.pair()
        return text.row(
            [
                text.reading(name, running[-1], pair.score.unit, style=DISTANCE_STYLES[name])
                for name, running in quantities.running_reductions(pair).items()
            ]
        )

    _show(lambda: all_drawn(figures.settling, lesson.pair()))
    panels.html("lesson", values)


def blind_spots(lesson: Lesson) -> None:
    case = controls.switch(
        "Case",
        BLIND_SPOTS,
        tie(lesson.state, "blind"),
        labelled=False,
        format_func=lambda c: BLIND_SPOTS[c][0],
    )

    def planks(power: float) -> Pair:
        return quantities.twisted_planks(replace(lesson.pair().options, power=power))

    def altered() -> Pair:
        return (quantities.mirror_image if case == "mirror" else quantities.small_dent)(lesson.pair())

    def values() -> str:
        pair = lesson.pair()
        if case == "twist":
            found = [text.reading(f"At power {power}", planks(power).distance) for power in (2, 1)]
        else:
            found = [
                text.reading("These two", altered().distance, pair.score.unit),
                text.reading(f"For scale: against {pair.b.name}", pair.distance, pair.score.unit),
            ]
        return text.row(found, BLIND_SPOTS[case][1])

    if case == "twist":
        _show(lambda: all_drawn(figures.side_by_side, planks(1), movable=False))
    else:
        lesson.show_shape(lambda: all_drawn(figures.side_by_side, altered(), movable=True))
    panels.html("lesson", values)


def pencil(lesson: Lesson) -> None:
    state = lesson.state

    def six() -> Pair:
        return quantities.six_points(state.six_points)

    def hear(gesture: Gesture) -> None:
        if gesture.kind == "move":
            state.six_points = _moved(six().a, gesture, decimals=0) or state.six_points

    _show(lambda: all_drawn(figures.side_by_side, six(), movable=True, numbered=True), hear)
    discard_button(lesson.store, "Reset the points", "Your six points were reset.", state, "six_points")
    text.small(
        "A point's share is its PTD over the total, and “to 3” is its distance to point 3. Multiply each "
        "distance by that other point's share, and add them up: that is the DcPTD."
    )
    panels.html("lesson", lambda: _worked_example(six()))


def _worked_example(six: Pair) -> str:
    titles = [
        f"{side}, RMS radius s = {text.number(features.rms_radius, digits=4)}"
        for side, features in zip("AB", six.features, strict=True)
    ]
    parts = []
    for title, columns in zip([*titles, "Rank"], quantities.worked_example(six).values(), strict=True):
        cells = {
            name: [text.number(round(value, 4) + 0.0, digits=4) for value in column]
            for name, column in columns.items()
        }
        parts.append(f"<div class='pencil'>{text.table({title: list('123456')} | cells)}</div>")
    return "".join(parts) + text.row(
        [text.reading("Distance", six.distance, remark="the root of the mean of gap²")]
    )


SHOW: list[Callable[[Lesson], None]] = [
    coordinates, radii, transport, ptd, twins, dcptd, quantiles, settling, blind_spots, pencil
]  # fmt: skip
