"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import html

import plotly.graph_objects as go

COLOUR_A = "#2f8fd4"
COLOUR_B = "#e69f00"
COLOUR_REFERENCE = "#cc79a7"
COLOUR_SEINT = "#009e73"
COLOUR_MUTED = "#8a919c"
SEQUENTIAL = "Viridis"
# Blue is inward and red outward. The middle is grey, not white, so it shows on any background.
DIVERGING = [[0, "#2166ac"], [0.3, "#79aed2"], [0.5, "#d4d6d9"], [0.7, "#e8906f"], [1, "#b2182b"]]

_GRID = "rgba(138, 145, 156, 0.2)"


def plain(text: str) -> str:
    """A user's text for a Plotly label, which would otherwise read it as HTML or TeX."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def figure(traces: list, x_title: str, y_title: str, *, height: int = 260) -> go.Figure:
    """A 2-D figure with labelled axes that sits well on a light or a dark page."""
    axis = {"gridcolor": _GRID, "linecolor": _GRID, "zeroline": False, "automargin": True}
    return go.Figure(
        traces,
        {
            "template": "none",
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "xaxis": axis | {"title": {"text": x_title, "standoff": 8}, "showgrid": False},
            "yaxis": axis | {"title": {"text": y_title, "standoff": 8}},
        },
    )
