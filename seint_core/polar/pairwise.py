"""Sums over all pairs of points, in O(n) memory: the heart of algorithm 1."""

import math

from seint_core.backend import Array, block_elements, namespace, to_host
from seint_core.parallel import thread_count, thread_map

# Squared distances come from a matrix product, which cancels badly for close points. Two points
# are at least as far apart as their radii, so float32 is safe where radii differ by this share.
_SAFE_GAP = 0.02
# What cancellation leaves of a zero in float64, per unit of squared radius.
_CANCELLATION = 1e-14


def factors(coordinates: Array, squared_radii: Array, dtype: object) -> tuple[Array, Array]:
    """Two (p + 2, n) arrays with `left.T @ right` the matrix of squared distances (appendix C.2)."""
    xp = namespace(coordinates)
    left, right = xp.empty((2, len(coordinates) + 2, len(squared_radii)), dtype=dtype)
    left[2:], left[1], left[0] = coordinates, squared_radii, 1
    right[0], right[1] = left[1], 1
    xp.multiply(left[2:], -2, out=right[2:])
    return left, right


def pairwise_sums(coordinates: Array, radii: Array, charges: Array, power: float) -> Array:
    """(a, n) sums over j of ‖x_i − x_j‖^power · charges[:, j], for (p, n) points of ascending radius.

    The upper triangle of the distance matrix is made a tile at a time, and each tile is used for
    its mirror image too.
    """
    xp, count, dtype = namespace(coordinates), len(radii), charges.dtype
    left, right = factors(coordinates, xp.einsum("ij,ij->j", coordinates, coordinates), xp.float64)
    quick_left, quick_right = left.astype(dtype, copy=False), right.astype(dtype, copy=False)
    height = math.isqrt(block_elements(xp) // 3) // 48 * 48  # BLAS kernels work in strips of 8, 16 or 24.
    width = 3 * height
    host_radii = to_host(radii)
    columns = xp.ascontiguousarray(charges.T)

    def tile(rows: slice, start: int, stop: int, room: Array) -> Array:
        squares = room[: (rows.stop - rows.start) * (stop - start)].reshape(-1, stop - start)
        reach = float(host_radii[rows.stop - 1]) * (1 + _SAFE_GAP)
        close = min(max(int(host_radii.searchsorted(reach, side="right")), start), stop)
        if close > start:
            precise = left[:, rows].T @ right[:, start:close]
            xp.copyto(precise, 0, where=precise < _CANCELLATION * reach**2)
            squares[:, : close - start] = precise
        if close < stop:
            xp.matmul(quick_left[:, rows].T, quick_right[:, close:stop], out=squares[:, close - start :])
        return xp.sqrt(squares, out=squares) if power == 1 else xp.power(squares, power / 2, out=squares)

    def share(thread: int) -> Array:
        sums = xp.zeros_like(columns)
        room = xp.empty(min(height, count) * min(width, count), dtype=dtype)
        for top in range(thread * height, count, threads * height):
            rows = slice(top, min(top + height, count))
            for start in range(top, count, width):
                stop = min(start + width, count)
                distances = tile(rows, start, stop, room)
                sums[rows] += distances @ columns[start:stop]
                if (mirrored := max(start, rows.stop)) < stop:
                    sums[mirrored:stop] += distances[:, mirrored - start :].T @ columns[rows]
        return sums

    threads = thread_count(count * count * (len(charges) + len(coordinates)) / 3, xp)
    first, *others = thread_map(share, range(threads), threads)
    return sum(others, first).T
