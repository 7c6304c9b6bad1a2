"""The 2-D shapes of the lesson, which the student can drag, draw or bring."""

import functools
from typing import Any

import numpy as np
import streamlit as st

from pages.widgets import own
from pages.widgets.live import Event
from pages.widgets.settings import bound
from seint_core import SeintError, gallery
from seint_core.explore import Specimen, lesson
from seint_core.shapes.gallery.outlines import even_outline

_POINTS = 60


@functools.cache
def outline(name: str) -> Specimen:
    return lesson.as_given(even_outline(gallery.get(name).vertices, _POINTS), name)


def edit(slot: str, points: np.ndarray, event: Event, decimals: int = 2) -> None:
    """Applies a drag or a stroke. One that would leave no shape is ignored."""
    if event["gesture"] == "move":
        points = points.copy()
        points[event["index"]] = round(event["x"], decimals), round(event["y"], decimals)
    elif event["gesture"] == "stroke" and len(event["points"]) > 2:
        points = even_outline(np.array(event["points"], dtype=float), _POINTS)
        st.session_state["sketching"] = False
    else:
        return
    try:
        own.things()[slot] = lesson.as_given(points, "your shape")
    except SeintError:
        return


def option(side: str, name: object) -> str:
    """An entry of a menu that has no label."""
    return f"{side}: {str(name).capitalize()}"


def pick_outlines(*, both: bool) -> tuple[Specimen, Specimen]:
    def menu(side: str, tie: dict[str, Any]) -> None:
        title = functools.partial(option, side)
        st.selectbox(
            f"Outline {side}",
            gallery.OUTLINES,
            format_func=title,
            label_visibility="collapsed",
            width=130,
            **tie,
        )

    menu("A", bound("outline", lambda: own.forget("sketch")))
    if both:
        menu("B", bound("other"))
    st.toggle("Draw your own", key="sketching")
    own.undo_button("Undo my changes", "sketch")
    return own.things().get("sketch") or outline(st.session_state["outline"]), outline(
        st.session_state["other"]
    )
