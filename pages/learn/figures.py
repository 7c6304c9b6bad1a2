"""The figures of the lesson. Each function gives one step's, left to right."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from pages.learn import quantities
from pages.learn.board import HEIGHT, Board
from pages.widgets.pair import Pair
from pages.widgets.reference_figures import atom_trace, guide_line, line_reach
from pages.widgets.traces import linked, packed, segments
from seint_core import baselines
from seint_core.plots.distributions import histogram_traces
from seint_core.plots.shapes import Paint
from seint_core.plots.theme import (
    COLOUR_A,
    COLOUR_B,
    COLOUR_MUTED,
    COLOUR_REFERENCE,
    COLOUR_SEINT,
    DISTANCE_STYLES,
    Trace,
    figure,
    tint,
    with_unit,
)
from seint_core.shapes.units import quantity

_FAINT = tint(COLOUR_MUTED, 0.45)
_RADIUS = "radius (RMS radii)"
_PLANE = Board(flat=True, reach=1)
# From 0 to 1, easing in and out.
_TIMES = (1 - np.cos(np.linspace(0, np.pi, 24)))[:, None] / 2


def _paint(values: np.ndarray, title: str = "", *others: np.ndarray) -> Paint:
    every = np.concatenate([values, *others])
    return Paint(values, (float(every.min()), float(every.max())), title)


def _shape(board: Board, pair: Pair, paint: Paint | str, size: float | np.ndarray = 9) -> Trace:
    """A's points, which the app lets the user drag in 2-D."""
    return board.dots(pair.a.points, paint, size) | linked("A", handle="xy")


def _curve(name: str, x: Sequence[float] | np.ndarray, y: Sequence[float] | np.ndarray) -> Trace:
    return {"type": "scatter", "name": name, "x": x, "y": y, "mode": "lines", "line": DISTANCE_STYLES[name]}


def _moving(trace: Trace, x: np.ndarray, y: np.ndarray) -> Trace:
    """Adds (frames, n) positions, which the app plays in a loop."""
    film = packed(np.stack([x, y], axis=2)) | {"loop": True}
    return trace | {"meta": trace.get("meta", {}) | {"film": film}}


def coordinates(itself: Pair, angle: float) -> list[go.Figure]:
    """A against a copy that is turned by `angle`, and the distances at every angle."""
    pose = itself.with_b_turned((angle, 0, 0))
    values, turn = quantities.both_distances(pose), quantities.full_turn(itself)
    board = Board.of(pose)
    pairs = board.path(segments(*baselines.matching(pose.a.cloud, pose.b.cloud)), _FAINT)
    now = np.array([[angle, value] for value in values.values()])
    curves = [_curve(name, list(turn), [at[name] for at in turn.values()]) for name in values]
    marker = _PLANE.dots(now, COLOUR_B, 12) | {"hoverinfo": "skip"}
    return [
        board.show([pairs, board.dots(pose.b.points, COLOUR_B) | linked("A"), _shape(board, pose, COLOUR_A)]),
        figure([*curves, marker], "turn (degrees)", "distance", height=HEIGHT, x_axis={"dtick": 90}),
    ]


