"""What SEINT sees of a pair: a shape with the rings of a reference, and the histograms of PTD and DcPTD."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from pages.widgets.pair import Pair
from pages.widgets.sampled import SampledShape
from seint_core.plots.distributions import histogram_traces
from seint_core.plots.shapes import Frame, Paint, body, scene
from seint_core.plots.theme import COLOUR_REFERENCE, figure, with_unit
from seint_core.shapes import Measure

_MAX_RINGS = 12


def ring_points(centre: np.ndarray, radius: float, atoms: Sequence[float]) -> np.ndarray:
    """A reference at that RMS radius, as circles with NaN between them; three stand for a sphere if atoms are few."""
    angle = np.append(np.linspace(0, 2 * np.pi, 73), np.nan)
    circle = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    if len(centre) == 2:
        circle = circle[:, :2]
    elif len(atoms) <= 2:
        circle = np.vstack([np.roll(circle, turn, axis=1) for turn in range(3)])
    shown = np.sort(atoms)[:: -(-len(atoms) // _MAX_RINGS)].clip(0) * radius
    return np.vstack([size * circle for size in shown]) + centre[: circle.shape[1]]


def shape_view(
    shape: SampledShape, atoms: Sequence[float], paint: Paint | str, reach: float, height: int
) -> go.Figure:
    frame, measure = Frame(reach), Measure.of(shape.points, shape.cloud.weights)
    rings = frame.place(ring_points(measure.centre, measure.rms_radius, atoms))
    look = {"type": "scatter3d", "mode": "lines", "line": {"color": COLOUR_REFERENCE, "width": 2.5}}
    return scene([body(shape.drawn, frame, paint), rings | look | {"hoverinfo": "skip"}], height=height)


def feature_histogram(pair: Pair, quantity: str, reference: int, *, height: int = 250) -> go.Figure:
    """`quantity` is "PTD" or "DcPTD"."""
    values = [getattr(side, quantity.lower())[reference] for side in pair.features]
    title = with_unit(quantity, "RMS radii" if quantity == "PTD" else pair.score.unit)
    return figure(
        histogram_traces(values, [side.weights for side in pair.features]), title, "% of shape", height=height
    )
