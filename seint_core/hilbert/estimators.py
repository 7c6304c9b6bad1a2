"""Kernels made from a divergence, as scikit-learn transformers, and those for images.

Their classes derive from scikit-learn's, so importing this module imports it.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from seint_core.errors import MAX_SCALE, OptionError, ShapeError, check_choice, check_scale
from seint_core.hilbert import default_bandwidth, hilbert_sinkhorn_matrix
from seint_core.hilbert.images import checked_images, image_measures
from seint_core.hilbert.options import Options
from seint_core.limits import check_memory


def raised(values: np.ndarray, power: float) -> np.ndarray:
    """Values that are not above zero give zero. An underflow would make distinct samples look equal."""
    values = values.clip(0)
    if power > 1 and (power * np.abs(np.log(values[values > 0])) > 3 * np.log(MAX_SCALE)).any():
        raise OptionError(f"power={power:g} takes these values beyond the range of floats. Use a lower one.")
    return values**power


class Kernel(TransformerMixin, BaseEstimator):
    """exp(−value / (width × M)), where M is the median value between the training samples.

    `transform` gives the kernel between new samples and those of `fit`, as `SVC(kernel="precomputed")`
    takes it. Every scale is learnt from the training samples alone.

    Attributes:
        samples_: The training samples, checked.
        values_: (N, N) `pairwise` between them.
    """

    width: float

    def fit(self, X: Any, y: Any = None) -> Self:
        samples = self._checked(X)
        self._calibrate(samples)
        self.samples_ = samples
        self.values_ = self.pairwise(samples)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(len(X), N)"""
        check_is_fitted(self)
        return self.gram(self.pairwise(X, self.samples_), self.values_)

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        self.fit(X)
        return self.gram(self.values_, self.values_)

    def pairwise(self, X: Any, Y: Any = None) -> np.ndarray:
        """The costly part, which no width changes, on the scales of the last `fit`."""
        check_is_fitted(self)
        first, second = self._checked(X), None if Y is None else self._checked(Y)
        check_memory(32 * len(first) * len(first if second is None else second), "Use fewer samples.")
        return self._between(first, second)

    def gram(self, values: np.ndarray, training: np.ndarray, width: float | None = None) -> np.ndarray:
        """The kernel from `pairwise` values, given those between the `training` samples."""
        width = self.width if width is None else width
        check_scale("width", width)
        apart = training[np.triu(training > 0, 1)]
        return np.exp(values * (-1 / (width * (np.median(apart) if len(apart) else 1.0))))

    def widths(self, candidates: Sequence[float]) -> Sequence[float]:
        """Those worth trying."""
        return candidates

    def _checked(self, samples: Any) -> Any:
        raise NotImplementedError

    def _calibrate(self, samples: Any) -> None:
        raise NotImplementedError

    def _between(self, first: Any, second: Any) -> np.ndarray:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class ImageKernel(Kernel):
    """A kernel between (N, h, w) grey images, in which zero is no ink.

    Args:
        method: "hilbert" is equation 19, on the Hilbert Sinkhorn divergence with a Gaussian kernel between
            pixels. "sinkhorn" is equation 20, with their squared distance. "rbf" compares pixel by pixel.
        epsilon: The blur of the transport, in units of its cost. An image's longer side has length 1.
        bandwidth: Of the Gaussian between pixels. By default the median distance within an image's ink.
        power: The exponent of the divergence. The paper has 2. "rbf" does not use it.
        width: σ² in medians of that power.
        debias, tolerance, max_iterations, backend: As in `hilbert_sinkhorn`.
    """

    method: str = "hilbert"
    _: KW_ONLY
    epsilon: float = 0.1
    bandwidth: float | None = None
    power: float = 1.0
    width: float = 1.0
    debias: bool = True
    tolerance: float = Options.tolerance
    max_iterations: int = Options.max_iterations
    backend: str = "auto"

    def _checked(self, samples: Any) -> np.ndarray:
        return checked_images(samples)

    def _calibrate(self, samples: np.ndarray) -> None:
        check_choice("method", self.method, ("hilbert", "sinkhorn", "rbf"))
        check_scale("power", self.power)
        self.bandwidth_ = self.bandwidth
        if self.method == "hilbert" and self.bandwidth is None:
            grid, weights = image_measures(samples)
            self.bandwidth_ = default_bandwidth(weights, support=grid)

    def _between(self, first: np.ndarray, second: np.ndarray | None) -> np.ndarray:
        from scipy.spatial.distance import cdist

        others = first if second is None else second
        for stack in first, others:
            if stack.shape[1:] != self.samples_.shape[1:]:
                raise ShapeError(
                    f"These images are {stack.shape[1:]} and the training images {self.samples_.shape[1:]}. "
                    "Resize them to match."
                )
        if self.method == "rbf":
            return cdist(first.reshape(len(first), -1), others.reshape(len(others), -1), "sqeuclidean")
        grid, weights = image_measures(first)
        divergences = hilbert_sinkhorn_matrix(
            weights,
            None if second is None else image_measures(second)[1],
            support=grid,
            kernel="gaussian" if self.method == "hilbert" else "linear",
            bandwidth=self.bandwidth_,
            epsilon=self.epsilon,
            debias=self.debias,
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
            backend=self.backend,
        )
        return raised(divergences, self.power)
