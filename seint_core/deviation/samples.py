"""The deviation as users get it: of the surface that both shapes have, at one tolerance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seint_core.parallel import cached_property


class Coverage(NamedTuple):
    """The share of each shape that the other saw. It is 1 unless the other is a scan."""

    a: float
    b: float


@dataclass(frozen=True, eq=False)
class DeviationSamples:
    """One shape's deviation from the other, where that saw it. Places and lengths are in A's coordinates.

    Attributes:
        points: (n, 3).
        values: (n,) distances to the other shape. If `signed`, they are positive outside it.
        shares: (n,) of the area or points that are measured here, summing to 1.
        tolerances: (n,) the largest deviation that counts as none at each.
        signed: Whether the other shape is a closed mesh.
        area: This shape's, or None for a cloud.
        extent: The share of this shape that is measured here.
        is_stray: For each of the shape's probes, whether it was set aside.
    """

    points: np.ndarray
    values: np.ndarray
    shares: np.ndarray
    tolerances: np.ndarray
    signed: bool
    area: float | None
    extent: float
    is_stray: np.ndarray

    @cached_property
    def beyond(self) -> np.ndarray:
        """(n,) which points are out of tolerance."""
        return np.abs(self.values) > self.tolerances

    @cached_property
    def rms(self) -> float:
        return float(np.sqrt(self.shares @ self.values**2))

    @cached_property
    def p95(self) -> float:
        return _percentile_95([self])

    @cached_property
    def max(self) -> float:
        return float(np.abs(self.values).max(initial=0))


@dataclass(frozen=True, eq=False)
class Deviation:
    """Both ways: `a` is measured on A and `b` on B. In `rms` and `p95` each shape counts for half.

    Attributes:
        tolerance: The base, which holds everywhere.
    """

    a: DeviationSamples
    b: DeviationSamples
    tolerance: float

    @property
    def sides(self) -> tuple[DeviationSamples, DeviationSamples]:
        return self.a, self.b

    @property
    def rms(self) -> float:
        return float(np.hypot(self.a.rms, self.b.rms) / np.sqrt(2))

    @cached_property
    def p95(self) -> float:
        return _percentile_95(list(self.sides))

    @property
    def max(self) -> float:
        return max(self.a.max, self.b.max)

    @property
    def is_within_tolerance(self) -> bool:
        return not (self.a.beyond.any() or self.b.beyond.any())

    @property
    def share_beyond(self) -> float:
        return float(sum(side.shares @ side.beyond for side in self.sides) / 2)


def _percentile_95(sides: list[DeviationSamples]) -> float:
    values, shares = (
        np.concatenate([getattr(side, name) for side in sides]) for name in ("values", "shares")
    )
    if not shares.any():
        return 0.0
    return float(np.quantile(np.abs(values), 0.95, weights=shares, method="inverted_cdf"))
