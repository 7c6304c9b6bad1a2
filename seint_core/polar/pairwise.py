"""Sums over all pairs of points, in O(n) memory: the heart of algorithm 1, and of its gradient."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seint_core.backend import Array, block_elements, namespace, to_host
from seint_core.parallel import thread_count, thread_map

# Squared distances come from a matrix product, which cancels badly for close points. Two points
# are at least as far apart as their radii, so float32 is safe where radii differ by this share.
_SAFE_GAP = 0.02
# What cancellation leaves of a zero in float64, per unit of squared radius.
_CANCELLATION = 1e-14
# Far below any squared distance that is not zero, and still a normal float32.
_TINY = 1e-30


def factors(coordinates: Array, squared_radii: Array, dtype: object) -> tuple[Array, Array]:
    """Two (p + 2, n) arrays with `left.T @ right` the matrix of squared distances (appendix C.2)."""
    xp = namespace(coordinates)
    left, right = xp.empty((2, len(coordinates) + 2, *squared_radii.shape), dtype=dtype)
    left[2:], left[1], left[0] = coordinates, squared_radii, 1
    right[0], right[1] = left[1], 1
    xp.multiply(left[2:], -2, out=right[2:])
    return left, right


def pairwise_sums(
    coordinates: Array, radii: Array, charges: Array, power: float, bands: np.ndarray | None = None
) -> Array:
    """(a, n) sums over j of ‖x_i − x_j‖^power · charges[:, j], for (p, n) points of ascending radius.

    With (B, n) ascending `bands`, a point's charges are zero but in that row and the next.
    """
    columns = _columns(charges)

    def visit(tile: _Tile, squares: Array, sums: Array) -> None:
        tile.add(_raised(squares, power, out=squares), columns, sums, bands)

    return _sweep(coordinates, radii, len(charges), charges.dtype, visit)


def pairwise_gradients(
    coordinates: Array, radii: Array, charges: Array, pulls: Array, power: float
) -> tuple[Array, Array]:
    """The gradients of `(pulls * pairwise_sums(…)).sum()`: (a, n) in the charges, (p, n) in the points.

    Coincident points exert no force on each other.
    """
    xp, count = namespace(coordinates), len(charges)
    points = coordinates.astype(charges.dtype)
    anchors = _columns(xp.concatenate([xp.ones_like(points[:1]), points]))
    pull_columns, left = _columns(pulls), _columns(xp.concatenate([pulls, charges]))
    right = _stacked(xp.concatenate([charges, pulls]))

    def visit(tile: _Tile, squares: Array, sums: Array) -> None:
        terms = _raised(squares, power)
        tile.add(terms, pull_columns, sums[..., :count])
        squares += _TINY
        terms /= squares
        terms *= xp.matmul(left[tile.clouds, tile.rows], right[tile.clouds, :, tile.columns], out=squares)
        tile.add(terms, anchors, sums[..., count:])

    sums = _sweep(coordinates, radii, count + 1 + len(points), charges.dtype, visit)
    return sums[:count], power * (points * sums[count] - sums[count + 1 :])


class _Tile(NamedTuple):
    """A part of some clouds' distance matrices, which starts on or above the diagonal."""

    clouds: slice
    rows: slice
    columns: slice

    def add(self, entries: Array, vectors: Array, sums: Array, bands: np.ndarray | None = None) -> None:
        """Adds what this tile of a symmetric matrix, and its mirror image, give to `matrix @ vectors`."""
        clouds, rows, columns = self

        def band(points: slice) -> slice:
            if bands is None:
                return slice(None)
            return slice(
                min(bands[clouds, points.start].tolist()), max(bands[clouds, points.stop - 1].tolist()) + 2
            )

        used = band(columns)
        sums[clouds, rows, used] += entries @ vectors[clouds, columns, used]
        if (mirrored := max(columns.start, rows.stop)) < columns.stop:
            image, used = entries[..., mirrored - columns.start :], band(rows)
            sums[clouds, mirrored : columns.stop, used] += image.swapaxes(1, 2) @ vectors[clouds, rows, used]


