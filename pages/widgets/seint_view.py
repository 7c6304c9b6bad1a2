"""What SEINT sees of a pair: the distance with its noise, the painted shapes and their histograms."""

import streamlit as st

from pages.widgets import live, text
from pages.widgets import reference_state as references
from pages.widgets.settings import bound, remember
from seint_core.explore import Pair
from seint_core.plots.distributions import feature_histogram
from seint_core.plots.shapes import feature_views

_MEANINGS = {
    "DcPTD": "DcPTD is each point's mean distance to the others, weighted by their PTD. SEINT compares these.",
    "PTD": "PTD is how far each point's radius is from the reference, which is drawn as pink rings.",
}


def show_score(pair: Pair) -> None:
    score = pair.score
    unit = "" if score.unit else "in the shapes' own unit"
    text.row_of(
        [
            text.reading(f"{pair.options.name} distance", score.distance, score.unit, unit),
            text.reading("Noise floor", score.noise_floor, score.unit, "a shape against itself, resampled"),
        ],
        score.meaning,
    )


def show_features(pair: Pair) -> None:
    index = references.selected(pair)
    atoms = references.recipe().rows[index]
    with st.container(horizontal=True, vertical_alignment="center"):
        quantity = st.segmented_control(
            "Colour by", list(_MEANINGS), required=True, label_visibility="collapsed", **bound("colour")
        )
        text.small(f"{_MEANINGS[quantity]} Shown for reference {index + 1}.")
    views = remember(
        "feature views",
        (pair, quantity, index),
        lambda: [live.Drawing.of(view) for view in feature_views(pair, quantity, index, atoms)],
    )
    for column, side, view in zip(st.columns(2), "AB", views, strict=True):
        with column:
            live.show(view, f"features-{side.lower()}", f"Shape {side}, coloured by {quantity}")
    for column, name in zip(st.columns(2), ("PTD", "DcPTD"), strict=True):
        with column:
            live.show(feature_histogram(pair, name, index), name.lower(), f"Both shapes' {name} histograms")
