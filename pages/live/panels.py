"""Figures, values and sliders. Given a function in place of its content, a panel follows every gesture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import plotly.graph_objects as go
from plotly.io import to_json

from pages.live.gestures import Gesture, Listener
from pages.live.mounting import mount
from pages.session.cache import remember
from pages.session.state import Tie


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure as the browser needs it."""

    json: str
    height: int
    spatial: bool

    @classmethod
    def of(cls, figure: "go.Figure | Drawing") -> "Drawing":
        if isinstance(figure, Drawing):
            return figure
        plain = figure.to_dict()
        return cls(to_json(plain, validate=False), plain["layout"]["height"], "scene" in plain["layout"])


Drawable: TypeAlias = go.Figure | Drawing


def drawn(plot: Callable[..., go.Figure], *arguments: Any, **keywords: Any) -> Drawing:
    """That figure, from the cache."""
    return remember(("drawing", plot, arguments, keywords), lambda: Drawing.of(plot(*arguments, **keywords)))


def all_drawn(plot: Callable[..., Sequence[go.Figure]], *arguments: Any, **keywords: Any) -> list[Drawing]:
    key = "drawings", plot, arguments, keywords
    return remember(key, lambda: list(map(Drawing.of, plot(*arguments, **keywords))))


def figure(
    content: Drawable | Callable[[], Drawable],
    name: str,
    label: str,
    *,
    listener: Listener | None = None,
    movable: bool = True,
    prompt: str | None = None,
    posed: Literal["still", "turn"] | None = None,
    group: str | None = None,
    focus: dict[str, Any] | None = None,
) -> None:
    """Shows a figure in place of the last one of that `name`, which is also its picture's file name.

    Args:
        label: What a screen reader says.
        listener: Hears gestures; see js/handles.js.
        movable: Whether its handles can be dragged, or only picked.
        prompt: Makes a drag draw a stroke, and invites that in these words.
        posed: For a 3-D view whose camera the user does not move: "turn" follows the pose control.
        group: 3-D views of one group share their camera.
        focus: A Plotly camera to fly to.
    """
    draw = content if callable(content) else None
    drawing = Drawing.of(content() if callable(content) else content)
    mount(
        "figure",
        f"{name}-{drawing.spatial}-{posed}-{group}",  # These are fixed when the browser's half is made.
        listener,
        content=drawing.json,
        refresh=(lambda: Drawing.of(draw()).json) if draw else None,
        height=drawing.height,
        spatial=drawing.spatial,
        name=name,
        label=label,
        gestures=listener is not None,
        movable=movable,
        prompt=prompt,
        posed=posed,
        group=group,
        focus=focus,
    )


def html(name: str, write: Callable[[], str], *, width: int | None = None) -> None:
    """`write` must escape any text of the user's."""
    mount("text", name, content=write(), refresh=write, width=width)


def slider(
    label: str,
    tied: Tie,
    values: Sequence[float],
    write: Callable[[float], str],
    *,
    disabled: bool = False,
    width: int | None = None,
) -> None:
    """It shows the nearest of `values`, and chooses each one that it is dragged past."""

    def hear(gesture: Gesture) -> None:
        tied.choose(values[min(gesture.index, len(values) - 1)])

    index = min(range(len(values)), key=lambda step: abs(values[step] - tied.value))
    labels = list(map(write, values))
    mount("slider", tied.name, hear, width=width, label=label, labels=labels, index=index, disabled=disabled)
