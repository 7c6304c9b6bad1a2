"""Figures of how two aligned shapes deviate."""

import numpy as np
import plotly.graph_objects as go

from seint_core.comparison import Comparison, DeviationSamples, Region
from seint_core.comparison.sections import AXES
from seint_core.plots.theme import (
    COLOUR_A,
    COLOUR_B,
    COLOUR_MUTED,
    DIVERGING,
    figure,
    pin,
    plain,
    shortened,
    with_unit,
)

MOST_PINS = 8
_BINS = 61
# From the grey that means no deviation, through a hue that claims no side.
_UNSIGNED = [[0, DIVERGING[len(DIVERGING) // 2][1]], [0.4, "#c58ac0"], [1, "#7a1777"]]


def colour_scale(comparison: Comparison, field: DeviationSamples) -> tuple[list, float, float]:
    """Plotly's `colorscale`, `cmin` and `cmax` for one shape's deviation. Both shapes share the reach."""
    reach = _reach(comparison)
    return (DIVERGING, -reach, reach) if field.signed else (_UNSIGNED, 0.0, reach)


def deviation_histogram(comparison: Comparison, *, name_length: int = 60) -> go.Figure:
    """How much of each shape lies at each deviation, on a log scale so that a small change shows."""
    deviation, reach = comparison.measured(), _reach(comparison) * 1.001
    fields = deviation.sides
    edges = np.linspace(-reach if any(field.signed for field in fields) else 0, reach, _BINS + 1)
    traces = []
    for field, style in zip(fields, _styles(comparison, name_length), strict=True):
        percents = 100 * np.histogram(field.values, edges, weights=field.shares)[0]
        filled = percents > 1e-9
        traces.append(
            go.Bar(
                x=(edges[:-1] + edges[1:])[filled] / 2,
                y=percents[filled],
                width=0.9 * (edges[1] - edges[0]),
                name=style["name"],
                marker={"color": style["colour"], "opacity": 0.7},
                hovertemplate="%{y:.3~r} % near %{x:.3~g}<extra></extra>",
            )
        )
    result = figure(traces, with_unit("deviation", comparison.unit), "% of shape", height=320)
    result.update_layout(barmode="overlay", showlegend=True)
    result.update_xaxes(range=[edges[0] - 0.02 * reach, 1.02 * reach])
    result.update_yaxes(type="log", dtick=1, tickformat="~r")
    tolerance = comparison.tolerance or 0
    band = {"fillcolor": COLOUR_MUTED, "opacity": 0.2, "line_width": 0, "layer": "below"}
    return result.add_vrect(max(-tolerance, edges[0]), tolerance, **band)


def cross_section(
    comparison: Comparison, axis: str, position: float, *, around: Region | None = None, name_length: int = 60
) -> go.Figure:
    """Both outlines where `axis` is `position`. A is drawn wider, so that it shows where they coincide.

    The worst regions that the plane cuts have their numbers. `around` is one to zoom in on.
    """
    section = comparison.section(axis, position)
    traces = []
    for pieces, style, width in zip(
        (section.a, section.b), _styles(comparison, name_length), (4, 1.6), strict=True
    ):
        gaps = np.full((len(pieces), 1, 2), np.nan)
        x, y = np.concatenate([pieces, gaps], axis=1).reshape(-1, 2).T
        traces.append(
            go.Scatter(
                x=x,
                y=y,
                mode="lines" if pieces.shape[1] == 2 else "markers",
                name=style["name"],
                line={"color": style["colour"], "width": width},
                marker={"color": style["colour"], "size": width + 1.5},
                hovertemplate="%{x:.4~g}, %{y:.4~g}<extra></extra>",
            )
        )
    cut = AXES.index(axis)
    across, up = (index for index in range(3) if index != cut)
    pins = [
        {"x": region.position[across], "y": region.position[up]} | pin(str(number))
        for number, region in enumerate(comparison.regions[:MOST_PINS], 1)
        if abs(region.centre[cut] - position) <= region.radius
    ]
    titles = (with_unit(AXES[index], comparison.unit) for index in (across, up))
    result = figure(traces, *titles, height=320, showlegend=True, annotations=pins[::-1])
    if around:
        reach = np.array([-1.2, 1.2]) * max(around.reach, abs(around.peak))
        result.update_xaxes(range=(around.position[across] + reach).tolist())
        result.update_yaxes(range=(around.position[up] + reach).tolist())
    return result.update_yaxes(scaleanchor="x", showgrid=False)


def _reach(comparison: Comparison) -> float:
    return max(comparison.measured().max, comparison.tolerance or 0)


def _styles(comparison: Comparison, name_length: int) -> list[dict[str, str]]:
    sides = ("A", comparison.a, COLOUR_A), ("B", comparison.b, COLOUR_B)
    return [
        {"name": f"{letter}: {plain(shortened(shape.name, name_length))}", "colour": colour}
        for letter, shape, colour in sides
    ]
