"""A folder of shapes as a map."""

import streamlit as st

from pages.collection import details, source
from pages.collection.picks import Picks
from pages.collection.state import MAPS, CollectionState
from pages.collection.study import Study
from pages.collection.work import Work
from pages.live import panels
from pages.live.panels import drawn
from pages.session.digests import digest
from pages.session.state import tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.pair import Pair
from pages.widgets.reference_editor import reference_editor
from pages.widgets.reference_state import ReferenceState
from seint_core import SeintError
from seint_core.collection.distances import DISTANCES
from seint_core.collection.mapping import Map
from seint_core.collection.result import Collection
from seint_core.plots.collection import map_figure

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


def show(store: SessionStore) -> None:
    state = store[CollectionState]
    text.heading(
        "See a folder at a glance.",
        "Each point is a shape, and like shapes lie close together. Click one to see it.",
    )
    shapes, choices = st.columns(2, gap="medium", vertical_alignment="bottom")
    with shapes:
        study = source.pick_collection(store)
    with choices, st.container(horizontal=True, vertical_alignment="bottom"):
        controls.menu(
            "Distance", DISTANCES, tie(state, "distance"), format_func=lambda name: DISTANCES[name].title
        )
        controls.switch("Map", MAPS, tie(state, "map"))
        controls.field(
            st.toggle, "Refine", tie(state, "refine"), help="Moves the points until the stress stops falling."
        )
    measured = _measure(store, study)
    with st.container(key="messages-collection"):
        collection = measured and source.labelled(store, measured, study)
        source.ask_columns(state, study)
    if measured and collection:
        _show_collection(Picks(store, collection, study), _mapped(state, measured))
    elif last := state.last_pair:  # The editor's options may be the way out.
        reference_editor(store, lambda: Pair(*last, store[ReferenceState].options))


def _measure(store: SessionStore, study: Study) -> Collection | None:
    state, options = store[CollectionState], store[ReferenceState].options
    work = Work(state, "collection", study.key, study.columns, state.distance, options)
    if work.stopped:
        work.offer(
            "Stopped before the map was ready.",
            (f"Use the {study.read:,} read so far", study.settle) if study.read > 1 else None,
        )
        return None
    try:
        collection = study.measured(state.distance, options, work.progress)
    except SeintError as error:
        source.reject(store, study, str(error))
        work.fail(str(error))
        return None
    work.finish()
    return collection


def _mapped(state: CollectionState, collection: Collection) -> Map:
    """Each map is laid over the last, so that it neither flips nor spins."""
    key = digest(collection, state.map, state.refine)
    last_key, names, last = state.last_map or ("", (), None)
    if last is None or key != last_key:
        last = collection.map(
            int(state.map[0]), refine=state.refine, like=last if names == collection.names else None
        )
        state.last_map = key, collection.names, last
    return last


def _show_collection(picks: Picks, placed: Map) -> None:
    store, collection = picks.store, picks.collection
    left, right = st.columns([5, 2], gap="medium")
    with left:
        _show_map(picks, placed)
    with right:
        store[CollectionState].last_pair = sampled = picks.sampled()
        picks.show(sampled)
    reference_editor(store, lambda: Pair(*sampled, store[ReferenceState].options))
    details.show_details(picks, placed)
    details.show_downloads(store, collection, placed)
    text.terms(TERMS)


def _show_map(picks: Picks, placed: Map) -> None:
    collection = picks.collection
    drawing = drawn(map_figure, collection, placed, picks.places)
    panels.figure(
        drawing,
        "map",
        "A point for each shape; click one to see it",
        listener=picks.on_map(placed),
        movable=False,
    )
    readings = [
        text.reading("Shapes", len(collection)),
        text.share("Stress", placed.stress, "0 is a perfect map"),
    ]
    if (agreement := collection.agreement) is not None:
        readings.append(text.share("Same label", agreement, "as the nearest shape"))
    hint = HINTS.get((picks.state.collection, collection.distance), DISTANCES[collection.distance].about)
    st.html(text.row(readings, hint))
