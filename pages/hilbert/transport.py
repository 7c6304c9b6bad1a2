"""Two point sets or two digits, with the plan, the costs and the convergence of their divergence."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from pages.hilbert import digits, figures, parts
from pages.hilbert.examples import Transport, Weighted, dragged, evenly, outline_pair
from pages.hilbert.state import (
    EXAMPLES,
    HilbertState,
)
from pages.live import panels
from pages.live.gestures import Gesture
from pages.session.cache import cached
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.notices import discard_button
from pages.widgets.outlines import OutlineState, example_menu
from pages.widgets.sampled import SampledShape
from seint_core import gallery
from seint_core.hilbert import default_bandwidth
from seint_core.hilbert.images import image_measure
from seint_core.hilbert.options import KERNELS
from seint_core.plots.theme import COLOUR_A, COLOUR_B

KERNEL_NOTES = {
    "gaussian": "The Gaussian cost grows as the squared distance at first, and levels off at 2 past the bandwidth.",
    "laplacian": "The Laplacian cost grows as the distance itself at first, and levels off at 2 more slowly.",
    "polynomial": "The polynomial cost has no ceiling, and a step costs more the further it is from the origin.",
    "linear": "The linear cost is the squared distance, with no ceiling or bandwidth: ordinary Sinkhorn transport.",
}
TERMS = {
    "Plan": "How much mass goes from each point of A to each point of B. Stronger lines carry more.",
    **parts.TERMS,
    "KL": "The Kullback-Leibler divergence: how much sharper the plan is than one that spreads every point "
    "evenly.",
    "Bias": "The price of sharpness makes even a set against itself cost something. Debias takes that off.",
    "Error": "The share of mass that the plan still delivers wrongly. Grey stretches are warm-ups at a larger "
    "epsilon.",
}


def _sets(store: SessionStore) -> tuple[np.ndarray, np.ndarray]:
    """The two point sets, as the user has left them."""
    state, names = store[HilbertState], store[OutlineState]
    a, b = outline_pair(names.outline, names.other)
    return state.moved_a.points if state.moved_a else a, state.moved_b.points if state.moved_b else b


def _measures(store: SessionStore) -> list[Weighted]:
    state = store[HilbertState]
    if state.sets != "Digits":
        return list(map(evenly, _sets(store)))
    pads = ("strokes_a", state.digit_a), ("strokes_b", state.digit_b)
    return [image_measure(digits.inked(parts.strokes(state, *pad))) for pad in pads]


def _transport(store: SessionStore) -> Transport:
    state = store[HilbertState]
    options = state.kernel, state.bandwidth, state.held_median, state.epsilon, state.debias
    return _solved(_measures(store), *options)


@cached
def _solved(
    pair: list[Weighted], kernel: str, medians: float, median: float | None, epsilon: float, debias: bool
) -> Transport:
    bandwidth = medians * (median or default_bandwidth(pair))
    return Transport.of(*pair, kernel=kernel, bandwidth=bandwidth, epsilon=epsilon, debias=debias)


def hear_drag(store: SessionStore, gesture: Gesture) -> None:
    """The default bandwidth stays as it was while a point is held, so that only one thing changes."""
    state, names, before = store[HilbertState], store[OutlineState], _sets(store)
    if gesture.kind != "move" or gesture.index >= sum(map(len, before)) + 2:
        return
    state.held_median = (state.held_median or default_bandwidth(_measures(store))) if gesture.held else None
    after = dragged(*before, gesture.index, np.array(gesture.place))
    for field, name, old, new in zip(
        ("moved_a", "moved_b"), (names.outline, names.other), before, after, strict=True
    ):
        if not np.array_equal(old, new):
            moved = getattr(state, field)
            setattr(state, field, SampledShape.of_points(new, moved.name if moved else name))


def _pick_examples(store: SessionStore) -> None:
    state, names = store[HilbertState], store[OutlineState]
    if controls.switch("Between", EXAMPLES, tie(state, "sets"), labelled=False) == "Digits":
        for side in "ab":
            chosen, own = (state, f"digit_{side}"), (state, f"strokes_{side}")
            example_menu(store, f"Digit {side.upper()}", range(10), chosen, own, side=side.upper())
        discard_button(
            store, "Remove my drawings", "Your drawings were removed.", state, "strokes_a", "strokes_b"
        )
        return
    for side, outline, field in ("A", "outline", "moved_a"), ("B", "other", "moved_b"):
        name = f"{moved.name}, altered" if (moved := getattr(state, field)) else ""
        example_menu(
            store, f"Outline {side}", gallery.OUTLINES, (names, outline), (state, field), name, side=side
        )
    discard_button(store, "Reset the points", "Your points were reset.", state, "moved_a", "moved_b")


def _readings(transport: Transport, kernel: str) -> str:
    result = transport.result
    verdict = "converged" if result.converged else "not converged: raise epsilon"
    source = "debiased" if result.self_terms else f"the paper's equation {8 if result.epsilon else 9}"
    readings = [
        text.reading("Divergence", result.value, remark=source),
        text.reading("= Moving the mass", transport.moving, remark="plan × cost"),
        text.reading("+ Sharpness", transport.penalty, remark="epsilon × KL"),
        text.reading("− Bias", transport.bias, remark="each against itself"),
        text.reading("Iterations", result.iterations, remark=verdict),
    ]
    if result.bandwidth:
        readings.append(text.reading("Bandwidth", result.bandwidth, remark="a length"))
    return text.row(readings, KERNEL_NOTES[kernel])


def show(store: SessionStore) -> None:
    state, transport = store[HilbertState], partial(_transport, store)
    state.held_median = None  # In case a reload came in the middle of a drag.
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        text.subheading("Kernel", "content")
        kernel = controls.switch(
            "Kernel", KERNELS, tie(state, "kernel"), labelled=False, format_func=str.capitalize
        )
        parts.bandwidth_slider(state, disabled=kernel == "linear")
        parts.epsilon_slider(state)
        controls.field(st.toggle, "Debias", tie(state, "debias"))
    left, right = st.columns([6, 5], gap="medium")
    readings = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        _pick_examples(store)
    with left:
        _show_plan(store, transport)
    with right:
        costs, masses = st.columns(2)
        with costs:
            ceiling = 2 if kernel in ("gaussian", "laplacian") else None  # A fixed scale, where there is one.
            parts.titled(
                "The cost of each route", lambda: figures.matrix(transport().costs, "cost", ceiling), "costs"
            )
        with masses:
            title = "The % of mass on each"
            parts.titled(title, lambda: figures.matrix(100 * transport().plan, "% of mass"), "masses")
        parts.titled("Convergence", lambda: figures.convergence(transport().result), "convergence")
    with readings:
        panels.html("transport", lambda: _readings(transport(), kernel))
    text.terms(TERMS)


def _show_plan(store: SessionStore, transport: Callable[[], Transport]) -> None:
    state = store[HilbertState]
    if state.sets != "Digits":
        title = "The plan. Drag a point, or a whole set by its cross"
        parts.titled(
            title, lambda: figures.plan_between_sets(transport()), "plan", listener=partial(hear_drag, store)
        )
        return
    pads, board = st.columns([1, 2])
    for side, example, colour in ("a", state.digit_a, COLOUR_A), ("b", state.digit_b, COLOUR_B):
        with pads:
            title, height = f"Draw {side.upper()} here", figures.HALF_HEIGHT - 10
            parts.pad(
                state,
                f"strokes_{side}",
                example,
                name=f"pad-{side}",
                title=title,
                colour=colour,
                height=height,
            )
    with board:
        parts.titled("The plan", lambda: figures.plan_between_digits(transport()), "digit-plan")
