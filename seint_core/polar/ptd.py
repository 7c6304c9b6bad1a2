"""Polar transport discrepancy: how far each point's radius travels to a reference (equation 9)."""

from seint_core.backend import Array, namespace
from seint_core.transport.line import ROUNDING_MASS

# Radii this close, in RMS radii, are equal: float32 coordinates cannot tell them apart.
TIE = 1e-6
_WIDEST_TIE = 4 * TIE


class PolarCoupling:
    """The monotone coupling of ascending radii with `atoms` equal atoms.

    Which atoms a point is sent to depends on its rank and not on where the atoms are, so it is
    worked out once for all references. The PTD is `pool(costs(support))`.
    """

    def __init__(self, radii: Array, weights: Array | None, atoms: int, dtype: str) -> None:
        self._radii = radii.astype(dtype)
        self._weights = weights
        self._first_atom: Array | None = None
        if atoms > 1 and not (weights is None and atoms == len(radii)):
            self._split_points_among(atoms)
        self._tied: Array | None = None
        if atoms > 1:
            self._group_ties(radii)

    def costs(self, support: Array) -> Array:
        """(a, n) mean |radius − atom| for each point, with tied points in their present order."""
        xp = namespace(support)
        if self._first_atom is None:
            costs = support - self._radii
            return xp.abs(costs, out=costs)
        costs = xp.abs(support.take(self._first_atom, axis=1) - self._radii)
        if len(self._splits):
            # Where one atom ends inside a point, the rest of that point moves on to the next atom.
            radii = self._radii[self._split_points].astype(xp.float64)
            after, before = (support.take(self._splits - step, axis=1) for step in (0, 1))
            change = (xp.abs(after - radii) - xp.abs(before - radii)) * self._shares
            costs += _sum_by(self._split_points, change, len(self._radii))
        return xp.maximum(costs, 0, out=costs)

    def pool(self, values: Array) -> Array:
        """Gives tied points their weighted mean of each row of `values`, in place."""
        if self._tied is not None:
            means = _sum_by(
                self._groups, values.take(self._tied, axis=1) * self._tie_shares, self._group_count
            )
            values[:, self._tied] = means.astype(values.dtype).take(self._groups, axis=1)
        return values

    def _split_points_among(self, atoms: int) -> None:
        xp, count = namespace(self._radii), len(self._radii)
        ends = xp.arange(1, count + 1) / count if self._weights is None else self._weights.cumsum()
        starts = xp.concatenate([xp.zeros(1), ends[:-1]])
        borders = xp.arange(1, atoms) / atoms
        self._first_atom = xp.searchsorted(borders, starts + ROUNDING_MASS, side="right")
        points = xp.minimum(xp.searchsorted(ends, borders, side="right"), count - 1)
        inside = xp.flatnonzero(borders > starts[points] + ROUNDING_MASS)
        self._splits, self._split_points = inside + 1, points[inside]
        self._shares = (ends[self._split_points] - borders[inside]) / (ends - starts)[self._split_points]

    def _group_ties(self, radii: Array) -> None:
        xp = namespace(radii)
        close = radii[1:] - radii[:-1] <= TIE
        if not close.any():
            return
        follows = xp.concatenate([xp.zeros(1, dtype=bool), close])
        tied = follows.copy()
        tied[:-1] |= close
        self._tied = xp.flatnonzero(tied)
        radii, opens = radii[self._tied], ~follows[self._tied]
        # In a dense cloud neighbours chain up without end, so long chains are cut by width.
        piece = ((radii - radii[opens][opens.cumsum() - 1]) * (1 / _WIDEST_TIE)).astype(xp.int64)
        opens[1:] |= piece[1:] != piece[:-1]
        self._groups = opens.cumsum() - 1
        self._group_count = int(self._groups[-1]) + 1
        weights = xp.ones(len(radii)) if self._weights is None else self._weights[self._tied]
        self._tie_shares = weights / xp.bincount(self._groups, weights)[self._groups]


def _sum_by(labels: Array, values: Array, count: int) -> Array:
    """(a, count) sums of each row of `values` by column label."""
    xp, rows = namespace(values), len(values)
    bins = labels + count * xp.arange(rows)[:, None]
    return xp.bincount(bins.ravel(), values.ravel(), rows * count).reshape(rows, count)
