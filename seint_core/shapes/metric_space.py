"""Points that are known only by their distances to each other."""

from dataclasses import KW_ONLY, dataclass
from typing import NoReturn

import numpy as np

from seint_core.backend import Array, host_floats
from seint_core.errors import ShapeError
from seint_core.shapes.shape import Shape

# Distances from a float32 matrix product are this far off near zero, as a share of the largest.
_SLACK = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class MetricSpace:
    """Your own distances, in place of a shape (appendix B.3). All the points are used.

    Attributes:
        distances: (n, n) symmetric and non-negative, with zeros on the diagonal.
        weights: (n,) non-negative, or None for equal ones.
        base: The index of the point that radii are measured from. None follows the `ground` option.
        name: What messages call it.
        units: The unit of the distances, such as "millimeter", or None.

    Raises:
        ShapeError: If the arrays are not as described.
    """

    distances: Array
    weights: Array | None = None
    _: KW_ONLY
    base: int | None = None
    name: str = "distance matrix"
    units: str | None = None

    def __post_init__(self) -> None:
        table = checked_distances(self.distances, self.name, least=2)
        if table.diagonal().max() > _SLACK * table.max():
            raise ShapeError(f"{self.name}: its diagonal is not zero. Give distances, not similarities.")
        whole = isinstance(self.base, int | np.integer) and not isinstance(self.base, bool)
        if self.base is not None and not (whole and 0 <= self.base < len(table)):
            raise ShapeError(
                f"{self.name}: its base must be an index from 0 to {len(table) - 1}, not {self.base!r}."
            )
        # Two points differ exactly when their rows do, so a Shape's checks are the right ones.
        rows = Shape(table, weights=self.weights, name=self.name, units=self.units)
        object.__setattr__(self, "distances", table)
        object.__setattr__(self, "weights", rows.weights)

    def __repr__(self) -> str:
        return f"<MetricSpace {self.name!r}: {len(self.distances):,} points>"


def checked_distances(distances: Array, name: str, least: int = 1) -> np.ndarray:
    """As float64 on the host, if they are those between every two of at least `least` things."""

    def refuse(cause: str) -> NoReturn:
        raise ShapeError(f"{name}: {cause}")

    table = host_floats(distances, f"{name}: its distances", "Give a square one.")
    if table.ndim != 2 or len(table) != table.shape[1] or len(table) < least:
        refuse(
            f"its distances have shape {table.shape}. Give a square (n, n) array, with n at least {least}."
        )
    if not (table.min() >= 0 and table.max() < np.inf):
        refuse("some distances are negative, NaN or infinite. Give a finite one for every pair.")
    if np.abs(table - table.T).max() > _SLACK * table.max():
        refuse("its distances are not symmetric. Give both halves of the matrix.")
    return table
