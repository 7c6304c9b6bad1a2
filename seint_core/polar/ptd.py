"""Polar transport discrepancy: how far each point's radius travels to a reference (equation 9)."""

from collections.abc import Callable

from seint_core.backend import Array, namespace, perhaps, row_dots
from seint_core.transport.line import ROUNDING_MASS
from seint_core.transport.rows import by_cloud, gather, sum_by

# Radii this close, in RMS radii, are equal: float32 coordinates cannot tell them apart.
TIE = 1e-6
_WIDEST_TIE = 4 * TIE
# Up to this many points times atoms, as in a molecule, a matrix product beats indexing.
_SMALL_PLAN = 2**13


def charges(ptd: Array, masses: Array) -> Array:
    """(a, n) each point's share of the PTD (appendix C.1); its mass, where the PTD is zero throughout."""
    result = unit_charges(ptd, masses)
    result *= masses
    return result


def unit_charges(ptd: Array, masses: Array) -> Array:
    """`charges` for each unit of mass."""
    xp, means = namespace(ptd), row_dots(ptd, masses)[..., None]
    result = ptd / xp.maximum(means, TIE)
    if perhaps(vanished := means <= TIE):
        xp.copyto(result, 1, where=vanished)
    return result


class PolarCoupling:
    """The monotone coupling of ascending radii with `atoms` equal atoms.

    Which atoms a point is sent to depends on its rank and not on where the atoms are, so it is
    worked out once for all references. The PTD is `pool(costs(support))`.

    A batch has (B, n) radii, with padding last and of weight zero, and an (a, B or 1, atoms) support.
    """

    def __init__(self, radii: Array, weights: Array | None, atoms: int, dtype: str) -> None:
        self._radii = radii.astype(dtype)
        self._weights = weights
        self._first_atom: Array | None = None
        self._shares: Array | None = None
        self._share_matrix: Array | None = None
        if atoms > 1 and not (weights is None and atoms == radii.shape[-1]):
            self._split_points_among(atoms)
        self._tied: Array | None = None
        if atoms > 1:
            self._group_ties(radii)

    def costs(self, support: Array) -> Array:
        """(a, n) mean |radius − atom| for each point, with tied points in their present order."""
        xp = namespace(support)
        costs = self._mean_over_atoms(lambda gaps: xp.abs(gaps, out=gaps), support)
        return costs if self._shares is None else xp.maximum(costs, 0, out=costs)

    def slopes(self, support: Array) -> Array:
        """(a, n) the derivative of each cost in its own radius."""
        return self._mean_over_atoms(namespace(support).sign, support)

    def pool(self, values: Array) -> Array:
        """Gives tied points their weighted mean of each row of contiguous `values`, in place."""
        if self._tied is not None:
            rows = values.reshape(len(values), -1)
            means = sum_by(self._groups, rows.take(self._tied, axis=1) * self._tie_shares, self._group_count)
            rows[:, self._tied] = means.astype(values.dtype).take(self._groups, axis=1)
        return values

    def _mean_over_atoms(self, function: Callable[[Array], Array], support: Array) -> Array:
        """Each point's mean of `function(radius − atom)`, which may overwrite its argument."""
        if self._first_atom is None:
            return function(self._radii - support)
        means = function(self._radii - gather(support, self._first_atom))
        if self._shares is None:
            return means
        # Where one atom ends inside a point, the rest of that point moves on to the next atom.
        change = function(self._split_radii - support[..., 1:])
        change -= function(self._split_radii - support[..., :-1])
        if self._share_matrix is None:
            change *= self._shares
            means += sum_by(self._split_points, change, means.shape[-1])
        else:
            means += by_cloud(by_cloud(change) @ self._share_matrix)
        return means

    def _split_points_among(self, atoms: int) -> None:
        xp, count = namespace(self._radii), self._radii.shape[-1]
        if self._weights is None:
            ends = xp.broadcast_to(xp.arange(1, count + 1) / count, self._radii.shape)
        else:
            ends = self._weights.cumsum(axis=-1)
        starts = xp.concatenate([xp.zeros_like(ends[..., :1]), ends[..., :-1]], axis=-1)
        borders = xp.arange(1, atoms) / atoms
        self._first_atom = xp.searchsorted(borders, starts + ROUNDING_MASS, side="right")
        # The border after an atom lies in the last point that starts on or before that atom.
        starting = sum_by(self._first_atom, xp.ones_like(starts), atoms).astype(xp.int64)
        points = starting[..., :-1].cumsum(axis=-1) - 1
        rest = gather(ends, points) - borders
        rest *= rest > ROUNDING_MASS
        if not rest.any():
            return
        self._split_points, self._split_radii = points, gather(self._radii, points)
        self._shares = shares = rest / xp.maximum(gather(ends - starts, points), ROUNDING_MASS)
        if count * atoms <= _SMALL_PLAN:
            places = points[..., None] == xp.arange(count)
            self._share_matrix = shares.astype(self._radii.dtype)[..., None] * places

    def _group_ties(self, radii: Array) -> None:
        xp = namespace(radii)
        follows = xp.zeros(radii.shape, dtype=bool)
        follows[..., 1:] = radii[..., 1:] - radii[..., :-1] <= TIE
        if self._weights is not None:
            follows &= self._weights > 0
        if not follows.any():
            return
        radii, follows = radii.ravel(), follows.ravel()
        tied = follows.copy()
        tied[:-1] |= follows[1:]
        self._tied = xp.flatnonzero(tied)
        radii, opens = radii[self._tied], ~follows[self._tied]
        # In a dense cloud neighbours chain up without end, so long chains are cut by width.
        piece = ((radii - radii[opens][opens.cumsum() - 1]) * (1 / _WIDEST_TIE)).astype(xp.int64)
        opens[1:] |= piece[1:] != piece[:-1]
        self._groups = opens.cumsum() - 1
        self._group_count = int(self._groups[-1]) + 1
        weights = xp.ones(len(radii)) if self._weights is None else self._weights.ravel()[self._tied]
        self._tie_shares = weights / sum_by(self._groups, weights, self._group_count)[self._groups]
