"""The references and options that the user has set, and the ways they change."""

from collections.abc import Callable

import streamlit as st

from pages.widgets import own, text
from pages.widgets.live import Event
from pages.widgets.settings import parse_atoms
from pages.widgets.sharing import shared
from seint_core import OptionError
from seint_core.explore import Pair
from seint_core.explore.recipe import MOST_ATOMS, MOST_EDITABLE, MOST_REFERENCES, Atoms, Recipe
from seint_core.polar import Options, reference_files

FROM_FILE = "file"

_PRESET_SETTINGS: dict[str, dict[str, object]] = {
    "spheres": {"count": 32, "reach": 2.0, "power": 1.0, "size": "keep"},
    "random": {"count": 50, "reach": 1.25},
    "paper": {"count": 50, "reach": 1.25, "power": 2.0, "size": "ignore"},
}


def recipe() -> Recipe:
    state = st.session_state
    atoms = state["samples"] if state["preset"] == "paper" else state["atoms"]
    loaded = own.things()["references"] if state["preset"] == FROM_FILE else ()
    return shared(
        "recipe",
        Recipe,
        state["preset"],
        state["count"],
        atoms,
        state["reach"],
        state["seed"],
        state["edits"],
        loaded,
    )


def options() -> Options:
    """Falls back, with a message in the editor, where a link's edits or the GPU cannot be used."""
    state = st.session_state
    try:
        references = recipe().references
    except OptionError as error:
        state["edits"], state["editor message"] = (), f"The edits were dropped: {error}"
        references = recipe().references
    return Options(
        references=references, **{name: state[name] for name in ("power", "reduce", "size", "backend")}
    )


def selected(pair: Pair) -> int:
    """The reference on show: the user's choice, or else the least favourable, or else the middle one."""
    count, chosen = pair.options.references.count, st.session_state["reference"]
    if chosen is not None and chosen <= count:
        return chosen - 1
    return count // 2 if pair.least_favourable is None else pair.least_favourable


def editable(index: int) -> bool:
    return len(recipe().rows[index]) <= MOST_EDITABLE


def start_afresh() -> None:
    st.session_state.update(edits=(), reference=None)


def apply_preset() -> None:
    st.session_state.update(_PRESET_SETTINGS.get(st.session_state["preset"], {}))
    start_afresh()


def set_atoms(index: int, atoms: Atoms) -> None:
    try:
        st.session_state.update(edits=recipe().with_row(index, atoms).edits, reference=index + 1)
    except OptionError as error:
        st.session_state["editor message"] = str(error)


def type_atoms(index: int, typed: str) -> None:
    try:
        set_atoms(index, parse_atoms(typed))
    except ValueError:
        st.session_state["editor message"] = f"Type 1 to {MOST_EDITABLE} positions, such as 0.5, 1.25."


def atom_gestures(index: int) -> Callable[[Event], None]:
    """Hears a figure in which that reference's atoms are handles."""

    def hear(event: Event) -> None:
        if event["gesture"] == "pick" or not editable(index):
            return
        atoms = list(recipe().rows[index])
        span = slice(event.get("index", len(atoms)), event.get("index", len(atoms)) + 1)
        if event["gesture"] in ("move", "click"):
            atoms[span] = [max(0.0, event["x"])]
        elif event["gesture"] == "remove":
            del atoms[span]
        set_atoms(index, tuple(atoms))

    return hear


def select_bar(event: Event) -> None:
    st.session_state["reference"] = min(max(round(event.get("x", 1)), 1), len(recipe().rows))


def add_most_telling(pair: Pair) -> None:
    """Searches from the least favourable reference and adds the result, so no other is lost."""
    state, rows = st.session_state, recipe().rows
    if (worst := pair.least_favourable) is None:
        state["editor message"] = (
            "These shapes are within the noise of each other, so a search would only find noise."
        )
    elif found := pair.more_telling(rows[worst]):
        atoms, gain = found
        state["editor message"] = (
            f"Reference {len(rows) + 1} sets the shapes {text.percent(gain)} further apart."
        )
        set_atoms(len(rows), atoms)
    else:
        state["editor message"] = f"No reference of this size does better than number {worst + 1}."


def load_file(files: dict[str, bytes]) -> None:
    [(name, data)] = files.items()
    try:
        rows = reference_files.loads(data, name)
        if len(rows) > 2 * MOST_REFERENCES or max(map(len, rows)) > MOST_ATOMS:
            raise OptionError(
                f"{name}: the editor holds {2 * MOST_REFERENCES} references of {MOST_ATOMS:,} atoms."
            )
    except OptionError as error:
        st.session_state["editor message"] = str(error)
        return
    own.things()["references"], st.session_state["preset"] = tuple(rows), FROM_FILE
    start_afresh()
