"""Two aligned shapes in 3-D, and where to put the camera to see a change."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from seint_core.comparison import Comparison, Painted, Region
from seint_core.plots.deviation import MOST_PINS, colour_scale
from seint_core.plots.shapes import Frame, Paint, body, scene
from seint_core.plots.theme import COLOUR_A, COLOUR_B, Trace, pin, with_unit
from seint_core.shapes import Shape

HEIGHT = 380
_SLANT = 0.35
# A hue that no deviation has.
_UNSEEN_COLOUR = "#e3c34f"
_UNSEEN_OPACITY = 0.22


def _corners(comparison: Comparison) -> tuple[np.ndarray, np.ndarray]:
    vertices = np.vstack([painted.shape.vertices for painted in comparison.drawn()])
    return vertices.min(axis=0), vertices.max(axis=0)


def _frame(comparison: Comparison) -> Frame:
    centre = np.mean(_corners(comparison), axis=0)
    reach = max(np.linalg.norm(p.shape.vertices - centre, axis=1).max() for p in comparison.drawn())
    return Frame(float(reach), centre)


def _position(comparison: Comparison, region: Region, frame: Frame) -> dict[str, float]:
    placed = frame.place(np.array([region.position[: comparison.a.dimension]]))
    return {axis: float(values[0]) for axis, values in placed.items()}


def _labels(comparison: Comparison, frame: Frame) -> list[dict[str, Any]]:
    """Numbered pins on the worst regions, since a small one is easy to miss. The worst is drawn last, on top."""
    return [
        _position(comparison, region, frame) | pin(str(number))
        for number, region in enumerate(comparison.regions[:MOST_PINS], 1)
    ][::-1]


def _scenes(comparison: Comparison, frame: Frame, contents: list[list[Trace]]) -> list[go.Figure]:
    """They show the whole shapes, from the side of the worst change."""
    scenes = [scene(traces, height=HEIGHT, labels=_labels(comparison, frame)) for traces in contents]
    if comparison.regions and comparison.a.dimension == 3 and not comparison.doubtful:
        usual = np.array(
            [scenes[0].layout.to_plotly_json()["scene"]["camera"]["eye"][axis] for axis in "xyz"]
        )
        # Some of the usual slant is kept: seen squarely, a part looks flat.
        side = comparison.viewpoint(comparison.regions[0]) + _SLANT * usual
        camera = _camera(np.zeros(3), side / np.linalg.norm(side), float(np.linalg.norm(usual)))
        for figure in scenes:
            figure.update_layout(scene_camera=camera)
    return scenes


def _camera(target: np.ndarray, side: np.ndarray, distance: float) -> dict[str, Any]:
    up = (0, 1, 0) if abs(side[2]) > 0.97 else (0, 0, 1)
    vectors = {"center": target, "eye": target + distance * side, "up": up}
    return {name: dict(zip("xyz", map(float, vector), strict=True)) for name, vector in vectors.items()}


def deviation_views(comparison: Comparison) -> list[go.Figure]:
    """A and the aligned B, each painted with its distance from the other. Unseen surface is a ghost."""
    frame, contents = _frame(comparison), []
    for painted, samples, title in zip(
        comparison.drawn(), comparison.measured().sides, ("A from B", "B from A"), strict=True
    ):
        scale, low, high = colour_scale(comparison, samples)
        seen, unseen = _seen_and_unseen(painted)
        paint = Paint(np.nan_to_num(seen.values), (low, high), with_unit(title, comparison.unit), scale)
        value = "marker.color" if seen.shape.faces is None else "intensity"
        traces = [body(seen.shape, frame, paint) | _hover(f"%{{{value}:.3~g}} {comparison.unit}")]
        if unseen:
            traces.append(body(unseen, frame, _UNSEEN_COLOUR, _UNSEEN_OPACITY))
        contents.append(traces)
    return _scenes(comparison, frame, contents)


def _hover(text: str) -> dict[str, str]:
    return {"hoverinfo": "all", "hovertemplate": f"{text}<extra></extra>"}


def _seen_and_unseen(painted: Painted) -> tuple[Painted, Shape | None]:
    """A triangle is unseen if most of its corners are."""
    shape, values = painted
    is_unseen = np.isnan(values) if shape.faces is None else np.isnan(values)[shape.faces].sum(axis=1) > 1
    # A shape needs two points.
    if min(is_unseen.sum(), (~is_unseen).sum()) < 2:
        return painted, None
    if shape.faces is None:
        return Painted(Shape(shape.vertices[~is_unseen]), values[~is_unseen]), Shape(
            shape.vertices[is_unseen]
        )
    seen, unseen = (Shape(shape.vertices, shape.faces[which]) for which in (~is_unseen, is_unseen))
    return Painted(seen, values), unseen


def overlay(comparison: Comparison) -> go.Figure:
    shapes, frame = [painted.shape for painted in comparison.drawn()], _frame(comparison)
    bodies = [
        body(shape, frame, colour, 0.4) for shape, colour in zip(shapes, (COLOUR_A, COLOUR_B), strict=True)
    ]
    return _scenes(comparison, frame, [bodies])[0]


def close_up(comparison: Comparison, region: Region) -> dict[str, Any]:
    """The Plotly camera that shows a region in those figures."""
    frame, dimension = _frame(comparison), comparison.a.dimension
    # The frame's unit ball is 1 across in camera units.
    target = np.array([*_position(comparison, region, frame).values()]) / 2
    side = comparison.viewpoint(region) if dimension == 3 else np.array([0, -1, 0])
    return _camera(target, side, np.clip(3 * region.radius / frame.reach, 0.42, 1.4))


def cut_position(comparison: Comparison, axis: str, percent: float) -> float:
    """The coordinate that lies `percent` of the way through both shapes."""
    low, high = (corner["xyz".index(axis)] for corner in _corners(comparison))
    return float(low + (high - low) * percent / 100)


def cut_percent(comparison: Comparison, axis: str, region: Region | None) -> float:
    """How far through both shapes a region lies; halfway without one."""
    low, high = (cut_position(comparison, axis, percent) for percent in (0, 100))
    return 100 * (region.position["xyz".index(axis)] - low) / (high - low) if region and high > low else 50
