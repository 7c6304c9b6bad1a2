"""A few hundred points in 2-D or 3-D, drawn by the same calls, for figures that explain the method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from pages.widgets.pair import Pair
from pages.widgets.pair_figures import ring_points
from seint_core.plots.shapes import Frame, Paint, scene
from seint_core.plots.theme import COLOUR_MUTED, COLOUR_REFERENCE, Trace, figure, tint
from seint_core.polar import Features

HEIGHT = 400
_MAX_SIZE_RATIO = 3
# Above the plane, where it takes no width from it: shapes side by side keep one scale.
_BAR_ABOVE = {"orientation": "h", "thickness": 7, "len": 0.5, "outlinewidth": 0, "nticks": 4, "tickangle": 0}
_BAR_ABOVE |= {"y": 1, "yref": "container", "yanchor": "top", "ypad": 0}


def unlike_in_size(pair: Pair) -> bool:
    smaller, larger = sorted((pair.a.reach, pair.b.reach))
    return larger > _MAX_SIZE_RATIO * smaller


@dataclass(frozen=True)
class Board:
    """Where the points are drawn: a plane with axes, or a 3-D scene."""

    flat: bool
    reach: float

    @classmethod
    def of(cls, pair: Pair) -> "Board":
        return cls(pair.a.cloud.dimension == pair.b.cloud.dimension == 2, max(pair.a.reach, pair.b.reach))

    @classmethod
    def of_a(cls, pair: Pair) -> "Board":
        """For A alone, which a much larger B would shrink to a dot."""
        return cls(cls.of(pair).flat, pair.a.reach)

    @classmethod
    def each(cls, pair: Pair) -> tuple["Board", "Board"]:
        """For A and for B: on one scale, unless that would hide the smaller."""
        both = cls.of(pair)
        if unlike_in_size(pair):
            return cls(both.flat, pair.a.reach), cls(both.flat, pair.b.reach)
        return both, both

    def _place(self, points: np.ndarray, form: Callable[[np.ndarray], Any] = np.ndarray.tolist) -> Trace:
        """The browser moves a handle by writing into a list. Arrays are quicker to send."""
        if self.flat:
            return {"type": "scatter", "x": form(points[:, 0]), "y": form(points[:, 1])}
        return {"type": "scatter3d", **Frame(self.reach).place(points)}

    def dots(self, points: np.ndarray, paint: Paint | str, size: float | np.ndarray = 9) -> Trace:
        colour: Trace = (
            {"color": paint} if isinstance(paint, str) else {"color": paint.values, **paint.colouring()}
        )
        if self.flat and not isinstance(paint, str):
            colour["colorbar"] = _BAR_ABOVE | {"title": {"text": paint.title, "side": "top"}}
        # In 3-D Plotly draws a list of sizes at half the scale of a single one.
        scale = 1 if self.flat else 0.45 if np.isscalar(size) else 0.9
        marker = colour | {"size": size * scale, "opacity": 1, "line": {"width": 0}}
        return self._place(points) | {"mode": "markers", "marker": marker, "showlegend": False}

    def path(self, points: np.ndarray, colour: str, width: float = 1) -> Trace:
        line = {"color": colour, "width": width if self.flat else 1.5 * width}
        return self._place(points, np.ascontiguousarray) | {
            "mode": "lines",
            "line": line,
            "hoverinfo": "skip",
            "showlegend": False,
        }

    def rings(self, features: Features, atoms: Sequence[float]) -> Trace:
        return self.path(ring_points(features.centre, features.rms_radius, atoms), COLOUR_REFERENCE, 2)

    def centre(self, features: Features) -> Trace:
        trace = self.dots(features.centre[None], COLOUR_MUTED, 12)
        return trace | {"marker": trace["marker"] | {"symbol": "cross"}, "hoverinfo": "skip"}

    def _outline(self, dots: Trace) -> Trace:
        """Joins the dots if they run round a curve in order, as those of a drawing do."""
        points = np.column_stack([dots["x"], dots["y"]])
        steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
        loop = np.vstack([points, points[:1]]) if np.median(steps) < 0.2 * self.reach else points[:0]
        colour = dots["marker"]["color"] if isinstance(dots["marker"]["color"], str) else COLOUR_MUTED
        return self.path(loop, tint(colour, 0.5), 1.5) | {"fill": "toself", "fillcolor": tint(colour, 0.1)}

    def show(self, traces: list[Trace]) -> go.Figure:
        if not self.flat:
            return scene(traces, height=HEIGHT)
        traces = [self._outline(trace) for trace in traces if "link" in trace.get("meta", {})] + traces
        axis = {"range": [-1.1 * self.reach, 1.1 * self.reach], "showgrid": False, "constrain": "domain"}
        margin = {"t": 44, "autoexpand": False}
        return figure(
            traces, "x", "y", height=HEIGHT, x_axis=axis, y_axis=axis | {"scaleanchor": "x"}, margin=margin
        )
