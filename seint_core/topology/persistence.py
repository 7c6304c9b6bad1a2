"""The diagram of a function on a graph or on triangles, by GUDHI."""

from typing import Any

import numpy as np

from seint_core.topology.availability import import_gudhi
from seint_core.topology.diagram import Diagram


def surface_diagram(faces: np.ndarray, values: np.ndarray) -> Diagram:
    """The pieces and loops of the part of a mesh where `values` lie below a rising level."""
    order, ranks = _ranking(values)
    tree = _filtration(ranks, faces)
    parts = [_diagram(_intervals(tree, dimension), dimension, order, values) for dimension in (0, 1)]
    return Diagram.joined(*parts)


def basins(edges: np.ndarray, values: np.ndarray) -> Diagram:
    """Dimension 0 on a graph: each local minimum, with the pass at which it joins a deeper one."""
    order, ranks = _ranking(values)
    ends = ranks[edges.T]
    low, high = np.minimum(*ends), np.maximum(*ends)
    # Sliding every vertex down to its minimum leaves GUDHI a graph of dozens of vertices, not thousands.
    bottom = np.arange(len(values))
    np.minimum.at(bottom, high, low)
    while not np.array_equal(lower := bottom[bottom], bottom):
        bottom = lower
    crossing = bottom[low] != bottom[high]
    minima = np.flatnonzero(bottom == np.arange(len(values)))
    passes = np.searchsorted(minima, bottom[np.column_stack([low[crossing], high[crossing]])])
    return _diagram(_intervals(_filtration(minima, passes, high[crossing]), 0), 0, order, values)


def peaks(edges: np.ndarray, values: np.ndarray) -> Diagram:
    """Each local maximum as (pass, summit). The highest of a piece is essential, born at the lowest value.

    On a closed surface the others are exactly the loops that die, so they are given dimension 1.
    """
    upturned = basins(edges, -values)
    return Diagram(
        -upturned.pairs[:, ::-1], upturned.dimensions + 1, upturned.essential, upturned.vertices[:, ::-1]
    )


def _ranking(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """GUDHI is given ranks in place of values, so its answer also says where each feature is."""
    order = np.argsort(values)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return order, ranks


def _filtration(ranks: np.ndarray, cells: np.ndarray, levels: np.ndarray | None = None) -> Any:
    """Cells enter at their `levels`, or else each simplex enters with its last vertex."""
    tree = import_gudhi().SimplexTree()
    tree.insert_batch(np.arange(len(ranks))[None], ranks.astype(np.float64))
    if levels is None:
        for sides in [0, 1], [1, 2], [2, 0], [0, 1, 2]:
            tree.insert_batch(cells[:, sides].T, ranks[cells[:, sides]].max(axis=1).astype(np.float64))
    elif len(cells):
        tree.insert_batch(cells.T, levels.astype(np.float64))
    tree.compute_persistence(homology_coeff_field=2, persistence_dim_max=tree.dimension() == 0)
    return tree


def _intervals(tree: Any, dimension: int) -> np.ndarray:
    return np.reshape(tree.persistence_intervals_in_dimension(dimension), (-1, 2))


def _diagram(intervals: np.ndarray, dimension: int, order: np.ndarray, values: np.ndarray) -> Diagram:
    vertices = order[np.minimum(intervals, len(order) - 1).astype(np.int64)]
    return Diagram(
        values[vertices], np.full(len(vertices), dimension), np.isinf(intervals[:, 1]), vertices
    ).ranked()
