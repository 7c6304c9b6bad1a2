"""The verdict on two aligned shapes, its figures, and the files to take away."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from pages.widgets import live, text
from pages.widgets.settings import bound, remember
from seint_core.comparison import (
    Comparison,
    Deviation,
    DeviationSamples,
    Region,
    aligned_file,
    deviation_ply,
    json_text,
    transform_text,
)
from seint_core.comparison.exports import why_not_stl
from seint_core.comparison.wording import coordinates
from seint_core.plots import alignment
from seint_core.plots.deviation import cross_section, deviation_histogram
from seint_core.plots.report import facts, report_html
from seint_core.shapes.units import quantity

_NAME_LENGTH = 32  # What a legend can show on a phone.


def show_verdict(comparison: Comparison) -> None:
    st.html(
        f"<div class='verdict {comparison.verdict}' role='status'><b>{comparison.verdict.capitalize()}</b>"
        f"<p>{escape(text.signed(comparison.sentence))}<small>{_despite_the_distance(comparison)}</small></p></div>"
    )


def _despite_the_distance(comparison: Comparison) -> str:
    """Why the verdict stands, where the distance above it says the opposite."""
    same = comparison.verdict == "same"
    if comparison.verdict == "partial" and comparison.score.distinct:
        return "Go by this: the distance compares whole shapes, so it also feels what a scan did not reach."
    if not comparison.placement or comparison.verdict == "partial" or same != comparison.score.distinct:
        return ""
    if same:
        return "Go by this: the distance also feels stray points, uneven sampling and changes within the tolerance."
    return "Go by this: it comes from laying B onto A, which shows what the distance misses."


def colour_key(comparison: Comparison) -> str:
    words = {True: "red is outside the other and blue inside", False: "purple is far from the other"}
    used = dict.fromkeys(words[field.signed] for field in comparison.measured().sides)
    unseen = " A faint ghost is surface that the other did not see." if comparison.has_unseen else ""
    return f"Grey agrees; {'; '.join(used)}.{unseen} Drag to turn."


def pick_region(comparison: Comparison) -> Region | None:
    """A list of the changed regions, of which one may be chosen."""
    if not comparison.regions:
        return None
    more = f", the {len(comparison.regions)} largest" * (comparison.region_count > len(comparison.regions))
    chosen = st.pills(
        f"Changed regions{more}: click one to zoom in",
        range(len(comparison.regions)),
        format_func=lambda i: (
            f"**{i + 1}** · up to {quantity(abs(comparison.regions[i].peak), comparison.unit)}"
        ),
        key=f"region-{id(comparison.regions)}",
    )
    if chosen is None:
        return None
    region = comparison.regions[chosen]
    text.small(
        f"Region {chosen + 1} is {quantity(2 * region.radius, comparison.unit)} across, peaks at "
        f"({text.signed(coordinates(region.position, region.radius))}) in A, and covers "
        f"{text.percent(region.share)} of {region.shape.upper()}."
    )
    return region


def aligned_drawings(comparison: Comparison, *, overlaid: bool) -> list[live.Drawing]:
    def draw() -> list[live.Drawing]:
        figures = [alignment.overlay(comparison)] if overlaid else alignment.deviation_views(comparison)
        return [live.Drawing.of(figure) for figure in figures]

    return remember("aligned views", (comparison.placement, comparison.tolerance, overlaid), draw)


@st.fragment
@text.explained_errors()
def show_section(comparison: Comparison, region: Region | None) -> None:
    figure = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        axis = st.segmented_control(
            "Cut across", ["x", "y", "z"], required=True, label_visibility="collapsed", **bound("axis")
        )
        through = region or next(iter(comparison.regions), None)
        if st.session_state.get("cut for") != (cut_for := (id(comparison.placement), axis, through)):
            st.session_state.update(
                {"cut for": cut_for, "cut": alignment.cut_percent(comparison, axis, through)}
            )
        with st.container():
            position = alignment.cut_position(
                comparison, axis, live.slider("Position of the cut", "cut", 100, " %")
            )
        st.html(f"{axis} = {text.number(position)} {comparison.unit}", width=110)
    with figure:
        outlines = cross_section(comparison, axis, position, around=region, name_length=_NAME_LENGTH)
        live.show(outlines, "cross-section", f"Both outlines across {axis}")


def show_deviation(comparison: Comparison) -> None:
    deviation, unit = comparison.measured(), comparison.unit
    signs = "Positive is outside the other shape." if deviation.a.signed or deviation.b.signed else ""
    where = "wherever both have surface" if comparison.has_unseen else "once they are aligned"
    text.section("How far apart", f"From each point to the other shape, {where}. {signs}")
    numbers, chart = st.columns([2, 3])
    with numbers:
        columns: dict[str, DeviationSamples | Deviation] = {
            "A from B": deviation.a,
            "B from A": deviation.b,
            "Both": deviation,
        }
        text.table(
            {"Deviation": ["Root mean square", "95th percentile", "Largest"]}
            | {
                name: [text.signed(comparison.length(value)) for value in (d.rms, d.p95, d.max)]
                for name, d in columns.items()
            }
        )
        st.number_input(
            f"Tolerance ({unit})" if unit else "Tolerance",
            min_value=0.0,
            value=None,
            format="%g",
            placeholder=f"{text.number(comparison.tolerance or 0, digits=2)} (automatic)",
            **bound("tolerance"),
        )
        reason = f" The automatic one allows for {comparison.tolerance_reason}." * bool(
            comparison.tolerance_reason
        )
        text.small(f"The largest deviation that counts as none: the grey band in the histogram.{reason}")
    with chart:
        key = comparison.placement, comparison.tolerance
        drawing = remember(
            "deviation histogram",
            key,
            lambda: live.Drawing.of(deviation_histogram(comparison, name_length=_NAME_LENGTH)),
        )
        live.show(drawing, "deviation", "How much of each shape lies at each deviation")


def show_facts(comparison: Comparison) -> None:
    text.section("The two shapes", "As their files have them.")
    a, b = (dict(facts(statistics)) for statistics in comparison.statistics)
    text.table(
        {
            "": list(a),
            f"A: {comparison.a.name}": list(a.values()),
            f"B: {comparison.b.name}": list(b.values()),
        }
    )


def show_downloads(comparison: Comparison) -> None:
    text.section("Take it away", "The report is one file that opens offline.")
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report": ("report.html", partial(report_html, comparison)),
        "JSON": ("comparison.json", partial(json_text, comparison)),
    }
    if comparison.placement:
        form = "ply" if why_not_stl(comparison) else "stl"
        files |= {
            "Transform": ("transform.txt", partial(transform_text, comparison)),
            "B, aligned": (f"aligned.{form}", partial(aligned_file, comparison, form)),
            "B with its deviation": ("deviation.ply", partial(deviation_ply, comparison)),
        }
    with st.container(horizontal=True, gap="xsmall"):
        for label, (name, make) in files.items():
            st.download_button(label, make, name, on_click="ignore", icon=":material/download:")
