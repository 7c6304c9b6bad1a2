"""A comparison as one HTML file that opens offline."""

import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import numpy as np
import plotly.graph_objects as go

from seint_core.comparison import Comparison, Statistics
from seint_core.comparison.sections import AXES
from seint_core.comparison.wording import coordinates
from seint_core.plots.alignment import close_up, cut_percent, cut_position, deviation_views, overlay
from seint_core.plots.deviation import cross_section, deviation_histogram
from seint_core.plots.distributions import histogram_traces
from seint_core.plots.theme import COLOUR_A, COLOUR_B, figure, with_unit
from seint_core.polar import features
from seint_core.shapes.units import box_size, conversion, quantity, symbol


def report_html(comparison: Comparison) -> str:
    """The verdict, 3-D views, regions, cross-sections and figures. It carries Plotly, about 5 MB."""
    from jinja2 import Environment, StrictUndefined
    from plotly.offline import get_plotlyjs

    def read(name: str) -> str:
        return (files(__package__) / name).read_text(encoding="utf-8")

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(quantity=quantity, coordinates=coordinates)
    aligned = comparison.placement is not None
    return environment.from_string(read("report.html")).render(
        comparison=comparison,
        colours={"a": COLOUR_A, "b": COLOUR_B},
        facts=list(zip(*map(facts, comparison.statistics), strict=True)),
        aligned=aligned,
        drawing=_drawing(comparison) if aligned else {"histogram": _json(_descriptor_histogram(comparison))},
        style=read("report.css"),
        plotly=get_plotlyjs(),
        script=read("viewpoint.js") + read("report.js"),
    )


def facts(statistics: Statistics) -> Iterable[tuple[str, str]]:
    unit = symbol(statistics.units)

    def measure(value: float | None, power: str) -> str:
        return "–" if value is None else quantity(value, unit and unit + power, 5)

    yield "Area", measure(statistics.area, "²")
    yield "Volume", measure(statistics.volume, "³")
    yield "Box, as placed in the file", box_size(statistics.size, statistics.units)
    yield "Triangles", "–" if statistics.faces is None else f"{statistics.faces:,}"
    yield "Distinct points", f"{statistics.vertices:,}"


def _drawing(comparison: Comparison) -> dict[str, Any]:
    """What the page's script draws."""
    worst = next(iter(comparison.regions), None)
    axes = AXES if comparison.a.dimension == 3 else ()
    cuts = {axis: cut_position(comparison, axis, cut_percent(comparison, axis, worst)) for axis in axes}
    return {
        "views": [_json(view) for view in (*deviation_views(comparison), overlay(comparison))],
        "close_ups": [close_up(comparison, region) for region in comparison.regions],
        "histogram": _json(deviation_histogram(comparison)),
        "sections": [
            {"axis": axis, "position": at, "figure": _json(cross_section(comparison, axis, at))}
            for axis, at in cuts.items()
        ],
    }


def _descriptor_histogram(comparison: Comparison) -> go.Figure:
    """Both shapes' DcPTD, under the default reference that sets them farthest apart on average."""
    a, b = comparison.a, comparison.b
    sides = [features(shape.on(np)) for shape in (a, b)]
    first, second = sides[0].dcptd, sides[1].dcptd * conversion(b.units, a.units)
    reference = np.abs(first @ sides[0].weights - second @ sides[1].weights).argmax()
    traces = histogram_traces([first[reference], second[reference]], [side.weights for side in sides])
    return figure(traces, with_unit("DcPTD", comparison.unit), "% of shape", height=320)


def _json(chart: go.Figure) -> dict[str, Any]:
    return json.loads(chart.to_json())
