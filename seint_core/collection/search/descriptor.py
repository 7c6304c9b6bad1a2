"""Five signatures of one shape, side by side: what likeness is a projection of."""

from dataclasses import dataclass

import numpy as np

from seint_core.collection.slices import slice_means
from seint_core.polar.pairwise import factors
from seint_core.polar.ptd import PolarCoupling, charges
from seint_core.polar.references import References
from seint_core.shapes import Measure, Shape, sample
from seint_core.transport.line import Quantiles

_STRIP_ROWS = 96
# exp(-this) is nothing beside 1, yet far from the subnormal floats, which are a hundred times slower.
_LARGEST_EXPONENT = 40


@dataclass(frozen=True)
class Recipe:
    """How a descriptor is made. `widths` are those of the Gaussian ground costs, in RMS radii."""

    samples: int = 1024
    spheres: int = 8
    quantiles: int = 32
    widths: tuple[float, ...] = (0.1, 0.2, 0.4, 0.8)


def descriptor(shape: Shape, recipe: Recipe) -> np.ndarray:
    """(1 + widths, spheres, quantiles) DcPTD quantiles, size ignored. The Euclidean signature is first.

    The others take 2 − 2 exp(−‖x − y‖²/h²) as the distance within the shape. It is always worked out on
    the CPU: for so few points the launches of a GPU would cost more than the arithmetic.
    """
    measure = sample(shape.on(np), recipe.samples)
    radii = np.sqrt(measure.squared_radii)
    ptd = PolarCoupling(radii, None, 1, "float64").costs(References.spheres(recipe.spheres).support)
    sums = _pairwise_sums(measure, charges(ptd, measure.masses), recipe.widths)
    sums[1:] = 2 - 2 * sums[1:]
    values = Quantiles.of(sums.reshape(-1, len(measure)), measure.weights)
    means = slice_means(values, np.linspace(0, 1, recipe.quantiles + 1))
    return means.reshape(len(sums), recipe.spheres, recipe.quantiles)


def _pairwise_sums(measure: Measure, shares: np.ndarray, widths: tuple[float, ...]) -> np.ndarray:
    """(1 + widths, a, n) sums of `shares` times the distance, then times each Gaussian of it.

    Each strip of the upper triangle of squared distances is made once, for all of them and for its mirror image.
    """
    count = len(measure)
    left, right = factors(measure.coordinates, measure.squared_radii, np.float64)
    columns = np.ascontiguousarray(shares.T, np.float32)
    columns[columns < 1e-15] = 0  # Their products with a Gaussian's tail would be subnormal.
    rates = np.array([-1 / width**2 for width in widths], np.float32)[:, None, None]
    sums = np.zeros((1 + len(widths), count, len(shares)))
    room = np.empty(len(sums) * _STRIP_ROWS * count, np.float32)
    for top in range(0, count, _STRIP_ROWS):
        bottom = min(top + _STRIP_ROWS, count)
        strips = room[: len(sums) * (bottom - top) * (count - top)].reshape(len(sums), bottom - top, -1)
        squares, gaussians = strips[0], strips[1:]
        # Beyond this lies only a far outlier of next to no weight, which float32 could not hold.
        np.clip(left[:, top:bottom].T @ right[:, top:], 0, 1e30, out=squares, casting="same_kind")
        np.fill_diagonal(squares, 0)
        np.multiply(squares, rates, out=gaussians)
        np.exp(np.maximum(gaussians, -_LARGEST_EXPONENT, out=gaussians), out=gaussians)
        np.sqrt(squares, out=squares)
        sums[:, top:bottom] += strips @ columns[top:]
        sums[:, bottom:] += strips[:, :, bottom - top :].mT @ columns[top:bottom]
    return np.ascontiguousarray(sums.mT)
