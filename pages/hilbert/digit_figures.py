"""Digits as pictures, and what a classifier made of them."""

import numpy as np
import plotly.graph_objects as go

from pages.hilbert.digits import SIDE, Trial
from seint_core.plots.theme import (
    COLOUR_A,
    COLOUR_MUTED,
    COLOUR_SEINT,
    DISTANCE_STYLES,
    Trace,
    assemble,
    figure,
    tint,
)

_WRONG = str(DISTANCE_STYLES["Wasserstein"]["color"])
_VERDICTS = [
    (0, tint(_WRONG, 0.9)),
    (0.49, tint(_WRONG, 0.05)),
    (0.5, tint(COLOUR_MUTED, 0.08)),
    (0.51, tint(COLOUR_SEINT, 0.05)),
    (1, tint(COLOUR_SEINT, 0.6)),
]


def pad(image: np.ndarray, colour: str, height: int) -> go.Figure:
    """An image on the unit square, to be drawn on."""
    place = {"x0": 0.5 / SIDE, "dx": 1 / SIDE, "y0": 0.5 / SIDE, "dy": 1 / SIDE, "xgap": 1, "ygap": 1}
    return _picture([_pixels(image[::-1], colour, blank=0.08) | place], [0, 1], [0, 1], height)


def sheet(trial: Trial, height: int) -> go.Figure:
    """The test digits, a row for each class. Those misread are red, beside the digit they were taken for."""
    order = np.argsort(trial.labels, kind="stable")
    images, guesses = trial.images[order], trial.guesses[order]
    wrong, across = guesses != trial.labels[order], len(order) // 10
    traces = []
    for chosen, colour in (~wrong, COLOUR_A), (wrong, _WRONG):
        tiles = (images * chosen[:, None, None]).reshape(10, across, SIDE, SIDE)
        traces.append(_pixels(tiles.transpose(0, 2, 1, 3).reshape(10 * SIDE, -1), colour))
    rows, columns = np.divmod(np.flatnonzero(wrong), across)
    place = {"type": "scatter", "x": (columns + 0.9) * SIDE, "y": (rows + 0.75) * SIDE, "hoverinfo": "skip"}
    traces.append(place | {"mode": "text", "text": [f"<b>{guess}</b>" for guess in guesses[wrong]]})
    return _picture(traces, [0, across * SIDE + 2], [10 * SIDE, 0], height)


def confusion(trial: Trial, height: int) -> go.Figure:
    counts = trial.confusion
    trace = {
        "type": "heatmap",
        # Mistakes are drawn as negative, to take the other colour, and darker, since they are few.
        "z": np.where(np.eye(10), counts, -np.sqrt(counts * counts.max())),
        "zmin": -counts.max(),
        "zmax": counts.max(),
        "colorscale": _VERDICTS,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "customdata": counts,
        "hovertemplate": "%{y} read as %{x}: %{customdata} of them<extra></extra>",
    }
    rows, columns = np.nonzero(counts)
    numbers = {"type": "scatter", "mode": "text", "x": columns, "y": rows, "hoverinfo": "skip"}
    numbers["text"] = [str(count) for count in counts[rows, columns]]
    axis = {"dtick": 1, "showgrid": False, "showline": False, "constrain": "domain"}
    return figure(
        [trace, numbers],
        "read as",
        "true digit",
        height=height,
        x_axis=axis | {"range": [-0.5, 9.5]},
        y_axis=axis | {"range": [9.5, -0.5], "scaleanchor": "x", "constraintoward": "top"},
        margin={"t": 2},
        showlegend=False,
    )


def _pixels(ink: np.ndarray, colour: str, blank: float = 0) -> Trace:
    scale = {"zmin": 0, "zmax": 255, "colorscale": [[0, tint(colour, blank)], [1, tint(colour, 1)]]}
    return scale | {
        "type": "heatmap",
        "z": (255 * ink).astype(np.uint8),
        "showscale": False,
        "hoverinfo": "skip",
    }


def _picture(traces: list[Trace], across: list[float], up: list[float], height: int) -> go.Figure:
    axis = {"visible": False, "constrain": "domain"}
    layout = {
        "height": height,
        "margin": dict.fromkeys("lrtb", 2),
        "showlegend": False,
        "xaxis": axis | {"range": across},
        "yaxis": axis | {"range": up, "scaleanchor": "x", "constraintoward": "top"},
    }
    return assemble(traces, layout)
