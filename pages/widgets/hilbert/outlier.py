"""An outlier to drag, which shows what a bounded cost does."""

import streamlit as st

from pages.widgets import live, text
from pages.widgets.hilbert import controls
from pages.widgets.hilbert.choices import MOST_SHARE
from pages.widgets.settings import write_address
from pages.widgets.sharing import shared
from seint_core.explore.hilbert import Outlier
from seint_core.plots import hilbert as figures

TERMS = {
    "Outlier": "B is a copy of A in which a share of the mass has strayed to one point. The pale disc round it has "
    "the bandwidth as its radius.",
    **controls.TERMS,
    "Bounded cost": "It has a price: beyond a few bandwidths the divergence cannot tell far from very far, so "
    "it is no estimate of the Wasserstein distance.",
}


def _hear_drag(event: live.Event) -> None:
    if event["gesture"] == "move":
        st.session_state["outlier"] = round(event["x"], 2) + 0.0, round(event["y"], 2) + 0.0


@st.fragment
@text.explained_errors()
def show() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        percent = controls.slider(
            "The outlier's share", "outlier-share", range(MOST_SHARE + 1), "{} %".format
        )
        factor, epsilon = controls.bandwidth_slider(), controls.epsilon_slider()
    outlier = shared("outlier", Outlier.of_heart, st.session_state["outlier"], percent / 100, factor, epsilon)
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
        f"adds at most {text.number(outlier.ceiling)}, wherever it goes. "
        "The linear kernel, which is ordinary transport, has no limit.",
    )
    text.terms(TERMS)
    write_address("part")
