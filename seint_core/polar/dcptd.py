"""Distance-convoluted PTD: each point's mean distance to the others, weighted by their PTD (equation 3)."""

import math

from seint_core.backend import Array, namespace, perhaps
from seint_core.errors import OptionError
from seint_core.polar.options import Options
from seint_core.polar.pairwise import factors, pairwise_sums
from seint_core.polar.ptd import TIE, PolarCoupling, charges
from seint_core.polar.shells import shell_sums
from seint_core.shapes import Measure
from seint_core.transport.rows import by_cloud, flat_order, take_flat


class PolarField:
    """The PTD and DcPTD of one measure, in RMS radii, with its points in order of radius.

    For a batch every array has an axis for the clouds before its last, and padding comes last.

    Attributes:
        order: (n,) the measure's index of each point; in a batch, counted on from cloud to cloud.
        radii: (n,) ascending.
        weights: (n,) in that order, or None for equal ones.
        dtype: The working precision.
        masses: The weights in that precision, spelt out even when they are equal.
    """

    def __init__(self, measure: Measure, options: Options) -> None:
        xp, weights = namespace(measure.coordinates), measure.weights
        keys = measure.squared_radii
        self.order = flat_order(keys if weights is None else xp.where(weights > 0, keys, math.inf))
        squared_radii = take_flat(measure.squared_radii, self.order)
        self.radii = xp.sqrt(squared_radii)
        self.weights = None if weights is None else take_flat(weights, self.order)
        self.dtype = _working_dtype(self.radii, weights is None, options)
        self.masses = xp.empty(self.radii.shape, dtype=self.dtype)
        self.masses[...] = 1 / len(measure) if self.weights is None else self.weights
        self._support = options.references.on(xp, self.dtype)
        self.coupling = PolarCoupling(self.radii, self.weights, options.references.atoms, self.dtype)
        self._sums = self._distance_sums(measure, squared_radii, options)

    def _distance_sums(self, measure: Measure, squared_radii: Array, options: Options) -> Array | None:
        """(a, n) the DcPTD; or None for squared distances, whose factors give it a few references at a time."""
        coordinates = take_flat(measure.coordinates, self.order)
        if options.power == 2:
            left, self._right = factors(coordinates, squared_radii, self.dtype)
            # Pooling is self-adjoint, so these p + 2 rows can be pooled in place of every reference's PTD.
            self._moments = self.coupling.pool(left)
            self._moments *= self.masses
            return None
        references = options.references
        # With few spheres, or few points between them, there is nothing to save.
        if references.atoms == 1 and 8 < references.count < len(measure) / 24:
            return shell_sums(
                coordinates, self.radii, self.masses, references.support, options.power, self.dtype
            )
        return pairwise_sums(coordinates, self.radii, charges(self.ptd(), self.masses), options.power)

    def support(self, references: slice | Array = slice(None)) -> Array:
        """The atoms of a slice of the references; or, given (1, B) indices, of one for each cloud."""
        shared = isinstance(references, slice) and self.radii.ndim == 2
        return self._support[references, None] if shared else self._support[references]

    def ptd(self, references: slice | Array = slice(None)) -> Array:
        """(a, n)"""
        return self.coupling.pool(self.coupling.costs(self.support(references)))

    def dcptd(self, references: slice | Array = slice(None), factor: float | Array = 1.0) -> Array:
        """A new (a, n) array: `factor` times the DcPTD for those references. A batch's factors are (B, 1)."""
        xp = namespace(self.radii)
        if self._sums is not None:
            whole = isinstance(references, slice)
            sums = self._sums[references if whole else (references, xp.arange(len(self.radii)))]
            return xp.multiply(sums, factor, out=xp.empty(sums.shape, dtype=sums.dtype))
        costs = self.coupling.costs(self.support(references))
        moments = by_cloud(by_cloud(costs) @ by_cloud(self._moments).swapaxes(-1, -2))
        if perhaps(vanished := moments[..., :1] <= TIE):
            moments = xp.where(vanished, self._moments.sum(axis=-1).T, moments)
        moments *= factor / moments[..., :1]
        xp.matmul(by_cloud(moments), by_cloud(self._right), out=by_cloud(costs))
        return costs


def _working_dtype(radii: Array, even: bool, options: Options) -> str:
    """The dtype asked for, unless squared distances or DcPTD values could overflow it."""

    def digits(radius: float) -> float:
        return 2 * max(options.power, 1) * math.log10(2 * max(radius, 1))

    if options.power < 1e-30:  # In float32 it would be 0, and a point's distance to itself would count as 1.
        return "float64"
    # With equal weights no radius exceeds √n, which spares a GPU the wait for the largest.
    if (even and digits(radii.shape[-1] ** 0.5) < 28) or (needed := digits(float(radii.max()))) < 28:
        return options.dtype
    if needed > 280:
        raise OptionError(f"power={options.power:g} overflows on this shape. Use a smaller power.")
    return "float64"
