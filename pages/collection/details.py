"""The closer looks under the map. Only the one on show is worked out."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import streamlit as st

from pages.collection.picks import Picks
from pages.collection.state import TABS
from pages.collection.study import Study
from pages.collection.work import Work
from pages.live import panels
from pages.live.panels import drawn
from pages.session.cache import remember
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.files import download_button
from seint_core.collection.exports import csv_pieces, group_lines, map_lines, matrix_lines, ranking_lines
from seint_core.collection.mapping import Map
from seint_core.collection.neighbours import clustered
from seint_core.collection.result import Collection
from seint_core.plots.collection import heat_figure, shepard_figure
from seint_core.plots.theme import COLOUR_PLAIN
from seint_core.plots.thumbnails import thumbnail

_CARDS = 6
_GROUPS_PICTURED = 6
_MAX_IN_DOWNLOAD = 3000


def show_details(picks: Picks, placed: Map) -> None:
    tab = controls.switch("Look closer", TABS, tie(picks.state, "tab"), labelled=False)
    with st.container(key="collection-details"):
        if tab == "Neighbours":
            _neighbours(picks)
        elif tab == "Heat map":
            _heat_map(picks)
        elif tab == "Duplicates":
            _duplicates(picks)
        elif tab == "Odd ones":
            _odd_ones(picks)
        else:
            _quality(picks.collection, placed)


def _picture(study: Study, name: str) -> bytes:
    key = "thumbnail", study.key, study.columns, name
    return remember(key, lambda: thumbnail(study.reopened(name), COLOUR_PLAIN))


def _cards(picks: Picks, row: str, cards: Sequence[tuple[str, float | None]], side: str) -> None:
    """Shapes by name, each with a distance if it has one, and a button that makes it A or B."""
    collection = picks.collection
    with st.container(horizontal=True, key=f"cards-{row}"):
        for number, (name, distance) in enumerate(cards[:_CARDS]):
            with st.container(width=150, gap="xsmall"):
                text.card(
                    _picture(picks.study, name),
                    name,
                    "" if distance is None else f"{text.number(distance)} {collection.unit}",
                )
                chosen = "ab"[number > 0] if side == "pair" else side
                st.button(
                    f"Show as {chosen.upper()}",
                    key=f"card-{row}-{number}",
                    on_click=picks.choose,
                    kwargs={chosen: collection.names.index(name)},
                    width="stretch",
                )


def _neighbours(picks: Picks) -> None:
    name = picks.collection.names[picks.places[0]]
    text.small(
        f"The shapes nearest to A, {name}, by their true distances. Each is pictured lying along its longest axis."
    )
    _cards(picks, "nearest", picks.collection.nearest(name, _CARDS), "b")


def _heat_map(picks: Picks) -> None:
    collection = picks.collection
    order = remember(("heat order", collection), lambda: clustered(collection.table))
    text.small(
        "Like shapes are put side by side, so a group is a dark square. Click a cell to see its two shapes."
    )
    drawing = drawn(heat_figure, collection, order)
    with st.container(width=820):
        panels.figure(
            drawing, "heat-map", "The distance between every two shapes", listener=picks.on_heat_map(order)
        )


def _pager(things: str, count: int, step: int) -> int:
    """Where the part of a long list that is on show starts."""
    return (
        st.selectbox(
            f"{things} on show",
            range(0, count, step),
            format_func=lambda start: f"{things} {start + 1:,} to {min(start + step, count):,}",
            label_visibility="collapsed",
            disabled=count <= step,
            width=220,
        )
        or 0
    )


def _duplicates(picks: Picks) -> None:
    collection = picks.collection
    text.small(
        "Near-duplicates are closer than twice their noise floor. A mirror image or a small hole can hide in that, "
        "so open a pair in Compare for a verdict."
    )
    work = Work(picks.state, "duplicates", collection)
    if work.stopped:
        work.offer("Stopped before every noise floor was known.")
        return
    progress = work.progress("Finding each shape's noise floor")
    groups = remember(("duplicates", collection), lambda: collection.duplicates(progress))
    work.finish()
    text.subheading(
        f"{len(groups):,} group{'s' * (len(groups) > 1)} of near-duplicates"
        if groups
        else "No near-duplicates"
    )
    if not groups:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        _download(picks.store, "All groups", "duplicates.csv", partial(group_lines, groups))
        start = _pager("Groups", len(groups), _GROUPS_PICTURED)
    with st.container(horizontal=True):
        for number, group in enumerate(groups[start : start + _GROUPS_PICTURED]):
            with st.container(width="content", border=True):
                _cards(picks, f"group-{number}", [(name, None) for name in group], "pair")
                if len(group) > _CARDS:
                    text.small(f"And {len(group) - _CARDS:,} more, which are in the CSV file.")


def _odd_ones(picks: Picks) -> None:
    collection = picks.collection
    sized = (
        " Size counts here, which favours the largest. To judge by form alone, ignore it under"
        " “How the distance is computed” in the sidebar."
    )
    text.small(
        "The shapes in order of the distance to their nearest neighbour, furthest first."
        + sized * collection.sees_size
    )
    odd = collection.odd_ones(len(collection))
    with st.container(horizontal=True, vertical_alignment="center"):
        _download(picks.store, "All of them", "odd-ones.csv", partial(ranking_lines, odd))
        start = _pager("Shapes", len(odd), 2 * _CARDS)
    for row in range(2):
        _cards(picks, f"odd-{row}", odd[start + row * _CARDS :], "a")


def _quality(collection: Collection, placed: Map) -> None:
    text.small(
        "The Shepard plot: each dot is two shapes. A flat map cannot keep every distance, and the further the dots "
        "lie from the line, the more it misleads. Stress is their typical miss, as a share of the distances."
    )
    with st.container(width=640):
        panels.figure(
            drawn(shepard_figure, collection, placed), "shepard", "Distances on the map against the true ones"
        )


def show_downloads(store: SessionStore, collection: Collection, placed: Map) -> None:
    large = len(collection) > _MAX_IN_DOWNLOAD
    remark = " A matrix this large comes from the command: seint matrix." * large
    text.section("Take it away", "Both files open in a spreadsheet." + remark)
    with st.container(horizontal=True, gap="xsmall"):
        _download(store, "Distances", "distances.csv", partial(matrix_lines, collection), disabled=large)
        _download(store, "Map", "map.csv", partial(map_lines, collection, placed))


def _download(
    store: SessionStore, label: str, name: str, lines: Callable[[], Iterable[str]], *, disabled: bool = False
) -> None:
    download_button(store, f"{label} (CSV)", name, lambda: b"".join(csv_pieces(lines())), disabled=disabled)
