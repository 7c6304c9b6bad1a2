"""The pages, and what happens around each."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.collection import page as collection
from pages.collection.state import CollectionState
from pages.compare import page as compare
from pages.compare.state import CompareState
from pages.hilbert import page as hilbert
from pages.hilbert.state import HilbertState
from pages.invariance import page as invariance
from pages.invariance.state import InvarianceState
from pages.learn import page as learn
from pages.learn.state import LearnState
from pages.live.mounting import linked_run
from pages.morph import page as morph
from pages.morph.state import MorphState
from pages.session.connection import connect
from pages.session.store import SessionStore
from pages.widgets import text
from pages.widgets.notices import show_notices
from pages.widgets.outlines import OutlineState
from pages.widgets.reference_editor import open_sidebar
from pages.widgets.reference_state import ReferenceState, make_usable
from pages.widgets.shape_state import ShapeState

# In the order of the address.
STATES = (
    ShapeState,
    InvarianceState,
    ReferenceState,
    CompareState,
    LearnState,
    OutlineState,
    CollectionState,
    HilbertState,
    MorphState,
)
PAGES: dict[str, tuple[Callable[[SessionStore], None], str]] = {
    "invariance": (invariance.show, "3d_rotation"),
    "learn": (learn.show, "school"),
    "compare": (compare.show, "compare"),
    "collection": (collection.show, "scatter_plot"),
    "hilbert": (hilbert.show, "blur_on"),
    "morph": (morph.show, "animation"),
}


def navigate() -> None:
    st.session_state["pages"] = pages = {
        name: st.Page(
            partial(run_page, name),
            title=name.capitalize(),
            icon=f":material/{icon}:",
            url_path=name,
            default=name == "invariance",
        )
        for name, (_, icon) in PAGES.items()
    }
    st.navigation(list(pages.values()), position="top").run()


def run_page(name: str) -> None:
    if name != "hilbert":
        open_sidebar()
    store = connect(STATES)
    with linked_run(store):
        tray = st.container(key="notices")
        make_usable(store)
        with text.explained_errors():
            PAGES[name][0](store)
        with tray:
            show_notices(store)
