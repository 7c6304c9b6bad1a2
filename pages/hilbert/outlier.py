"""An outlier to drag, which shows what a bounded cost does."""

import numpy as np
import streamlit as st

from pages.hilbert import figures, parts
from pages.hilbert.examples import Outlier
from pages.hilbert.state import MAX_SHARE, OUTLIER_RANGES, HilbertState
from pages.live import panels
from pages.live.gestures import Gesture
from pages.session.cache import cached
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import text

TERMS = {
    "Outlier": "B is a copy of A in which a share of the mass has strayed to one point. The pale disc round it has "
    "the bandwidth as its radius.",
    **parts.TERMS,
    "Bounded cost": "It has a price: beyond a few bandwidths the divergence cannot tell far from very far, so "
    "it is no estimate of the Wasserstein distance.",
}


@cached
def _outlier(place: tuple[float, ...], percent: int, medians: float, epsilon: float) -> Outlier:
    return Outlier.of_heart(place, percent / 100, medians, epsilon)


def show(store: SessionStore) -> None:
    state = store[HilbertState]

    def outlier() -> Outlier:
        return _outlier(state.outlier, state.share, state.bandwidth, state.epsilon)

    def hear(gesture: Gesture) -> None:
        if gesture.kind == "move":
            limited = np.clip(gesture.place, *np.transpose(OUTLIER_RANGES))
            state.outlier = tuple(round(float(part), 2) + 0.0 for part in limited)

    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        shares = range(MAX_SHARE + 1)
        panels.slider(
            "The outlier's share", tie(state, "share"), shares, "{} %".format, width=parts.SLIDER_WIDTH
        )
        parts.bandwidth_slider(state)
        parts.epsilon_slider(state)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        title = "Drag the large orange point"
        parts.titled(title, lambda: figures.outlier_plane(outlier()), "outlier", listener=hear)
    with right:
        parts.titled("A bounded cost levels off", lambda: figures.outlier_curves(outlier()), "outlier-curves")
    panels.html("outlier", lambda: _readings(outlier()))
    text.terms(TERMS)


def _readings(outlier: Outlier) -> str:
    return text.row(
        [
            text.reading(kernel.capitalize(), value, style=figures.KERNEL_STYLES[kernel])
            for kernel, value in outlier.values.items()
        ],
        f"No route costs more than 2 under the Gaussian or the Laplacian kernel, so {outlier.share * 100:.0f} % of "
        f"the mass adds at most {text.number(outlier.ceiling)}, wherever it goes. "
        "The linear kernel, which is ordinary transport, has no limit.",
    )
