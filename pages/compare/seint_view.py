"""What SEINT sees of a pair: the distance with its noise, and the histograms. Both follow a dragged atom."""

from collections.abc import Callable

import streamlit as st

from pages.compare.words import MEANINGS
from pages.live import panels
from pages.live.panels import drawn
from pages.widgets import text
from pages.widgets.pair import Pair
from pages.widgets.pair_figures import feature_histogram


def show_score(pair: Callable[[], Pair]) -> None:
    panels.html("score", lambda: _score(pair()))


def _score(pair: Pair) -> str:
    score = pair.score
    unit = "" if score.unit else "in the shapes' own unit"
    return text.row(
        [
            text.reading(f"{pair.options.name} distance", score.distance, score.unit, unit),
            text.reading("Noise floor", score.noise_floor, score.unit, "a shape against itself, resampled"),
        ],
        score.meaning,
    )


def show_histograms(pair: Callable[[], Pair], index: int) -> None:
    text.section(
        "What SEINT sees",
        f"Neither histogram depends on pose. The distance is the gap between the DcPTD values; "
        f"these are under reference {index + 1}.",
    )
    for column, name in zip(st.columns(2), MEANINGS, strict=True):
        with column:
            panels.figure(
                lambda name=name: drawn(feature_histogram, pair(), name, index),  # type: ignore[misc]
                name.lower(),
                f"Both shapes' {name} histograms",
            )
