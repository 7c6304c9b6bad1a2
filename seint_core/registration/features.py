"""Poses from local features, which need no whole shape: views that share a fifth are enough.

Points are described by histograms of angles (Rusu et al. 2009), and matches are sifted by the partners
that they share (Chen et al. 2022). Neither depends on the hand, so mirror images are found too.
"""

from typing import NamedTuple

import numpy as np

from seint_core.registration.transforms import procrustes, transform_points
from seint_core.surfaces import ScanCloud, Surface
from seint_core.surfaces.arrays import (
    group_means,
    lengths,
    neighbours,
    smallest,
    spread,
    thinned,
    tree_of,
    voxels,
)

# In RMS radii of the smaller shape. The first is quick, and the second finds a narrower overlap.
VOXELS = 1 / 11, 1 / 17
_MAX_KEYPOINTS = 4000
_NORMAL_NEIGHBOURS = 12
_NEIGHBOURS = 36
_BINS = 8
_MATCHES = 800
_SEEDS = 48
_SEED_SPACING = 0.2
_CONSENSUS = 20


class Keypoints(NamedTuple):
    """(n, 3) places in a surface's frame, and (n, d) unit descriptors of the shape round each."""

    points: np.ndarray
    descriptors: np.ndarray


def keypoints(surface: Surface, voxel: float) -> Keypoints:
    dense = thinned(
        surface.discs.centres if isinstance(surface, ScanCloud) else surface.probes.points, 30_000
    )
    points = group_means(dense, voxels(dense, voxel)[1])
    distances, around = neighbours(tree_of(points), points, min(_NEIGHBOURS + 1, len(points)))
    normals = spread(points[around[:, :_NORMAL_NEIGHBOURS]]).axis.astype(np.float32)
    around, places = around[:, 1:], points.astype(np.float32)

    lines = (places.take(around, axis=0) - places[:, None]) / distances[:, 1:, None].astype(np.float32)
    others = normals.take(around, axis=0)
    own_slope, other_slope = (lines @ normals[..., None])[..., 0], np.einsum("nki,nki->nk", lines, others)
    agreement = (others @ normals[..., None])[..., 0]
    # No normal's sign is trusted: each neighbour's is turned to agree, and then both to make the patch convex.
    other_slope *= np.sign(agreement)
    side = np.sign(own_slope.sum(axis=1, keepdims=True))
    angles = [
        np.arccos(np.abs(agreement).clip(max=1)) / (np.pi / 2),
        0.5 + side * own_slope,
        0.5 + side * other_slope / 2,
        np.abs(own_slope + other_slope) * 2,
    ]
    histograms = np.hstack([_histograms(angle) for angle in angles])
    descriptors = np.sqrt(np.hstack([histograms, _neighbours_mean(histograms, around)]))
    descriptors -= descriptors.mean(axis=0)
    return Keypoints(points, descriptors / (lengths(descriptors)[:, None] + 1e-9))


def _histograms(values: np.ndarray) -> np.ndarray:
    """(n, bins) of (n, k) values from 0 to 1."""
    bins = (values * _BINS).astype(np.int64).clip(0, _BINS - 1) + _BINS * np.arange(len(values))[:, None]
    return np.bincount(bins.ravel(), minlength=_BINS * len(values)).reshape(-1, _BINS).astype(np.float32)


def _neighbours_mean(values: np.ndarray, around: np.ndarray) -> np.ndarray:
    from scipy.sparse import csr_array

    count, width = around.shape
    weights = np.full(around.size, 1 / width, dtype=np.float32)
    return csr_array((weights, around.ravel(), np.arange(count + 1) * width), shape=(count, count)) @ values


def voxel_for(size: float, scale: float) -> float:
    """In A's frame: fine enough for the smaller shape, if the larger then has no more than a few thousand."""
    return size * max(min(1, scale), max(1, scale) / 2)


def by_features(a: Keypoints, b: Keypoints, voxel: float, scales: np.ndarray) -> np.ndarray:
    """Poses at each of these scales, those that lay the most matches together first."""
    fixed, moving = _matches(a, b)
    fixed_spans, moving_spans = _spans(fixed), _spans(moving)
    poses = np.concatenate(
        [
            _consensus_poses(
                fixed, moving, np.abs(fixed_spans - np.float32(scale) * moving_spans) < voxel, scale
            )
            for scale in scales
        ]
    )
    misfits = lengths(transform_points(poses, moving) - fixed)
    return poses[np.argsort(-(misfits < 2 * voxel).sum(axis=1), kind="stable")]


def _matches(a: Keypoints, b: Keypoints) -> tuple[np.ndarray, np.ndarray]:
    """Points of A and their likest in B. Those that are each other's likest come first."""
    (a_points, a_descriptors), (b_points, b_descriptors) = (
        (thinned(column, _MAX_KEYPOINTS) for column in side) for side in (a, b)
    )
    likeness = a_descriptors @ b_descriptors.T
    partners = likeness.argmax(axis=1)
    best = likeness[np.arange(len(partners)), partners]
    chosen = smallest(likeness.max(axis=0)[partners] - best - 0.1 * best, _MATCHES)
    return a_points[chosen], b_points[partners[chosen]]


def _spans(points: np.ndarray) -> np.ndarray:
    """(n, n) the distances between them."""
    points = points.astype(np.float32)
    squares = (points**2).sum(axis=1, keepdims=True)
    ones = np.ones_like(squares)
    products = np.hstack([-2 * points, squares, ones]) @ np.hstack([points, ones, squares]).T
    return np.sqrt(np.abs(products, out=products), out=products)


def _consensus_poses(
    fixed: np.ndarray, moving: np.ndarray, compatible: np.ndarray, scale: float
) -> np.ndarray:
    """Two matches are compatible if they keep their distance. Right ones also share many such partners."""
    links = compatible.astype(np.float32)
    support = links @ links.sum(axis=1)
    # Seeds are spread over B, or all would come from the one patch that looks most alike.
    order = np.argsort(-support)
    seeds = order[np.sort(np.unique(voxels(moving[order], _SEED_SPACING)[1], return_index=True)[1])[:_SEEDS]]
    shared = links[seeds] * (links[seeds] @ links)
    # Among the best partners, the count is taken again, without the chance ones.
    wide = np.argsort(-shared, axis=1)[:, : 2 * _CONSENSUS]
    within = links[wide[:, :, None], wide[:, None]]
    standing = (within * (within @ within)).sum(axis=2)
    members = np.take_along_axis(wide, np.argsort(-standing, axis=1)[:, :_CONSENSUS], axis=1)
    return procrustes(fixed[members], moving[members], scale).reshape(-1, 4, 4)
