"""Choosing a collection: an example, or the user's own files."""

from dataclasses import dataclass, field, replace

import streamlit as st

from pages.widgets import own, text
from pages.widgets.collection.choices import EXAMPLES
from pages.widgets.settings import UPLOAD, bound, remember
from pages.widgets.uploads import Dropzone
from seint_core import SeintError
from seint_core.collection.reading.catalogue import catalogue
from seint_core.collection.reading.labels import labels_of
from seint_core.collection.reading.survey import find_labels
from seint_core.collection.result import Collection
from seint_core.explore.study import Study
from seint_core.formats.records import COLUMNS_FLAG, parse_columns
from seint_core.polar import Options
from seint_core.shapes.gallery.collections import families, turned_gallop

# Past this many shapes a matrix of SEINT distances takes minutes, so an upload opens on likeness.
_MANY = 1500


@dataclass
class Shelf:
    """What the user has uploaded. Files that cannot be used leave the last good ones in place."""

    study: Study | None = None
    labels: dict[str, bytes] = field(default_factory=dict)
    problem: str = ""
    _before: tuple[Study | None, dict[str, bytes], str] | None = None

    def __bool__(self) -> bool:
        return self.study is not None

    def __copy__(self) -> "Shelf":
        """For a second tab. It reads the files itself, since a stop in one tab must not cut the other short."""
        study = self.study and Study(self.study.source, self.study.columns, self.study.limit)
        return Shelf(study, self.labels)

    def take_shapes(self, files: dict[str, bytes]) -> None:
        folders = {name[: name.find("/") + 1] for name in files}
        if len(folders) == 1:  # A browser starts every name with the folder that was chosen.
            files = {name.removeprefix(*folders): data for name, data in files.items()}
        try:
            found = catalogue(files)
            labels = find_labels(found)
        except SeintError as error:
            self.problem = str(error)
            return
        self._before = self.study, self.labels, st.session_state["collection"]
        self.study, self.labels, self.problem = Study(found), labels, ""
        st.session_state["collection"] = UPLOAD
        if len(found.members) > _MANY:
            st.session_state["distance"] = "likeness"

    def take_labels(self, files: dict[str, bytes]) -> None:
        self.labels, self.problem = files, ""

    def take_columns(self) -> None:
        if self.study:
            self.study = Study(self.study.source, parse_columns(st.session_state["collection-columns"]))

    def keep(self) -> None:
        self._before = None

    def give_up(self, problem: str) -> bool:
        """Goes back to what was there before a new upload, if it can."""
        if self._before is None:
            return False
        self.study, self.labels, st.session_state["collection"] = self._before
        self.problem, self._before = problem, None
        return True


@st.cache_resource(show_spinner=False)
def _example(name: str) -> Study:
    """Measured with the defaults once, for all sessions."""
    study = Study(catalogue({"gallop": turned_gallop, "families": families}[name]()))
    study.measured("seint", Options(), lambda _: lambda *_: None)
    return study


def _shelf() -> Shelf:
    return own.things().setdefault("shelf", Shelf())


def pick_collection() -> Study:
    shelf = _shelf()
    # The browser sends an option's words, so they must not change with the upload.
    titles = ({UPLOAD: "Your shapes"} if shelf.study else {}) | EXAMPLES
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="picker-collection"):
        st.selectbox(
            "Collection",
            titles,
            format_func=titles.__getitem__,
            **bound("collection", lambda: setattr(shelf, "problem", "")),
        )
        Dropzone("folder", shelf.take_shapes).show("Upload a folder of shapes", folder=True)
        Dropzone("files", shelf.take_shapes).show("Upload several shapes, a ZIP or a file of frames")
        Dropzone("labels", shelf.take_labels, several=False).show(
            "Upload a table of names and labels", disabled=st.session_state["collection"] != UPLOAD
        )
    if (chosen := st.session_state["collection"]) == UPLOAD and shelf.study:
        return shelf.study
    return remember("example study", chosen, lambda: _example(chosen).fork())


def show_problem() -> None:
    if problem := _shelf().problem:
        text.notice(problem, "error")


def _needs_columns(study: Study) -> bool:
    return study.columns is not None or any(COLUMNS_FLAG in cause for cause in study.failures.values())


def reject(study: Study, problem: str) -> None:
    """For a collection that could not be measured. If none of a new upload could be read, the last comes back."""
    unusable = study is _shelf().study and study.failures and not study.read and not _needs_columns(study)
    if unusable and _shelf().give_up(problem):
        st.rerun()


def ask_columns(study: Study) -> None:
    if _needs_columns(study):
        st.text_input(
            "Which columns of the tables are the coordinates?",
            placeholder="Names, or numbers from 0: east, north, up or 0-49",
            key="collection-columns",
            on_change=_shelf().take_columns,
        )


def labelled(collection: Collection, study: Study) -> Collection:
    """With the uploaded labels, if there are any; and with a word on what could not be used."""
    shelf = _shelf()
    if study is shelf.study:
        shelf.keep()
        try:
            collection = remember(
                "labelled",
                (collection, shelf.labels),
                lambda: replace(collection, labels=labels_of(collection.names, shelf.labels)),
            )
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
