"""The six kernels between persistence diagrams of the paper's tables 1 and 2.

Each takes a list of `Diagram`s or (k, 2) arrays, which may be empty. Lengths are in *spreads*, the median
distance between the training diagrams' weighted points, so the diagrams' unit does not matter.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from seint_core.errors import ShapeError, check_integer, check_scale
from seint_core.hilbert import hilbert_sinkhorn_matrix
from seint_core.hilbert.diagram_sums import WeightedPoints, gaussian_sums, on_one_support
from seint_core.hilbert.estimators import Kernel, raised
from seint_core.hilbert.options import Options
from seint_core.limits import check_memory
from seint_core.topology import Diagram

# With no more distinct points than this, as texture codes have, one cost matrix serves all pairs.
_SHARED_POINTS = 128
_SPREAD_POINTS = 512
_SOLVER = ("bandwidth", "epsilon", "debias", "tolerance", "max_iterations")


class DiagramKernel(Kernel):
    """Learns where the training diagrams lie and how large they are.

    Attributes:
        scale_: The persistence of weight arctan 1: by default the median of the diagrams' largest.
        spread_: The unit of the kernels' lengths, in the diagrams' unit.
        middle_: Where on the diagonal an empty diagram is put, by the kernels that need a mass of 1.
    """

    weight_scale: float | None = None
    weight_power: float = 1.0

    def _checked(self, samples: Any) -> list[Diagram]:
        if isinstance(samples, Diagram | str) or not hasattr(samples, "__len__") or not len(samples):
            raise ShapeError("Give a list of one or more diagrams.")
        return [Diagram.of(pairs, name=f"Diagram {index}") for index, pairs in enumerate(samples)]

    def _calibrate(self, samples: list[Diagram]) -> None:
        from scipy.spatial.distance import pdist

        for name in {"time", "bandwidth", "power"} & vars(self).keys():
            check_scale(name, getattr(self, name))
        if self.weight_scale is not None:
            check_scale("weight_scale", self.weight_scale)
        lasting = [diagram for diagram in samples if diagram.persistence.any()] or [Diagram.of([[0, 1]])]
        largest = float(np.median([diagram.persistence.max() for diagram in lasting]))
        self.scale_ = largest if self.weight_scale is None else self.weight_scale
        measures = [diagram.measure(scale=self.scale_, power=self.weight_power) for diagram in lasting]
        points, weights = on_one_support(measures)
        steps = (np.arange(_SPREAD_POINTS) + 0.5) * (len(lasting) / _SPREAD_POINTS)
        picked = points[np.searchsorted(weights.sum(axis=0).cumsum(), steps)]
        distances = pdist(picked)
        self.spread_ = float(np.median(distances[distances > 0])) if distances.any() else largest
        self.middle_ = float(picked.mean())

    def _in_spreads(self, points: np.ndarray) -> np.ndarray:
        return (points - self.middle_) / self.spread_


@dataclass(kw_only=True, eq=False, repr=False)
class PSS(DiagramKernel):
    """The persistence scale-space kernel (Reininghaus et al. 2015), over its mean on the training diagonal.

    It is an inner product, so it is positive definite and has no width. An empty diagram is its zero.

    Args:
        time: In spreads squared.
    """

    time: float = 0.01

    def gram(self, values: np.ndarray, training: np.ndarray, width: float | None = None) -> np.ndarray:
        return values / (training.diagonal().mean() or 1.0)

    def widths(self, candidates: Any) -> Any:
        return candidates[:1]

    def _between(self, first: list[Diagram], second: list[Diagram] | None) -> np.ndarray:
        def counted(diagrams: list[Diagram]) -> list[WeightedPoints]:
            return [(self._in_spreads(diagram.pairs), np.ones(len(diagram))) for diagram in diagrams]

        sums = gaussian_sums(counted(first), second and counted(second), (8 * self.time) ** 0.5, mirror=True)
        return sums / (8 * np.pi * self.time)


@dataclass(kw_only=True, eq=False, repr=False)
class PSR(DiagramKernel):
    """The square-root representation (Anirudh et al. 2016): a Gaussian of the angle between root densities.

    Args:
        cells: A side of the grid, which spans the training diagrams. Each point is blurred by one cell.
    """

    cells: int = 30
    width: float = 1.0

    def _calibrate(self, samples: list[Diagram]) -> None:
        check_integer("cells", self.cells, 2)
        super()._calibrate(samples)
        points = np.concatenate([self._points(diagram) for diagram in samples])
        self.corner_, self.side_ = points.min(axis=0), np.ptp(points, axis=0).max() or self.spread_

    def _points(self, diagram: Diagram) -> np.ndarray:
        return diagram.pairs if len(diagram) else np.full((1, 2), self.middle_)

    def _roots(self, diagrams: list[Diagram]) -> np.ndarray:
        check_memory(32 * len(diagrams) * self.cells**2, "Use fewer cells.")
        densities = np.empty((len(diagrams), self.cells**2))
        for density, diagram in zip(densities, diagrams, strict=True):
            places = ((self._points(diagram) - self.corner_) / self.side_).clip(0, 1) * (self.cells - 1)
            across, up = np.exp(-((places.T[..., None] - np.arange(self.cells)) ** 2) / 2)
            density[:] = (across.T @ up).ravel()
        return np.sqrt(densities / densities.sum(axis=1, keepdims=True))

    def _between(self, first: list[Diagram], second: list[Diagram] | None) -> np.ndarray:
        roots = self._roots(first)
        cosines = roots @ (roots if second is None else self._roots(second)).T
        return np.arccos(np.where(cosines < 1 - 1e-14, cosines, 1)) ** 2


@dataclass(kw_only=True, eq=False, repr=False)
class PWG(DiagramKernel):
    """The persistence-weighted Gaussian kernel (Kusano et al. 2016), on the embeddings of equation 22.

    The weights are not normalised, and an empty diagram is the zero of the Hilbert space.

    Args:
        bandwidth: Of the Gaussian between points, in spreads.
        power: The exponent of the squared distance between embeddings. The Hilbert paper prints the root.
        weight_scale, weight_power: See `Diagram.weights`.
    """

    bandwidth: float = 1.0
    power: float = 0.5
    width: float = 1.0
    weight_scale: float | None = None
    weight_power: float = 1.0

    def _between(self, first: list[Diagram], second: list[Diagram] | None) -> np.ndarray:
        def weighted(diagrams: list[Diagram]) -> list[WeightedPoints]:
            options = {"scale": self.scale_, "power": self.weight_power}
            return [(self._in_spreads(diagram.pairs), diagram.weights(**options)) for diagram in diagrams]

        rows, columns = weighted(first), None if second is None else weighted(second)
        products = gaussian_sums(rows, columns, self.bandwidth)
        if columns is None:
            norms = np.add.outer(products.diagonal(), products.diagonal())
        else:
            norms = np.add.outer(*([self._squared_norm(one) for one in side] for side in (rows, columns)))
        squares = norms - 2 * products
        return raised(np.where(squares > 1e-13 * norms, squares, 0), self.power)

    def _squared_norm(self, measure: WeightedPoints) -> float:
        return gaussian_sums([measure], None, self.bandwidth)[0, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class _TransportKernel(DiagramKernel):
    power: float = 1.0
    width: float = 1.0
    weight_scale: float | None = None
    weight_power: float = 1.0
    _fixed: ClassVar[dict[str, Any]] = {}

    def _between(self, first: list[Diagram], second: list[Diagram] | None) -> np.ndarray:
        measures: Any = []
        for diagram in first + (second or []):
            points, weights = diagram.measure(scale=self.scale_, power=self.weight_power, empty=self.middle_)
            measures.append((self._in_spreads(points), weights))
        options = {name: value for name, value in self.get_params().items() if name in _SOLVER} | self._fixed
        support, table = on_one_support(measures)
        if len(support) <= _SHARED_POINTS:
            measures, options["support"] = table.toarray(), support
        others = None if second is None else measures[len(first) :]
        return raised(hilbert_sinkhorn_matrix(measures[: len(first)], others, **options), self.power)


@dataclass(kw_only=True, eq=False, repr=False)
class _SinkhornKernel(_TransportKernel):
    epsilon: float = 0.1
    debias: bool = True
    tolerance: float = Options.tolerance
    max_iterations: int = Options.max_iterations


@dataclass(kw_only=True, eq=False, repr=False)
class PSK(_SinkhornKernel):
    """The persistence Hilbert Sinkhorn kernel (equation 23), between `Diagram.measure`s.

    Args:
        bandwidth: Of the Gaussian between points, in spreads.
        power: The exponent of the divergence. The paper has 2.
        weight_scale, weight_power: See `Diagram.weights`.
        epsilon, debias, tolerance, max_iterations: As in `hilbert_sinkhorn`.
    """

    bandwidth: float = 1.0


@dataclass(kw_only=True, eq=False, repr=False)
class PWK(_SinkhornKernel):
    """The persistence Wasserstein kernel (equation 20): `PSK` with the squared distance, in spreads, as cost."""

    _fixed: ClassVar = {"kernel": "linear"}


@dataclass(kw_only=True, eq=False, repr=False)
class PHK(_TransportKernel):
    """The persistence Hilbert Wasserstein kernel: `PSK` at epsilon = 0 (equation 9)."""

    _fixed: ClassVar = {"epsilon": 0}

    bandwidth: float = 1.0
