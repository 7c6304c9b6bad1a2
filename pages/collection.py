"""A folder of shapes as a map."""

from dataclasses import replace

import streamlit as st

from pages.widgets import live, text
from pages.widgets import reference_state as references
from pages.widgets.collection import details, source
from pages.widgets.collection.picks import Picks
from pages.widgets.reference_editor import reference_editor
from pages.widgets.settings import bound, remember
from pages.widgets.sharing import drawn
from pages.widgets.work import Work
from seint_core import SeintError
from seint_core.collection.distances import DISTANCES
from seint_core.collection.mapping import Map
from seint_core.collection.result import Collection
from seint_core.explore.study import Study
from seint_core.plots.collection import map_figure

state = st.session_state
HINTS = {
    ("gallop", "seint"): "The stride is a loop, though each frame is turned. Try Sliced Wasserstein.",
    ("gallop", "sliced-wasserstein"): "This distance sees the turns, so the loop falls apart.",
}
TERMS = {
    "Map": "Multidimensional scaling (MDS) makes the gaps between points match the distances. Its axes mean nothing.",
    "Stress": "How far the gaps on the map are from the true distances, as a share of them. Refine lowers it.",
    "Noise floor": "What a shape scores against a second export of itself. Under twice that, a distance means nothing.",
    "Label": "A shape's subfolder, or its entry in a table of names and labels.",
}


def measure(study: Study) -> Collection | None:
    options = replace(references.options(), samples=state["samples"])
    work = Work("collection", (study, state["distance"], options))
    if work.stopped:
        work.offer(
            "Stopped before the map was ready.",
            (f"Use the {study.read:,} read so far", study.settle) if study.read > 1 else None,
        )
        return None
    try:
        collection = study.measured(state["distance"], options, work.progress)
    except SeintError as error:
        source.reject(study, str(error))
        work.fail(str(error))
        return None
    work.finish()
    return collection


def mapped(collection: Collection) -> Map:
    """Each map is laid over the last, so that it neither flips nor spins."""
    names, last = state.get("last map", ((), None))
    key = collection.table, int(state["map"][0]), state["refine"]
    like = last if names == collection.names else None
    placed = remember("map", key, lambda: collection.map(key[1], refine=key[2], like=like))
    state["last map"] = collection.names, placed
    return placed


def show_map(picks: Picks, placed: Map) -> None:
    collection = picks.collection
    drawing = drawn("map", map_figure, collection, placed, picks.places)
    live.show(drawing, "map", "A point for each shape; click one to see it", listener=picks.on_map(placed))
    readings = [
        text.reading("Shapes", len(collection)),
        text.share("Stress", placed.stress, "0 is a perfect map"),
    ]
    if (agreement := collection.agreement) is not None:
        readings.append(text.share("Same label", agreement, "as the nearest shape"))
    text.row_of(
        readings, HINTS.get((state["collection"], collection.distance), DISTANCES[collection.distance].about)
    )


def show(collection: Collection, study: Study) -> None:
    picks, placed = Picks(collection, study), mapped(collection)
    left, right = st.columns([5, 2], gap="medium")
    with left:
        show_map(picks, placed)
    with right:
        state["last pair"] = pair = picks.pair()
        picks.show(pair)
    reference_editor(pair)
    details.show_details(picks, placed)
    details.show_downloads(collection, placed)
    text.terms(TERMS)


text.heading(
    "See a folder at a glance.",
    "Each point is a shape, and like shapes lie close together. Click one to see it.",
)
shapes, controls = st.columns(2, gap="medium", vertical_alignment="bottom")
with shapes:
    chosen = source.pick_collection()
with controls, st.container(horizontal=True, vertical_alignment="bottom"):
    st.selectbox("Distance", DISTANCES, format_func=lambda name: DISTANCES[name].title, **bound("distance"))
    st.segmented_control("Map", ("2-D", "3-D"), required=True, **bound("map"))
    st.toggle("Refine", help="Moves the points until the stress stops falling.", **bound("refine"))
with st.container(key="messages-upload"):
    source.show_problem()
found = measure(chosen)
with st.container(key="messages-collection"):
    found = found and source.labelled(found, chosen)
    source.ask_columns(chosen)
if found:
    show(found, chosen)
elif "last pair" in state:
    reference_editor(state["last pair"])  # Its options may be the way out.
