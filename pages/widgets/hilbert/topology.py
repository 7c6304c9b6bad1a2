"""Two shapes, their heat kernel signatures, and the divergence between their persistence diagrams."""

import streamlit as st

from pages.widgets import live, text
from pages.widgets.hilbert import controls
from pages.widgets.hilbert.choices import HEAT_TIMES
from pages.widgets.picker import pick_shapes
from pages.widgets.sharing import drawn, shared
from seint_core.explore.hilbert import Peaks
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
        time = live.steps("Time for the heat to spread", "heat", HEAT_TIMES, text.number)
    *views, chart = st.columns(3)
    a, b = shared("peaks a", Peaks.of, picked.a, time), shared("peaks b", Peaks.of, picked.b, time)
    limits = figures.heat_limits(a, b)
    for column, side, peaks in zip(views, "AB", (a, b), strict=True):
        with column:
            name = f"heat-{side.lower()}"
            controls.titled(
                f"The heat kernel signature of {side}",
                drawn(name, figures.heat_view, peaks, side, limits),
                name,
            )
    with chart:
        controls.titled(
            "Their persistence diagrams", drawn("diagrams", figures.diagrams, a, b, limits), "diagrams"
        )
    result = shared("diagram divergence", Peaks.divergence, a, b)
    remark = "between the diagrams" if result.converged else "not converged"
    text.row_of(
        [text.reading("Divergence", result.value, remark=remark)],
        "On raw coordinates the divergence changes when a shape is turned. Heat flows along the surface, so between "
        "diagrams it ignores pose, size, mirroring and bending. Try the helix against the mirrored helix.",
    )
    text.terms(TERMS)
