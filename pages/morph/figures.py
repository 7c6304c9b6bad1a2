"""Flows, and their losses. A figure shows the last step; its `meta.film` lets the app play all of them."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from pages.morph.flows import Flow
from pages.widgets.traces import packed
from seint_core.plots.theme import (
    COLOUR_A,
    COLOUR_B,
    COLOUR_MUTED,
    DISTANCE_STYLES,
    Trace,
    assemble,
    figure,
    tint,
)

HEIGHT = 360
# A logarithmic axis has no zero, so smaller losses are drawn here.
MIN_LOSS = 1e-12
_TRAIL_EVERY = 6


def stage(flow: Flow, target: np.ndarray, reach: float, *, overlay: bool = False) -> go.Figure:
    """The outline, the paths of some of its points, and the target; with `overlay`, also laid on the result."""
    traces = [_line(_closed(target), COLOUR_B, 2) | _filled(COLOUR_B, 0.14)]
    if overlay:
        traces.append(_line(_closed(flow.overlay), COLOUR_B, 1.5, "dot"))
    trails = _film(flow.path[:, ::_TRAIL_EVERY], trail=True)
    traces.append(trails | {"mode": "lines", "line": {"color": tint(COLOUR_MUTED, 0.55), "width": 1}})
    look = {"mode": "lines+markers", "line": {"color": COLOUR_A, "width": 1.5}, "marker": {"size": 4}}
    traces.append(_film(_closed(flow.path)) | look | _filled(COLOUR_A, 0.16))
    axis = {"range": [-1.04 * reach, 1.04 * reach], "visible": False, "constrain": "domain"}
    layout = {"height": HEIGHT, "margin": dict.fromkeys("lrtb", 0), "showlegend": False}
    return assemble(traces, layout | {"xaxis": axis, "yaxis": axis | {"scaleanchor": "x"}})


def loss_curves(flows: Mapping[str, Flow]) -> go.Figure:
    """Each flow's own loss at every step. The names are those of DISTANCE_STYLES."""
    traces: list[Trace] = []
    curves = {name: np.maximum(flow.losses, MIN_LOSS) for name, flow in flows.items()}
    for name, losses in curves.items():
        style, points = DISTANCE_STYLES[name], np.column_stack([np.arange(len(losses)), losses])
        faint = _line(points, tint(str(style["color"]), 0.25), 1.5) | {"showlegend": False}
        drawn = _film(points[:, None], trail=True) | {"mode": "lines", "line": style}
        head = _film(points[:, None]) | {"mode": "markers", "marker": {"color": style["color"], "size": 9}}
        traces += [faint, drawn | {"name": name, "showlegend": True}, head | {"cliponaxis": False}]
    decades = np.log10(np.concatenate(list(curves.values())))
    return figure(
        traces,
        "step",
        "loss" + f" (none drawn below {MIN_LOSS:g})" * any(c.min() == MIN_LOSS for c in curves.values()),
        height=HEIGHT,
        x_axis={"range": [0, max(map(len, curves.values())) + 2]},
        y_axis={
            "type": "log",
            "dtick": 2,
            "range": [np.floor(decades.min() - 0.1), np.ceil(decades.max())],
        },
    )


def _closed(points: np.ndarray) -> np.ndarray:
    return np.concatenate([points, points[..., :1, :]], axis=-2)


def _filled(colour: str, opacity: float) -> Trace:
    return {"fill": "toself", "fillcolor": tint(colour, opacity)}


def _placed(points: np.ndarray) -> Trace:
    x, y = points.T.astype(np.float32)
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip"}


def _line(points: np.ndarray, colour: str, width: float, dash: str = "solid") -> Trace:
    return _placed(points) | {"mode": "lines", "line": {"color": colour, "width": width, "dash": dash}}


def _film(path: np.ndarray, *, trail: bool = False) -> Trace:
    """(steps, n, 2) points at their last step or, as a `trail`, the whole path of each."""
    shown = path[-1]
    if trail:
        shown = np.concatenate([path, np.full_like(path[:1], np.nan)]).swapaxes(0, 1).reshape(-1, 2)
    film = packed(path) | {"trail": trail}
    return _placed(shown) | {"meta": {"film": film}, "showlegend": False}
