"""Iterative closest points, both ways at once, for a whole stack of poses."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.matrices import carry, poses_of, rotations, scales
from seint_core.comparison.surfaces import Target
from seint_core.comparison.surfaces.base import lengths

_LONGEST_STEP = 0.5
_SETTLED = 1e-7
_FLAWLESS = 0.01
_FAR = 15
# The mean squared lift per unit of motion. A ball has 0 for turning, and 1/3 for moving.
_SLACK = 0.03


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
        """(k,) how badly each pose fits; zero for a copy."""
        return self.cost_of(self.distances(poses), near)

    def cost_of(self, distances: np.ndarray, near: float) -> np.ndarray:
        """The geometric mean of both ways' penalties, so that a part gains by lying wholly on the whole."""
        ways = np.split(penalties(distances, near), [len(self.b_points)], axis=-1)
        return np.sqrt((ways[0].mean(axis=-1) + _FLAWLESS) * (ways[1].mean(axis=-1) + _FLAWLESS)) - _FLAWLESS

    def slack(self, pose: np.ndarray, near: float, *, scaling: bool) -> np.ndarray:
        """(k, 4, 4) generators of the motions that hardly lift B off A, such as a screw's, at unit speed."""
        distances, directions, places = (values[0] for values in self._pulls(pose[None]))
        touching = distances <= max(near, np.median(distances))
        slopes = _slopes(places[touching], directions[touching], True)[:, : 6 + scaling]
        stiffness, motions = np.linalg.eigh(slopes.T @ slopes / len(slopes))
        motions = np.pad(motions.T[stiffness < _SLACK][:2], [(0, 0), (0, 1 - scaling)])
        turns, shifts, growths = motions[:, None, :3], motions[:, 3:6], motions[:, 6, None, None]
        generators = np.zeros((len(motions), 4, 4))
        generators[:, :3, :3], generators[:, :3, 3] = np.cross(np.eye(3), turns) + growths * np.eye(3), shifts
        return generators

    def refine(self, poses: np.ndarray, reaches: np.ndarray, *, scaling: bool) -> np.ndarray:
        """A Gauss-Newton step for each reach. Points much farther off than the reach hardly pull.

        The reach never falls below the typical distance, so noise is averaged rather than ignored.
        """
        for reach in reaches:
            distances, directions, places = self._pulls(poses)
            reach = np.maximum(reach, 1.5 * np.median(distances, axis=1, keepdims=True))
            weights = (1 + (distances / reach) ** 2) ** -2
            slopes = _slopes(places, directions, scaling)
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


def _slopes(places: np.ndarray, directions: np.ndarray, scaling: bool) -> np.ndarray:
    """(..., 7) how each distance grows as B turns, moves and grows."""
    growth = np.einsum("...i,...i->...", places, directions)[..., None] * scaling
    return np.concatenate([np.cross(places, directions), directions, growth], axis=-1)


def penalties(distances: np.ndarray, near: float) -> np.ndarray:
    """Squares up to `near`, then logarithms, then a constant: a missing part costs the same in any pose."""
    return np.log1p(np.minimum(distances / near, _FAR) ** 2)
