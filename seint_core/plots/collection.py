"""A collection: its map, how true that map is, and its distances as a heat map."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from seint_core.collection.mapping import Map
from seint_core.collection.neighbours import clustered
from seint_core.collection.result import Collection
from seint_core.plots.shapes import Frame, scene
from seint_core.plots.theme import (
    COLOUR_A,
    COLOUR_B,
    COLOUR_MUTED,
    COLOUR_SEINT,
    SEQUENTIAL,
    Trace,
    figure,
    pin,
    plain,
    shortened,
    tint,
    with_unit,
)

# Paul Tol's muted colours, less the darkest, and none of them A's or B's.
_LABEL_COLOURS = (
    "#44aa99",
    "#cc6677",
    "#8877dd",
    "#999933",
    "#aa4499",
    "#88ccee",
    "#ddcc77",
    "#2e9950",
    "#b0603a",
)
_MOST_IN_LEGEND = 12
_MOST_NAMED = 50
_MOST_AS_SVG = 1500
_MAP_HEIGHT = 470
_CAGE = {
    "type": "scatter3d",
    "mode": "lines",
    "line": {"color": COLOUR_MUTED, "width": 1},  # A tint would vanish in 3-D on a white page.
    "hoverinfo": "skip",
}


def map_figure(collection: Collection, placed: Map | None = None, picked: Sequence[int] = ()) -> go.Figure:
    """The first trace has every shape, in order. `picked` are A and B, which get rings and pins."""
    points = (placed or collection.map()).coordinates
    spatial = points.shape[1] == 3
    frame = Frame(float(np.linalg.norm(points, axis=1).max()) or 1.0)

    def at(rows: Any) -> Trace:
        if spatial:
            return frame.place(points[rows][:, [0, 2, 1]]) | {"type": "scatter3d"}
        kind = "scatter" if len(points) <= _MOST_AS_SVG else "scattergl"
        return {"type": kind, "x": points[rows, 0], "y": points[rows, 1]}

    size = float(np.clip(42 / len(points) ** 0.33, 4, 13)) * (0.55 if spatial else 1)
    colouring, legend = _colouring(collection)
    dots = {"mode": "markers", "showlegend": False}
    words = [
        plain(shortened(name) + f" ({label})" * bool(label))
        for name, label in zip(collection.names, collection.labels, strict=True)
    ]
    shapes = {"marker": colouring | {"size": size, "line": {"width": 0}}, "text": words, "hoverinfo": "text"}
    traces = [at(slice(None)) | dots | shapes | ({"meta": {"handle": "pick"}} if spatial else {})]
    if collection.is_sequence:
        line = {
            "color": COLOUR_MUTED if spatial else tint(COLOUR_MUTED, 0.55),
            "width": 3 if spatial else 1.5,
        }
        path = np.arange(len(points) + collection.is_loop) % len(points)
        traces.append(at(path) | dots | {"mode": "lines", "line": line, "hoverinfo": "skip"})
    pins = []
    for index, side, colour, lean in zip(
        picked, "AB", (COLOUR_A, COLOUR_B), ((36, 14), (14, 36)), strict=False
    ):
        ring: dict[str, Any] = {
            "symbol": "circle-open",
            "size": size + (6 if spatial else 10),
            "color": colour,
            "line": {"width": 2.5, "color": colour},
        }
        place = at([index])
        traces.append(place | dots | {"marker": ring, "hoverinfo": "skip"})
        # Towards the middle, since a pin that stuck out would rescale the map.
        x, y = np.copysign(lean, points[index, :2] * (-1, 1)).tolist()
        tip = {axis: float(place[axis][0]) for axis in "xyz" if axis in place}
        pins.append(
            tip
            | pin(side, colour, "#11151b")
            | {"ax": x, "ay": y, "standoff": ring["size"] / 2, "opacity": 0.85}
        )
    for label, colour in legend.items():
        nowhere = dict.fromkeys("xyz" if spatial else "xy", (None,)) | {
            "type": "scatter3d" if spatial else "scatter"
        }
        traces.append(
            nowhere
            | {
                "mode": "markers",
                "marker": {"color": colour, "size": 9},
                "name": plain(shortened(label, 24)),
            }
        )
    fixed_legend = {"orientation": "h", "x": 0, "y": 1, "itemclick": False, "itemdoubleclick": False}
    if spatial:
        traces.append(frame.place(_cage(points)[:, [0, 2, 1]]) | dots | _CAGE)
        return scene(traces, height=_MAP_HEIGHT, labels=pins, legend=fixed_legend)
    ticks = {"showgrid": True, "nticks": 7}
    return figure(
        traces,
        with_unit("map distance", collection.unit),
        "",
        height=_MAP_HEIGHT,
        x_axis=ticks,
        y_axis=ticks | {"scaleanchor": "x"},
        legend=fixed_legend,
        annotations=pins,
    )


def _cage(points: np.ndarray) -> np.ndarray:
    """The edges of the box round the points, with NaN between them: a cue to depth."""
    corners = np.array(list(itertools.product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))
    edges = [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]
    return np.concatenate([corners[edges], np.full((len(edges), 1, 3), np.nan)], axis=1).reshape(-1, 3)


def _colouring(collection: Collection) -> tuple[dict[str, Any], dict[str, str]]:
    """The markers' colours, by label or else by frame; and the legend."""
    counts = Counter(filter(None, collection.labels))
    if not counts:
        if collection.is_sequence:
            return {"color": np.arange(len(collection), dtype=np.int32), "colorscale": SEQUENTIAL}, {}
        return {"color": COLOUR_SEINT}, {}
    if len(counts) <= len(_LABEL_COLOURS):
        palette: Sequence[str] = _LABEL_COLOURS
    else:
        palette = tuple(f"hsl({n * 137.5 % 360:.0f}, 55%, {(45, 62)[n % 2]}%)" for n in range(len(counts)))
    colours = dict(zip(counts, palette, strict=False))
    unlabelled = {} if all(collection.labels) else {"no label": COLOUR_MUTED}
    legend = colours | unlabelled if len(colours) <= _MOST_IN_LEGEND else {}
    return {"color": [colours.get(label, COLOUR_MUTED) for label in collection.labels]}, legend