def radii(pair: Pair) -> list[go.Figure]:
    board, a = Board.of_a(pair), pair.features[0]
    offsets = a.points - a.centre
    angles = np.arctan2(offsets[:, -1], offsets[:, 0]) * (1 - _TIMES)
    x, y = a.radii * np.cos(angles), a.radii * np.sin(angles)
    arcs = np.stack([np.vstack([axis, np.full(len(a.radii), np.nan)]).T for axis in (x, y)], axis=2)
    reach = 1.08 * float(a.radii.max())
    sliding = _PLANE.dots(np.column_stack([x[-1], y[-1]]), _paint(a.radii), 8) | linked("A")
    spokes = board.path(segments(a.centre[None], a.points[:: 1 + len(a.points) // 80]), _FAINT)
    axis = {"range": [-reach, reach], "constrain": "domain", "showgrid": False}
    return [
        board.show([spokes, board.centre(a), _shape(board, pair, _paint(a.radii, _RADIUS))]),
        figure(
            [
                _PLANE.path(arcs[:: 1 + len(arcs) // 80].reshape(-1, 2), tint(COLOUR_MUTED, 0.25)),
                _moving(sliding, x, y),
            ],
            _RADIUS,
            "",
            height=HEIGHT,
            x_axis=axis | {"tickvals": np.arange(0, reach, 0.5 if reach < 4 else reach // 4)},
            y_axis=axis | {"scaleanchor": "x", "visible": False},
        ),
    ]


def transport(pair: Pair, atoms: Sequence[float], *, movable: bool) -> list[go.Figure]:
    board, a = Board.of_a(pair), pair.features[0]
    source, target, mass = quantities.radial_plan(a, np.array(atoms))
    start = np.column_stack([a.radii[source], np.ones(len(source))])
    end = np.column_stack([target, np.zeros(len(source))])
    parcels = _PLANE.dots((start + end) / 2, COLOUR_REFERENCE, 7 * np.sqrt(mass / mass.max()))
    x, y = (start[:, i] + _TIMES * (end - start)[:, i] for i in range(2))
    limits = line_reach([a.radii], atoms)
    traces = [
        _PLANE.path(segments(start, end), tint(COLOUR_MUTED, 0.3)),
        guide_line(limits, 0),
        guide_line(limits, 1),
        _moving(parcels | {"hoverinfo": "skip"}, x, y),
        _PLANE.dots(np.column_stack([a.radii, np.ones(len(a.radii))]), COLOUR_A) | linked("A"),
        atom_trace(atoms, 0, movable=movable),
    ]
    rows = {"range": [-0.12, 1.1], "tickvals": [0, 1], "ticktext": ["atoms", "points"], "showgrid": False}
    return [
        board.show([board.rings(a, atoms), board.centre(a), _shape(board, pair, COLOUR_A)]),
        figure(traces, _RADIUS, "", height=HEIGHT, x_axis={"range": limits}, y_axis=rows),
    ]


def ptd(pair: Pair, reference: int, atoms: Sequence[float], *, movable: bool) -> list[go.Figure]:
    board, a = Board.of_a(pair), pair.features[0]
    values = a.ptd[reference]
    limits = line_reach([a.radii], atoms)
    traces = [
        guide_line(limits, 0),
        _PLANE.dots(np.column_stack([a.radii, values]), _paint(values)) | linked("A"),
        atom_trace(atoms, 0, movable=movable),
    ]
    return [
        board.show([board.rings(a, atoms), board.centre(a), _shape(board, pair, _paint(values, "PTD"))]),
        figure(traces, _RADIUS, "PTD (RMS radii)", height=HEIGHT, x_axis={"range": limits}),
    ]


def twins(pair: Pair, reference: int) -> list[go.Figure]:
    """`pair` is A with a shape that has the same radii."""
    board, (a, b) = Board.of(pair), pair.features
    values = [a.ptd[reference], b.ptd[reference]]
    return [
        board.show([board.centre(a), _shape(board, pair, _paint(values[0], "", values[1]))]),
        board.show([board.dots(b.points, _paint(values[1], "PTD", values[0])) | linked("A")]),
        figure(
            histogram_traces(values, [a.weights, b.weights]), "PTD (RMS radii)", "% of shape", height=HEIGHT
        ),
    ]


def dcptd(pair: Pair, reference: int, picked: int) -> list[go.Figure]:
    board, a = Board.of_a(pair), pair.features[0]
    terms, value = quantities.terms(a, reference, pair.options), float(a.dcptd[reference, picked])
    weight = terms.shares / terms.shares.max()
    rays = [
        board.path(
            segments(a.points[None, picked], a.points[np.ceil(4 * weight) == level]),
            tint(COLOUR_MUTED, level / 6),
            level / 2.5,
        )
        for level in range(1, 5)
    ]
    chosen = board.dots(a.points[None, picked], COLOUR_SEINT, 21) | {"hoverinfo": "skip"}
    heads = np.column_stack([terms.distances[picked], 100 * terms.shares])
    mean = _PLANE.path(np.array([[value, 0], [value, 110 * terms.shares.max()]]), COLOUR_SEINT, 3)
    traces = [
        _PLANE.path(segments(heads * [1, 0], heads), _FAINT),
        _PLANE.dots(heads, COLOUR_A, 7) | linked("A"),
        mean | {"name": f"weighted mean: DcPTD = {quantity(value)}", "showlegend": True},
    ]
    label = "distance from the picked point" + (
        f" to the power {pair.options.power:g}" * (pair.options.power != 1)
    )
    return [
        board.show(
            [*rays, chosen, _shape(board, pair, _paint(a.dcptd[reference], "DcPTD"), 5 + 8 * np.sqrt(weight))]
        ),
        figure(
            traces,
            label,
            "share of the PTD (%)",
            height=HEIGHT,
            x_axis={"range": [0, 1.03 * terms.distances.max()]},
        ),
    ]


def quantiles(pair: Pair, reference: int) -> list[go.Figure]:
    board, other = Board.each(pair)
    levels, *steps = quantities.quantile_curves(pair, reference)
    traces = [
        _PLANE.path(np.column_stack([100 * levels.repeat(2)[1:-1], values.repeat(2)]), colour, 2)
        | {"name": name, "showlegend": True}
        for name, colour, values in zip("AB", (COLOUR_A, COLOUR_B), steps, strict=True)
    ]
    traces[1] |= {"fill": "tonexty", "fillcolor": tint(COLOUR_SEINT, 0.22)}
    values = [side.dcptd[reference] for side in pair.features]
    for name, colour, side, value in zip("AB", (COLOUR_A, COLOUR_B), pair.features, values, strict=True):
        order = value.argsort()
        ranks = (side.weights[order].cumsum() - side.weights[order] / 2)[order.argsort()]
        traces.append(_PLANE.dots(np.column_stack([100 * ranks, value]), colour, 4) | linked(name))
    return [
        board.show([_shape(board, pair, _paint(values[0], "", values[1]))]),
        other.show([other.dots(pair.b.points, _paint(values[1], "DcPTD", values[0])) | linked("B")]),
        figure(traces, "% of points below", with_unit("DcPTD", pair.score.unit), height=HEIGHT),
    ]


def settling(pair: Pair) -> list[go.Figure]:
    counts = np.arange(1, pair.options.references.count + 1)
    running = [_curve(name, counts, values) for name, values in quantities.running_reductions(pair).items()]
    by_atoms = [
        _curve(name, quantities.ATOM_COUNTS, values)
        for name, values in quantities.reductions_by_atoms(pair).items()
    ]
    running = [trace | {"mode": "lines+markers", "marker": {"size": 4}} for trace in running]
    title, from_zero = with_unit("distance", pair.score.unit), {"rangemode": "tozero"}
    powers = {"type": "log", "tickvals": quantities.ATOM_COUNTS[::2]}
    return [
        figure(running, "references used, of those in the sidebar", title, height=HEIGHT, y_axis=from_zero),
        figure(
            by_atoms,
            "atoms in each of 50 random references",
            title,
            height=HEIGHT,
            x_axis=powers,
            y_axis=from_zero,
        ),
    ]


def side_by_side(pair: Pair, *, movable: bool, numbered: bool = False) -> list[go.Figure]:
    """Two shapes whose points correspond."""
    board = Board.of(pair)
    traces = [
        board.dots(pair.a.points, COLOUR_A) | (linked("A", handle="xy") if movable else linked("A")),
        board.dots(pair.b.points, COLOUR_B) | linked("B" if numbered else "A"),
    ]
    if not numbered:
        return [board.show([trace]) for trace in traces]
    labels = {
        "mode": "markers+text",
        "text": [str(i + 1) for i in range(len(pair.a.points))],
        "textposition": "top right",
        "cliponaxis": False,
    }
    return [
        board.show([board.centre(side), trace | labels])
        for side, trace in zip(pair.features, traces, strict=True)
    ]
