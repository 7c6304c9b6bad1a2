"""A shape with a deviation at each vertex, and enough vertices where it matters to show it."""

from typing import NamedTuple

import numpy as np

from seint_core.deviation import Deviation, Measurement
from seint_core.registration.transforms import are_mirrored, transform_points
from seint_core.shapes import Shape
from seint_core.shapes.simplify import lighter, split_long_edges
from seint_core.surfaces import BASE_RESOLUTION, Mesh
from seint_core.surfaces.arrays import smallest

DISPLAY_FACES = 40_000
# The longest edge that is left whole, in RMS radii: anywhere, where a scan's outline must show, and near a change.
_LONGEST = 0.25
_LONGEST_UNDER_SCAN = 0.04
_LONGEST_AT_CHANGE = 0.012
_MARKS = 20_000


class Painted(NamedTuple):
    """A shape in A's coordinates, and (n,) the deviation at its vertices; NaN where the other did not see it."""

    shape: Shape
    values: np.ndarray


def paint(measurement: Measurement, deviation: Deviation, index: int, most: int) -> Painted:
    """Shape 0 or 1, with at most `most` triangles or points. Large triangles are split; a heavy mesh is lightened."""
    side, samples = measurement.sides[index], deviation.sides[index]
    distance, own = side.distance, side.distance.own
    marks = smallest(-np.abs(samples.values), _MARKS)
    least = deviation.tolerance if own.is_scan or distance.other.is_scan else BASE_RESOLUTION * distance.size
    marks = marks[np.abs(samples.values[marks]) > max(0.1 * samples.max, least)]
    if isinstance(own, Mesh):
        vertices, faces, values = _paint_mesh(
            measurement, index, own, distance.back(samples.points[marks]), samples.values[marks], most
        )
        values = values.clip(-samples.max, samples.max) if own.is_scan or side.witnesses else values
        faces = faces[:, ::-1] if are_mirrored(distance.out) else faces
    else:
        judged = measurement.judged(side)
        marks = np.flatnonzero(judged & ~samples.is_stray)[marks[: most // 10]]
        others = np.setdiff1d(np.flatnonzero(~samples.is_stray), marks, assume_unique=True)
        others = np.random.default_rng(own.seed).choice(
            others, min(len(others), most - len(marks)), replace=False
        )
        chosen = np.sort(np.concatenate([marks, others]))
        vertices, faces, values = (
            own.vertices[chosen],
            None,
            np.where(judged[chosen], side.values[chosen], np.nan),
        )
    points = transform_points(distance.out, vertices)
    return Painted(Shape(points[:, : own.shape.dimension], faces, name=own.shape.name), values)


def _paint_mesh(
    measurement: Measurement, index: int, mesh: Mesh, marks: np.ndarray, heights: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`marks` are the places that deviate most, worst first, and `heights` their deviations."""
    from scipy.spatial import KDTree

    vertices, faces, heavy = mesh.vertices, mesh.faces, len(mesh.faces) > most
    if heavy:
        light, _ = lighter(Shape(vertices, faces), faces=most * 3 // 4)
        vertices, faces = light.vertices, np.asarray(light.faces)
    tree, longest = KDTree(marks), _LONGEST if measurement.sides[index].seen.all() else _LONGEST_UNDER_SCAN

    def allowed(middles: np.ndarray, spans: np.ndarray) -> np.ndarray:
        gaps = tree.query(middles, eps=0.5, distance_upper_bound=longest + spans.max())[0] - spans / 2
        return gaps.clip(_LONGEST_AT_CHANGE, longest)

    vertices, faces = split_long_edges(vertices, faces, allowed, most)
    values = measurement.read(index, mesh.tree.closest(vertices)[1] if heavy else vertices)
    if len(marks):
        # A change may fall between the vertices, so the nearest one takes its height.
        hosts, first = np.unique(KDTree(vertices).query(marks)[1], return_index=True)
        missed = ~(np.abs(values[hosts]) >= 0.5 * np.abs(heights[first]))
        missed[first == 0] = True
        values[hosts[missed]] = heights[first[missed]]
    return vertices, faces, values
