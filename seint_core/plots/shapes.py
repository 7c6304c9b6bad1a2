"""Shapes in 3-D. Every view is framed alike, on a unit ball, so that cameras can be shared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from seint_core.plots.theme import SEQUENTIAL, Trace, assemble
from seint_core.shapes import Shape
from seint_core.shapes.frames import upright

# Plotly clips at its axes, so they reach well past the unit ball, which is 1 across in camera units.
_AXIS_REACH = 4
_CAMERA = {"eye": {"x": 0.45, "y": -1.18, "z": 0.55}, "up": {"x": 0, "y": 0, "z": 1}}
# Plotly drops the normals of triangles smaller than its epsilons, and paints them black.
_LIGHTING = {"ambient": 0.55, "diffuse": 0.6, "specular": 0.12, "roughness": 0.55, "fresnel": 0.1}
_LIGHTING |= {"facenormalsepsilon": 0, "vertexnormalsepsilon": 0}


@dataclass(frozen=True, eq=False)
class Frame:
    """The ball that a view shows."""

    reach: float
    centre: np.ndarray | float = 0.0

    def place(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """A trace's x, y and z."""
        local = upright((points - self.centre) / self.reach)[:, :3].astype(np.float32)
        return dict(zip("xyz", local.T, strict=True))


@dataclass(frozen=True, eq=False)
class Paint:
    """A value for each vertex, and how to colour it."""

    values: np.ndarray
    limits: tuple[float, float]
    title: str = ""
    scale: Any = SEQUENTIAL

    def colouring(self) -> dict[str, Any]:
        bar = {"title": {"text": self.title, "side": "right"}, "thickness": 8, "len": 0.6, "outlinewidth": 0}
        bar |= {
            "x": 1,
            "xanchor": "right",
            "xref": "container",
            "xpad": 6,
            "nticks": 5,
            "exponentformat": "e",
        }
        return {
            "colorscale": self.scale,
            "cmin": self.limits[0],
            "cmax": self.limits[1],
            "showscale": bool(self.title),
            "colorbar": bar,
        }


def body(shape: Shape, frame: Frame, paint: Paint | str, opacity: float = 1) -> Trace:
    """A mesh or a cloud, in one colour or painted."""
    common = frame.place(shape.vertices) | {"hoverinfo": "skip", "opacity": opacity}
    if shape.faces is None:
        colour = {"color": paint} if isinstance(paint, str) else {"color": paint.values, **paint.colouring()}
        size = float(np.clip(60 / len(shape.vertices) ** 0.42, 1.6, 7))
        return common | {"type": "scatter3d", "mode": "markers", "marker": colour | {"size": size}}
    colour = {"color": paint} if isinstance(paint, str) else {"intensity": paint.values, **paint.colouring()}
    corners = dict(zip("ijk", shape.faces.T.astype(np.min_scalar_type(len(shape.vertices))), strict=True))
    look = {"flatshading": True, "lighting": _LIGHTING, "lightposition": {"x": -0.9, "y": 1.4, "z": 0}}
    return common | corners | colour | look | {"type": "mesh3d"}


def scene(
    traces: list[Trace],
    *,
    height: int = 340,
    labels: Sequence[dict[str, Any]] = (),
    legend: dict[str, Any] | None = None,
) -> go.Figure:
    axis = {"visible": False, "showspikes": False, "range": [-_AXIS_REACH, _AXIS_REACH]}
    layout = {
        "xaxis": axis,
        "yaxis": axis,
        "zaxis": axis,
        "aspectmode": "manual",
        "aspectratio": dict.fromkeys("xyz", _AXIS_REACH),
        "camera": _CAMERA,
        "dragmode": "orbit",
        "annotations": list(labels),
    }
    return assemble(
        traces,
        {
            "height": height,
            "margin": dict.fromkeys("lrtb", 0) | {"autoexpand": False},
            "scene": layout,
            "showlegend": legend is not None,
            "legend": legend or {},
        },
    )
