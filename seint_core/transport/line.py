"""Exact optimal transport on the line, for many pairs of distributions at once."""

from dataclasses import dataclass

import numpy as np

from seint_core.backend import Array, namespace, row_dots
from seint_core.transport.rows import gather, sorted_with_order, sum_by, take_flat, unsorted

# Two running sums of the same masses differ by about this much; such slivers are not mass.
ROUNDING_MASS = 1e-14


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Distributions on the line, one a row. A batch has an axis for its clouds before the last.

    Attributes:
        values: (a, n), ascending along each row, but for padding of no mass.
        levels: (a or 1, n) mass up to and including each value, or None where every value has mass 1/n.
        order: (a, n) the `flat_order` that sorted the values, if they were `ranked`.
    """

    values: Array
    levels: Array | None
    order: Array | None = None

    @classmethod
    def of(cls, values: Array, weights: Array | None, *, ranked: bool = False) -> "Quantiles":
        """From unsorted (a, n) values, which it may overwrite, and (n,) weights that sum to 1."""
        if weights is None and not ranked:
            values.sort(axis=-1)
            return cls(values, None)
        (ascending, order), levels = sorted_with_order(values), None
        if weights is not None:
            levels = take_flat(namespace(values).broadcast_to(weights, values.shape), order).cumsum(axis=-1)
        return cls(ascending, levels, order if ranked else None)

    @classmethod
    def of_padded(cls, values: Array, real: Array, *, ranked: bool = False) -> "Quantiles":
        """Like `of`, for equal masses on the first few values of each row: those where `real` is true."""
        xp, padding = namespace(values), ~real
        xp.copyto(values, np.finfo(values.dtype).max, where=padding)
        ascending = cls.of(values, None, ranked=ranked)
        xp.copyto(ascending.values, 0, where=padding)
        counts = real.cumsum(axis=-1)[None]
        return cls(ascending.values, counts / counts[..., -1:], ascending.order)

    def steps(self) -> Array:
        """`levels`, spelt out as one shared row where the masses are equal."""
        if self.levels is not None:
            return self.levels
        *rows, count = self.values.shape
        return namespace(self.values).arange(1, count + 1).reshape(*[1] * len(rows), count) / count


def monotone_plan(levels_a: Array, levels_b: Array) -> tuple[Array, Array, Array]:
    """The north-west corner rule: `mass` goes from sorted position `source` to sorted position `target`.

    Takes cumulative masses of shapes (a or 1, n) and (a or 1, m); returns three (a or 1, n + m) arrays.
    """
    xp = namespace(levels_a)
    *rows, _ = map(max, levels_a.shape, levels_b.shape)
    n, m = levels_a.shape[-1], levels_b.shape[-1]
    levels = xp.concatenate(
        [xp.broadcast_to(levels_a, (*rows, n)), xp.broadcast_to(levels_b, (*rows, m))], axis=-1
    )
    order = xp.argsort(levels, axis=-1, kind="stable")  # A stable sort merges two sorted runs in one pass.
    mass = xp.diff(gather(levels, order), axis=-1, prepend=0)
    mass *= mass > ROUNDING_MASS
    from_a = order < n
    source = from_a.cumsum(axis=-1) - from_a
    target = xp.arange(n + m) - source
    return xp.minimum(source, n - 1), xp.minimum(target, m - 1), mass


def squared_wasserstein(a: Quantiles, b: Quantiles) -> Array:
    """(a,) squared 2-Wasserstein distances, row by row."""
    return Matching(a, b).squared_distances()


class Matching:
    """The optimal plan between two sets of distributions, row by row."""

    def __init__(self, a: Quantiles, b: Quantiles) -> None:
        self._sides = a, b
        self._positions: tuple[Array, Array] | None = None
        if _same_levels(a, b):
            self._gaps = a.values - b.values
            self._mass = None
            if a.levels is not None:
                self._mass = namespace(a.levels).diff(a.levels, axis=-1, prepend=0).astype(self._gaps.dtype)
        else:
            source, target, self._mass = monotone_plan(a.steps(), b.steps())
            self._positions = (source[0], target[0]) if len(source) == 1 else (source, target)
            self._gaps = gather(a.values, self._positions[0]) - gather(b.values, self._positions[1])

    def squared_distances(self) -> Array:
        """(a,)"""
        if self._mass is None:
            return row_dots(self._gaps, self._gaps) / self._gaps.shape[-1]
        return row_dots(self._gaps * self._gaps, self._mass)

    def gradient(self, side: int) -> Array:
        """(a, n) of each squared distance, in the unsorted values of side 0 or 1, which must be ranked."""
        quantiles, gaps = self._sides[side], self._gaps
        mass = 1 / gaps.shape[-1] if self._mass is None else self._mass.astype(gaps.dtype)
        pulls = gaps * (mass * (-2 if side else 2))
        if self._positions is not None:
            pulls = sum_by(self._positions[side], pulls, quantiles.values.shape[-1]).astype(gaps.dtype)
        return unsorted(pulls, quantiles.order)


def _same_levels(a: Quantiles, b: Quantiles) -> bool:
    if a.levels is None or b.levels is None:
        return a.levels is b.levels and a.values.shape == b.values.shape
    return a.levels.shape == b.levels.shape and len(a.levels) == 1 and bool((a.levels == b.levels).all())
