"""What the angles between a mesh's triangles tell of how finely it records its surface."""

from typing import NamedTuple

import numpy as np

from seint_core.comparison.surfaces.base import lengths
from seint_core.comparison.surfaces.mesh import Mesh

# A sharper fold is an edge of the design. A 12-sided prism is a coarse cylinder; an octagon is itself.
_GENTLE = np.radians(32)
_FLAT = 1e-3
_EDGES = 8192


class Folds(NamedTuple):
    """From a sample of the edges, in RMS radii.

    Attributes:
        middles: (k, 3) of facets that seem to stand for a curved surface.
        chords: (k,) how far the arc across one edge of each would stand off it.
        sags: (k,) the same, summed over its edges: a ball's facet stands off by its arcs both ways.
        roughness: The peaks of a scan's noise, which folds a surface both ways. Curves fold mostly one way.
    """

    middles: np.ndarray
    chords: np.ndarray
    sags: np.ndarray
    roughness: float


def folds_of(mesh: Mesh) -> Folds:
    across = mesh.neighbours.ravel()
    edges = np.flatnonzero(across >= 0)
    if len(edges) > _EDGES:
        edges = np.random.default_rng(mesh.seed).choice(edges, _EDGES)
    if not len(edges):
        return Folds(np.zeros((0, 3)), np.zeros(0), np.zeros(0), 0.0)
    angles, widths = _measure(mesh, edges)
    inward, outward = np.quantile(angles * widths * (np.abs(angles) < 2 * _GENTLE), [0.25, 0.75])
    # Each edge is listed once for each triangle; the narrower one is the facet.
    edges = edges[(mesh.areas[edges // 3] <= mesh.areas[across[edges]]) & (_chords(angles, widths) > 0)]
    facets = edges // 3
    chords = _curved(mesh, (3 * facets[:, None] + np.arange(3)).ravel()).reshape(-1, 3)
    return Folds(
        middles=mesh.vertices[mesh.faces[facets]].mean(axis=1),
        chords=chords[np.arange(len(edges)), edges % 3],
        sags=chords.sum(axis=1),
        roughness=6 * max(0.0, min(-inward, outward)),
    )


def _curved(mesh: Mesh, edges: np.ndarray) -> np.ndarray:
    """The chords of folds that recur at the facet's far side. A lone crease, however gentle, is by design."""
    beside = mesh.neighbours[edges // 3]
    others = (beside >= 0) & (np.arange(3) != edges[:, None] % 3)
    further = _chords(*_measure(mesh, (3 * beside.clip(0)[..., None] + np.arange(3)).ravel()))
    support = (further.reshape(-1, 3, 3) * others[..., None]).max(axis=(1, 2), initial=0)
    return np.minimum(_chords(*_measure(mesh, edges)), 2 * support)


def _measure(mesh: Mesh, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signed angle and the narrower triangle's width at each edge, numbered 3 × face + corner."""
    (first, corner), second = np.divmod(edges, 3), mesh.neighbours.ravel()[edges]
    second = np.where(second < 0, first, second)
    along = mesh.vertices[mesh.faces[first, (corner + 1) % 3]] - mesh.vertices[mesh.faces[first, corner]]
    spans, normals = np.maximum(lengths(along), 1e-30), (mesh.normals[first], mesh.normals[second])
    angles = np.arctan2(np.vecdot(np.cross(*normals), along) / spans, np.vecdot(*normals))
    return angles, 2 * np.minimum(mesh.areas[first], mesh.areas[second]) / spans


def _chords(angles: np.ndarray, widths: np.ndarray) -> np.ndarray:
    return np.abs(angles) * widths / 8 * ((np.abs(angles) > _FLAT) & (np.abs(angles) < _GENTLE))
