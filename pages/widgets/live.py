"""Figures and sliders that answer while the mouse is down. Their browser halves are in js/."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import plotly.graph_objects as go
import streamlit as st
from plotly.io import to_json

from pages.widgets.routes import prefix

Event: TypeAlias = dict[str, Any]
Listener: TypeAlias = Callable[[Event], None]

# Streamlit resends a component's script with every update, so this one only points at the real one.
_SCRIPT = """
export default function (component) {
  const loading = import(location.origin + %s);
  loading.then((module) => module.mount(component));
  return () => loading.then((module) => module.unmount(component.parentElement));
}"""


@functools.cache
def _component() -> Callable[..., Any]:
    script = _SCRIPT % json.dumps(f"{prefix()}/js/mount.js")
    return st.components.v2.component("studio", js=script, isolate_styles=False)


def mount(
    kind: str, name: str, listener: Listener | None = None, /, *, height: int | None = None, **data: Any
) -> None:
    """Shows a browser widget. `listener` hears each of its events once, before the page runs again.

    Its place has the class `st-key-<kind>-<name>`, and its `height`, before its script has loaded.
    """
    key, answered = f"{kind}-{name}", st.session_state.setdefault("answered", {})

    def hear() -> None:
        event = st.session_state[key].get("event")
        if event and event["id"] != answered.get(key):
            answered[key] = event["id"]
            if listener:
                listener(event)

    data |= {"kind": kind, "answered": answered.get(key)}
    _component()(key=key, data=data, height=height or "content", on_event_change=hear)


@dataclass(frozen=True)
class Drawing:
    """A figure as the browser needs it. Keep one to show a large figure again at no cost."""

    json: str
    height: int
    spatial: bool

    @classmethod
    def of(cls, figure: go.Figure) -> "Drawing":
        plain = figure.to_dict()
        return cls(to_json(plain, validate=False), plain["layout"]["height"], "scene" in plain["layout"])


def show(
    figure: go.Figure | Drawing,
    name: str,
    label: str,
    *,
    listener: Listener | None = None,
    sketching: bool = False,
    posed: Literal["still", "turn"] | None = None,
    group: str | None = None,
    focus: dict[str, Any] | None = None,
) -> None:
    """Shows a figure in place of the last one of that `name`, which is also its picture's file name.

    Args:
        label: What a screen reader says.
        listener: Hears gestures; see js/handles.js.
        sketching: Whether a drag draws a stroke.
        posed: For a 3-D view whose camera the user does not move: "turn" follows the pose control.
        group: 3-D views of one group share their camera.
        focus: A Plotly camera to fly to.
    """
    drawing = figure if isinstance(figure, Drawing) else Drawing.of(figure)
    mount(
        "figure",
        f"{name}-{drawing.spatial}-{posed}-{group}",  # These are fixed when the browser's half is made.
        listener,
        figure=drawing.json,
        height=drawing.height,
        spatial=drawing.spatial,
        name=name,
        label=label,
        gestures=listener is not None,
        sketching=sketching,
        posed=posed,
        group=group,
        focus=focus,
    )


def side_by_side(drawings: Sequence[Drawing], label: str, **arguments: Any) -> None:
    """A and B in 3-D, or one view of both."""
    names = ["shape-a", "shape-b"] if len(drawings) == 2 else ["both-shapes"]
    for column, name, drawing in zip(st.columns(len(drawings)), names, drawings, strict=True):
        with column:
            show(drawing, name, f"{name.replace('-', ' ')}, {label}", **arguments)


def steps(
    label: str,
    setting: str,
    values: Sequence[float],
    write: Callable[[float], str],
    *,
    disabled: bool = False,
) -> float:
    """The number under `setting`, which a drag sets to one of `values`. `held(setting)` says if it is held."""

    def hear(event: Event) -> None:
        st.session_state[setting] = values[min(max(int(event["index"]), 0), len(values) - 1)]
        st.session_state[f"{setting} held"] = event["passing"]

    value, labels = st.session_state[setting], list(map(write, values))
    index = min(range(len(values)), key=lambda step: abs(values[step] - value))
    mount("slider", setting, hear, label=label, labels=labels, index=index, disabled=disabled)
    return value


def slider(label: str, setting: str, most: int, suffix: str, *, disabled: bool = False) -> float:
    """In whole steps from 0 to `most`."""
    return steps(label, setting, range(most + 1), lambda value: f"{value}{suffix}", disabled=disabled)


def held(setting: str) -> bool:
    return st.session_state.get(f"{setting} held", False)
