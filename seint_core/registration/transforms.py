"""Arithmetic on one pose, (4, 4), or on a stack of them, (k, 4, 4)."""

import itertools

import numpy as np

from seint_core.surfaces import Surface
from seint_core.surfaces.arrays import lengths

# (8, 3, 3): every way to reverse some axes.
FLIPS = np.array([np.diag(signs) for signs in itertools.product((1.0, -1.0), repeat=3)])


def poses_of(linear: np.ndarray, shift: np.ndarray | float = 0.0) -> np.ndarray:
    poses = np.zeros(linear.shape[:-2] + (4, 4))
    poses[..., :3, :3], poses[..., :3, 3], poses[..., 3, 3] = linear, shift, 1
    return poses


def transform_points(poses: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(..., n, 3) the points under each pose."""
    linear = np.ascontiguousarray(poses[..., :3, :3].swapaxes(-1, -2))
    # On a long list BLAS would start threads, whose spinning afterwards starves the closest-point search.
    moved = points @ linear if len(points) < 10_000 else np.einsum("ni,...ij->...nj", points, linear)
    moved += poses[..., None, :3, 3]
    return moved


def scales(poses: np.ndarray) -> np.ndarray:
    return np.linalg.norm(poses[..., :3, 0], axis=-1)


def are_mirrored(poses: np.ndarray) -> np.ndarray:
    return np.linalg.slogdet(poses[..., :3, :3])[0] < 0


def with_scale(poses: np.ndarray, scale: float | np.ndarray) -> np.ndarray:
    return poses_of(poses[..., :3, :3] * (scale / scales(poses))[..., None, None], poses[..., :3, 3])


def rotations(vectors: np.ndarray) -> np.ndarray:
    """(k, 3, 3) about each of (k, 3) vectors, by its length."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_rotvec(vectors).as_matrix()


def frames(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., 3, 3) right-handed axes as columns: along `first`, then towards `second`."""
    axes, triangle = np.linalg.qr(np.stack(np.broadcast_arrays(first, second), axis=-1))
    axes = axes * np.where(triangle.diagonal(axis1=-2, axis2=-1) < 0, -1, 1)[..., None, :]
    return np.concatenate([axes, np.cross(axes[..., 0], axes[..., 1])[..., None]], axis=-1)


def confined(poses: np.ndarray, dimension: int) -> np.ndarray:
    """Those that keep a flat shape in its plane. There, turning it over is mirroring it."""
    if dimension == 3:
        return poses
    poses = poses[np.abs(poses[:, dimension:3, :dimension]).max(axis=(1, 2)) < 1e-6]
    kept = poses_of(np.eye(3) * scales(poses)[:, None, None])
    kept[:, :dimension, :dimension] = poses[:, :dimension, :dimension]
    kept[:, :dimension, 3] = poses[:, :dimension, 3]
    return kept


def procrustes(fixed: np.ndarray, moving: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """(2, ..., 4, 4) the least-squares poses from (..., n, 3) `moving` points onto `fixed`, of either hand."""
    fixed_centre, moving_centre = fixed.mean(axis=-2, keepdims=True), moving.mean(axis=-2, keepdims=True)
    left, _, right = np.linalg.svd((fixed - fixed_centre).swapaxes(-1, -2) @ (moving - moving_centre))
    linear = scale * np.stack([left @ right, (left * [1, 1, -1]) @ right])
    return poses_of(linear, (fixed_centre - moving_centre @ linear.swapaxes(-1, -2))[..., 0, :])


def between_frames(targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """(k, 3, 3) what turns each source frame onto each target frame, and onto its mirror image."""
    targets = np.concatenate([targets, targets * [1, 1, -1]])
    return (targets[:, None] @ sources.swapaxes(1, 2)).reshape(-1, 3, 3)


def spins(axis: np.ndarray, count: int) -> np.ndarray:
    """(count, 3, 3) even steps round an axis."""
    return rotations(np.outer(np.arange(count) * 2 * np.pi / count, axis))


def apart(b: Surface, poses: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """How far B lies under each of `poses` from where it does under `pose`, in its RMS radii."""
    return lengths(transform_points(poses - pose, b.points(4))).max(axis=-1) / scales(pose)
