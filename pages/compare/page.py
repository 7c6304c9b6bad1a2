"""Are two shapes the same, and if not, where do they differ?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.compare import sections, seint_view, words
from pages.compare.figures import feature_views
from pages.compare.state import POSES, VIEWS, CompareState
from pages.live import panels
from pages.live.panels import Drawing, all_drawn, drawn
from pages.session.cache import cached, remember
from pages.session.digests import digest
from pages.session.state import Tie, tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.pair import Pair
from pages.widgets.picker import pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.reference_state import ReferenceState
from pages.widgets.sampled import sampled_pair
from pages.widgets.shape_state import ShapeState
from seint_core import Shape
from seint_core.comparison import Alignment, Comparison, align, judge
from seint_core.plots.alignment import close_up, deviation_views, overlay
from seint_core.shapes.frames import turned

EXAMPLES = ("bracket", "drilled bracket")


def show(store: SessionStore) -> None:
    state, shapes, references = store[CompareState], store[ShapeState], store[ReferenceState]
    text.heading(
        "Are they the same?",
        "Drop in two files, in any pose. B is aligned with A for you; from the gallery, it arrives turned.",
    )
    a, b = pick_shapes(store, EXAMPLES, st.columns(2))
    if state.pose == "auto" and not isinstance(shapes.b, Shape):
        b = _posed(b, shapes.turn)
    sampled = sampled_pair(a, b, references.samples)

    def pair() -> Pair:
        return Pair(*sampled, references.options)

    seint_view.show_score(pair)
    reference_editor(store, pair)
    _choose_assumptions(state)

    alignment, tolerance, score = _aligned(a, b, state), shapes.tolerance or None, pair().score
    # Of the score, a verdict uses only whether it is distinct, so new references spare it and its figures.
    judged = remember(
        ("verdict", alignment, tolerance, score.distinct), lambda: judge(score, alignment, tolerance)
    )
    scored = remember(("scored", judged, score), lambda: replace(judged, score=score))
    if state.subject not in (None, subject := digest(alignment, tolerance)):
        state.region = state.cut = None
    state.subject = subject

    sections.show_verdict(scored)
    with st.container(key="shapes"):
        _show_shapes(store, pair(), judged)
    with st.container(key="deviation"):
        if judged.placement:
            sections.show_deviation(store, judged)
    seint_view.show_histograms(pair, references.selected(pair()))
    with st.container(key="facts"):
        sections.show_facts(judged)
    sections.show_downloads(store, scored)
    text.terms(words.TERMS)


@cached
def _posed(shape: Shape, degrees: Sequence[float]) -> Shape:
    """A gallery shape B is turned, as files from two sources would be."""
    return replace(shape, vertices=turned(shape.vertices, degrees))


def _choose_assumptions(state: CompareState) -> None:
    """Drawn before the alignment, so that a choice that cannot be met can still be taken back."""
    with st.container(horizontal=True):
        controls.menu(
            "Pose of B",
            POSES,
            tie(state, "pose"),
            format_func=POSES.__getitem__,
            help="Two revisions from one CAD file usually lie in place already.",
            width=220,
        )
        controls.menu(
            "Scans",
            words.SCAN_LABELS,
            tie(state, "scans"),
            format_func=words.SCAN_LABELS.__getitem__,
            help="A scan says nothing of surface that it did not reach. What any other shape lacks is a change.",
            width=220,
        )


def _aligned(a: Shape, b: Shape, state: CompareState) -> Alignment:
    bar, pose, scans = st.empty(), state.pose, state.scans

    def progress(fraction: float, step: str) -> None:
        bar.progress(fraction, f"{step}…")

    def compute() -> Alignment:
        start = "auto" if pose == "auto" else "keep"
        return align(a, b, pose=start, refine=pose == "refine", scans=scans, progress=progress)

    alignment = remember(("alignment", a, b, pose, scans), compute)
    bar.empty()
    return alignment


def _choose_view(state: CompareState, comparison: Comparison) -> str:
    """Shapes that do not lie together open on what SEINT sees, which needs no alignment."""
    views = [view for view in VIEWS if comparison.placement or view in words.MEANINGS]
    if comparison.a.dimension != 3 and "Cross-section" in views:
        views.remove("Cross-section")
    fallback = "DcPTD" if comparison.doubtful or not comparison.placement else "Deviation"
    view = state.view if state.view and state.view in views else fallback
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.switch("View", views, Tie("view", view, tie(state, "view").choose), labelled=False)
        caption = sections.colour_key(comparison) if view == "Deviation" else words.CAPTIONS[view]
        if view not in words.MEANINGS and (comparison.mirrored or comparison.scale != 1):
            caption += " B is shown mirrored or resized to fit."
        text.small(caption)
    return view


def _show_shapes(store: SessionStore, pair: Pair, comparison: Comparison) -> None:
    state, references = store[CompareState], store[ReferenceState]
    view, slot = _choose_view(state, comparison), st.container()
    if view in words.MEANINGS:
        index = references.selected(pair)
        with slot:
            drawings = all_drawn(feature_views, pair, view, index, references.recipe.rows[index])
            _side_by_side(drawings, f"coloured by {view}")
        return
    region = sections.pick_region(state, comparison)
    with slot:
        if view == "Cross-section":
            sections.show_section(state, comparison, region)
        else:
            drawings = (
                [drawn(overlay, comparison)] if view == "Overlaid" else all_drawn(deviation_views, comparison)
            )
            focus = cached(close_up)(comparison, region) if region else None
            _side_by_side(drawings, view.lower(), group="aligned", focus=focus)


def _side_by_side(drawings: Sequence[Drawing], label: str, **arguments: Any) -> None:
    """A and B in 3-D, or one view of both."""
    names = ["shape-a", "shape-b"] if len(drawings) == 2 else ["both-shapes"]
    for column, name, drawing in zip(st.columns(len(drawings)), names, drawings, strict=True):
        with column:
            panels.figure(drawing, name, f"{name.replace('-', ' ')}, {label}", **arguments)
