"""Small examples of the Hilbert Sinkhorn divergence, taken apart: a plan, an outlier, a shape's peaks."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from pages.session.cache import cached
from seint_core.hilbert import Divergence, default_bandwidth, hilbert_sinkhorn, hilbert_sinkhorn_matrix
from seint_core.hilbert.invariant import BANDWIDTH, EPSILON
from seint_core.hilbert.kernels import Kernel
from seint_core.shapes import Shape, gallery
from seint_core.shapes.gallery.outlines import even_outline
from seint_core.topology import Diagram, HeatSignature, heat_signature

Weighted: TypeAlias = tuple[np.ndarray, np.ndarray]

OUTLIER_KERNELS = ("gaussian", "laplacian", "linear")
OUTLIER_REACH = 5.0
_OUTLINE_POINTS = 36
_PATH_STEPS = 24
_PEAKS = 32


def outline_points(name: str, across: float = 0.0) -> np.ndarray:
    """A gallery outline, about 1.3 wide and centred at x = `across`."""
    points = even_outline(gallery.get(name).vertices, _OUTLINE_POINTS) / 75
    return points - points.mean(axis=0) + (across, 0)


@cached
def outline_pair(a: str, b: str) -> tuple[np.ndarray, np.ndarray]:
    return outline_points(a, -0.3), outline_points(b, 0.3)


def dragged(a: np.ndarray, b: np.ndarray, handle: int, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both sets, with one handle moved. The handles are A's points, B's, then the centre of each."""
    points = np.vstack([a, b])
    sets = points[: len(a)], points[len(a) :]
    if handle < len(points):
        points[handle] = place
    else:
        moved = sets[handle - len(points)]
        moved += place - moved.mean(axis=0)
    return sets


def evenly(points: np.ndarray) -> Weighted:
    return points, np.full(len(points), 1 / len(points))


@dataclass(frozen=True, eq=False)
class Transport:
    """A divergence with its matrices, for measures with no weight of zero."""

    a: Weighted
    b: Weighted
    result: Divergence
    costs: np.ndarray
    plan: np.ndarray

    @classmethod
    def of(cls, a: Weighted, b: Weighted, *, kernel: str, **options: Any) -> "Transport":
        result = hilbert_sinkhorn(a, b, kernel=kernel, backend="numpy", **options)
        costs = Kernel(kernel, result.bandwidth).costs(a[0][None], b[0][None]).scaled(1, "float64")[0]
        return cls(a, b, result, costs.clip(0), result.plan())

    @property
    def moving(self) -> float:
        """⟨plan, cost⟩"""
        return float((self.plan * self.costs).sum())

    @property
    def penalty(self) -> float:
        """epsilon KL(plan | a ⊗ b), as what is left of equation 8, so that the terms add up."""
        return self.result.cross_term - self.moving if self.result.epsilon else 0.0

    @property
    def bias(self) -> float:
        """What debiasing takes off."""
        return sum(self.result.self_terms or ()) / 2


@dataclass(frozen=True, eq=False)
class Outlier:
    """A set against a copy that has lost a `share` of its mass to one point.

    Attributes:
        distances: From the origin, along the line through `place`.
        curves: For each kernel, the divergence with the outlier at those distances.
        values: For each kernel, the divergence with it at `place`.
    """

    points: np.ndarray
    place: np.ndarray
    share: float
    bandwidth: float
    distances: np.ndarray
    curves: dict[str, np.ndarray]
    values: dict[str, float]

    @classmethod
    def of(
        cls, points: np.ndarray, place: np.ndarray, share: float, *, bandwidth: float, epsilon: float
    ) -> "Outlier":
        away = float(np.hypot(*place))
        distances = np.linspace(0, 1, _PATH_STEPS) ** 1.5 * max(OUTLIER_REACH, away)
        path = np.vstack([distances[:, None] * (place / away if away else (1, 0)), place])
        weights = np.append(np.full(len(points), (1 - share) / len(points)), share)
        copies = [(np.vstack([points, stop]), weights) for stop in path]
        rows = {
            kernel: hilbert_sinkhorn_matrix(
                [points], copies, kernel=kernel, bandwidth=bandwidth, epsilon=epsilon, backend="numpy"
            )[0]
            for kernel in OUTLIER_KERNELS
        }
        curves = {kernel: row[:-1] for kernel, row in rows.items()}
        return cls(
            points,
            place,
            share,
            bandwidth,
            distances,
            curves,
            {kernel: row[-1] for kernel, row in rows.items()},
        )

    @classmethod
    def of_heart(cls, place: tuple[float, ...], share: float, medians: float, epsilon: float) -> "Outlier":
        """The example. `medians` is the bandwidth, in median distances within the outline."""
        points = outline_points("heart")
        return cls.of(
            points, np.array(place), share, bandwidth=medians * default_bandwidth([points]), epsilon=epsilon
        )

    @property
    def ceiling(self) -> float:
        """Under a cost of at most 2. The divergence is convex, so a share adds at most that share of 2."""
        return 2 * self.share


@dataclass(frozen=True, eq=False)
class Peaks:
    """A shape's heat kernel signature, in logarithms, and the diagram of its highest peaks."""

    heat: HeatSignature
    diagram: Diagram

    @classmethod
    def of(cls, shape: Shape, time: float) -> "Peaks":
        heat = heat_signature(shape, time=time)
        heat = replace(heat, values=np.log(heat.values))
        return cls(heat, heat.peaks().select(most=_PEAKS))

    @property
    def summits(self) -> np.ndarray:
        """(k, p) where on the shape each point of the diagram lies."""
        return self.heat.surface.vertices[self.diagram.vertices[:, 1]]

    def divergence(self, other: "Peaks") -> Divergence:
        return hilbert_sinkhorn(
            self.diagram.measure(), other.diagram.measure(), bandwidth=BANDWIDTH, epsilon=EPSILON
        )
