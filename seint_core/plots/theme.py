"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import html
from typing import Any, TypeAlias

import plotly.graph_objects as go

Trace: TypeAlias = dict[str, Any]

COLOUR_A = "#2f8fd4"
COLOUR_B = "#e69f00"
COLOUR_REFERENCE = "#cc79a7"
COLOUR_SEINT = "#009e73"
COLOUR_PLAIN = "#8fa3b8"
COLOUR_MUTED = "#8a919c"
# Viridis without its darkest end, which would vanish on a dark page.
_VIRIDIS = ["#46337e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725"]
SEQUENTIAL = tuple((step / 6, colour) for step, colour in enumerate(_VIRIDIS))
# Blue is inward and red outward. The middle is grey, not white, so it shows on any background.
DIVERGING = [[0, "#2166ac"], [0.3, "#79aed2"], [0.5, "#d4d6d9"], [0.7, "#e8906f"], [1, "#b2182b"]]

DISTANCE_STYLES = {
    "SEINT": {"color": COLOUR_SEINT, "width": 3},
    "ISEINT": {"color": COLOUR_SEINT, "width": 2, "dash": "dash"},
    "Wasserstein": {"color": "#d55e00", "width": 2},
    "Sliced Wasserstein": {"color": "#9a7fd1", "width": 2, "dash": "dash"},
    "Chamfer": {"color": COLOUR_MUTED, "width": 2, "dash": "dot"},
}

_GRID = "rgba(138, 145, 156, 0.2)"


def plain(text: str) -> str:
    """A user's text for a Plotly label, which would otherwise read it as HTML or TeX."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def shortened(name: str, most: int = 60) -> str:
    """The end of a path says more than its start."""
    return name if len(name) <= most else "…" + name[1 - most :]


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red}, {green}, {blue}, {opacity})"


def pin(text: str, colour: str = "#b84f00", ink: str = "white") -> dict[str, Any]:
    """An annotation, less its place, that points at something too small to find."""
    look = {"ax": 22, "ay": -34, "arrowhead": 0, "standoff": 5, "arrowwidth": 1.5, "borderpad": 3}
    return look | {
        "text": f" {text} ",
        "arrowcolor": colour,
        "bgcolor": colour,
        "font": {"color": ink, "size": 13},
    }


def assemble(traces: list, layout: dict[str, Any]) -> go.Figure:
    """A transparent figure, which sits well on a light or a dark page."""
    clear = {"template": {}, "paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)"}
    # Validation would cost more than the distance itself on every answer of a drag; tests do it instead.
    return go.Figure({"data": traces, "layout": clear | layout}, _validate=False)


def figure(
    traces: list,
    x_title: str,
    y_title: str,
    *,
    height: int = 260,
    x_axis: dict[str, Any] | None = None,
    y_axis: dict[str, Any] | None = None,
    legend: dict[str, Any] | None = None,
    margin: dict[str, Any] | None = None,
    **layout: Any,
) -> go.Figure:
    """A 2-D figure with labelled axes. `layout` is added as it is, which is far quicker than `update_layout`."""
    axis = {
        "gridcolor": _GRID,
        "linecolor": _GRID,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "e",
    }
    return assemble(
        traces,
        {
            "height": height,
            "margin": {"l": 48, "r": 8, "t": 26, "b": 40} | (margin or {}),
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
            | (legend or {}),
            "xaxis": axis | {"title": {"text": x_title, "standoff": 6}, "showgrid": False} | (x_axis or {}),
            "yaxis": axis | {"title": {"text": y_title, "standoff": 6}} | (y_axis or {}),
        }
        | layout,
    )
