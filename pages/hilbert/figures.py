"""The Hilbert Sinkhorn divergence at work: its plan, its costs, its convergence, an outlier and diagrams."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from pages.hilbert.examples import OUTLIER_REACH, Outlier, Peaks, Transport
from pages.widgets.traces import linked, segments
from seint_core.hilbert import Divergence
from seint_core.hilbert.options import Options
from seint_core.plots.shapes import Frame, Paint, body, scene
from seint_core.plots.theme import (
    COLOUR_A,
    COLOUR_B,
    COLOUR_MUTED,
    COLOUR_REFERENCE,
    COLOUR_SEINT,
    DISTANCE_STYLES,
    SEQUENTIAL,
    Trace,
    figure,
    tint,
)

HEIGHT = 430
HALF_HEIGHT = 200
KERNEL_STYLES = {
    "gaussian": {"color": COLOUR_SEINT, "width": 3},
    "laplacian": {"color": COLOUR_REFERENCE, "width": 2, "dash": "dash"},
    "linear": DISTANCE_STYLES["Wasserstein"],
}
_MAX_LINKS = 500
_SHADES = 6
_BAR = {"thickness": 8, "outlinewidth": 0, "nticks": 4, "xpad": 4, "ypad": 3, "exponentformat": "e"}


def plane(
    traces: list[Trace],
    across: Sequence[float],
    up: Sequence[float],
    height: int,
    titles: tuple[str, str] = ("x", "y"),
) -> go.Figure:
    """Fixed axes at one scale, so that nothing shifts under the hand."""
    axis = {"showgrid": False, "constrain": "domain", "mirror": True, "automargin": False}
    y_axis = axis | {"range": list(up), "scaleanchor": "x"}
    x_axis = axis | {"range": list(across)}
    return figure(traces, *titles, height=height, x_axis=x_axis, y_axis=y_axis, margin={"t": 6})


def dots(points: np.ndarray, colour: Any, size: Any, **marker: Any) -> Trace:
    # Lists, since the browser moves a handle by writing into them.
    place = {"type": "scatter", "x": points[:, 0].tolist(), "y": points[:, 1].tolist(), "mode": "markers"}
    look = {"color": colour, "size": size, "opacity": 1, "line": {"width": 0}} | marker
    return place | {"marker": look, "hoverinfo": "skip", "showlegend": False}


def line(points: np.ndarray, style: dict[str, Any]) -> Trace:
    place = {"type": "scatter", "x": points[:, 0], "y": points[:, 1], "mode": "lines"}
    return place | {"line": style, "hoverinfo": "skip", "showlegend": False}


def links(transport: Transport) -> list[Trace]:
    """The heaviest routes of the plan, stronger for more mass. There is always one trace a shade."""
    plan = transport.plan
    rows, columns = np.unravel_index(np.argsort(-plan, axis=None)[:_MAX_LINKS], plan.shape)
    shades = np.round(_SHADES * np.sqrt(plan[rows, columns] / plan.max()))
    # A plan spread over many routes is drawn fainter, or it would be one grey patch.
    strongest = float(np.clip(plan.max() / max(transport.a[1].max(), transport.b[1].max()) * 3, 0.3, 0.95))
    traces = []
    for shade in range(1, _SHADES + 1):
        path = segments(transport.a[0][rows[shades == shade]], transport.b[0][columns[shades == shade]])
        colour = tint(COLOUR_MUTED, round(strongest * (shade / _SHADES) ** 2, 3))
        traces.append(line(path.astype(np.float32), {"color": colour, "width": 1.5}))
    return traces


def plan_between_sets(transport: Transport) -> go.Figure:
    """The last trace holds the handles: A's points, B's, then the centre of each."""
    a, b = transport.a[0], transport.b[0]
    outlines = [
        line(np.vstack([points, points[:1]]), {"color": tint(colour, 0.35), "width": 1})
        | {"fill": "toself", "fillcolor": tint(colour, 0.08)}
        for points, colour in ((a, COLOUR_A), (b, COLOUR_B))
    ]
    count = len(a) + len(b)
    handles = dots(
        np.vstack([a, b, a.mean(axis=0), b.mean(axis=0)]),
        [COLOUR_A] * len(a) + [COLOUR_B] * len(b) + [COLOUR_A, COLOUR_B],
        [9] * count + [15] * 2,
        symbol=["circle"] * count + ["cross"] * 2,
    )
    traces = [*outlines, *links(transport), handles | {"meta": {"handle": "xy"}}]
    return plane(traces, (-1.5, 1.5), (-0.88, 0.88), HEIGHT)


def plan_between_digits(transport: Transport) -> go.Figure:
    """A's pixels are discs and B's rings, so that both show where they share a pixel."""
    (a, a_weights), (b, b_weights) = transport.a, transport.b
    most = max(a_weights.max(), b_weights.max())
    discs = dots(a, COLOUR_A, 12 * np.sqrt(a_weights / most))
    rings = dots(b, COLOUR_B, 15 * np.sqrt(b_weights / most), symbol="circle-open", line={"width": 2})
    return plane([*links(transport), discs, rings], (0, 1), (0, 1), HEIGHT)


def matrix(values: np.ndarray, quantity: str, most: float | None = None) -> go.Figure:
    """A row for each point of A and a column for each of B."""
    trace = {
        "type": "heatmap",
        "z": values.astype(np.float32),
        "x0": 1,
        "y0": 1,
        "zmin": 0,
        "zmax": most or float(values.max()) or 1,
        "colorscale": SEQUENTIAL,
        "colorbar": _BAR,
        "hovertemplate": f"A's point %{{y}} to B's point %{{x}}<br>{quantity} %{{z:.3g}}<extra></extra>",
    }
    bare = {"showticklabels": False, "ticks": "", "showgrid": False, "automargin": False}
    return figure(
        [trace],
        "points of B",
        "points of A",
        height=HALF_HEIGHT,
        x_axis=bare,
        y_axis=bare | {"autorange": "reversed"},
        margin={"l": 24, "r": 58, "t": 6, "b": 26, "autoexpand": False},
    )


def convergence(result: Divergence, tolerance: float = Options.tolerance) -> go.Figure:
    """The marginal error at each iteration. The stages at a larger epsilon are grey."""
    # An error of exactly zero has no place on a logarithmic axis.
    errors = np.maximum(result.history, tolerance / 8)
    curve = np.column_stack([np.arange(1, len(errors) + 1), errors])
    lengths = [length for _, length in result.stages]
    epsilons = [*(epsilon for epsilon, _ in result.stages), result.epsilon]
    traces = []
    for epsilon, part in zip(epsilons, np.split(curve, np.cumsum(lengths, dtype=int)), strict=True):
        style = (
            KERNEL_STYLES["gaussian"] if epsilon == result.epsilon else {"color": COLOUR_MUTED, "width": 2}
        )
        hover = f"epsilon {epsilon:g}<br>iteration %{{x}}: %{{y:.2g}}<extra></extra>"
        marked = {"mode": "lines+markers", "marker": {"size": 5 if len(curve) < 40 else 2}}
        traces.append(
            line(part, style | {"width": 2}) | marked | {"hoverinfo": "all", "hovertemplate": hover}
        )
    last = max(len(curve), 5) + 0.5
    traces.append(
        line(np.array([[0, tolerance], [last, tolerance]]), DISTANCE_STYLES["Chamfer"] | {"width": 1})
    )
    y_axis = {"type": "log", "range": [np.log10(tolerance) - 1, 0.35], "dtick": 1}
    notes = [_note("tolerance", 0, np.log10(tolerance), yanchor="top")]
    if not len(curve):
        notes = [_note("Exact transport is a linear program: it has no iterations to show.", 0, -1.5)]
    return figure(
        traces,
        "iteration",
        "error",
        height=HALF_HEIGHT - 10,
        x_axis={"range": [0, last]},
        y_axis=y_axis,
        margin={"t": 6},
        annotations=notes,
    )


def outlier_plane(outlier: Outlier) -> go.Figure:
    """The last trace is the outlier's handle."""
    turn = np.linspace(0, 2 * np.pi, 61)
    ring = outlier.place + outlier.bandwidth * np.column_stack([np.cos(turn), np.sin(turn)])
    traces = [
        line(
            np.vstack([[0, 0], outlier.place]), {"color": tint(COLOUR_MUTED, 0.5), "width": 1, "dash": "dot"}
        ),
        line(ring, {"color": tint(COLOUR_B, 0.4), "width": 1})
        | {"fill": "toself", "fillcolor": tint(COLOUR_B, 0.07)},
        dots(outlier.points, COLOUR_A, 5),
        dots(outlier.points, COLOUR_B, 9, symbol="circle-open", line={"width": 1.5}),
        dots(outlier.place[None], COLOUR_B, 20) | {"meta": {"handle": "xy"}},
    ]
    return plane(traces, (-1.2, OUTLIER_REACH - 0.4), (-1.7, 1.7), HEIGHT)


