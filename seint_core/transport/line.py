"""Exact optimal transport on the line, for many pairs of distributions at once."""

from dataclasses import dataclass

from seint_core.backend import Array, namespace, row_dots

# Two running sums of the same masses differ by about this much; such slivers are not mass.
ROUNDING_MASS = 1e-14


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Distributions on the line, one a row.

    Attributes:
        values: (a, n), ascending along each row.
        levels: (a, n) mass up to and including each value, or None where every value has mass 1/n.
    """

    values: Array
    levels: Array | None

    @classmethod
    def of(cls, values: Array, weights: Array | None) -> "Quantiles":
        """From unsorted (a, n) values, which it may overwrite, and (n,) weights that sum to 1."""
        if weights is None:
            values.sort(axis=1)
            return cls(values, None)
        order = values.argsort(axis=1)
        return cls(namespace(values).take_along_axis(values, order, axis=1), weights[order].cumsum(axis=1))

    def steps(self) -> Array:
        """`levels`, spelt out as one shared row where the masses are equal."""
        count = self.values.shape[1]
        return (
            namespace(self.values).arange(1, count + 1)[None] / count if self.levels is None else self.levels
        )


def monotone_plan(levels_a: Array, levels_b: Array) -> tuple[Array, Array, Array]:
    """The north-west corner rule: `mass` goes from sorted position `source` to sorted position `target`.

    Takes cumulative masses of shapes (a or 1, n) and (a or 1, m); returns three (a or 1, n + m) arrays.
    """
    xp = namespace(levels_a)
    rows, n, m = max(len(levels_a), len(levels_b)), levels_a.shape[1], levels_b.shape[1]
    levels = xp.concatenate(
        [xp.broadcast_to(levels_a, (rows, n)), xp.broadcast_to(levels_b, (rows, m))], axis=1
    )
    order = xp.argsort(levels, axis=1, kind="stable")  # A stable sort merges two sorted runs in one pass.
    mass = xp.diff(xp.take_along_axis(levels, order, axis=1), axis=1, prepend=0)
    mass *= mass > ROUNDING_MASS
    from_a = order < n
    source = from_a.cumsum(axis=1) - from_a
    target = xp.arange(n + m) - source
    return xp.minimum(source, n - 1), xp.minimum(target, m - 1), mass


def squared_wasserstein(a: Quantiles, b: Quantiles) -> Array:
    """(a,) squared 2-Wasserstein distances, row by row."""
    if a.levels is None and b.levels is None and a.values.shape == b.values.shape:
        gaps = a.values - b.values
        return row_dots(gaps, gaps) / gaps.shape[1]
    source, target, mass = monotone_plan(a.steps(), b.steps())
    gaps = _gather(a.values, source) - _gather(b.values, target)
    return row_dots(gaps * gaps, mass)


def _gather(values: Array, positions: Array) -> Array:
    if len(positions) == 1:
        return values.take(positions[0], axis=1)
    return namespace(values).take_along_axis(values, positions, axis=1)
