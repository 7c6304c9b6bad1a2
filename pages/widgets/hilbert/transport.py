"""Two point sets or two digits, with the plan, the costs and the convergence of their divergence."""

import functools

import numpy as np
import streamlit as st

from pages.widgets import live, own, sketch, text
from pages.widgets.hilbert import controls
from pages.widgets.hilbert.choices import EXAMPLES
from pages.widgets.settings import bound, write_address
from pages.widgets.sharing import shared
from seint_core import gallery
from seint_core.explore import hilbert_digits as digits
from seint_core.explore.hilbert import Transport, Weighted, dragged, evenly, outline_pair
from seint_core.hilbert import default_bandwidth
from seint_core.hilbert.images import image_measure
from seint_core.hilbert.options import KERNELS
from seint_core.plots import hilbert as figures
from seint_core.plots.theme import COLOUR_A, COLOUR_B

PADS = ("pad-a", "pad-b")
MOVED = "moved points"
KERNEL_NOTES = {
    "gaussian": "The Gaussian cost grows as the squared distance at first, and levels off at 2 past the bandwidth.",
    "laplacian": "The Laplacian cost grows as the distance itself at first, and levels off at 2 more slowly.",
    "polynomial": "The polynomial cost has no ceiling, and a step costs more the further it is from the origin.",
    "linear": "The linear cost is the squared distance, with no ceiling or bandwidth: ordinary Sinkhorn transport.",
}
TERMS = {
    "Plan": "How much mass goes from each point of A to each point of B. Stronger lines carry more.",
    **controls.TERMS,
    "KL": "The Kullback-Leibler divergence: how much sharper the plan is than one that spreads every point "
    "evenly.",
    "Bias": "The price of sharpness makes even a set against itself cost something. Debias takes that off.",
    "Error": "The share of mass that the plan still delivers wrongly. Grey stretches are warm-ups at a larger "
    "epsilon.",
}


def _sets() -> tuple[np.ndarray, np.ndarray]:
    """The two point sets, as the user has left them."""
    names = st.session_state["outline"], st.session_state["other"]
    moved_names, moved = own.things().get(MOVED, (None, None))
    return moved if moved_names == names else shared("hilbert sets", outline_pair, *names)


def _hear_drag(event: live.Event) -> None:
    if event["gesture"] == "move":
        names = st.session_state["outline"], st.session_state["other"]
        own.things()[MOVED] = names, dragged(*_sets(), event["index"], np.array([event["x"], event["y"]]))
        st.session_state["hilbert held"] = event["passing"]


def _pick_examples() -> bool:
    """Whether they are digits."""
    between = st.segmented_control(
        "Between", EXAMPLES, required=True, label_visibility="collapsed", **bound("between")
    )
    drawn = between == "Digits"
    for side, outline, pad in zip("AB", ("outline", "other"), PADS, strict=True):
        undo = functools.partial(own.forget, pad if drawn else MOVED)
        st.selectbox(
            f"{'Digit' if drawn else 'Outline'} {side}",
            range(10) if drawn else gallery.OUTLINES,
            format_func=functools.partial(sketch.option, side),
            label_visibility="collapsed",
            width=130,
            **bound(f"digit-{side.lower()}" if drawn else outline, undo),
        )
    own.undo_button("Undo my changes", *(PADS if drawn else [MOVED]))
    return drawn


def _median(pair: list[Weighted]) -> float:
    """The default bandwidth. It stays as it was while a point is held, so that only one thing changes."""
    if not st.session_state.pop("hilbert held", False) or "hilbert median" not in st.session_state:
        st.session_state["hilbert median"] = default_bandwidth(pair)
    return st.session_state["hilbert median"]


def _show_readings(transport: Transport, kernel: str) -> None:
    result = transport.result
    verdict = "converged" if result.converged else "not converged: raise epsilon"
    readings = [
        text.reading(
            "Divergence", result.value, remark="debiased" if result.self_terms else "the paper's equation 8"
        ),
        text.reading("= Moving the mass", transport.moving, remark="plan × cost"),
        text.reading("+ Sharpness", transport.penalty, remark="epsilon × KL"),
        text.reading("− Bias", transport.bias, remark="each against itself"),
        text.reading("Iterations", result.iterations, remark=verdict),
    ]
    if result.bandwidth:
        readings.append(text.reading("Bandwidth", result.bandwidth, remark="a length"))
    text.row_of(readings, KERNEL_NOTES[kernel])


@st.fragment
@text.explained_errors()
def show() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        text.subheading("Kernel", "content")
        kernel = st.segmented_control(
            "Kernel",
            KERNELS,
            required=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
            **bound("kernel"),
        )
        factor = controls.bandwidth_slider(disabled=kernel == "linear")
        epsilon = controls.epsilon_slider()
        debias = st.toggle("Debias", **bound("debias"))
    left, right = st.columns([6, 5], gap="medium")
    readings = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        drawn = _pick_examples()
    images = [
        digits.inked(controls.strokes(pad, st.session_state[f"digit-{pad[-1]}"])) for pad in PADS if drawn
    ]
    pair = list(map(image_measure, images) if drawn else map(evenly, _sets()))
    transport = Transport.of(
        *pair, kernel=kernel, bandwidth=factor * _median(pair), epsilon=epsilon, debias=debias
    )

    with left:
        if drawn:
            pads, board = st.columns([1, 2])
            for pad, image, colour in zip(PADS, images, (COLOUR_A, COLOUR_B), strict=True):
                with pads:
                    controls.pad(pad, f"Draw {pad[-1].upper()} here", image, colour, figures.HALF_HEIGHT - 10)
            with board:
                controls.titled("The plan", figures.plan_between_digits(transport), "digit-plan")
        else:
            title = "The plan. Drag a point, or a whole set by its cross"
            controls.titled(title, figures.plan_between_sets(transport), "plan", listener=_hear_drag)
    with right:
        costs, masses = st.columns(2)
        with costs:
            ceiling = 2 if kernel in ("gaussian", "laplacian") else None  # A fixed scale, where there is one.
            controls.titled(
                "The cost of each route", figures.matrix(transport.costs, "cost", ceiling), "costs"
            )
        with masses:
            controls.titled(
                "The % of mass on each", figures.matrix(100 * transport.plan, "% of mass"), "masses"
            )
        controls.titled("Convergence", figures.convergence(transport.result), "convergence")
    with readings:
        _show_readings(transport, kernel)
    text.terms(TERMS)
    write_address("part")
