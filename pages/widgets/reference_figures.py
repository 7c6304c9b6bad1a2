"""The references: their atoms on a line, and the distance that each one gives."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from pages.widgets.pair import Pair
from seint_core.plots.distributions import histogram_traces
from seint_core.plots.theme import (
    COLOUR_MUTED,
    COLOUR_REFERENCE,
    COLOUR_SEINT,
    Trace,
    figure,
    tint,
    with_unit,
)

_MAX_TICKS = 200


def line_reach(radii: Sequence[np.ndarray], atoms: Sequence[float]) -> tuple[float, float]:
    """The stretch of the line to show."""
    return min(0, *atoms) - 0.06, max(2, *atoms, *(float(r.max()) for r in radii)) + 0.06


def atom_trace(atoms: Sequence[float], level: float, *, movable: bool) -> Trace:
    """Movable atoms are handles, which the app lets the user drag; others are a thinned row of ticks."""
    shown = np.asarray(atoms)[:: -(-len(atoms) // _MAX_TICKS)]
    handle = {"size": 15, "color": COLOUR_REFERENCE, "line": {"color": "white", "width": 1.5}}
    return {
        "type": "scatter",
        "x": shown.tolist(),
        "y": [level] * len(shown),
        "mode": "markers",
        "marker": handle if movable else {"symbol": "line-ns-open", "size": 14, "color": COLOUR_REFERENCE},
        "meta": {"handle": "x"} if movable else {},
        "hovertemplate": "atom at %{x:.3f}<extra></extra>",
        "showlegend": False,
        "cliponaxis": False,
    }


def guide_line(limits: tuple[float, float], level: float) -> Trace:
    line = {"color": tint(COLOUR_MUTED, 0.6), "width": 1}
    return {"type": "scatter", "x": limits, "y": [level] * 2, "mode": "lines", "line": line} | {
        "hoverinfo": "skip",
        "showlegend": False,
    }


def atoms_over_radii(pair: Pair, atoms: Sequence[float], *, movable: bool) -> go.Figure:
    radii = [side.radii for side in pair.features]
    limits = line_reach(radii, atoms)
    traces = histogram_traces(radii, [side.weights for side in pair.features], (0, line_reach(radii, [0])[1]))
    level = 1.2 * max(float(trace["y"].max()) for trace in traces)
    return figure(
        [*traces, guide_line(limits, level), atom_trace(atoms, level, movable=movable)],
        "radius (RMS radii)",
        "% of shape",
        height=175,
        x_axis={"range": limits},
        y_axis={"range": [0, 1.15 * level]},
    )


def distance_by_reference(pair: Pair, selected: int) -> go.Figure:
    """A bar for each reference, numbered from 1. Bars that are only rounding noise stay flat."""
    distances, worst = pair.score.by_reference, pair.least_favourable
    colours = [COLOUR_REFERENCE if i == selected else tint(COLOUR_MUTED, 0.55) for i in range(len(distances))]
    traces: list[Trace] = [
        {
            "type": "bar",
            "x": np.arange(1, len(distances) + 1),
            "y": distances,
            "marker": {"color": colours},
            "hovertemplate": "reference %{x}: %{y:.3g}<extra></extra>",
            "showlegend": False,
        },
        {
            "type": "scatter",
            "x": [selected + 1],
            "y": [0],
            "mode": "markers",
            "marker": {"color": COLOUR_REFERENCE, "size": 7},
            "name": "selected",
            "hoverinfo": "skip",
            "cliponaxis": False,
        },
    ]
    top = 1.25 * max(float(distances.max()), 3 * pair.score.noise_floor)
    if worst is None:
        words = {"mode": "text", "text": ["none tells the shapes apart"], "showlegend": False}
        traces.append(traces[-1] | words | {"x": [len(distances) / 2 + 0.5], "y": [0.85 * top]})
    else:
        marker = {"symbol": "triangle-down", "size": 9, "color": COLOUR_SEINT}
        traces.append(
            traces[-1] | {"x": [worst + 1], "y": [0.9 * top], "marker": marker, "name": "most telling"}
        )
    return figure(
        traces,
        "reference",
        with_unit("distance", pair.score.unit),
        height=165,
        x_axis={"range": [0.3, len(distances) + 0.7]},
        y_axis={"range": [0, top]},
    )
