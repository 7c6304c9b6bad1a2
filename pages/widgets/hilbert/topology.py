"""Two shapes, their heat kernel signatures, and the divergence between their persistence diagrams."""

import streamlit as st

from pages.widgets import live, text
from pages.widgets.hilbert import controls
from pages.widgets.hilbert.choices import HEAT_TIMES
from pages.widgets.picker import pick_shapes
from pages.widgets.settings import bound, remember
from seint_core.explore.hilbert import Peaks
from seint_core.hilbert import hilbert_sinkhorn
from seint_core.hilbert.invariant import BANDWIDTH, EPSILON
from seint_core.plots import hilbert as figures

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


def show() -> None:
    *pickers, slider = st.columns(3)
    picked = pick_shapes(("runner", "chair"), pickers)
    with slider:
        time = st.select_slider("Time for the heat to spread", HEAT_TIMES, **bound("heat"))
    *views, chart = st.columns(3)
    a = remember("peaks a", (picked.a, time), lambda: Peaks.of(picked.a, time))
    b = remember("peaks b", (picked.b, time), lambda: Peaks.of(picked.b, time))
    limits = figures.heat_limits(a, b)
    drawings = remember(
        "heat views",
        (a, b),
        lambda: [
            live.Drawing.of(figures.heat_view(peaks, side, limits)) for peaks, side in ((a, "A"), (b, "B"))
        ],
    )
    for column, side, drawing in zip(views, "AB", drawings, strict=True):
        with column:
            controls.titled(f"The heat kernel signature of {side}", drawing, f"heat-{side.lower()}")
    with chart:
        controls.titled("Their persistence diagrams", figures.diagrams(a, b, limits), "diagrams")
    result = hilbert_sinkhorn(a.diagram.measure(), b.diagram.measure(), bandwidth=BANDWIDTH, epsilon=EPSILON)
    remark = "between the diagrams" if result.converged else "NOT converged"
    text.row_of(
        [
            text.reading("Divergence", result.value, remark=remark),
        ],
        "On raw coordinates the divergence changes when a shape is turned. Heat flows along the surface, so between "
        "diagrams it ignores pose, size, mirroring and bending. Try the helix against the mirrored helix.",
    )
    text.terms(TERMS)
