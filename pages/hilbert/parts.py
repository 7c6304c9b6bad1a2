"""What the parts of the Hilbert page share: sliders, titled figures and a pad to draw digits on."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from pages.hilbert import digit_figures, digits
from pages.hilbert.state import (
    BANDWIDTHS,
    EPSILONS,
    HilbertState,
)
from pages.live import panels
from pages.live.gestures import Gesture
from pages.live.panels import Drawable
from pages.session.state import tie
from pages.widgets import text

SLIDER_WIDTH = 170  # Two fit across a phone.
TERMS = {
    "Kernel": "The rule that sets the cost of each route from its length, such as the Gaussian or the Laplacian.",
    "Bandwidth": "The length that the kernel counts as far. The slider gives it in median distances within a set.",
    "Epsilon": "The price of a sharp plan. More of it blurs the plan, and takes fewer iterations.",
}


def bandwidth_slider(state: HilbertState, *, disabled: bool = False) -> None:
    """In default bandwidths."""
    write = "{:g} × median".format
    panels.slider(
        "Bandwidth", tie(state, "bandwidth"), BANDWIDTHS, write, disabled=disabled, width=SLIDER_WIDTH
    )


def epsilon_slider(state: HilbertState) -> None:
    def write(value: float) -> str:
        return f"{value:g}" if value else "0, exact"

    panels.slider("Epsilon", tie(state, "epsilon"), EPSILONS, write, width=SLIDER_WIDTH)


def titled(title: str, content: Drawable | Callable[[], Drawable], name: str, **arguments: Any) -> None:
    text.subheading(title)
    panels.figure(content, name, title, **arguments)


def strokes(state: HilbertState, field: str, example: int) -> list[np.ndarray]:
    """What the user has drawn on a pad, or else its example digit."""
    return getattr(state, field) or digits.strokes_of(example)


def pad(
    state: HilbertState, field: str, example: int, *, name: str, title: str, colour: str, height: int
) -> None:
    """The first stroke replaces the example, and later ones add to it."""

    def hear(gesture: Gesture) -> None:
        if gesture.points is not None and len(gesture.points) > 1:
            setattr(state, field, digits.with_stroke(getattr(state, field) or [], gesture.points.tolist()))

    def draw() -> Drawable:
        return digit_figures.pad(digits.inked(strokes(state, field, example)), colour, height)

    with st.container(key=f"{name}-frame"):
        titled(title, draw, name, listener=hear, prompt="")  # Its title is the prompt.
