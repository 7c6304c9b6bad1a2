"""Histograms of two shapes' per-point values, and distances over time."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from seint_core.explore import Pair
from seint_core.plots.theme import COLOUR_A, COLOUR_B, DISTANCE_STYLES, Trace, figure, tint, with_unit

_BINS = 36


def histogram_traces(
    values: Sequence[np.ndarray], weights: Sequence[np.ndarray], limits: tuple[float, float] | None = None
) -> list[Trace]:
    """A's and B's share of mass in common bins, as filled outlines. B's is dotted, so A's shows under it."""
    if limits is None:
        low, high = min(float(v.min()) for v in values), max(float(v.max()) for v in values)
        # The uneven margin keeps equal values, as on a sphere, off the edge between two bins.
        margin = max(high - low, 0.02 * abs(high)) or 1.0
        limits = low - 0.04 * margin, high + 0.05 * margin
    edges = np.linspace(*limits, _BINS + 1)
    traces = []
    for name, colour, dash, value, weight in zip(
        "AB", (COLOUR_A, COLOUR_B), ("solid", "dot"), values, weights, strict=True
    ):
        shares, _ = np.histogram(value, edges, weights=weight)
        traces.append(
            {
                "type": "scatter",
                "name": name,
                "x": edges.repeat(2),
                "y": np.pad(100 * shares.repeat(2), 1),
                "mode": "lines",
                "fill": "tozeroy",
                "fillcolor": tint(colour, 0.22),
                "line": {"color": colour, "width": 1.8, "dash": dash},
                "hovertemplate": "%{y:.1f} % near %{x:.3g}",
            }
        )
    return traces


def feature_histogram(pair: Pair, quantity: str, reference: int, *, height: int = 250) -> go.Figure:
    """`quantity` is "PTD" or "DcPTD"."""
    values = [getattr(side, quantity.lower())[reference] for side in pair.features]
    title = with_unit(quantity, "RMS radii" if quantity == "PTD" else pair.score.unit)
    return figure(
        histogram_traces(values, [side.weights for side in pair.features]), title, "% of shape", height=height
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
