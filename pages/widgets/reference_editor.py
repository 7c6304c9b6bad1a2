"""The reference editor, in the sidebar of every page that computes SEINT."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.live import panels
from pages.live.gestures import Gesture
from pages.live.panels import drawn
from pages.session.state import Tie, tie
from pages.session.store import SessionStore
from pages.widgets import controls, text
from pages.widgets import reference_state as references
from pages.widgets.files import download_button, upload_button
from pages.widgets.pair import Pair
from pages.widgets.recipe import MAX_ATOMS, MAX_EDITABLE, MAX_REFERENCES, PRESETS
from pages.widgets.reference_figures import atoms_over_radii, distance_by_reference
from pages.widgets.reference_state import FROM_FILE, MAX_SEED, POWERS, REACHES, SAMPLE_COUNTS, ReferenceState
from seint_core.backend import BACKENDS
from seint_core.polar.options import REDUCTIONS, SIZES

_NAMES = {"max": "Max: SEINT", "mean": "Mean: ISEINT", "numpy": "CPU", "cupy": "GPU"}


def open_sidebar() -> None:
    """Before the page is worked out: a sidebar that came last would push it all aside."""
    with st.sidebar:
        st.header("References", anchor=False)
        text.small(
            "SEINT probes both shapes with each reference: a few radii, called its atoms. They are in units of a "
            "shape's root-mean-square (RMS) radius."
        )


def reference_editor(store: SessionStore, pair: Callable[[], Pair]) -> None:
    """`pair` gives the shapes on show under the references as they then are."""
    state = store[ReferenceState]
    with st.sidebar:
        presets = PRESETS + ((FROM_FILE,) if state.loaded else ())
        _switch(
            "Preset", presets, tie(state, "preset", partial(references.apply_preset, store)), labelled=False
        )
        _figures(store, pair)
        with st.expander("Count, atoms, reach and seed"):
            _recipe_controls(store)
        with st.expander("How the distance is computed"):
            _option_controls(store)
        with st.expander("Save and load"), st.container(horizontal=True, wrap=False, gap="xsmall"):
            download_button(store, "Save", "references.json", state.saved)
            load = partial(references.load_file, store)
            upload_button(store, references.TOPIC, "Upload a references file", load, several=False, width=120)


def _switch(label: str, choices: tuple[str, ...], tied: Tie, **look: Any) -> None:
    look |= {"format_func": lambda choice: _NAMES.get(choice, choice.capitalize()), "width": "stretch"}
    controls.switch(label, choices, tied, **look)


def _figures(store: SessionStore, pair: Callable[[], Pair]) -> None:
    state = store[ReferenceState]
    index = state.selected(pair())
    atoms, movable = state.recipe.rows[index], state.editable(index)

    def select_bar(gesture: Gesture) -> None:
        if gesture.kind == "click":
            state.reference = min(max(round(gesture.place[0]), 1), len(state.recipe.rows))

    panels.figure(
        lambda: drawn(atoms_over_radii, pair(), state.recipe.rows[index], movable=movable),
        "atoms",
        "The selected reference's atoms over both shapes' radii",
        listener=references.atom_listener(store, index),
    )
    text.small(
        "Drag an atom. Click to add one; double-click to remove it."
        if movable
        else f"References of up to {MAX_EDITABLE} atoms can be edited by hand."
    )
    written = ", ".join(f"{round(atom, 4):.7g}" for atom in atoms) if movable else f"{len(atoms):,} atoms"
    typed = Tie("typed-atoms", written, partial(references.type_atoms, store, index))
    controls.field(st.text_input, f"Atoms of reference {index + 1}", typed, disabled=not movable)
    panels.figure(
        lambda: drawn(distance_by_reference, pair(), index),
        "distance-by-reference",
        "The distance under each reference; click one to select it",
        listener=select_bar,
    )
    st.button(
        "Find the most telling reference",
        on_click=lambda: references.add_most_telling(store, pair()),
        width="stretch",
    )


def _recipe_controls(store: SessionStore) -> None:
    state = store[ReferenceState]
    fixed = state.preset == FROM_FILE

    def afresh(name: str) -> Tie:
        return tie(state, name, lambda value: references.start_afresh(store, **{name: value}))

    controls.field(
        st.slider, "References", afresh("count"), min_value=1, max_value=MAX_REFERENCES, disabled=fixed
    )
    controls.field(
        st.number_input,
        "Atoms in each",
        afresh("atoms"),
        min_value=1,
        max_value=MAX_ATOMS,
        disabled=state.preset != "random",
        help="Spheres have one atom each. The paper's recipe has one for every point.",
    )
    controls.field(
        st.slider,
        "Reach (RMS radii)",
        afresh("reach"),
        min_value=REACHES[0],
        max_value=REACHES[1],
        step=0.05,
        disabled=fixed,
        help="How far out the atoms are spread.",
    )
    seeded = state.preset in ("random", "paper")
    controls.field(
        st.number_input, "Seed", afresh("seed"), min_value=0, max_value=MAX_SEED, disabled=not seeded
    )
    st.button(
        "Drop my edits",
        on_click=references.start_afresh,
        args=(store,),
        disabled=not state.edits,
        width="stretch",
    )


def _option_controls(store: SessionStore) -> None:
    state = store[ReferenceState]
    _switch(
        "Over the references",
        REDUCTIONS,
        tie(state, "reduce"),
        help="The largest distance, or the root mean square.",
    )
    controls.field(
        st.slider,
        "Power",
        tie(state, "power"),
        min_value=POWERS[0],
        max_value=POWERS[1],
        step=0.25,
        help="The exponent of distances within a shape. 2 is the paper's fast algorithm, and sees less.",
    )
    _switch("Size", SIZES, tie(state, "size"), help="Whether a larger copy counts as a different shape.")
    controls.field(
        st.select_slider,
        "Points a shape",
        tie(state, "samples", partial(references.set_samples, store)),
        options=SAMPLE_COUNTS,
        help="More points, less sampling noise.",
    )
    _switch(
        "Backend",
        BACKENDS,
        tie(state, "backend"),
        help="Auto uses a GPU where there is one and the job is large.",
    )
