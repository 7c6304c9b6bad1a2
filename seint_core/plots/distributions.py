"""Histograms of two shapes' per-point values."""

from collections.abc import Sequence

import numpy as np

from seint_core.plots.theme import COLOUR_A, COLOUR_B, Trace, tint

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
