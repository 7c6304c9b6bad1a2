"""Choosing a collection: an example, or the user's own files."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.collection.state import EXAMPLES, UPLOAD, CollectionState
from pages.collection.study import Study
from pages.session.cache import cached
from pages.session.digests import digest
from pages.session.state import Snapshot, Tie, tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets.files import upload_button
from seint_core import SeintError
from seint_core.collection.reading.catalogue import catalogue
from seint_core.collection.reading.labels import labels_of
from seint_core.collection.reading.survey import find_labels
from seint_core.collection.result import Collection
from seint_core.formats.records import COLUMNS_FLAG, parse_columns
from seint_core.polar import Options
from seint_core.shapes.gallery.collections import families, turned_gallop

# Past this many shapes a matrix of SEINT distances takes minutes, so an upload opens on likeness.
_MANY = 1500
_TOPIC = "collection"
_TITLES = {UPLOAD: "Your shapes"} | EXAMPLES


def take_shapes(store: SessionStore, files: dict[str, bytes]) -> None:
    """Files that cannot be used leave the last good ones in place."""
    state = store[CollectionState]
    folders = {name[: name.find("/") + 1] for name in files}
    if len(folders) == 1:  # A browser starts every name with the folder that was chosen.
        files = {name.removeprefix(*folders): data for name, data in files.items()}
    try:
        found = catalogue(files)
        labels = find_labels(found)
    except SeintError as error:
        _refuse(store, str(error))
        return
    store.dismiss(_TOPIC)
    # Of two uploads in a row, the first may never have been read.
    before = Snapshot.of(state, "collection", "distance", "picks", "study", "labels")
    state.before_upload = state.before_upload or before
    state.study, state.labels = Study(found, key=digest(files)), labels or None
    state.collection, state.picks, state.stopped = UPLOAD, None, None
    if len(found.members) > _MANY:
        state.distance = "likeness"


def _refuse(store: SessionStore, problem: str) -> None:
    store.refuse(f"{problem} The collection is still “{_TITLES[store[CollectionState].collection]}”.", _TOPIC)


def _take_labels(store: SessionStore, files: dict[str, bytes]) -> None:
    state = store[CollectionState]
    try:
        labels_of(state.last_map[1] if state.last_map else (), files)
    except SeintError as error:
        store.refuse(f"{error} The labels are as they were.", "labels")
        return
    if state.labels:
        store.offer_undo("The new labels took the place of your last.", Snapshot.of(state, "labels"))
    state.labels = files


@cached
def _example(name: str) -> Study:
    """Measured with the defaults once, for all tabs."""
    study = Study(catalogue({"gallop": turned_gallop, "families": families}[name]()), key=name)
    study.measured("seint", Options(), lambda _: lambda *_: None)
    return study


def pick_collection(store: SessionStore) -> Study:
    state = store[CollectionState]

    def choose(name: str) -> None:
        store.dismiss(_TOPIC)
        state.collection, state.picks = name, None

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="picker-collection"):
        choices = _TITLES if state.study else EXAMPLES
        controls.menu(
            "Collection", choices, tie(state, "collection", choose), format_func=_TITLES.__getitem__
        )
        take = partial(take_shapes, store)
        upload_button(store, "folder", "Upload a folder of shapes", take, words="Folder", folder=True)
        upload_button(store, "files", "Upload several shapes, a ZIP or a file of frames", take, words="Files")
        upload_button(
            store,
            "labels",
            "Upload a table of names and labels",
            partial(_take_labels, store),
            words="Labels",
            several=False,
            disabled=state.collection != UPLOAD,
        )
    if state.collection == UPLOAD and state.study:
        return state.study
    if state.example is None or state.example.key != state.collection:
        state.example = _example(state.collection).fork()
    return state.example


def _needs_columns(study: Study) -> bool:
    return study.columns is not None or any(COLUMNS_FLAG in cause for cause in study.failures.values())


def reject(store: SessionStore, study: Study, problem: str) -> None:
    """For a collection that could not be measured. If none of a new upload could be read, the last comes back."""
    state = store[CollectionState]
    unusable = study is state.study and study.failures and not study.read and not _needs_columns(study)
    if unusable and state.before_upload:
        state.before_upload.restore()
        state.before_upload = None
        _refuse(store, problem)
        st.rerun()


def ask_columns(state: CollectionState, study: Study) -> None:
    def take(typed: str) -> None:
        state.study = Study(study.source, parse_columns(typed), key=study.key)

    if _needs_columns(study):
        controls.field(
            st.text_input,
            "Which columns of the tables are the coordinates?",
            Tie("columns", ", ".join(map(str, study.columns or ())), take),
            placeholder="Names, or numbers from 0: east, north, up or 0-49",
        )


@cached
def _with_labels(collection: Collection, labels: dict[str, bytes]) -> Collection:
    return replace(collection, labels=labels_of(collection.names, labels))


def labelled(store: SessionStore, collection: Collection, study: Study) -> Collection:
    """With the uploaded labels, if there are any; and with a word on what could not be used."""
    state = store[CollectionState]
    if study is state.study:
        before, state.before_upload = state.before_upload, None
        if before and before.values["study"]:
            store.offer_undo("The new upload took the place of your last.", before)
        try:
            collection = _with_labels(collection, state.labels or {})
        except SeintError as error:
            text.notice(str(error), "error")
    if study.limit:
        text.notice(f"Only the first {study.limit:,} shapes were read. Upload them again to read them all.")
    for note in study.source.notes:
        text.small(note)
    if failures := collection.failures:
        with st.expander(
            f"Left out: {len(failures):,} that could not be used", len(failures) <= 3, icon=":material/error:"
        ):
            text.listing([f"{name}: {cause}" for name, cause in failures.items()])
    return collection
