"""The Hilbert Sinkhorn divergence: its transport, its bounded cost, and its use on diagrams and digits."""

import streamlit as st

from pages.hilbert import classifier, outlier, topology, transport
from pages.hilbert.state import PARTS, HilbertState
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, text

_SHOW = dict(zip(PARTS, (transport.show, outlier.show, topology.show, classifier.show), strict=True))


def show(store: SessionStore) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading(
            "Move one shape onto the other.",
            "The Hilbert Sinkhorn divergence is the least it costs, when a kernel sets the price of each route.",
        )
        part = controls.switch("Part", PARTS, tie(store[HilbertState], "part"), labelled=False)
    with st.container(key=f"hilbert-{part}"):
        _SHOW[part](store)
