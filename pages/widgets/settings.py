"""What the user has chosen. It lives in the session, follows them between pages, and fills the address."""

import functools
import threading
import time
from collections.abc import Callable, Collection
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st

from pages.widgets import live, own
from pages.widgets.collection import choices as collection
from pages.widgets.desks import MINUTES_KEPT
from pages.widgets.hilbert import choices as hilbert
from pages.widgets.lesson_text import BLIND_SPOTS, STEPS
from pages.widgets.morph import choices as morph
from pages.widgets.setting_kinds import Setting, choice, number, within
from pages.widgets.text import notice
from seint_core import gallery
from seint_core.backend import BACKENDS
from seint_core.comparison.roles import SCANS
from seint_core.explore.changes import CHANGES
from seint_core.explore.recipe import MOST_ATOMS, MOST_EDITABLE, MOST_REFERENCES, PRESETS, Edits
from seint_core.polar.options import REDUCTIONS, SIZES, Options

Value = TypeVar("Value")

# What a menu's setting holds while it shows the user's own files.
UPLOAD = "upload"
SAMPLE_COUNTS = (512, 1024, 2048, 4096, 8192)
REACHES = (0.25, 4.0)
POWERS = (0.25, 4.0)
MOST_SEED = 9999
_PUBLIC_A_SLOT = 6
_GONE = (
    "The uploads or drawings of this view are not here, so examples stand in for them. They never travel in a "
    f"link, and the server forgets them at most {MINUTES_KEPT} minutes after their tab is closed."
)
POSES = {"auto": "Best fit", "keep": "As they lie", "refine": "As they lie, polished"}
VIEWS = ("Deviation", "Overlaid", "Cross-section", "DcPTD", "PTD")


def _parse_turn(text: str) -> tuple[float, ...]:
    return tuple(
        within(part, -most, most) for part, most in zip(text.split(","), (180, 90, 180), strict=True)
    )


def _parse_edits(text: str) -> Edits:
    edits = {}
    for edit in text.split("~"):
        index, atoms = edit.split(":")
        edits[within(index, 1, 2 * MOST_REFERENCES, int) - 1] = parse_atoms(atoms)
    return tuple(sorted(edits.items()))


def parse_atoms(text: str) -> tuple[float, ...]:
    atoms = tuple(within(part, -100, 100) for part in text.replace(",", " ").split())
    if not 0 < len(atoms) <= MOST_EDITABLE:
        raise ValueError(text)
    return atoms


def _join(values: Collection[float]) -> str:
    return ",".join(f"{value:g}" for value in values)


SETTINGS = {
    # None until the user chooses, so that each page opens on its own example.
    "a": choice(None, gallery.NAMES),
    "b": choice(None, gallery.NAMES),
    "turn": Setting((50.0, -20.0, 25.0), _parse_turn, _join),
    "change": choice(None, CHANGES),
    "amount": number(50, 0, 100),
    "preset": choice("spheres", PRESETS),
    "count": number(32, 1, MOST_REFERENCES),
    "atoms": number(8, 1, MOST_ATOMS),
    "reach": number(2.0, *REACHES),
    "seed": number(0, 0, MOST_SEED),
    "edits": Setting(
        (), _parse_edits, lambda edits: "~".join(f"{i + 1}:{_join(atoms)}" for i, atoms in edits)
    ),
    "reference": number(None, 1, 2 * MOST_REFERENCES),
    "reduce": choice(Options.reduce, REDUCTIONS),
    "power": number(1.0, *POWERS),
    "size": choice(Options.size, SIZES),
    "samples": choice(Options.samples, SAMPLE_COUNTS),
    "backend": choice(Options.backend, BACKENDS),
    "view": choice(None, VIEWS),
    "pose": choice("auto", POSES),
    "scans": choice("auto", SCANS),
    "axis": choice("y", "xyz"),
    "tolerance": number(None, 0.0, 1e60),
    "step": number(1, 1, len(STEPS)),
    "space": choice("2-D", ("2-D", "3-D")),
    "outline": choice("cat", gallery.OUTLINES),
    "other": choice("fish", gallery.OUTLINES),
    "angle": number(70, 0, 360),
    "blind": choice("mirror", BLIND_SPOTS),
    **collection.SETTINGS,
    **hilbert.SETTINGS,
    **morph.SETTINGS,
}


