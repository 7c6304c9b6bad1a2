"""What SEINT sees of a pair: the distance with its noise, the painted shapes and their histograms."""

import streamlit as st

from pages.widgets import live, text
from pages.widgets import reference_state as references
from pages.widgets.sharing import drawn, shared
from seint_core.explore import Pair
from seint_core.plots.distributions import feature_histogram
from seint_core.plots.shapes import feature_views

TERMS = {
    "Reference": "A few distances from the centre, called atoms and drawn as pink rings. They are in RMS radii: "
    "the root-mean-square distance of the shape's points from its centre.",
    "PTD": "Polar transport discrepancy: how far a point's radius is from the reference.",
    "DcPTD": "Distance-convoluted PTD: a point's mean distance to the other points, weighted by their PTD.",
    "SEINT": "The gap between the two shapes' DcPTD values, under the reference that makes it widest. The Learn "
    "page builds this up step by step.",
    "Noise floor": "What a shape scores against itself, sampled again. Under twice that, a distance means nothing.",
}
MEANINGS = {
    "PTD": "PTD is how far each point's radius is from the reference, drawn as pink rings.",
    "DcPTD": "DcPTD is each point's mean distance to the others, weighted by their PTD.",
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


def feature_drawings(pair: Pair, quantity: str) -> list[live.Drawing]:
    index = references.selected(pair)
    atoms = references.recipe().rows[index]
    return shared(
        "feature views",
        lambda *given: list(map(live.Drawing.of, feature_views(*given))),
        pair,
        quantity,
        index,
        atoms,
    )


def show_histograms(pair: Pair) -> None:
    index = references.selected(pair)
    text.section(
        "What SEINT sees",
        f"Neither histogram depends on pose. The distance is the gap between the DcPTD values; "
        f"these are under reference {index + 1}.",
    )
    for column, name in zip(st.columns(2), MEANINGS, strict=True):
        with column:
            live.show(
                drawn(name, feature_histogram, pair, name, index),
                name.lower(),
                f"Both shapes' {name} histograms",
            )
