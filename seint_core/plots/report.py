"""A comparison as one HTML file that opens offline."""

import base64
import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import numpy as np
import plotly.graph_objects as go

from seint_core.comparison import Comparison, Region, Statistics, quantity
from seint_core.comparison.sections import AXES
from seint_core.comparison.surfaces.base import in_space, lengths
from seint_core.comparison.wording import coordinates
from seint_core.plots.deviation import colour_scale, cross_section, deviation_histogram
from seint_core.plots.distributions import histogram_traces
from seint_core.plots.theme import COLOUR_A, COLOUR_B, figure, with_unit
from seint_core.polar import features
from seint_core.shapes.units import SYMBOLS, conversion


def report_html(comparison: Comparison) -> str:
    """The verdict, 3-D views, regions, cross-sections and figures. It carries Plotly, about 5 MB."""
    from jinja2 import Environment, StrictUndefined
    from plotly.offline import get_plotlyjs

    def read(name: str) -> str:
        return (files(__package__) / name).read_text(encoding="utf-8")

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(quantity=quantity, coordinates=coordinates)
    # Rounding noise of a copy reads better as nothing than as 3e-14.
    negligible = 1e-4 * min(comparison.tolerance or 0, 1e-3 * max(comparison.statistics[0].size))
    environment.filters["as_length"] = lambda value: quantity(
        value * (abs(value) > negligible), comparison.unit
    )
    aligned = comparison.placement is not None
    return environment.from_string(read("report.html")).render(
        comparison=comparison,
        colours={"a": COLOUR_A, "b": COLOUR_B},
        facts=list(zip(*map(facts, comparison.statistics), strict=True)),
        aligned=aligned,
        drawing=_drawing(comparison) if aligned else {"histogram": _json(_descriptor_histogram(comparison))},
        style=read("report.css"),
        scripts=[get_plotlyjs(), read("report.js")],
    )


def facts(statistics: Statistics) -> Iterable[tuple[str, str]]:
    unit = SYMBOLS[statistics.units] if statistics.units else ""

    def measure(value: float | None, power: str) -> str:
        return "–" if value is None else quantity(value, unit and unit + power, 5)

    sides = " × ".join(quantity(side, digits=4) for side in statistics.size[:3])
    yield "Area", measure(statistics.area, "²")
    yield "Volume", measure(statistics.volume, "³")
    yield "Box, as placed in the file", f"{sides}{' × …' * (len(statistics.size) > 3)} {unit}"
    yield "Triangles", "–" if statistics.faces is None else f"{statistics.faces:,}"
    yield "Distinct points", f"{statistics.vertices:,}"


def _drawing(comparison: Comparison) -> dict[str, Any]:
    """What the page's script draws. The shapes are fitted into the unit ball, which WebGL can hold."""
    placement = comparison.placed()
    everything = in_space(np.concatenate([painted.shape.vertices for painted in placement.painted]))
    centre = (everything.min(axis=0) + everything.max(axis=0)) / 2
    radius = float(lengths(everything - centre).max())
    shapes = []
    for (shape, values), field in zip(
        placement.painted, (placement.deviation.a, placement.deviation.b), strict=True
    ):
        colours, low, high = colour_scale(comparison, field)
        columns = dict(zip("xyz", ((in_space(shape.vertices) - centre) / radius).T, strict=True))
        arrays = {name: _typed(column, "f4") for name, column in columns.items()}
        if shape.faces is not None:
            arrays |= {name: _typed(corner, "u4") for name, corner in zip("ijk", shape.faces.T, strict=True)}
        scale = {"colorscale": colours, "cmin": low, "cmax": high}
        shapes.append({"geometry": arrays, "values": _typed(values, "f8"), "scale": scale})

    def view(region: Region) -> dict[str, Any]:
        return {
            "centre": ((region.centre - centre) / radius).tolist(),
            "radius": region.radius / radius,
            "direction": comparison.viewpoint(region).tolist(),
        }

    through = comparison.regions[0].centre if comparison.regions else centre
    cuts = zip(AXES, through, strict=True) if comparison.a.dimension == 3 else ()
    return {
        "shapes": shapes,
        "colours": [COLOUR_A, COLOUR_B],
        "radius": radius,
        "flat": comparison.a.dimension < 3,
        "unit": comparison.unit,
        "regions": [view(region) for region in comparison.regions],
        "histogram": _json(deviation_histogram(comparison)),
        "sections": [
            {
                "axis": axis,
                "position": float(at),
                "figure": _json(cross_section(comparison, axis, at)),
            }
            for axis, at in cuts
        ],
    }


def _descriptor_histogram(comparison: Comparison) -> go.Figure:
    """Both shapes' DcPTD, under the default reference that sets them farthest apart on average."""
    a, b = comparison.a, comparison.b
    sides = [features(shape.on(np)) for shape in (a, b)]
    first, second = sides[0].dcptd, sides[1].dcptd * conversion(b.units, a.units)
    reference = np.abs(first @ sides[0].weights - second @ sides[1].weights).argmax()
    traces = histogram_traces([first[reference], second[reference]], [side.weights for side in sides])
    return figure(traces, with_unit("DcPTD", comparison.unit), "Share of the shape (%)", height=320)


def _json(chart: go.Figure) -> dict[str, Any]:
    return json.loads(chart.to_json())


def _typed(values: np.ndarray, dtype: str) -> dict[str, str]:
    """Plotly's form for a binary array."""
    return {"dtype": dtype, "bdata": base64.b64encode(values.astype("<" + dtype).tobytes()).decode()}
