"""Distance-convoluted PTD: each point's mean distance to the others, weighted by their PTD (equation 3)."""

import math

from seint_core.backend import Array, namespace
from seint_core.errors import OptionError
from seint_core.polar.options import Options
from seint_core.polar.pairwise import factors, pairwise_sums
from seint_core.polar.ptd import TIE, PolarCoupling
from seint_core.shapes import Measure


class PolarField:
    """The PTD and DcPTD of one measure, in RMS radii, with its points in order of radius.

    Attributes:
        order: (n,) the measure's index of each point.
        radii: (n,) ascending.
        weights: (n,) in that order, or None for equal ones.
    """

    def __init__(self, measure: Measure, options: Options) -> None:
        xp = namespace(measure.coordinates)
        self.order = measure.squared_radii.argsort()
        squared_radii = measure.squared_radii[self.order]
        self.radii = xp.sqrt(squared_radii)
        self.weights = None if measure.weights is None else measure.weights[self.order]
        self._dtype = _working_dtype(float(self.radii[-1]), options)
        self._masses = 1 / len(measure) if self.weights is None else self.weights.astype(self._dtype)
        self._support = options.references.on(xp, self._dtype)
        self._coupling = PolarCoupling(self.radii, self.weights, options.references.atoms, self._dtype)
        coordinates = measure.coordinates.take(self.order, axis=1)
        self._sums: Array | None = None
        if options.power == 2:
            left, self._right = factors(coordinates, squared_radii, self._dtype)
            # Pooling is self-adjoint, so these p + 2 rows can be pooled in place of every reference's PTD.
            self._moments = self._coupling.pool(left)
            self._moments *= self._masses
        else:
            self._sums = pairwise_sums(
                coordinates, self.radii, charges(self.ptd(), self._masses), options.power
            )

    def ptd(self) -> Array:
        """(a, n)"""
        return self._coupling.pool(self._coupling.costs(self._support))

    def dcptd(self, references: slice = slice(None), factor: float = 1.0) -> Array:
        """A new (a, n) array: `factor` times the DcPTD for those references."""
        xp = namespace(self.radii)
        if self._sums is not None:
            sums = self._sums[references]
            return xp.multiply(sums, factor, out=xp.empty(sums.shape, dtype=sums.dtype))
        costs = self._coupling.costs(self._support[references])
        moments = costs @ self._moments.T
        if (vanished := moments[:, 0] <= TIE).any():
            moments[vanished] = self._moments.sum(axis=1)
        return xp.matmul(moments * (factor / moments[:, :1]), self._right, out=costs)


def charges(ptd: Array, masses: Array | float) -> Array:
    """(a, n) each point's share of the PTD (appendix C.1); its mass, where the PTD is zero throughout."""
    weighted = ptd * masses
    totals = weighted.sum(axis=1)
    if (vanished := totals <= TIE).any():
        weighted[vanished], totals[vanished] = masses, 1
    weighted /= totals[:, None]
    return weighted


def _working_dtype(largest_radius: float, options: Options) -> str:
    """The dtype asked for, unless squared DcPTD values could overflow it."""
    digits = 2 * options.power * math.log10(2 * largest_radius)
    if digits > 280:
        raise OptionError(f"power={options.power:g} overflows on this shape. Use a smaller power.")
    return options.dtype if digits < 28 else "float64"
