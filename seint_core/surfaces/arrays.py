"""Small operations on lists of points, which every stage of a comparison uses."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from seint_core.parallel import thread_count

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_OPERATIONS_PER_QUERY = 5000
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dots(vectors, vectors))


def dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Along the last axis. On rows of three, this takes half the time of `np.vecdot`."""
    return np.einsum("...i,...i->...", first, second)


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`np.cross` spends longer on checks than on the few thousand rows that a step of ICP has."""
    return first[..., _NEXT] * second[..., _LAST] - first[..., _LAST] * second[..., _NEXT]


def unit(vectors: np.ndarray) -> np.ndarray:
    """A zero vector stays zero."""
    return vectors / (lengths(vectors)[..., None] + 1e-300)


def thinned(values: np.ndarray, count: int) -> np.ndarray:
    """At most `count` rows, at even steps."""
    return values[:: 1 + len(values) // count]


def smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Indices of up to `count` values, from the smallest up."""
    if len(values) <= count:
        return np.argsort(values, kind="stable")
    chosen = np.argpartition(values, count - 1)[:count]
    return chosen[np.argsort(values[chosen])]


def farthest_first(points: np.ndarray, count: int) -> np.ndarray:
    """Indices of up to `count` distinct points: the first, then each as far as can be from those before."""
    chosen = [0]
    gaps = lengths(points - points[0])
    while len(chosen) < count and gaps[farthest := int(gaps.argmax())] > 0:
        chosen.append(farthest)
        gaps = np.minimum(gaps, lengths(points - points[farthest]))
    return np.array(chosen)


def cells(coordinates: np.ndarray, side: float) -> np.ndarray:
    """Of a grid. The odd offset keeps a plane through the origin from lying on the wall between two layers."""
    return np.floor(coordinates / side + 0.37)


def voxels(points: np.ndarray, side: float) -> tuple[np.ndarray, np.ndarray]:
    """One point of each cube of a grid that holds any, and the number of each point's cube."""
    keys = np.zeros(len(points), dtype=np.int64)
    bits = 63 // points.shape[1]
    most = 2 ** (bits - 1) - 1
    for column in points.T:
        keys = (keys << bits) + cells(column, side).clip(-most, most).astype(np.int64)
    order = np.argsort(keys)
    starts = np.diff(keys[order], prepend=keys.min(initial=0) - 1) != 0
    voxel = np.empty(len(keys), dtype=np.int64)
    voxel[order] = starts.cumsum() - 1
    return order[starts], voxel


def group_means(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = np.column_stack([np.bincount(groups, column) for column in points.T])
    return sums / np.bincount(groups)[:, None]


def group_maxima(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """(count,) the largest of each group's values, or zero."""
    maxima = np.zeros(count)
    np.maximum.at(maxima, groups, values)
    return maxima


def components(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """(count,) a label shared by the items that links from `first` to `second` join."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def connected(points: np.ndarray, side: float, normals: np.ndarray | None = None) -> np.ndarray:
    """A label for each point, shared by those whose boxes touch. Given normals, a wall's two sides do not."""
    first, box = voxels(points if normals is None else np.hstack([points, normals * side]), side)
    pairs = tree_of(cells(points[first], side)).query_pairs(1.8, output_type="ndarray")
    if normals is not None:
        pairs = pairs[np.vecdot(*normals[first][pairs.T]) > -0.5]
    return components(pairs[:, 0], pairs[:, 1], len(first))[box]


def tree_of(points: np.ndarray) -> "KDTree":
    from scipy.spatial import KDTree

    # Cells that are not shrunk to their points answer for a point off the surface about three times as fast.
    return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def neighbours(
    tree: "KDTree", points: np.ndarray, ranks: int | list[int], **options: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Distances and indices, as `KDTree.query` gives them."""
    return tree.query(points, ranks, workers=thread_count(len(points) * _OPERATIONS_PER_QUERY), **options)


class Spread(NamedTuple):
    """How groups of points spread: (n, 3) standard deviations along their own axes, least first."""

    deviations: np.ndarray
    axis: np.ndarray


def spread(groups: np.ndarray, weights: np.ndarray | None = None, *, axis: int = 0) -> Spread:
    """Of (n, k, 3) groups, with (n, 3) the direction of their `axis`: 0 is the normal, and 2 the longest.

    The eigenvalues are the roots of a cubic. LAPACK takes several times as long on matrices this small.
    """
    weights = np.ones(groups.shape[:2]) if weights is None else weights
    weights = weights / weights.sum(axis=1, keepdims=True)
    centred = groups - weights[:, None] @ groups
    moments = (centred * weights[..., None]).swapaxes(1, 2) @ centred
    mean = np.einsum("nii->n", moments) / 3
    rows = moments - mean[:, None, None] * np.eye(3)
    size = np.sqrt(np.einsum("nij,nij->n", rows, rows) / 6) + 1e-100
    rows /= size[:, None, None]
    angle = np.arccos((dots(rows[:, 0], cross(rows[:, 1], rows[:, 2])) / 2).clip(-1, 1)) / 3
    roots = 2 * np.cos(angle[:, None] + np.array([2, 4, 0]) * np.pi / 3)
    # An eigenvector is at right angles to every row of the matrix less its eigenvalue.
    rows -= roots[:, axis, None, None] * np.eye(3)
    crosses = cross(rows, np.roll(rows, 1, axis=1))
    direction = unit(crosses[np.arange(len(rows)), dots(crosses, crosses).argmax(axis=1)])
    return Spread(np.sqrt((mean[:, None] + size[:, None] * roots).clip(0)), direction)
