"""What a shape looks like from one of its points: the diagram of geodesic balls that grow around it."""

from typing import Any

import numpy as np

from seint_core.backend import host_floats
from seint_core.errors import ShapeError, check_integer
from seint_core.inputs import ShapeLike, as_shape
from seint_core.shapes.geodesics import surface_graph
from seint_core.topology.diagram import Diagram
from seint_core.topology.persistence import peaks


def geodesic_diagrams(shape: ShapeLike, centres: Any, *, samples: int = 1024) -> list[Diagram]:
    """For each centre, the radii at which a growing ball encircles each protrusion and then covers it.

    The essential feature runs from 0 to the farthest point. Radii are in the shape's unit, along the
    edges of `surface_graph`, whose points the diagrams' `vertices` count.

    Args:
        shape: A mesh, a cloud or an outline.
        centres: (m, p) places. Each is moved to the nearest point of the graph.
        samples: About how many points the graph has.
    """
    from scipy.sparse.csgraph import dijkstra
    from scipy.spatial import KDTree

    shape = as_shape(shape).on(np)
    check_integer("samples", samples, 2)
    centres = checked_places(centres, shape.dimension)
    points, graph = surface_graph(shape, samples)
    edges = np.column_stack(graph.nonzero())
    sources = KDTree(points).query(centres)[1]
    return [peaks(edges, dijkstra(graph, directed=False, indices=source)) for source in sources]


def checked_places(places: Any, dimension: int) -> np.ndarray:
    array = host_floats(places, "The points", f"Give (m, {dimension}) coordinates.")
    if array.ndim != 2 or array.shape[1] != dimension or not np.isfinite(array).all():
        raise ShapeError(f"Give finite points of shape (m, {dimension}); these have shape {array.shape}.")
    return array