def shepard_figure(collection: Collection, placed: Map) -> go.Figure:
    top = 1.04 * float(max(placed.true.max(initial=0), placed.mapped.max(initial=0))) or 1.0
    opacity = float(np.clip(12 / np.sqrt(len(placed.true) + 1), 0.2, 0.9))
    pairs = {
        "x": placed.true,
        "y": placed.mapped,
        "marker": {"color": COLOUR_SEINT, "size": 5, "opacity": opacity},
    }
    perfect = {"x": [0, top], "y": [0, top], "line": {"color": COLOUR_MUTED, "width": 1.5, "dash": "dash"}}
    return figure(
        [
            pairs | {"type": "scatter", "mode": "markers", "name": "a pair of shapes", "hoverinfo": "skip"},
            perfect | {"type": "scatter", "mode": "lines", "name": "a perfect map", "hoverinfo": "skip"},
        ],
        with_unit("true distance", collection.unit),
        "distance on the map",
        height=400,
        x_axis={"range": [0, top]},
        y_axis={"range": [0, top]},
    )


def heat_figure(collection: Collection, order: np.ndarray | None = None) -> go.Figure:
    """Row and column k are the shape `order[k]`. By default like is beside like."""
    order = clustered(collection.table) if order is None else order
    names = [plain(shortened(collection.names[index], 22)) for index in order]
    bar = {
        "title": {"text": with_unit("distance", collection.unit), "side": "right"},
        "thickness": 8,
        "outlinewidth": 0,
    }
    # An axis's aliases name a cell in its hover label, without a string for every cell.
    axis: dict[str, Any] = {
        "labelalias": {str(place): name for place, name in enumerate(names)},
        "tickformat": "d",
        "hoverformat": "d",
    }
    axis |= {"showgrid": False, "constrain": "domain", "ticks": "", "showline": False}
    rows = {
        "tickvals": np.arange(len(names)),
        "tickfont": {"size": 10},
        "showticklabels": len(names) <= _MOST_NAMED,
    }
    cells = {
        "type": "heatmap",
        "z": collection.table.between(order, order).astype(np.float32),
        "colorscale": SEQUENTIAL,
        "colorbar": bar,
        "hovertemplate": "%{y}<br>%{x}<br>%{z:.4~g}<extra></extra>",
    }
    return figure(
        [cells],
        f"{len(order):,} of the {len(collection):,} shapes" * (len(order) < len(collection)),
        "",
        height=620,
        x_axis=axis | {"showticklabels": False},
        y_axis=axis | rows | {"autorange": "reversed", "scaleanchor": "x"},
    )
