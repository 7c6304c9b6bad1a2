"""Cuts a dense sample into compact cells of equal mass."""

from collections import defaultdict

from seint_core.backend import Array, namespace, row_dots


def principal_axes(centred: Array) -> Array:
    """(..., p, p) axes of (..., p, n) coordinates as rows, widest first. Their signs are arbitrary."""
    _, vectors = namespace(centred).linalg.eigh(centred @ centred.swapaxes(-1, -2))
    return vectors.swapaxes(-1, -2)[..., ::-1, :]


def orientation(along: Array) -> Array:
    """±1 for each row of centred coordinates, by its third moment, so that an axis turns with the shape."""
    return namespace(along).where(row_dots(along * along, along)[..., None] < 0, -1.0, 1.0)


def cell_centroids(coordinates: Array, count: int) -> Array:
    """(p, count) centroids of centred (p, n) coordinates, halved again and again across their principal axis.

    `count` must divide n. Cells that are near in the result are near in space. Regions that have the
    same number of cells still to give are cut in one batch; any depth has at most two such numbers.
    """
    xp = namespace(coordinates)
    per_cell = coordinates.shape[1] // count
    # With a row of ones, one product gives all of a region's moments, and one more its centred projection.
    points = xp.concatenate([coordinates, xp.ones((1, coordinates.shape[1]))])
    # Cells still to give -> the (p + 1, regions, points) coordinates, and each region's first cell.
    batches = {count: (points[:, None, :], xp.zeros(1, dtype=xp.int64))}
    centroids = xp.empty((len(coordinates), count))
    while batches:
        halves = defaultdict(list)
        for cells, (regions, first) in batches.items():
            if cells == 1:
                centroids[:, first] = regions[:-1] @ xp.full(per_cell, 1 / per_cell)
                continue
            lower = cells // 2
            cut = lower * per_cell
            regions = regions.reshape(len(regions), -1).take(_parted(_along(regions), cut), axis=1)
            if cells % 2:
                halves[lower].append((regions[:, :, :cut], first))
                halves[lower + 1].append((regions[:, :, cut:], first + lower))
            else:
                both = (first[:, None] + xp.arange(2) * lower).ravel()
                halves[lower].append((regions.reshape(len(regions), -1, cut), both))
        batches = {cells: _joined(parts) for cells, parts in halves.items()}
    return centroids


def _along(regions: Array) -> Array:
    """(regions, points) places on each region's principal axis."""
    xp = namespace(regions)
    regions = regions.swapaxes(0, 1)
    moments = regions[:, :-1] @ regions.swapaxes(1, 2) / regions.shape[2]
    means = moments[:, :, -1:]
    axis = xp.linalg.eigh(moments[:, :, :-1] - means * means.swapaxes(1, 2))[1][:, None, :, -1]
    along = (xp.concatenate([axis, -(axis @ means)], axis=2) @ regions)[:, 0]
    along *= orientation(along)
    return along


def _parted(values: Array, cut: int) -> Array:
    """Flat indices that put the `cut` least of each row first. `values` is overwritten.

    Each value carries its index in its last bits, since `partition` is twice as fast as `argpartition`.
    """
    xp = namespace(values)
    last_bits = 2 ** (values.size - 1).bit_length() - 1
    bits = values.view(xp.int64)
    bits &= ~last_bits
    bits |= xp.arange(values.size).reshape(values.shape)
    values.partition(int(cut), axis=1)  # CuPy takes no NumPy integer.
    bits &= last_bits
    return bits


def _joined(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    if len(parts) == 1:
        return parts[0]
    regions, first = zip(*parts, strict=True)
    xp = namespace(first[0])
    return xp.concatenate(regions, axis=1), xp.concatenate(first)
