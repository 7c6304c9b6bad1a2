"""Rotations, and moving points between dimensions."""

from collections.abc import Sequence

import numpy as np


def padded(points: np.ndarray, dimension: int = 3) -> np.ndarray:
    """(n, p) points with zero coordinates added, up to `dimension`."""
    missing = dimension - points.shape[1]
    return np.pad(points, ((0, 0), (0, missing))) if missing > 0 else points


def upright(points: np.ndarray) -> np.ndarray:
    """Points in three dimensions or more: a flat shape stands in the x-z plane, facing the viewer."""
    return padded(points)[:, [0, 2, 1]] if points.shape[1] < 3 else points


def rotation(degrees: Sequence[float]) -> np.ndarray:
    """The 3 x 3 matrix for (yaw, pitch, roll): roll about x, then pitch about y, then yaw about z."""
    matrix = np.eye(3)
    for (i, j), angle in zip(((0, 1), (2, 0), (1, 2)), np.radians(degrees), strict=True):
        step = np.eye(3)
        step[[i, i, j, j], [i, j, i, j]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
        matrix = matrix @ step
    return matrix


def turned(points: np.ndarray, degrees: Sequence[float]) -> np.ndarray:
    """Points turned about the origin in their first three coordinates; 2-D points by the yaw alone."""
    axes = min(3, points.shape[1])
    matrix = rotation(degrees if axes == 3 else (degrees[0], 0, 0))[:axes, :axes]
    return np.hstack([points[:, :axes] @ matrix.T, points[:, axes:]])
