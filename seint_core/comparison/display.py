"""A shape with a deviation at each vertex, and enough vertices where it matters to show it."""

from typing import NamedTuple

import numpy as np

from seint_core.comparison.deviation import Field, worst_first
from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import are_mirrored, carry
from seint_core.comparison.surfaces import Mesh
from seint_core.comparison.surfaces.base import lengths
from seint_core.comparison.tolerance import LEAST
from seint_core.shapes import Shape
from seint_core.shapes.simplify import lighter

# The longest edge that is left whole, in RMS radii: anywhere, and near a change.
_LONGEST = 0.25
_LONGEST_AT_CHANGE = 0.012
_MARKS = 20_000
_ROUNDS = 24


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
    vertices, faces = _refine(vertices, faces, marks, most)
    values = gauge.deviations(mesh.closest(vertices)[1] if heavy else vertices)
    if len(marks):
        # A change may fall between the vertices, so the nearest one takes its height.
        hosts, first = np.unique(KDTree(vertices).query(marks)[1], return_index=True)
        missed = np.abs(values[hosts]) < 0.5 * np.abs(heights[first])
        missed[first == 0] = True
        values[hosts[missed]] = heights[first[missed]]
    return vertices, faces, values


def _refine(
    vertices: np.ndarray, faces: np.ndarray, marks: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Halves the edges that are too long for where they lie, worst first, while there is room."""
    from scipy.spatial import KDTree

    tree = KDTree(marks)
    for _ in range(_ROUNDS):
        ends = np.roll(faces, -1, axis=1)
        keys, edges, uses = np.unique(
            (np.minimum(faces, ends) << 32 | np.maximum(faces, ends)).ravel(),
            return_inverse=True,
            return_counts=True,
        )
        first, second = vertices[keys >> 32], vertices[keys & 0xFFFFFFFF]
        middles, spans = (first + second) / 2, lengths(first - second)
        gaps = tree.query(middles, eps=0.5, distance_upper_bound=_LONGEST + spans.max())[0] - spans / 2
        excess = spans / gaps.clip(_LONGEST_AT_CHANGE, _LONGEST)
        # Only a triangle's longest edge asks to be split, which turns slivers into fewer, rounder pieces.
        edges = edges.reshape(-1, 3)
        wanted = np.unique(edges[np.arange(len(edges)), spans[edges].argmax(axis=1)])
        wanted = wanted[excess[wanted] > max(1, excess[wanted].max() / 3)]
        wanted = wanted[np.argsort(-excess[wanted])]
        wanted = wanted[uses[wanted].cumsum() <= most - len(faces)]
        if not len(wanted):
            break
        new_vertex = np.full(len(keys), -1)
        new_vertex[wanted] = len(vertices) + np.arange(len(wanted))
        vertices, faces = np.concatenate([vertices, middles[wanted]]), _split(faces, new_vertex[edges])
    return vertices, faces


def _split(faces: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """`middles[f, i]` is the new vertex on the edge that leaves corner i, or -1. No cracks are left."""
    done = []
    while len(faces):
        whole = (middles < 0).all(axis=1)
        done.append(faces[whole])
        faces, middles = faces[~whole], middles[~whole]
        turn = (np.where(middles < 0, 2**62, middles).argmin(axis=1)[:, None] + np.arange(3)) % 3
        (p, q, r), (m, qr, rp) = (np.take_along_axis(array, turn, axis=1).T for array in (faces, middles))
        none = np.full(len(m), -1)
        faces = np.hstack([[p, m, r], [m, q, r]]).T
        middles = np.hstack([[none, none, rp], [none, qr, none]]).T
    return np.concatenate(done)
