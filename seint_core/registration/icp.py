"""Iterative closest points, both ways at once, for a whole stack of poses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seint_core.registration.transforms import poses_of, rotations, scales, transform_points
from seint_core.surfaces import Surface, Target
from seint_core.surfaces.arrays import cross, dots, lengths

_LONGEST_STEP = 0.5
# A step this short, or this share of the noise, is the last.
_SETTLED = 1e-7
_WITHIN_NOISE = 0.05
# Noise stays within this many standard deviations, for the purpose of finding a pose.
_SIGMAS = 3
# Below this many times the median distance, an even gap would pull the pose to one side.
_MEDIANS = 3
_NO_POINTS = np.zeros((0, 3))


def closeness(distances: np.ndarray, reach: np.ndarray | float) -> np.ndarray:
    """From 1 on the surface to a quarter at `reach`, then quickly to nothing: the Geman-McClure weight."""
    return (1 + (distances / reach) ** 2) ** -2


class Correspondences(NamedTuple):
    """For k poses, B's points and then A's, each paired with the other surface. All is in A's frame.

    Attributes:
        distances: (k, n).
        directions: (k, n, 3) the way in which B should not move there.
        places: (k, n, 3) where on B that acts.
        unseen: (k, n) whether the point lies past the border of a partial scan.
        coarseness: (k, n) how much of the distance facets or discs may explain.
        elements: (k, n) the other surface's nearest triangle, disc or point.
    """

    distances: np.ndarray
    directions: np.ndarray
    places: np.ndarray
    unseen: np.ndarray
    coarseness: np.ndarray
    elements: np.ndarray

    def slopes(self, scaling: bool) -> np.ndarray:
        """(k, n, 7) how each distance grows as B turns, moves and grows."""
        growth = dots(self.places, self.directions)[..., None] * scaling
        return np.concatenate([cross(self.places, self.directions), self.directions, growth], axis=-1)


@dataclass(frozen=True, eq=False)
class Icp:
    """Points of each shape, in its frame, to be laid on the other.

    Attributes:
        rough: Whether to measure against the surfaces' sketches.
        coarseness: Under B's points and then A's, if the coarseness of the surfaces is to be allowed for.
    """

    a: Surface
    b: Surface
    a_points: np.ndarray
    b_points: np.ndarray
    rough: bool = False
    coarseness: np.ndarray | None = None

    @classmethod
    def on(
        cls,
        a: Surface,
        b: Surface,
        count: int,
        chosen: Sequence[np.ndarray] = (),
        *,
        rough: bool = False,
        faceted: bool = False,
    ) -> "Icp":
        """On `count` points that cover each surface, and any that were `chosen` on each."""
        chosen = chosen or (_NO_POINTS, _NO_POINTS)
        on_a, on_b = (
            np.concatenate([own.points(count), extra]) for own, extra in zip((a, b), chosen, strict=True)
        )
        if not faceted:
            return cls(a, b, on_a, on_b, rough)
        under = [
            np.pad(own.coarseness_at(count), (0, len(extra)))
            for own, extra in ((b, chosen[1]), (a, chosen[0]))
        ]
        return cls(a, b, on_a, on_b, rough, np.concatenate(under))

    def correspondences(self, poses: np.ndarray) -> Correspondences:
        count, size = len(poses), scales(poses)[:, None]
        moved = transform_points(poses, self.b_points)
        on_a = self._target(self.a).nearest(moved.reshape(-1, 3))
        on_b = self._target(self.b).nearest(
            transform_points(np.linalg.inv(poses), self.a_points).reshape(-1, 3)
        )

        def joined(from_b: np.ndarray, from_a: np.ndarray, factor: np.ndarray | int = 1) -> np.ndarray:
            return np.hstack([from_b.reshape(count, -1), from_a.reshape(count, -1) * factor])

        distances = joined(on_a.distances, on_b.distances, size)
        away = on_b.directions.reshape(count, -1, 3) @ (-poses[:, :3, :3].swapaxes(1, 2) / size[..., None])
        coarseness = np.zeros_like(distances)
        if self.coarseness is not None:
            under_b, under_a = np.split(np.tile(self.coarseness, (count, 1)), [len(self.b_points)], axis=1)
            coarseness = joined(self.a.coarseness(on_a.elements), self.b.coarseness(on_b.elements), size)
            coarseness += np.hstack([under_b * size, under_a])
        return Correspondences(
            distances,
            np.concatenate([on_a.directions.reshape(count, -1, 3), away], axis=1),
            np.concatenate([moved, self.a_points + away * distances[:, len(self.b_points) :, None]], axis=1),
            joined(on_a.past_border & self.a.is_partial, on_b.past_border & self.b.is_partial) > 0,
            coarseness,
            joined(on_a.elements, on_b.elements),
        )

    def are_beside_border(self, pairs: Correspondences, wanted: np.ndarray) -> np.ndarray:
        """(k, n) which of the `wanted` points are nearest to the other's border, as those round a corner are."""
        found, is_of_b = np.zeros_like(wanted), np.arange(wanted.shape[1]) < len(self.b_points)
        for other, chosen in (self.a, wanted & is_of_b), (self.b, wanted & ~is_of_b):
            found[chosen] = other.are_on_border(pairs.elements[chosen])
        return found

    def near(self, pose: np.ndarray, limit: float) -> "Icp":
        """Without the points that `pose` leaves farther off than `limit`. They cost the most, and do not pull."""
        pairs = self.correspondences(pose[None])
        is_near = pairs.distances[0] <= limit + 3 * (self.noise(pose[None])[0] + pairs.coarseness[0])
        on_b, on_a = np.split(is_near, [len(self.b_points)])
        if not (on_a.any() and on_b.any()):
            return self
        coarseness = None if self.coarseness is None else self.coarseness[is_near]
        return replace(
            self, a_points=self.a_points[on_a], b_points=self.b_points[on_b], coarseness=coarseness
        )

    def noise(self, poses: np.ndarray) -> np.ndarray:
        """(k, 1) how far apart noise and rounding may leave the surfaces."""
        size = scales(poses)[:, None]
        return (
            _SIGMAS * np.hypot(self.a.noise, self.b.noise * size) + self.a.rounding + self.b.rounding * size
        )

    def refine(
        self, poses: np.ndarray, reaches: np.ndarray, *, scaling: bool, least_squares: bool = False
    ) -> np.ndarray:
        """A Gauss-Newton step for each reach. Points much farther off than the reach hardly pull.

        With `least_squares`, the reach never falls so low that half of the points stop pulling.
        """
        for reach in reaches if len(poses) else ():
            pairs = self.correspondences(poses)
            distances, noise = pairs.distances, self.noise(poses)
            least = np.maximum(reach, noise)
            if least_squares:
                least = np.maximum(least, _MEDIANS * np.median(distances, axis=1, keepdims=True))
            reaches_here = least if self.coarseness is None else np.maximum(least, _coarseness_shown(pairs))
            # Where the surfaces are known more finely, they have more say.
            weights = closeness(distances, reaches_here) * (least / reaches_here) ** 2 * ~pairs.unseen
            slopes = pairs.slopes(scaling)
            weighted = (slopes * weights[..., None]).swapaxes(1, 2)
            # Damping by the misfit stills the slide of a symmetric shape, and fades as the fit closes.
            damping = (weights * distances**2).sum(axis=1) + 1e-12 * weights.sum(axis=1) + 1e-100
            normal = weighted @ slopes + damping[:, None, None] * np.eye(7)
            steps = -np.linalg.solve(normal, weighted @ distances[..., None])[..., 0]
            sizes = lengths(steps)
            steps *= (_LONGEST_STEP / np.maximum(sizes, _LONGEST_STEP))[:, None]
            poses = poses_of(rotations(steps[:, :3]) * np.exp(steps[:, 6, None, None]), steps[:, 3:6]) @ poses
            if sizes.max() < _SETTLED or ((reach <= noise) & (sizes[:, None] < _WITHIN_NOISE * noise)).all():
                break
        return poses

    def _target(self, surface: Surface) -> Target:
        return surface.sketch if self.rough else surface


def _coarseness_shown(pairs: Correspondences) -> np.ndarray:
    """Facets explain no more than they are seen to: where both files have the same ones, that is nothing."""
    shown = [
        np.median(distances[coarse]) if coarse.any() else 0.0
        for distances, coarse in zip(pairs.distances, pairs.coarseness > 0, strict=True)
    ]
    return np.minimum(pairs.coarseness, _MEDIANS * np.array(shown)[:, None])
