"""How far each shape lies from the other's surface, in one pose."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import carry
from seint_core.comparison.surfaces import Mesh
from seint_core.comparison.surfaces.base import farthest_first, smallest
from seint_core.parallel import cached_property

_CLIMBERS = 32
_TRIES = 8
_MANY = 200_000
# In RMS radii.
_BOX = 0.03
_PAST_BORDER = 0.0015, 0.006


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
    def sides(self) -> tuple[Field, Field]:
        return self.a, self.b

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
        return float(sum(side.shares @ (np.abs(side.values) > tolerance) for side in self.sides) / 2)


def measure(gauge: Gauge) -> Field:
    (points, shares), area = _telling_probes(gauge), None
    if isinstance(gauge.own, Mesh) and isinstance(gauge.other, Mesh) and not gauge.other.closed:
        # A pinhole in the other mesh has all its vertices on this one, and may fall between the probes.
        lids = gauge.own.closest(carry(np.linalg.inv(gauge.onto), gauge.other.beyond_border(_PAST_BORDER)))[1]
        points = np.concatenate([points, lids])
    values = gauge.deviations(points)
    if isinstance(gauge.own, Mesh):
        area = float(gauge.own.areas.sum()) * gauge.size**2
        highest = worst_first(values, 16 * _CLIMBERS)
        highest = highest[farthest_first(points[highest], _CLIMBERS)]
        peaks = _climb(gauge, gauge.own, points[highest])
        # Each peak is on the side of the probe it set out from.
        values = np.concatenate([values, np.copysign(gauge.distances(peaks), values[highest])])
        points = np.concatenate([points, peaks])
    shares = np.pad(shares, (0, len(points) - len(shares)))
    return Field(carry(gauge.out, points), values, shares, gauge.other.closed, area)


def _telling_probes(gauge: Gauge) -> tuple[np.ndarray, np.ndarray]:
    """The probes and their shares. Of a heavy shape's far-off ones, one stands for each small box.

    A far query costs as much as fifty near ones. A box keeps all its probes if the peak could be in it.
    """
    points, shares = gauge.own.probes.points, gauge.own.probes.shares
    diagonal = _BOX * 3**0.5 * gauge.size
    if len(points) < _MANY or np.quantile(gauge.distances(gauge.own.points(512)), 0.98) < diagonal:
        return points, shares
    first, box = boxes(points / _BOX)
    distances = gauge.distances(points[first])
    thinned = (distances > diagonal / 4) & (distances + diagonal < distances.max())
    kept, shares = ~thinned[box], shares.copy()
    kept[first], shares[first[thinned]] = True, np.bincount(box, shares)[thinned]
    return points[kept], shares[kept]


def boxes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first point in each unit box that holds any, and each point's box."""
    corners = np.floor(points).clip(-(2**19), 2**19 - 1).astype(np.int64)
    return np.unique(corners @ [2**40, 2**20, 1], return_index=True, return_inverse=True)[1:]


def _climb(gauge: Gauge, mesh: Mesh, points: np.ndarray) -> np.ndarray:
    """The peaks that lie between probes, found by walking uphill from `points`."""
    spacing = np.sqrt(mesh.areas.sum() * mesh.probes.shares.max())
    random = np.random.default_rng(mesh.seed)
    for stride in spacing * 0.6 ** np.arange(8):
        tries = points[:, None] + stride * random.normal(size=(len(points), _TRIES, 3))
        tries[:, 0] = points
        tries = mesh.closest(tries.reshape(-1, 3))[1]
        best = gauge.distances(tries).reshape(-1, _TRIES).argmax(axis=1)
        points = tries[best + _TRIES * np.arange(len(points))]
    return points


def worst_first(values: np.ndarray, count: int) -> np.ndarray:
    """Indices of the `count` values that are largest in size."""
    return smallest(-np.abs(values), count)


def _percentile_95(values: np.ndarray, shares: np.ndarray) -> float:
    return float(np.quantile(np.abs(values), 0.95, weights=shares, method="inverted_cdf"))
