"""Recuts a flat fan of slivers, such as a fine cylinder's lid. Their boxes overlap, which makes a tree slow."""

import numpy as np

from seint_core.surfaces.arrays import cross, dots, lengths
from seint_core.surfaces.edges import adjacency

# A fan has this many triangles round one vertex, and fewer than this many in all cost little.
_SPOKES = 32
_MIN_SLIVERS = 200
# In RMS radii: a flip moves the surface by less than this, which is about the rounding of a file.
_FLAT = 1e-6
_SHORTER = 0.6
_MAX_ROUNDS = 24


def without_fans(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The same surface, with edges flipped to shorter ones. Triangle i stays in the plane of triangle i."""
    is_hub = np.bincount(faces.ravel()) > _SPOKES
    chosen = np.flatnonzero(is_hub[faces].any(axis=1))
    if len(chosen) < _MIN_SLIVERS:
        return faces
    faces, fans, random = faces.copy(), faces[chosen], np.random.default_rng(0)
    for _ in range(_MAX_ROUNDS):
        if not _flip(vertices, fans, random):
            break
    faces[chosen] = fans
    return faces


def _flip(vertices: np.ndarray, faces: np.ndarray, random: np.random.Generator) -> bool:
    """Flips some edges in place, no two of one triangle. Returns whether there were any."""
    across = adjacency(faces)
    own, corner = np.nonzero(across > np.arange(len(faces))[:, None])
    other = across[own, corner]
    start, end, apex = (faces[own, (corner + step) % 3] for step in range(3))
    opposite = faces[other].sum(axis=1) - start - end
    old, new, between = (
        vertices[to] - vertices[at] for at, to in ((start, end), (apex, opposite), (start, apex))
    )
    normal = cross(old, new)
    size = dots(normal, normal)
    # The two diagonals cross at these shares of their lengths, times `size`.
    shares = dots(cross(between, new), normal), dots(cross(between, old), normal)
    is_convex = np.all([(share > 0) & (share < size) for share in shares], axis=0)
    is_flat = dots(between, normal) ** 2 <= _FLAT**2 * size
    wanted = np.flatnonzero(is_convex & is_flat & (lengths(new) < _SHORTER * lengths(old)))
    ranks, best = random.permutation(len(wanted)), np.full(len(faces), -1)
    for side in own, other:
        np.maximum.at(best, side[wanted], ranks)
    wanted = wanted[(best[own[wanted]] == ranks) & (best[other[wanted]] == ranks)]
    faces[own[wanted]] = np.column_stack([start, opposite, apex])[wanted]
    faces[other[wanted]] = np.column_stack([opposite, end, apex])[wanted]
    return bool(len(wanted))