def outlier_curves(outlier: Outlier) -> go.Figure:
    away, end = float(np.hypot(*outlier.place)), outlier.distances[-1]
    traces = [line(np.array([[0, end], [outlier.ceiling] * 2]).T, DISTANCE_STYLES["Chamfer"] | {"width": 1})]
    for kernel, curve in outlier.curves.items():
        style = KERNEL_STYLES[kernel]
        named = {"name": kernel.capitalize(), "showlegend": True}
        traces.append(line(np.column_stack([outlier.distances, curve]), style) | named)
        traces.append(dots(np.array([[away, outlier.values[kernel]]]), style["color"], 11))
    top = 1.08 * max(3 * outlier.ceiling, *outlier.values.values()) or 1
    return figure(
        traces,
        "the outlier's distance from the centre",
        "divergence",
        height=HEIGHT,
        x_axis={"range": [0, end]},
        y_axis={"range": [0, top]},
        annotations=[_note("2 × the outlier's share", end, outlier.ceiling, xanchor="right")],
    )


def heat_view(peaks: Peaks, side: str, limits: tuple[float, float]) -> go.Figure:
    """A shape painted with its signature, with a dot on each peak of its diagram."""
    surface = peaks.heat.surface
    centre = (surface.vertices.min(axis=0) + surface.vertices.max(axis=0)) / 2
    frame = Frame(float(np.linalg.norm(surface.vertices - centre, axis=1).max()), centre)
    marker = {
        "color": COLOUR_A if side == "A" else COLOUR_B,
        "size": 1.4 * _sizes(peaks),
        "opacity": 1,
        "line": {"width": 0},
    }
    summits = frame.place(peaks.summits) | {"type": "scatter3d", "mode": "markers", "marker": marker}
    painted = body(
        surface, frame, Paint(peaks.heat.values.astype(np.float32), limits, "log of the heat left")
    )
    return scene([painted, summits | linked(f"peaks {side}")], height=HEIGHT - 50)


