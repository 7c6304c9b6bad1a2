"""Cuts a dense sample into compact cells of equal mass."""

from collections import defaultdict

from seint_core.backend import Array, namespace


def principal_axes(centred: Array) -> Array:
    """(..., p, p) axes of (..., p, n) coordinates as rows, widest first. Their signs are arbitrary."""
    _, vectors = namespace(centred).linalg.eigh(centred @ centred.swapaxes(-1, -2))
    return vectors.swapaxes(-1, -2)[..., ::-1, :]


def orientation(along: Array) -> Array:
    """±1 for each row of centred coordinates, by its third moment, so that an axis turns with the shape."""
    return namespace(along).where((along * along * along).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)


def cell_centroids(coordinates: Array, count: int) -> Array:
    """(p, count) centroids of (p, n) coordinates, halved again and again across their principal axis.

    `count` must divide n. Cells that are near in the result are near in space. Regions that have the
    same number of cells still to give are cut in one batch; any depth has at most two such numbers.
    """
    xp = namespace(coordinates)
    per_cell = coordinates.shape[1] // count
    # Cells still to give -> the (p, regions, points) coordinates, and each region's first cell.
    batches = {count: (coordinates[:, None, :], xp.zeros(1, dtype=xp.int64))}
    centroids = xp.empty((len(coordinates), count))
    while batches:
        halves = defaultdict(list)
        for cells, (regions, first) in batches.items():
            means = regions.mean(axis=2, keepdims=True)
            if cells == 1:
                centroids[:, first] = means[:, :, 0]
                continue
            centred = (regions - means).swapaxes(0, 1)
            along = (principal_axes(centred)[:, :1] @ centred)[:, 0]
            along *= orientation(along)
            lower = cells // 2
            order = along.argpartition(lower * per_cell, axis=1)
            order += xp.arange(len(order))[:, None] * order.shape[1]
            flat = regions.reshape(len(regions), -1)
            halves[lower].append((flat.take(order[:, : lower * per_cell], axis=1), first))
            halves[cells - lower].append((flat.take(order[:, lower * per_cell :], axis=1), first + lower))
        batches = {
            cells: (
                xp.concatenate([part[0] for part in parts], axis=1),
                xp.concatenate([part[1] for part in parts]),
            )
            for cells, parts in halves.items()
        }
    return centroids
