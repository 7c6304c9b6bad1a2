"""Are two shapes the same, and if not, where do they differ?"""

from dataclasses import replace

import streamlit as st

from pages.widgets import comparison_view, live, seint_view, text
from pages.widgets import reference_state as references
from pages.widgets.picker import Picked, pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.settings import POSES, VIEWS, bound, remember
from pages.widgets.sharing import shared
from seint_core.comparison import Alignment, Comparison, align, judge
from seint_core.explore import Pair
from seint_core.plots.alignment import close_up

CAPTIONS = seint_view.MEANINGS | {
    "Overlaid": "A is blue and B orange. Where they agree, the colours mix.",
    "Cross-section": "Where they agree, B's thin line runs inside A's.",
}
SCAN_LABELS = {"auto": "Guess", "a": "A is a scan", "b": "B is a scan", "both": "Both", "none": "Neither"}
TERMS = {
    "Verdict": "It comes from laying B onto A as closely as it will go, and measuring the deviation that is left.",
    "Partial": "They agree wherever both have surface, but a scan did not reach all of the other shape.",
    "Deviation": "How far a point of one shape is from the other shape. “A from B” is that of A's points.",
} | seint_view.TERMS


def choose_assumptions() -> None:
    """Drawn before the alignment, so that a choice that cannot be met can still be taken back."""
    with st.container(horizontal=True):
        st.selectbox(
            "Pose of B",
            POSES,
            format_func=POSES.__getitem__,
            help="Two revisions from one CAD file usually lie in place already.",
            width=220,
            **bound("pose"),
        )
        st.selectbox(
            "Scans",
            SCAN_LABELS,
            format_func=SCAN_LABELS.__getitem__,
            help="A scan says nothing of surface that it did not reach. What any other shape lacks is a change.",
            width=220,
            **bound("scans"),
        )


def aligned(picked: Picked) -> Alignment:
    bar = st.empty()

    def progress(fraction: float, step: str) -> None:
        bar.progress(fraction, f"{step}…")

    pose, scans = st.session_state["pose"], st.session_state["scans"]

    def compute() -> Alignment:
        start = "auto" if pose == "auto" else "keep"
        return align(picked.a, picked.b, pose=start, refine=pose == "refine", scans=scans, progress=progress)

    alignment = remember("alignment", (picked, pose, scans), compute, public=picked.public)
    bar.empty()
    return alignment


def choose_view(comparison: Comparison) -> str:
    """Shapes that do not lie together open on what SEINT sees, which needs no alignment."""
    views = [view for view in VIEWS if comparison.placement or view in seint_view.MEANINGS]
    if comparison.a.dimension != 3 and "Cross-section" in views:
        views.remove("Cross-section")
    fallback = "DcPTD" if comparison.doubtful or not comparison.placement else "Deviation"
    view = st.session_state["view-switch"] = (
        st.session_state["view"] if st.session_state["view"] in views else fallback
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "View",
            views,
            required=True,
            key="view-switch",
            on_change=lambda: st.session_state.update(view=st.session_state["view-switch"]),
            label_visibility="collapsed",
        )
        altered = view not in seint_view.MEANINGS and (comparison.mirrored or comparison.scale != 1)
        caption = comparison_view.colour_key(comparison) if view == "Deviation" else CAPTIONS[view]
        text.small(caption + " B is shown mirrored or resized to fit." * altered)
    return view


def show_shapes(pair: Pair, comparison: Comparison) -> None:
    view, slot = choose_view(comparison), st.container()
    if view in seint_view.MEANINGS:
        with slot:
            live.side_by_side(seint_view.feature_drawings(pair, view), f"coloured by {view}")
        return
    region = comparison_view.pick_region(comparison)
    with slot:
        if view == "Cross-section":
            comparison_view.show_section(comparison, region)
        else:
            drawings = comparison_view.aligned_drawings(comparison, overlaid=view == "Overlaid")
            focus = remember("close-up", region, lambda: close_up(comparison, region) if region else None)
            live.side_by_side(drawings, view.lower(), group="aligned", focus=focus)


text.heading(
    "Are they the same?",
    "Drop in two files, in any pose. B is aligned with A for you; from the gallery, it arrives turned.",
)
chosen = pick_shapes(("bracket", "drilled bracket"), st.columns(2))
if st.session_state["pose"] == "auto":
    chosen = chosen.posed(st.session_state["turn"])
current = shared("compare pair", Pair, *chosen.specimens(st.session_state["samples"]), references.options())
seint_view.show_score(current)
reference_editor(current)

choose_assumptions()
alignment, tolerance = aligned(chosen), st.session_state["tolerance"] or None
judged = remember("verdict", (alignment, tolerance), lambda: judge(current.score, alignment, tolerance))
result = replace(judged, score=current.score)
comparison_view.show_verdict(result)
with st.container(key="shapes"):
    show_shapes(current, result)
with st.container(key="deviation"):
    if result.placement:
        comparison_view.show_deviation(result)
seint_view.show_histograms(current)
with st.container(key="facts"):
    comparison_view.show_facts(result)
comparison_view.show_downloads(result)
text.terms(TERMS)
