"""Both shapes, painted with what SEINT sees of them."""

from collections.abc import Sequence

import plotly.graph_objects as go

from pages.widgets.pair import Pair
from pages.widgets.pair_figures import shape_view
from seint_core.plots.shapes import Paint


def feature_views(pair: Pair, quantity: str, reference: int, atoms: Sequence[float]) -> list[go.Figure]:
    """A and B on one colour scale. `quantity` is "PTD" or "DcPTD"."""
    values = [getattr(side, quantity.lower())[reference] for side in pair.features]
    limits = min(float(v.min()) for v in values), max(float(v.max()) for v in values)
    return [
        shape_view(shape, atoms, Paint(shape.spread(value), limits, quantity), shape.reach, 380)
        for shape, value in zip((pair.a, pair.b), values, strict=True)
    ]
