"""A small classifier of generated digits, with its confusion matrix and a pad to try it on."""

import streamlit as st

from pages.hilbert import digit_figures, digits, parts
from pages.hilbert.state import METHODS, TRAINING_COPIES, HilbertState
from pages.live import panels
from pages.live.panels import drawn
from pages.session.cache import cached
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.notices import discard_button
from seint_core.plots.theme import COLOUR_B

HEIGHT = 400
TERMS = {
    "Divergence": "Each image is a pile of ink, and this is the cost of moving one pile onto another. Hilbert "
    "Sinkhorn prices a move with the Gaussian kernel, and Sinkhorn with its squared length. Pixel by pixel "
    "moves no ink.",
    "Classifier": "A support vector machine learns from the divergences between a few generated digits, then "
    "reads others that it has not seen.",
    "Confusion matrix": "It counts what each digit was read as, so mistakes lie off its diagonal.",
    "Your digit": "It is centred and scaled before it is read.",
}


@cached
def _trial(method: str, copies: int) -> digits.Trial:
    return digits.Trial.of(method, copies)


def _reader(store: SessionStore, trial: digits.Trial) -> None:
    state, field, example = store[HilbertState], "strokes_read", 2
    parts.pad(
        state, field, example, name="pad-reader", title="Draw a digit here", colour=COLOUR_B, height=280
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        panels.html(
            "read",
            lambda: text.row([text.reading("Read as", trial.read(parts.strokes(state, field, example)))]),
        )
        discard_button(store, "Remove my drawing", "Your drawing was removed.", state, field)


def show(store: SessionStore) -> None:
    state = store[HilbertState]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = controls.switch(
            "Compare images by", METHODS, tie(state, "classifier"), format_func=METHODS.__getitem__
        )
        copies = controls.switch("Training images of each digit", TRAINING_COPIES, tie(state, "training"))
    sheet, table, reader = st.columns([4, 4, 3], gap="medium")
    trials = {name: _trial(name, copies) for name in METHODS}
    trial = trials[method]
    with sheet:
        title = "The test digits, with each misreading marked"
        parts.titled(title, drawn(digit_figures.sheet, trial, HEIGHT), "sheet")
    with table:
        parts.titled("The confusion matrix", drawn(digit_figures.confusion, trial, HEIGHT), "confusion")
    with reader:
        _reader(store, trial)
    accuracies = [text.share(METHODS[name], each.accuracy, "read rightly") for name, each in trials.items()]
    caveat = (
        f"Trained on {10 * copies} digits and tested on {len(trial.labels)}. "
        "With so few, a gap of a few points may be luck."
    )
    st.html(text.row(accuracies, caveat))
    text.terms(TERMS)
