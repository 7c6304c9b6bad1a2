"""Iterative closest points, both ways at once, for a whole stack of poses."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.poses.matrices import carry, poses_of, rotations, scales
from seint_core.comparison.surfaces import Target
from seint_core.comparison.surfaces.base import lengths

_LONGEST_STEP = 0.5
_SETTLED = 1e-8


@dataclass(frozen=True, eq=False)
class Match:
    """Points of each shape, and what they are measured against. Distances are in A's frame."""

    a: Target
    b: Target
    a_points: np.ndarray
    b_points: np.ndarray

    def distances(self, poses: np.ndarray) -> np.ndarray:
        """(k, n) from B's points to A, then from A's points to B."""
        return self._pulls(poses)[0]

    def costs(self, poses: np.ndarray, near: float) -> np.ndarray:
        """(k,) the mean of `penalties`."""
        return penalties(self.distances(poses), near).mean(axis=1)

    def refine(self, poses: np.ndarray, reaches: np.ndarray, *, scaling: bool) -> np.ndarray:
        """A Gauss-Newton step for each reach. Points much farther off than the reach hardly pull.

        The reach never falls below the typical distance, so noise is averaged rather than ignored.
        """
        for reach in reaches:
            distances, directions, places = self._pulls(poses)
            reach = np.maximum(reach, 1.5 * np.median(distances, axis=1, keepdims=True))
            weights = (1 + (distances / reach) ** 2) ** -2
            growth = np.einsum("kni,kni->kn", places, directions)[..., None] * scaling
            slopes = np.concatenate([np.cross(places, directions), directions, growth], axis=2)
            weighted = (slopes * weights[..., None]).swapaxes(1, 2)
            # Damping by the misfit stills the slide of a symmetric shape, and fades as the fit closes.
            damping = (weights * distances**2).sum(axis=1) + 1e-12 * weights.sum(axis=1)
            normal = weighted @ slopes + damping[:, None, None] * np.eye(7)
            steps = -np.linalg.solve(normal, weighted @ distances[..., None])[..., 0]
            sizes = lengths(steps)
            steps *= (_LONGEST_STEP / np.maximum(sizes, _LONGEST_STEP))[:, None]
            poses = poses_of(rotations(steps[:, :3]) * np.exp(steps[:, 6, None, None]), steps[:, 3:6]) @ poses
            if sizes.max() < _SETTLED:
                break
        return poses

    def _pulls(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each point: its distance, the way B should not move there, and where on B that acts."""
        count, size = len(poses), scales(poses)[:, None]
        moved = carry(poses, self.b_points)
        onto_a = self.a.nearest(moved.reshape(-1, 3))
        onto_b = self.b.nearest(carry(np.linalg.inv(poses), self.a_points).reshape(-1, 3))
        gaps = onto_b.distances.reshape(count, -1) * size
        away = onto_b.directions.reshape(count, -1, 3) @ (-poses[:, :3, :3].swapaxes(1, 2) / size[..., None])
        return (
            np.concatenate([onto_a.distances.reshape(count, -1), gaps], axis=1),
            np.concatenate([onto_a.directions.reshape(count, -1, 3), away], axis=1),
            np.concatenate([moved, self.a_points + away * gaps[..., None]], axis=1),
        )


def penalties(distances: np.ndarray, near: float) -> np.ndarray:
    """Squares up to `near`, logarithms beyond: a missing part costs much the same in every pose."""
    return np.log1p((distances / near) ** 2)
