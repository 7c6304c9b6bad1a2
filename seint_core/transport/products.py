"""1-D Wasserstein distances between all pairs, by matrix products, without their loss of digits near zero."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seint_core.backend import Array, block_elements, namespace, row_dots, to_host
from seint_core.parallel import thread_count, thread_map

# |x|² + |y|² − 2x·y is good to a few units in the last place of |x|² + |y|². A result of at least this
# share of that sum is kept; a smaller one is worked out again from an origin nearer to the pair.
_TRUSTED_SHARE = {"float32": 5e-3, "float64": 1e-6}
# Beside a shape this much larger, a pair's squares underflow.
_SMALLEST_FACTOR = 1e-10


@dataclass(frozen=True, eq=False)
class Rows:
    """For each shape, `a` distributions on the line as vectors of `n` ascending values.

    Attributes:
        values: (shapes, a, n)
        factors: (shapes,) on the host: what each shape's values are multiplied by.
        places, roots: For another grid than their own, each step's place in `values` and the root of its mass.
    """

    values: Array
    factors: np.ndarray
    places: Array | None = None
    roots: Array | None = None

    def block(self, shapes: Array, references: slice, factors: Array) -> Array:
        """A new (references, shapes, steps) array."""
        block = self.values[shapes, references].swapaxes(0, 1)
        block *= factors
        return block if self.places is None else block.take(self.places, axis=2) * self.roots


def all_pairs(left: Rows, right: Rows, reduce: str, advance: Callable[[int], object]) -> np.ndarray:
    """The distance of each of `left` to each of `right`, which may be `left` itself.

    `advance` hears how many pairs each step finishes.
    """
    same = left is right
    result = np.zeros((len(left.factors), len(right.factors)))
    side = 1024 if namespace(left.values) is np else 8192
    for top in range(0, result.shape[0], side):
        for start in range(top if same else 0, result.shape[1], side):
            tile = result[top : top + side, start : start + side]
            rows, columns = top + np.arange(tile.shape[0]), start + np.arange(tile.shape[1])
            _fill(tile, left, right, rows, columns, reduce)
            advance(len(tile) * (len(tile) - 1) // 2 if same and top == start else tile.size)
    return result + result.T if same else result


def _fill(
    tile: np.ndarray, left: Rows, right: Rows, rows: np.ndarray, columns: np.ndarray, reduce: str
) -> None:
    """Fills a tile; of one on the diagonal, only the upper half."""
    mirrored = left is right and rows[0] == columns[0]
    tile[:], doubtful = _estimates(
        left, right, rows, None if mirrored else columns, reduce, rows[:: 1 + len(rows) // 16]
    )
    if mirrored:
        tile *= ~np.tri(len(tile), dtype=bool)
        np.fill_diagonal(doubtful, False)
    waiting = doubtful.sum(axis=1)
    while waiting[leader := waiting.argmax()]:
        # With the origin at the leader its own distances are exact, and those of its neighbours improve.
        near = np.flatnonzero(doubtful[leader])
        if mirrored:
            some = near = np.sort(np.append(near, leader))
        else:
            some = np.flatnonzero(doubtful[:, near].any(axis=1))
        again, still = _estimates(
            left, right, rows[some], None if mirrored else columns[near], reduce, rows[[leader]]
        )
        part = np.ix_(some, near)
        settled = doubtful[part] & ~still
        tile[part] = np.where(np.triu(settled, 1) if mirrored else settled, again, tile[part])
        doubtful[part] &= still
        waiting[some] -= settled.sum(axis=1)


def _estimates(
    left: Rows, right: Rows, rows: np.ndarray, columns: np.ndarray | None, reduce: str, centre: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Distances from the mean of the rows `centre` as origin, and which are doubtful. No columns: as the rows."""
    xp, dtype = namespace(left.values), np.result_type(left.values.dtype, right.values.dtype)
    sides = [(left, rows)] if columns is None else [(left, rows), (right, columns)]
    unit = max(side.factors[shapes].max() for side, shapes in sides)
    factors = [side.factors[shapes] / unit for side, shapes in sides]
    on_device = [
        (side, xp.asarray(shapes), xp.asarray(f[:, None], dtype=dtype))
        for (side, shapes), f in zip(sides, factors, strict=True)
    ]
    central = xp.asarray(rows.searchsorted(centre))
    count, steps = left.values.shape[1], left.values.shape[2] if left.places is None else len(left.places)
    size = len(factors[0]), len(factors[-1])
    together = max(1, block_elements(xp) // (max(size) * max(steps, min(size))))
    combine = xp.maximum if reduce == "max" else xp.add

    def share(thread: int) -> list[Array]:
        """Half the squared distances, and half the squared lengths of each side, over some references."""
        totals = [xp.zeros(shape, dtype=dtype) for shape in (size, size[0], size[1])]
        products = xp.empty((together, *size), dtype=dtype)
        for first in range(thread * together, count, threads * together):
            blocks = [side.block(shapes, slice(first, first + together), f) for side, shapes, f in on_device]
            origin = blocks[0][:, central].mean(axis=1, keepdims=True)
            for block in blocks:
                block -= origin
            lengths = [row_dots(block, block) / 2 for block in blocks]
            squares = xp.matmul(blocks[0], blocks[-1].swapaxes(1, 2), out=products[: len(origin)])
            xp.subtract(lengths[0][:, :, None], squares, out=squares)
            squares += lengths[-1][:, None, :]
            for total, part in zip(totals, (squares, lengths[0], lengths[-1]), strict=True):
                combine(
                    total,
                    part[0] if len(part) == 1 else getattr(part, "max" if reduce == "max" else "sum")(axis=0),
                    out=total,
                )
        return totals

    threads = min(thread_count(count * steps * size[0] * (size[1] + 50) / 4, xp), -(-count // together))
    totals, *others = thread_map(share, range(threads), threads)
    for other in others:
        for total, part in zip(totals, other, strict=True):
            combine(total, part, out=total)
    squares, row_lengths, column_lengths = map(to_host, totals)
    if columns is None:
        squares = np.minimum(squares, squares.T)
    doubtful = squares < _TRUSTED_SHARE[dtype.name] * (row_lengths[:, None] + column_lengths)
    doubtful |= (factors[0] < _SMALLEST_FACTOR)[:, None] & (factors[-1] < _SMALLEST_FACTOR)
    mass = 2 / (steps if left.places is None else 1) / (1 if reduce == "max" else count)
    return np.sqrt(squares.clip(0), dtype=np.float64) * (unit * mass**0.5), doubtful