def diagrams(first: Peaks, second: Peaks, limits: tuple[float, float]) -> go.Figure:
    margin = 0.08 * (limits[1] - limits[0])
    ends = limits[0] - margin, limits[1] + margin
    traces = [
        line(np.array([ends, ends]).T, {"color": COLOUR_MUTED, "width": 1}),
        dots(first.diagram.pairs, COLOUR_A, _sizes(first), opacity=0.85) | linked("peaks A"),
        dots(second.diagram.pairs, COLOUR_B, _sizes(second) + 4, symbol="circle-open", line={"width": 2})
        | linked("peaks B"),
    ]
    return plane(traces, ends, ends, HEIGHT - 50, ("pass: where it joins a higher peak", "summit"))


def heat_limits(*sides: Peaks) -> tuple[float, float]:
    """One scale for all, never so narrow that an even surface shows its rounding as colour."""
    low = min(float(side.heat.values.min()) for side in sides)
    return low, max(low + 0.2, *(float(side.heat.values.max()) for side in sides))


def _sizes(peaks: Peaks) -> np.ndarray:
    return 4 + 9 * np.sqrt(peaks.diagram.weights())


def _note(words: str, x: float, y: float, **place: str) -> dict[str, Any]:
    look = {"showarrow": False, "font": {"color": COLOUR_MUTED}, "xanchor": "left", "yanchor": "bottom"}
    return look | {"text": words, "x": float(x), "y": float(y)} | place