def restore() -> None:
    """Fills a new session from its address, and from the desk that the address names."""
    desk, notices = own.take_desk(), []
    if "restored" not in st.session_state:
        values, rejected = {name: setting.default for name, setting in SETTINGS.items()}, []
        for name in filter(SETTINGS.__contains__, st.query_params):
            try:
                values[name] = SETTINGS[name].parse(st.query_params[name])
            except ValueError:
                rejected.append(f"{name}={st.query_params[name][:40]}")
        st.session_state.update(values | desk.settings, restored=True)
        if rejected:
            notices.append(
                f"This link has {', '.join(rejected)}, which is not allowed, so the default is used."
            )
        if own.PARAMETER in st.query_params and desk.bare:
            notices.append(_GONE)
    # The slot is always there: Streamlit would rebuild everything below an element that came and went.
    with st.container(key="link-notice"):
        for words in notices:
            notice(words)


def write_address(key: str) -> None:
    """Puts each setting that differs from its default into the address, or on the desk if no link can hold it."""
    state, desk = st.session_state, st.session_state["desk"]
    chosen = {name: value for name, setting in SETTINGS.items() if (value := state[name]) != setting.default}
    private = {name for name, value in chosen.items() if not _fits(SETTINGS[name], value)}
    if "preset" in private:
        private.add("edits")  # They belong to references from a file.
    desk.settings = {name: state[name] for name in private}
    query = {name: SETTINGS[name].write(value) for name, value in chosen.items() if name not in private}
    if not desk.bare:
        query[own.PARAMETER] = desk.name
    live.mount(
        "address",
        key,
        query="?" * bool(query) + urlencode(query, safe=",:~"),
        written=time.time(),
    )


def _fits(setting: Setting, value: Any) -> bool:
    try:
        setting.parse(setting.write(value))
    except ValueError:
        return False
    return True


def bound(name: str, then: Callable[[], None] | None = None) -> dict[str, Any]:
    """The arguments that tie a Streamlit widget to a setting. `then` runs after the user changes it.

    The widget has a key of its own: Streamlit resets a widget, and its key, on a change of page. The browser
    also forgets a widget that a run did not reach, as when the connection drops, so the value is then sent again.
    """
    state, key = st.session_state, f"{name}-widget"
    drawn = state.setdefault("widgets drawn", {})  # One entry: Streamlit walks all of them for every slider.
    page, run = drawn.get(key, (None, 0))
    if key not in state or state[key] != state[name] or page != state["page"] or run < state["run"] - 1:
        state[key] = state[name]
    drawn[key] = state["page"], state["run"]

    def adopt() -> None:
        state[name] = state[key]
        if then:
            then()

    return {"key": key, "on_change": adopt}


def remember(slot: str, key: object, compute: Callable[[], Value], *, public: bool = False) -> Value:
    """The result of `compute`, kept until `key` changes: one value a slot and a session.

    Args:
        public: Whether it comes from the gallery alone, and so may serve other sessions too.
    """
    memory = st.session_state.setdefault("remembered", {})
    if slot not in memory or memory[slot][0] != key:
        memory.pop(slot, None)
        lock, box = _public_boxes(slot)(key) if public else _box(key)
        with lock:  # A class that opens a page together waits for one result.
            if not box:
                box.append(compute())
        memory[slot] = key, box[0]
    return memory[slot][1]


def _box(key: object) -> tuple[threading.Lock, list[Any]]:
    return threading.Lock(), []


@functools.cache
def _public_boxes(slot: str) -> Callable[[Any], tuple[threading.Lock, list[Any]]]:
    """Each slot has its own few, so that quick results never push out slow ones."""
    return functools.lru_cache(_PUBLIC_A_SLOT)(_box)
