"""The matrix exp(−cost / epsilon) in its three layouts, each with the two products of a Sinkhorn iteration.

Entries are never below exp(−span). That caps the cost, so the scalings can neither overflow nor vanish;
the solver checks afterwards that no mass took a capped route.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from seint_core.backend import Array, block_elements, free_memory, namespace
from seint_core.parallel import thread_count, thread_map

MOST_STORED_BYTES = 2**30
EVERY_ROW = slice(None)
ROUNDING = float(np.finfo(np.float64).eps)


def span_of(dtype: object) -> float:
    """Twice this is still within the type's range of exponents."""
    return 40.0 if dtype == "float32" else 340.0


class Costs(Protocol):
    """A batch of cost matrices that can be computed a few rows at a time."""

    shape: tuple[int, int, int]
    reach: float  # Costs lie between zero and this.
    rounding: float  # About the largest error of a cost in float64.

    def scaled(self, factor: float, dtype: str, rows: slice = EVERY_ROW) -> Array:
        """(batch, rows, m) a new array of the costs times `factor`."""

    def precise(self) -> Array:
        """(batch, n, m) the costs in float64 with the least rounding, however slow that is."""

    def take(self, problems: np.ndarray) -> "Costs": ...


class Gibbs(Protocol):
    def sweep(self, a: Array, v: Array) -> tuple[Array, Array]:
        """K v, and Kᵀ (a / K v), for each row of `a` and `v`. A lone problem gives vectors."""

    def times(self, v: Array) -> Array:
        """K v."""

    def take(self, problems: Array) -> "Gibbs": ...


@dataclass(frozen=True)
class Shared:
    """One matrix for every problem: an iteration of the whole batch is two matrix products."""

    matrix: Array
    transposed: Array

    def sweep(self, a: Array, v: Array) -> tuple[Array, Array]:
        rows = v.dot(self.transposed)
        return rows, (a / rows).dot(self.matrix)

    def times(self, v: Array) -> Array:
        return v.dot(self.transposed)

    def take(self, problems: Array) -> "Shared":
        return self


@dataclass(frozen=True)
class Stack:
    """A small matrix for each problem."""

    matrices: Array

    def sweep(self, a: Array, v: Array) -> tuple[Array, Array]:
        rows = self.times(v)
        return rows, ((a / rows)[:, None] @ self.matrices)[:, 0]

    def times(self, v: Array) -> Array:
        return (self.matrices @ v[:, :, None])[:, :, 0]

    def take(self, problems: Array) -> "Stack":
        return Stack(self.matrices.take(problems, axis=0))


class Blocks:
    """One large problem, in blocks of rows. Those that do not fit in memory are computed again each time."""

    def __init__(
        self, costs: Costs, epsilon: float, dtype: str, potential: Array | None, like: Array
    ) -> None:
        self._xp = xp = namespace(like)
        self._recipe = costs, epsilon, dtype, potential
        _, count, width = costs.shape
        step = max(1, block_elements(xp) // width)
        row_bytes = width * np.dtype(dtype).itemsize
        room = MOST_STORED_BYTES if xp is np else count * row_bytes
        if count * row_bytes > MOST_STORED_BYTES // 8:
            room = min(room, free_memory(xp) // 2)
        stored = count if count * row_bytes <= room else room // row_bytes // step * step
        self._stored = xp.empty((1, stored, width), dtype)
        blocks = [slice(start, start + step) for start in range(0, count, step)]
        self.peaks = xp.zeros((1, count), dtype)
        thread_map(self._fill, blocks[: -(-stored // step)], thread_count(40.0 * count * width, xp))
        # A sweep is a tenth of that work, and its threads are woken for every iteration.
        self._threads = thread_count(15.0 * count * width, xp)
        self._shares = [blocks[thread :: self._threads] for thread in range(self._threads)]

    def _fill(self, rows: slice) -> None:
        self.peaks[:, rows] = entries(*self._recipe, rows, out=self._stored[:, rows])[1]

    def _block(self, rows: slice) -> Array:
        if rows.start < self._stored.shape[1]:
            return self._stored[0, rows]
        block, self.peaks[:, rows] = entries(*self._recipe, rows)
        return block[0]

    def sweep(self, a: Array, v: Array) -> tuple[Array, Array]:
        sums = self._xp.empty_like(a)

        def work(share: list[slice]) -> Array:
            columns = self._xp.zeros_like(v)
            for rows in share:
                # The second product finds the block in the cache, so memory is read once an iteration.
                block = self._block(rows)
                sums[rows] = part = block.dot(v)
                columns += (a[rows] / part).dot(block)
            return columns

        first, *rest = thread_map(work, self._shares, self._threads)
        return sums, sum(rest, first)

    def times(self, v: Array) -> Array:
        sums = self._xp.empty_like(self.peaks)

        def work(share: list[slice]) -> None:
            for rows in share:
                sums[0, rows] = self._block(rows) @ v[0]

        thread_map(work, self._shares, self._threads)
        return sums

    def take(self, problems: Array) -> "Blocks":
        return self


def gibbs(
    costs: Costs, epsilon: float, dtype: str, potential: Array | None, like: Array
) -> tuple[Gibbs, Array]:
    """The matrices with the columns' `potential` absorbed, and the exponent taken out of each row."""
    count, height, width = costs.shape
    if count == 1 and height * width > 2 * block_elements(namespace(like)):
        blocks = Blocks(costs, epsilon, dtype, potential, like)
        return blocks, blocks.peaks
    matrices, peaks = entries(costs, epsilon, dtype, potential)
    return Stack(matrices) if count > 1 else Shared(matrices[0], matrices[0].T), peaks


def entries(
    costs: Costs,
    epsilon: float,
    dtype: str,
    potential: Array | None,
    rows: slice = EVERY_ROW,
    out: Array | None = None,
) -> tuple[Array, Array]:
    exponents = costs.scaled(-1 / epsilon, dtype, rows)
    xp = namespace(exponents)
    peaks: Array = 0.0
    if potential is not None:
        exponents += (potential / epsilon).astype(dtype)[:, None]
        peaks = exponents.max(axis=2)
        exponents -= peaks[:, :, None]
    if potential is not None or costs.reach > epsilon * span_of(dtype):
        xp.maximum(exponents, -span_of(dtype), out=exponents)
    return xp.exp(exponents, out=exponents if out is None else out), peaks
