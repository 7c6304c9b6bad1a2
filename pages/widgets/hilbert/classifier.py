"""A small classifier of generated digits, with its confusion matrix and a pad to try it on."""

import streamlit as st

from pages.widgets import own, text
from pages.widgets.hilbert import controls
from pages.widgets.hilbert.choices import METHODS, TRAINING_COPIES
from pages.widgets.settings import bound, write_address
from pages.widgets.sharing import drawn
from seint_core.explore import hilbert_digits as digits
from seint_core.plots import hilbert_digits as figures
from seint_core.plots.theme import COLOUR_B

HEIGHT = 400
PAD = "pad-reader"
TERMS = {
    "Divergence": "Each image is a pile of ink, and this is the cost of moving one pile onto another. Hilbert "
    "Sinkhorn prices a move with the Gaussian kernel, and Sinkhorn with its squared length. Pixel by pixel "
    "moves no ink.",
    "Classifier": "A support vector machine learns from the divergences between a few generated digits, then "
    "reads others that it has not seen.",
    "Confusion matrix": "It counts what each digit was read as, so mistakes lie off its diagonal.",
    "Your digit": "It is centred and scaled before it is read.",
}

# The digits are generated from fixed seeds, so every visitor would train the same machines.
_trial = st.cache_resource(show_spinner=False)(digits.Trial.of)


@st.fragment
@text.explained_errors()
def _reader(trial: digits.Trial) -> None:
    strokes = controls.strokes(PAD, 2)
    controls.pad(PAD, "Draw a digit here", digits.inked(strokes), COLOUR_B, 280)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.row_of([text.reading("Read as", trial.read(strokes))])
        own.undo_button("Remove my drawing", PAD)
    write_address("part")


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = st.segmented_control(
            "Compare images by",
            list(METHODS),
            required=True,
            format_func=lambda name: METHODS[name],
            **bound("classifier"),
        )
        copies = st.segmented_control(
            "Training images of each digit", TRAINING_COPIES, required=True, **bound("training")
        )
    sheet, table, reader = st.columns([4, 4, 3], gap="medium")
    trials = {name: _trial(name, copies) for name in METHODS}
    trial = trials[method]
    with sheet:
        controls.titled(
            "The test digits, with each misreading marked",
            drawn("sheet", figures.sheet, trial, HEIGHT),
            "sheet",
        )
    with table:
        controls.titled(
            "The confusion matrix", drawn("confusion", figures.confusion, trial, HEIGHT), "confusion"
        )
    with reader:
        _reader(trial)
    text.row_of(
        [text.share(METHODS[name], each.accuracy, "read rightly") for name, each in trials.items()],
        f"Trained on {10 * copies} digits and tested on {len(trial.labels)}. "
        "With so few, a gap of a few points may be luck.",
    )
    text.terms(TERMS)
