"""Two shapes, their heat kernel signatures, and the divergence between their persistence diagrams."""

import streamlit as st

from pages.hilbert import figures, parts
from pages.hilbert.examples import Peaks
from pages.hilbert.state import HEAT_TIMES, HilbertState
from pages.live import panels
from pages.live.panels import drawn
from pages.session.cache import cached
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import text
from pages.widgets.picker import pick_shapes
from seint_core import Shape

TERMS = {
    "Heat kernel signature": "Put heat on one point of a surface and wait: this is how much is still there. "
    "Tips keep their heat.",
    "Time": "A short wait shows small bumps, and a long one whole limbs. It is in units of the "
    "surface's area.",
    "Persistence diagram": "A dot for each main peak of the signature: its summit, against the pass at which it "
    "joins a higher peak. The further a dot is above the diagonal, the more the peak stands out, and the more "
    "it weighs.",
    "Discs and rings": "A's peaks are blue discs and B's orange rings. Hover over one to find it on the shape.",
}


@cached
def _peaks(shape: Shape, time: float) -> Peaks:
    return Peaks.of(shape, time)


def show(store: SessionStore) -> None:
    state = store[HilbertState]
    *pickers, slider = st.columns(3)
    shapes = pick_shapes(store, ("runner", "chair"), pickers)
    with slider:
        panels.slider("Time for the heat to spread", tie(state, "heat"), HEAT_TIMES, text.number)
    *views, chart = st.columns(3)
    a, b = (_peaks(shape, state.heat) for shape in shapes)
    limits = figures.heat_limits(a, b)
    for column, side, peaks in zip(views, "AB", (a, b), strict=True):
        with column:
            view = drawn(figures.heat_view, peaks, side, limits)
            parts.titled(f"The heat kernel signature of {side}", view, f"heat-{side.lower()}")
    with chart:
        parts.titled("Their persistence diagrams", drawn(figures.diagrams, a, b, limits), "diagrams")
    result = cached(Peaks.divergence)(a, b)
    remark = "between the diagrams" if result.converged else "not converged"
    sentence = (
        "On raw coordinates the divergence changes when a shape is turned. Heat flows along the surface, so between "
        "diagrams it ignores pose, size, mirroring and bending. Try the helix against the mirrored helix."
    )
    st.html(text.row([text.reading("Divergence", result.value, remark=remark)], sentence))
    text.terms(TERMS)
