"""The reference editor, in the sidebar of every page that computes SEINT."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import live, own, text
from pages.widgets import reference_state as references
from pages.widgets.settings import MOST_SEED, POWERS, REACHES, SAMPLE_COUNTS, bound
from pages.widgets.sharing import drawn
from pages.widgets.uploads import Dropzone
from seint_core.backend import BACKENDS, gpu_problem
from seint_core.explore import Pair
from seint_core.explore.recipe import MOST_ATOMS, MOST_EDITABLE, MOST_REFERENCES, PRESETS
from seint_core.plots.references import atoms_over_radii, distance_by_reference
from seint_core.polar import reference_files
from seint_core.polar.options import REDUCTIONS, SIZES

_NAMES = {"max": "Max: SEINT", "mean": "Mean: ISEINT", "numpy": "CPU", "cupy": "GPU"}


def _switch(
    label: str, name: str, choices: tuple[str, ...], then: Callable[[], None] | None = None, **arguments: Any
) -> None:
    st.segmented_control(
        label,
        choices,
        required=True,
        format_func=lambda choice: _NAMES.get(choice, choice.capitalize()),
        width="stretch",
        **bound(name, then),
        **arguments,
    )


def check_backend() -> None:
    """Call before computing: asking for a GPU that is not there gives a message and the CPU."""
    if st.session_state["backend"] == "cupy" and (problem := gpu_problem()):
        st.session_state.update({"backend": "auto", "editor message": f"The GPU cannot be used: {problem}."})


def open_sidebar() -> None:
    """Before the page is worked out: a sidebar that came last would push it all aside."""
    with st.sidebar:
        st.header("References", anchor=False)
        text.small(
            "SEINT probes both shapes with each reference: a few radii, called its atoms. They are in units of a "
            "shape's root-mean-square (RMS) radius."
        )


def reference_editor(pair: Pair) -> None:
    with st.sidebar:
        from_file = (references.FROM_FILE,) if "references" in own.things() else ()
        _switch(
            "Preset",
            "preset",
            PRESETS + from_file,
            then=references.apply_preset,
            label_visibility="collapsed",
        )
        with st.container(key="editor-message"):
            if message := st.session_state.pop("editor message", None):
                text.notice(message)
        _figures(pair)
        with st.expander("Count, atoms, reach and seed"):
            _recipe_controls()
        with st.expander("How the distance is computed"):
            _option_controls()
        with st.expander("Save and load"):
            _files()


def _figures(pair: Pair) -> None:
    index = references.selected(pair)
    atoms, movable = references.recipe().rows[index], references.editable(index)
    live.show(
        drawn("atoms", partial(atoms_over_radii, movable=movable), pair, atoms),
        "atoms",
        "The selected reference's atoms over both shapes' radii",
        listener=references.atom_gestures(index),
    )
    text.small(
        "Drag an atom. Click to add one; double-click to remove it."
        if movable
        else f"References of up to {MOST_EDITABLE} atoms can be edited by hand."
    )
    st.session_state["typed-atoms"] = (
        ", ".join(f"{atom:.4g}" for atom in atoms) if movable else f"{len(atoms):,} atoms"
    )
    st.text_input(
        f"Atoms of reference {index + 1}",
        key="typed-atoms",
        disabled=not movable,
        on_change=lambda: references.type_atoms(index, st.session_state["typed-atoms"]),
    )
    live.show(
        drawn("bars", distance_by_reference, pair, index),
        "distance-by-reference",
        "The distance under each reference; click one to select it",
        listener=references.select_bar,
    )
    st.button(
        "Find the most telling reference", on_click=references.add_most_telling, args=(pair,), width="stretch"
    )


def _recipe_controls() -> None:
    preset = st.session_state["preset"]
    fixed, afresh = preset == references.FROM_FILE, references.start_afresh
    st.slider("References", 1, MOST_REFERENCES, disabled=fixed, **bound("count", afresh))
    st.number_input(
        "Atoms in each",
        1,
        MOST_ATOMS,
        disabled=preset != "random",
        help="Spheres have one atom each. The paper's recipe has one for every point.",
        **bound("atoms", afresh),
    )
    st.slider(
        "Reach (RMS radii)",
        *REACHES,
        step=0.05,
        disabled=fixed,
        help="How far out the atoms are spread.",
        **bound("reach", afresh),
    )
    st.number_input("Seed", 0, MOST_SEED, disabled=fixed or preset == "spheres", **bound("seed", afresh))
    st.button("Undo my edits", on_click=afresh, disabled=not st.session_state["edits"], width="stretch")


def _option_controls() -> None:
    _switch(
        "Over the references", "reduce", REDUCTIONS, help="The largest distance, or the root mean square."
    )
    st.slider(
        "Power",
        *POWERS,
        step=0.25,
        help="The exponent of distances within a shape. 2 is the paper's fast algorithm, and sees less.",
        **bound("power"),
    )
    _switch("Size", "size", SIZES, help="Whether a larger copy counts as a different shape.")
    st.select_slider(
        "Points a shape", SAMPLE_COUNTS, help="More points, less sampling noise.", **bound("samples")
    )
    _switch("Backend", "backend", BACKENDS, help="Auto uses a GPU where there is one and the job is large.")


def _files() -> None:
    rows = references.recipe().rows
    with st.container(horizontal=True, wrap=False, gap="xsmall", key="picker-references"):
        st.download_button(
            "Save",
            lambda: reference_files.dumps(rows),
            "references.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
            width="stretch",
        )
        Dropzone("references", references.load_file, several=False).show("Upload saved references", width=120)
