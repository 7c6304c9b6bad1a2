"""Which vertices coincide, and whether a surface has a border."""

import numpy as np

from seint_core.backend import to_host
from seint_core.shapes.shape import Shape


def is_closed(shape: Shape) -> bool:
    """Whether every edge lies on an even number of triangles. A cloud is not closed.

    Vertices at equal coordinates count as one, since an STL repeats them. Winding is not looked at.
    """
    if shape.faces is None:
        return False
    starts = _fingerprints(to_host(shape.vertices))[to_host(shape.faces)]
    ends = np.roll(starts, 1, axis=1)
    edges = np.sort((starts + ends)[starts != ends])
    return bool(np.array_equal(edges[::2], edges[1::2]))


def weld(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of `corners` in order of appearance, and each corner's index among them."""
    count = len(corners)
    # With its row number in the low bits of each hash, a plain sort does the work of a stable argsort.
    low = np.uint64(2 ** count.bit_length() - 1)
    keys = _fingerprints(corners) & ~low | np.arange(count, dtype=np.uint64)
    keys.sort()
    order = (keys & low).view(np.int64)
    starts = np.flatnonzero(np.append(True, (keys[1:] ^ keys[:-1]) > low))
    original = np.empty(count, np.int64)
    original[order] = order[starts].repeat(np.diff(starts, append=count))
    collided = np.flatnonzero((corners.take(original, axis=0) != corners).any(axis=1))
    _, first, group = np.unique(corners[collided], axis=0, return_index=True, return_inverse=True)
    original[collided] = collided[first][group.ravel()]
    distinct = original == np.arange(count)
    return corners.compress(distinct, axis=0), (distinct.cumsum() - 1)[original]


def _fingerprints(vertices: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each position, which welds without sorting rows.

    An open surface would pass for closed only if every one of its border edges collided with another.
    """
    hashes = np.zeros(len(vertices), np.uint64)
    for column in vertices.T:
        hashes += np.add(column, 0.0, dtype=np.float64).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
        for multiplier in 0x9E3779B97F4A7C15, 0xD1342543DE82EF95:
            hashes += np.uint64(1)
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(multiplier)
        hashes ^= hashes >> np.uint64(29)
    return hashes
