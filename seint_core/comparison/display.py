"""A shape with a deviation at each vertex, and enough vertices where it matters to show it."""

from typing import NamedTuple

import numpy as np

from seint_core.comparison.deviation import Field, worst_first
from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import are_mirrored, carry
from seint_core.comparison.surfaces import Mesh
from seint_core.comparison.tolerance import LEAST
from seint_core.shapes import Shape
from seint_core.shapes.simplify import lighter, split_long_edges

# The longest edge that is left whole, in RMS radii: anywhere, and near a change.
_LONGEST = 0.25
_LONGEST_AT_CHANGE = 0.012
_MARKS = 20_000


class Painted(NamedTuple):
    """A shape in A's coordinates, and (n,) the deviation at its vertices."""

    shape: Shape
    values: np.ndarray


def paint(gauge: Gauge, field: Field, most: int) -> Painted:
    """With at most `most` triangles or points. Large triangles are split; a heavy mesh is made lighter."""
    own = gauge.own
    marks = worst_first(field.values, _MARKS)
    marks = marks[np.abs(field.values[marks]) > max(0.1 * field.max, LEAST * gauge.size)]
    if isinstance(own, Mesh):
        vertices, faces, values = _paint_mesh(
            gauge, own, gauge.back(field.points[marks]), field.values[marks], most
        )
        faces = faces[:, ::-1] if are_mirrored(gauge.out) else faces
        points = carry(gauge.out, vertices)
    else:
        order = np.random.default_rng(own.seed).permutation(len(field.values))
        marks = marks[: most // 10]
        chosen = np.sort(np.concatenate([marks, order[~np.isin(order, marks)]])[:most])
        points, faces, values = field.points[chosen], None, field.values[chosen]
    return Painted(Shape(points[:, : own.shape.dimension], faces, name=own.shape.name), values)


def _paint_mesh(
    gauge: Gauge, mesh: Mesh, marks: np.ndarray, heights: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`marks` are the places that deviate most, worst first, and `heights` their deviations."""
    from scipy.spatial import KDTree

    vertices, faces, heavy = mesh.vertices, mesh.faces, len(mesh.faces) > most
    if heavy:
        light, _ = lighter(Shape(vertices, faces), faces=most * 3 // 4)
        vertices, faces = light.vertices, np.asarray(light.faces)
    tree = KDTree(marks)

    def allowed(middles: np.ndarray, spans: np.ndarray) -> np.ndarray:
        gaps = tree.query(middles, eps=0.5, distance_upper_bound=_LONGEST + spans.max())[0] - spans / 2
        return gaps.clip(_LONGEST_AT_CHANGE, _LONGEST)

    vertices, faces = split_long_edges(vertices, faces, allowed, most)
    values = gauge.deviations(mesh.closest(vertices)[1] if heavy else vertices)
    if len(marks):
        # A change may fall between the vertices, so the nearest one takes its height.
        hosts, first = np.unique(KDTree(vertices).query(marks)[1], return_index=True)
        missed = np.abs(values[hosts]) < 0.5 * np.abs(heights[first])
        missed[first == 0] = True
        values[hosts[missed]] = heights[first[missed]]
    return vertices, faces, values
