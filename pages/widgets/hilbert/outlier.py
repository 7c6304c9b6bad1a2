"""An outlier to drag, which shows what a bounded cost does."""

import numpy as np
import streamlit as st

from pages.widgets import live, text
from pages.widgets.hilbert import controls
from pages.widgets.hilbert.choices import MOST_SHARE
from pages.widgets.settings import write_address
from pages.widgets.sharing import shared
from seint_core.explore.hilbert import Outlier, outline_points
from seint_core.hilbert import default_bandwidth
from seint_core.plots import hilbert as figures

TERMS = {
    "Outlier": "B is a copy of A in which a share of the mass has strayed to one point.",
    "Bandwidth": "The length that the kernel counts as far, in median distances within A. It is the pale disc's "
    "radius.",
    "Epsilon": "How much the plan that carries A onto B is blurred.",
    "Bounded cost": "It has a price: beyond a few bandwidths the divergence cannot tell far from very far, so "
    "it is no estimate of the Wasserstein distance.",
}


def _hear_drag(event: live.Event) -> None:
    if event["gesture"] == "move":
        st.session_state["outlier"] = round(event["x"], 2) + 0.0, round(event["y"], 2) + 0.0


def _outlier(place: tuple[float, float], percent: float, factor: float, epsilon: float) -> Outlier:
    points = outline_points("heart")
    bandwidth = factor * default_bandwidth([points])
    return Outlier.of(points, np.array(place), percent / 100, bandwidth=bandwidth, epsilon=epsilon)


@st.fragment
@text.explained_errors()
def show() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        percent = controls.slider(
            "The outlier's share", "outlier-share", range(MOST_SHARE + 1), "{} %".format
        )
        factor, epsilon = controls.bandwidth_slider(), controls.epsilon_slider()
    outlier = shared("outlier", _outlier, st.session_state["outlier"], percent, factor, epsilon)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        controls.titled(
            "Drag the large orange point",
            figures.outlier_plane(outlier),
            "outlier",
            listener=_hear_drag,
        )
    with right:
        controls.titled("A bounded cost levels off", figures.outlier_curves(outlier), "outlier-curves")
    text.row_of(
        [
            text.reading(kernel.capitalize(), value, style=figures.KERNEL_STYLES[kernel])
            for kernel, value in outlier.values.items()
        ],
        f"No route costs more than 2 under the Gaussian or the Laplacian kernel, so {percent} % of the mass "
        f"adds at most {outlier.ceiling:g}, wherever it goes. "
        "The linear kernel, which is ordinary transport, has no limit.",
    )
    text.terms(TERMS)
    write_address("part")
