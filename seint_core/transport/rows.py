"""Moving numbers along the last axis of an array.

Points lie along that axis. A batch puts its clouds just before it, as in (references, clouds, points),
so that the whole batch is one long row for each reference and can be indexed like a single cloud.
"""

import math

from seint_core.backend import Array, namespace

# What float64 can count within half a unit in the last place of float32.
_SPARE_NUMBERS = 2**28


def by_cloud(values: Array) -> Array:
    """A view with a matrix for each cloud, for `matmul`: (a, B, n) <-> (B, a, n). (a, n) stays as it is."""
    return values.swapaxes(0, -2)


def gather(values: Array, positions: Array) -> Array:
    """`take_along_axis`, but faster. `positions` may lack the first axis, and then serves all its rows."""
    return take_flat(values, _flat_positions(positions, values.shape[-positions.ndim :]))


def take_flat(values: Array, positions: Array) -> Array:
    """Like `gather`, for positions that already count on from one row to the next."""
    return values.reshape(*values.shape[: values.ndim - positions.ndim], -1).take(positions, axis=-1)


def flat_order(values: Array) -> Array:
    """What sorts each row, as positions in the flattened array: for `take_flat`."""
    order = values.argsort(axis=-1)
    if order.ndim > 1:
        order += _row_starts(order, order.shape)
    return order


def sorted_with_order(values: Array) -> tuple[Array, Array]:
    """Finite `values` with each row sorted, and their `flat_order`."""
    if values.dtype != "float32" or values.size > _SPARE_NUMBERS:
        order = flat_order(values)
        return take_flat(values, order), order
    # A sort is far faster than an argsort, and as a float64 each value has spare digits to carry its position.
    xp = namespace(values)
    keys = values.astype(xp.float64, order="C")
    order = keys.view(xp.int64)
    order |= xp.arange(keys.size).reshape(keys.shape)
    keys.sort(axis=-1)
    ascending = keys.astype(values.dtype)
    order &= _SPARE_NUMBERS - 1
    return ascending, order


def unsorted(values: Array, order: Array) -> Array:
    """Undoes sorting by a `flat_order`, which may lack the first axis."""
    result = namespace(values).empty(values.shape, dtype=values.dtype)
    if order.ndim == values.ndim:
        result.reshape(-1)[order] = values
    else:
        result.reshape(len(values), -1)[:, order] = values
    return result


def sum_by(labels: Array, values: Array, count: int) -> Array:
    """The float64 sums of each row of `values` by label, `count` to a row. Rows may share their labels."""
    xp = namespace(values)
    sums = xp.zeros((*values.shape[:-1], count))
    # `bincount` is no faster, and waits twice for a GPU.
    xp.add.at(
        sums.ravel(),
        _flat_positions(labels, sums.shape).ravel(),
        values.astype(xp.float64, copy=False).ravel(),
    )
    return sums


def _flat_positions(positions: Array, shape: tuple[int, ...]) -> Array:
    return positions if len(shape) == 1 else positions + _row_starts(positions, shape)


def _row_starts(like: Array, shape: tuple[int, ...]) -> Array:
    return namespace(like).arange(0, math.prod(shape), shape[-1]).reshape(*shape[:-1], 1)