def outermost_so_far(radii: Array) -> np.ndarray:
    """(B, n) the radii on the host, with padding as far out as the last real point, and not at the centre."""
    return np.maximum.accumulate(to_host(radii).reshape(-1, radii.shape[-1]), axis=1)


def _sweep(
    coordinates: Array,
    radii: Array,
    outputs: int,
    dtype: object,
    visit: Callable[[_Tile, Array, Array], None],
) -> Array:
    """(outputs, n) sums, which `visit` adds to for each tile of squared distances.

    Only the upper triangle is made. A tile spans as many clouds of a batch as fit in it.
    """
    xp, count = namespace(coordinates), radii.shape[-1]
    squared_radii = xp.einsum("i...,i...->...", coordinates, coordinates)
    left, right = map(_stacked, factors(coordinates, squared_radii, xp.float64))
    left = left.swapaxes(1, 2)
    quick_left, quick_right = left.astype(dtype, copy=False), right.astype(dtype, copy=False)
    height = math.isqrt(block_elements(xp) // 3) // 48 * 48  # BLAS kernels work in strips of 8, 16 or 24.
    width = 2 * height
    area = min(height, count) * min(width, count)
    depth = min(block_elements(xp) // area, len(left))
    bounds = None if count <= height else outermost_so_far(radii)
    strips = [
        (slice(first, min(first + depth, len(left))), slice(top, min(top + height, count)))
        for first in range(0, len(left), depth)
        for top in range(0, count, height)
    ]

    def strip(clouds: slice, rows: slice, room: Array, sums: Array) -> None:
        if bounds is None:  # One small tile: all in float64, which spares a GPU the wait for the radii.
            near, noise = count, _CANCELLATION * quick_left[clouds, :, 1:2]
        else:
            reach = max(bounds[clouds, rows.stop - 1].tolist()) * (1 + _SAFE_GAP)
            near = max(int(cloud.searchsorted(reach, side="right")) for cloud in bounds[clouds])
            noise = _CANCELLATION * reach**2
        for start in range(rows.start, count, width):
            stop = min(start + width, count)
            shape = (clouds.stop - clouds.start, rows.stop - rows.start, stop - start)
            squares = room[: math.prod(shape)].reshape(shape)
            close = min(max(near, start), stop)
            if close > start:
                precise = left[clouds, rows] @ right[clouds, :, start:close]
                precise = precise.astype(dtype, copy=False)
                xp.copyto(precise, 0, where=precise < noise)
                squares[..., : close - start] = precise
            if close < stop:
                far = squares[..., close - start :]
                xp.matmul(quick_left[clouds, rows], quick_right[clouds, :, close:stop], out=far)
            visit(_Tile(clouds, rows, slice(start, stop)), squares, sums)

    def share(thread: int) -> Array:
        sums, room = xp.zeros((len(left), count, outputs), dtype=dtype), xp.empty(depth * area, dtype=dtype)
        for clouds, rows in strips[thread::threads]:
            strip(clouds, rows, room, sums)
        return sums

    threads = thread_count(radii.size * count * (outputs + len(coordinates)) / 3, xp)
    first, *others = thread_map(share, range(threads), threads)
    return sum(others, first).transpose(2, 0, 1).reshape(outputs, *radii.shape)


def _raised(squares: Array, power: float, out: Array | None = None) -> Array:
    xp = namespace(squares)
    return xp.sqrt(squares, out=out) if power == 1 else xp.power(squares, power / 2, out=out)


def _stacked(values: Array) -> Array:
    """(a, n) or (a, B, n) -> (B, a, n)"""
    return values.reshape(len(values), -1, values.shape[-1]).swapaxes(0, 1)


def _columns(values: Array) -> Array:
    """(a, n) or (a, B, n) -> (B, n, a), contiguous"""
    return namespace(values).ascontiguousarray(_stacked(values).swapaxes(1, 2))
