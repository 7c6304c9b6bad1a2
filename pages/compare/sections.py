"""The verdict on two aligned shapes, its figures, and the files to take away."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from pages.compare.state import AXES, CompareState
from pages.live import panels
from pages.live.panels import drawn
from pages.session.state import Tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.files import download_button
from pages.widgets.shape_state import MAX_TOLERANCE, ShapeState
from pages.widgets.typed import typed_numbers
from seint_core import OptionError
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


def pick_region(state: CompareState, comparison: Comparison) -> Region | None:
    """A list of the changed regions, of which one may be chosen."""
    if not comparison.regions:
        return None
    more = f", the {len(comparison.regions)} largest" * (comparison.region_count > len(comparison.regions))
    numbers = range(1, len(comparison.regions) + 1)
    chosen = state.region if state.region in numbers else None
    controls.pills(
        f"Changed regions{more}: click one to zoom in",
        numbers,
        Tie("region", chosen, lambda number: vars(state).update(region=number, cut=None)),
        format_func=lambda n: (
            f"**{n}** · up to {quantity(abs(comparison.regions[n - 1].peak), comparison.unit)}"
        ),
    )
    if chosen is None:
        return None
    region = comparison.regions[chosen - 1]
    text.small(
        f"Region {chosen} is {quantity(2 * region.radius, comparison.unit)} across, peaks at "
        f"({text.signed(coordinates(region.position, region.radius))}) in A, and covers "
        f"{text.percent(region.share)} of {region.shape.upper()}."
    )
    return region


def show_section(state: CompareState, comparison: Comparison, region: Region | None) -> None:
    axis, through = state.axis, region or next(iter(comparison.regions), None)
    usual = alignment.cut_percent(comparison, axis, through)

    def percent() -> float:
        return usual if state.cut is None else state.cut

    def position() -> float:
        return alignment.cut_position(comparison, axis, percent())

    panels.figure(
        lambda: drawn(cross_section, comparison, axis, position(), around=region, name_length=_NAME_LENGTH),
        "cross-section",
        f"Both outlines across {axis}",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        across = Tie("axis", axis, lambda chosen: vars(state).update(axis=chosen, cut=None))
        controls.switch("Cut across", AXES, across, labelled=False)
        cut = Tie("cut", percent(), partial(setattr, state, "cut"))
        panels.slider("Position of the cut", cut, range(101), "{} %".format)
        panels.html("cut", lambda: escape(f"{axis} = {text.number(position())} {comparison.unit}"), width=110)


def _type_tolerance(store: SessionStore, typed: str) -> None:
    try:
        numbers = typed_numbers(typed)
        if len(numbers) > 1 or not all(0 <= number <= MAX_TOLERANCE for number in numbers):
            raise OptionError("A tolerance is one number, and not a negative one.")
    except OptionError as error:
        store.refuse(f"{error} The tolerance is as it was.", "tolerance")
        return
    store.dismiss("tolerance")
    store[ShapeState].tolerance = numbers[0] if numbers else None


def show_deviation(store: SessionStore, comparison: Comparison) -> None:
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
        table = text.table(
            {"Deviation": ["Root mean square", "95th percentile", "Largest"]}
            | {
                name: [text.signed(comparison.length(value)) for value in (d.rms, d.p95, d.max)]
                for name, d in columns.items()
            }
        )
        st.html(table)
        typed = store[ShapeState].tolerance
        controls.field(
            st.text_input,
            f"Tolerance ({unit})" if unit else "Tolerance",
            Tie("tolerance", "" if typed is None else f"{typed:.15g}", partial(_type_tolerance, store)),
            placeholder=f"{text.number(comparison.tolerance or 0, digits=2)} (automatic)",
        )
        reason = f" The automatic one allows for {comparison.tolerance_reason}." * bool(
            comparison.tolerance_reason
        )
        text.small(f"The largest deviation that counts as none: the grey band in the histogram.{reason}")
    with chart:
        drawing = drawn(deviation_histogram, comparison, name_length=_NAME_LENGTH)
        panels.figure(drawing, "deviation", "How much of each shape lies at each deviation")


def show_facts(comparison: Comparison) -> None:
    text.section("The two shapes", "As their files have them.")
    a, b = (dict(facts(statistics)) for statistics in comparison.statistics)
    table = text.table(
        {
            "": list(a),
            f"A: {comparison.a.name}": list(a.values()),
            f"B: {comparison.b.name}": list(b.values()),
        }
    )
    st.html(table)


def show_downloads(store: SessionStore, comparison: Comparison) -> None:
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
            download_button(store, label, name, make)
