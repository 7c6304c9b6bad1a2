"""What the parts of the Hilbert page share: sliders, titled figures and a pad to draw digits on."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import live, own, text
from pages.widgets.hilbert.choices import BANDWIDTHS, EPSILONS
from seint_core.explore import hilbert_digits as digits
from seint_core.plots.hilbert_digits import pad as pad_figure

TERMS = {
    "Kernel": "The rule that sets the cost of each route from its length, such as the Gaussian or the Laplacian.",
    "Bandwidth": "The length that the kernel counts as far. The slider gives it in median distances within a set.",
    "Epsilon": "The price of a sharp plan. More of it blurs the plan, and takes fewer iterations.",
}


def slider(*arguments: Any, **options: Any) -> float:
    with st.container(width=170):  # Two fit across a phone.
        return live.steps(*arguments, **options)


def bandwidth_slider(*, disabled: bool = False) -> float:
    """In default bandwidths."""
    return slider("Bandwidth", "bandwidth", BANDWIDTHS, "{:g} × median".format, disabled=disabled)


def epsilon_slider() -> float:
    return slider("Epsilon", "epsilon", EPSILONS, lambda value: f"{value:g}" if value else "0, exact")


def titled(title: str, figure: go.Figure | live.Drawing, name: str, **arguments: Any) -> None:
    text.subheading(title)
    live.show(figure, name, title, **arguments)


def strokes(slot: str, example: int) -> list[np.ndarray]:
    """What the user has drawn on a pad, or else its example digit."""
    return own.things().get(slot) or digits.strokes_of(example)


def pad(slot: str, title: str, image: np.ndarray, colour: str, height: int) -> None:
    """The first stroke replaces the example, and later ones add to it."""

    def hear(event: live.Event) -> None:
        if event["gesture"] == "stroke" and len(points := event["points"]) > 1:
            own.things()[slot] = digits.with_stroke(own.things().get(slot, []), points)

    with st.container(key=f"{slot}-frame"):
        titled(title, pad_figure(image, colour, height), slot, listener=hear, sketching=True)
