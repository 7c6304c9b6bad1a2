"""The charts that follow a turn."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from pages.widgets.pair import Pair
from seint_core.plots.distributions import histogram_traces
from seint_core.plots.theme import (
    DISTANCE_STYLES,
    figure,
)


def coordinate_histogram(pair: Pair, *, height: int = 250) -> go.Figure:
    reach = max(pair.a.reach, pair.b.reach)
    values, weights = zip(*((side.points[:, 0], side.weights) for side in pair.features), strict=True)
    return figure(
        histogram_traces(values, weights, (-reach, reach)), "x coordinate", "% of shape", height=height
    )


def running_trace(history: Sequence[Mapping[str, float]], span: int, *, height: int = 250) -> go.Figure:
    """Each named distance over the last `span` answers, the newest on the right."""
    traces = [
        {
            "type": "scatter",
            "name": name,
            "x": np.arange(1 - len(history), 1),
            "y": np.array([reading[name] for reading in history]),
            "mode": "lines",
            "line": DISTANCE_STYLES[name],
            "showlegend": False,
        }
        for name in history[-1]
    ]
    dots = {"size": 8, "color": [DISTANCE_STYLES[name]["color"] for name in history[-1]]}
    newest = {"x": [0] * len(history[-1]), "y": list(history[-1].values()), "hoverinfo": "skip"}
    traces.append(newest | {"type": "scatter", "mode": "markers", "marker": dots, "showlegend": False})
    top = 1.1 * max(max(reading.values()) for reading in history) or 1
    x_axis = {"range": [-max(9, min(span, len(history))), 1]}
    return figure(
        traces,
        "moves (0 is now)",
        "distance",
        height=height,
        x_axis=x_axis,
        y_axis={"range": [-0.05 * top, top]},
    )
