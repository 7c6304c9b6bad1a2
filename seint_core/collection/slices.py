"""Puts signatures of any point counts and weights on one grid, where matrix products can compare them.

A distribution is the sum of its means over slices of mass and a remainder. The means alone give a squared
distance that is too small, but by no more than the two squared remainders, since both rise within each slice.
"""

from collections.abc import Callable, Sequence

import numpy as np

from seint_core.backend import Namespace
from seint_core.parallel import thread_count, thread_map
from seint_core.polar.signature import Signatures
from seint_core.transport.line import Quantiles
from seint_core.transport.products import Rows, all_pairs

_SLICES = 2048
# Narrow at both ends, where the values lie furthest apart.
_BORDERS = (1 - np.cos(np.linspace(0, np.pi, _SLICES + 1))) / 2
_RELATIVE_ERROR = 5e-5
_NUMBERS_AT_ONCE = 2**25


def slice_means(distributions: Quantiles, borders: np.ndarray) -> np.ndarray:
    """(a, slices) means between levels of mass. Unlike quantiles, they follow the weights without jumps."""
    values = distributions.values
    levels = np.pad(distributions.steps(), ((0, 0), (1, 0)))
    integrals = np.pad((values * np.diff(levels)).cumsum(axis=1), ((0, 0), (1, 0)))
    rows = zip(np.broadcast_to(levels, integrals.shape), integrals, strict=True)
    return np.diff([np.interp(borders, *row) for row in rows]) / np.diff(borders)


def saves_time(shapes: int, grids: int, points: int) -> bool:
    """Whether slicing beats going from grid to grid. Costs are in merges of two shapes of 1,000 points."""
    return grids**2 / 6 + (grids - 1) * points / 2000 > 8 * shapes + shapes**2 / 200


def sliced_distances(
    signatures: Sequence[Signatures],
    factors: np.ndarray,
    reduce: str,
    xp: Namespace,
    advance: Callable[[int], object],
) -> np.ndarray:
    """(N, N) distances, NaN where the remainders leave one in doubt. `advance` hears how many are settled."""
    on_host = [part.on(np) for part in signatures]
    shapes = [(part, place) for part in on_host for place in range(len(part))]
    matrix = np.zeros((len(shapes),) * 2)
    side = max(1, _NUMBERS_AT_ONCE // (signatures[0].values.shape[1] * _SLICES))
    blocks = [slice(top, top + side) for top in range(0, len(shapes), side)]

    def sliced(block: slice) -> tuple[Rows, np.ndarray]:
        found = thread_map(_sliced, shapes[block], thread_count(1e7 * len(shapes[block])))
        vectors, remainders = map(np.array, zip(*found, strict=True))
        return Rows(xp.asarray(vectors), factors[block]), remainders * factors[block]

    for number, block in enumerate(blocks):
        left, left_over = sliced(block)
        for other in blocks[number:]:
            right, right_over = (left, left_over) if other is block else sliced(other)
            tile = all_pairs(left, right, reduce, lambda _: None)
            # Half way between the bounds, the square is off by at most this squared.
            unknown = np.hypot(left_over[:, None], right_over) / 2**0.5
            doubtful = unknown >= tile * (2 * _RELATIVE_ERROR) ** 0.5
            tile = np.where(doubtful, np.nan, np.hypot(tile, unknown))
            matrix[block, other], matrix[other, block] = tile, tile.T
            advance(int((~doubtful).sum()) // (2 if other is block else 1))
    np.fill_diagonal(matrix, 0)
    return matrix


def _sliced(shape: tuple[Signatures, int]) -> tuple[np.ndarray, float]:
    """Its (a, slices) means, scaled as if the slices were equal, and the largest of its remainders' norms."""
    signatures, place = shape
    values = signatures.values[place]
    # From the median, so that the difference of squares below keeps its digits.
    middle = values[:, values.shape[1] // 2, None].astype(np.float64)
    centred = Quantiles(values - middle, signatures.levels)
    means, widths = slice_means(centred, _BORDERS), np.diff(_BORDERS)
    squares = (centred.values**2 * np.diff(centred.steps(), prepend=0)).sum(axis=1) - means**2 @ widths
    return ((means + middle) * np.sqrt(widths * _SLICES)).astype(values.dtype), max(squares.max(), 0) ** 0.5
