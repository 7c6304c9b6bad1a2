"""Reads how far one surface is from the other, in one pose."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.matrices import carry, scales
from seint_core.comparison.surfaces import Cloud, Mesh, Surface


@dataclass(frozen=True, eq=False)
class Gauge:
    """Takes points of `own`, in its frame, and gives lengths in A's unit.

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

    @property
    def size(self) -> float:
        """The RMS radius of `own`, in A's unit."""
        return float(scales(self.out))

    def distances(self, points: np.ndarray) -> np.ndarray:
        there, scale = carry(self.onto, points), float(scales(self.onto))
        distances = self.other.nearest(there).distances / scale
        if isinstance(self.own, Mesh) and isinstance(self.other, Cloud) and self.other.sampled:
            # A gap between a scan's points is no deviation: there, the nearest point's own is the evidence.
            covered, samples = self.other.covering(there)
            evidence = self.own.nearest(carry(np.linalg.inv(self.onto), samples)).distances
            distances[covered] = np.minimum(distances[covered], evidence)
        return distances * self.size

    def deviations(self, points: np.ndarray) -> np.ndarray:
        """The distances, negative inside a closed mesh."""
        if isinstance(self.other, Mesh):
            return self.other.deviations(carry(self.onto, points)) * (self.size / scales(self.onto))
        return self.distances(points)

    def back(self, points: np.ndarray) -> np.ndarray:
        """From A's coordinates to the frame."""
        return (points - self.out[:3, 3]) @ np.linalg.inv(self.out[:3, :3]).T
