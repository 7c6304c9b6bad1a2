"""How far each shape lies from the other's surface, in one pose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seint_core.comparison.poses.matrices import carry, scales
from seint_core.comparison.surfaces import Mesh, Surface
from seint_core.comparison.surfaces.base import farthest_first

_CLIMBERS = 32


@dataclass(frozen=True, eq=False)
class Field:
    """One shape's deviation from the other, at its probes. Places and lengths are in A's coordinates.

    Attributes:
        points: (n, 3).
        values: (n,) distances to the other shape. If `signed`, they are positive outside it.
        shares: (n,) of this shape's area or points, summing to 1.
        signed: Whether the other shape is a closed mesh.
        area: This shape's, or None for a cloud.
    """

    points: np.ndarray
    values: np.ndarray
    shares: np.ndarray
    signed: bool
    area: float | None

    @cached_property
    def rms(self) -> float:
        return float(np.sqrt(self.shares @ self.values**2))

    @cached_property
    def p95(self) -> float:
        return _percentile_95(self.values, self.shares)

    @cached_property
    def max(self) -> float:
        return float(np.abs(self.values).max())


@dataclass(frozen=True, eq=False)
class Deviation:
    """Both ways: `a` is measured on A and `b` on B. In `rms` and `p95` each shape counts for half."""

    a: Field
    b: Field

    @property
    def rms(self) -> float:
        return float(np.hypot(self.a.rms, self.b.rms) / np.sqrt(2))

    @cached_property
    def p95(self) -> float:
        return _percentile_95(np.r_[self.a.values, self.b.values], np.r_[self.a.shares, self.b.shares])

    @property
    def max(self) -> float:
        return max(self.a.max, self.b.max)

    def share_beyond(self, tolerance: float) -> float:
        return float(sum(side.shares @ (np.abs(side.values) > tolerance) for side in (self.a, self.b)) / 2)


@dataclass(frozen=True, eq=False)
class Gauge:
    """Reads the deviation at any point of `own`, given in its frame.

    Attributes:
        onto: (4, 4) from its frame to the other's.
        out: (4, 4) from its frame to A's coordinates.
    """

    own: Surface
    other: Surface
    onto: np.ndarray
    out: np.ndarray

    @classmethod
    def both(cls, a: Surface, b: Surface, pose: np.ndarray) -> tuple["Gauge", "Gauge"]:
        return cls(a, b, np.linalg.inv(pose), a.frame), cls(b, a, pose, a.frame @ pose)

    def read(self, points: np.ndarray) -> np.ndarray:
        return self.other.deviations(carry(self.onto, points)) * (scales(self.out) / scales(self.onto))

    def back(self, points: np.ndarray) -> np.ndarray:
        """From A's coordinates to the frame."""
        return (points - self.out[:3, 3]) @ np.linalg.inv(self.out[:3, :3]).T

    def field(self) -> Field:
        points, shares, area = self.own.probes.points, self.own.probes.shares, None
        values = self.read(points)
        if isinstance(self.own, Mesh):
            area = float(self.own.areas.sum() * scales(self.out) ** 2)
            peaks, heights = self._climb(self.own, values)
            points, values = np.concatenate([points, peaks]), np.concatenate([values, heights])
            shares = np.concatenate([shares, np.zeros(len(peaks))])
        return Field(carry(self.out, points), values, shares, self.other.closed, area)

    def _climb(self, mesh: Mesh, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The peaks that lie between probes, found by walking uphill from the highest ones."""
        highest = worst_first(values, 16 * _CLIMBERS)
        highest = highest[farthest_first(mesh.probes.points[highest], _CLIMBERS)]
        points, rows = mesh.probes.points[highest], np.arange(len(highest))
        spacing = np.sqrt(mesh.areas.sum() * mesh.probes.shares.max())
        random = np.random.default_rng(mesh.seed)
        for stride in spacing * 0.6 ** np.arange(8):
            tries = points[:, None] + stride * random.normal(size=(len(points), 8, 3))
            tries[:, 0] = points
            tries = mesh.closest(tries.reshape(-1, 3))[1]
            best = self.other.nearest(carry(self.onto, tries)).distances.reshape(-1, 8).argmax(axis=1)
            points = tries.reshape(-1, 8, 3)[rows, best]
        # Each peak takes the side of the probe it set out from.
        heights = (
            self.other.nearest(carry(self.onto, points)).distances * scales(self.out) / scales(self.onto)
        )
        return points, np.copysign(heights, values[highest])


def worst_first(values: np.ndarray, count: int) -> np.ndarray:
    """Indices of the `count` values that are largest in size."""
    sizes = -np.abs(values)
    worst = np.argpartition(sizes, min(count, len(sizes)) - 1)[:count]
    return worst[np.argsort(sizes[worst])]


def _percentile_95(values: np.ndarray, shares: np.ndarray) -> float:
    return float(np.quantile(np.abs(values), 0.95, weights=shares, method="inverted_cdf"))
