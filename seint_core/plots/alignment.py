"""Two aligned shapes in 3-D, and where to put the camera to see a change."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from seint_core.comparison import Comparison, Region
from seint_core.plots.deviation import colour_scale
from seint_core.plots.shapes import Frame, Paint, body, scene
from seint_core.plots.theme import COLOUR_A, COLOUR_B, with_unit

HEIGHT = 380
_MOST_PINS = 8
_PIN = "#b84f00"


def _corners(comparison: Comparison) -> tuple[np.ndarray, np.ndarray]:
    vertices = np.vstack([painted.shape.vertices for painted in comparison.placed().painted])
    return vertices.min(axis=0), vertices.max(axis=0)


def _frame(comparison: Comparison) -> Frame:
    centre = np.mean(_corners(comparison), axis=0)
    reach = max(np.linalg.norm(p.shape.vertices - centre, axis=1).max() for p in comparison.placed().painted)
    return Frame(float(reach), centre)


def _centre(comparison: Comparison, region: Region, frame: Frame) -> dict[str, float]:
    placed = frame.place(np.array([region.centre[: comparison.a.dimension]]))
    return {axis: float(values[0]) for axis, values in placed.items()}


def _labels(comparison: Comparison, frame: Frame) -> list[dict[str, Any]]:
    """Numbered pins on the worst regions, since a small one is easy to miss."""
    look = {"ax": 22, "ay": -34, "arrowhead": 0, "standoff": 5, "arrowwidth": 1.5, "borderpad": 3}
    look_colours = {"arrowcolor": _PIN, "bgcolor": _PIN, "font": {"color": "white", "size": 13}}
    return [
        _centre(comparison, region, frame) | look | look_colours | {"text": f" {number} "}
        for number, region in enumerate(comparison.regions[:_MOST_PINS], 1)
    ]


def deviation_views(comparison: Comparison) -> list[go.Figure]:
    """A and the aligned B, each painted with its distance from the other."""
    placement, frame, views = comparison.placed(), _frame(comparison), []
    fields = placement.deviation.a, placement.deviation.b
    for (shape, values), field, title in zip(
        placement.painted, fields, ("A from B", "B from A"), strict=True
    ):
        scale, low, high = colour_scale(comparison, field)
        paint = Paint(values, (low, high), with_unit(title, comparison.unit), scale)
        value = "marker.color" if shape.faces is None else "intensity"
        hover = {"hoverinfo": "all", "hovertemplate": f"%{{{value}:.3~g}} {comparison.unit}<extra></extra>"}
        views.append(
            scene([body(shape, frame, paint) | hover], height=HEIGHT, labels=_labels(comparison, frame))
        )
    return views


def overlay(comparison: Comparison) -> go.Figure:
    shapes, frame = [painted.shape for painted in comparison.placed().painted], _frame(comparison)
    bodies = [
        body(shape, frame, colour, 0.4) for shape, colour in zip(shapes, (COLOUR_A, COLOUR_B), strict=True)
    ]
    return scene(bodies, height=HEIGHT, labels=_labels(comparison, frame))


def close_up(comparison: Comparison, region: Region) -> dict[str, Any]:
    """The Plotly camera that shows a region in those figures."""
    frame, dimension = _frame(comparison), comparison.a.dimension
    # The frame's unit ball is 1 across in camera units.
    target = np.array([*_centre(comparison, region, frame).values()]) / 2
    side = comparison.viewpoint(region) if dimension == 3 else np.array([0, -1, 0])
    eye = target + side * np.clip(3 * region.radius / frame.reach, 0.42, 1.4)
    up = (0, 1, 0) if abs(side[2]) > 0.9 else (0, 0, 1)
    vectors = {"center": target, "eye": eye, "up": up}
    return {name: dict(zip("xyz", map(float, vector), strict=True)) for name, vector in vectors.items()}


def cut_position(comparison: Comparison, axis: str, percent: float) -> float:
    """The coordinate that lies `percent` of the way through both shapes."""
    low, high = (corner["xyz".index(axis)] for corner in _corners(comparison))
    return float(low + (high - low) * percent / 100)


def cut_percent(comparison: Comparison, axis: str, region: Region | None) -> float:
    """How far through both shapes a region lies; halfway without one."""
    low, high = (cut_position(comparison, axis, percent) for percent in (0, 100))
    return 100 * (region.centre["xyz".index(axis)] - low) / (high - low) if region and high > low else 50
