"""Distances between the distributions of distances within each shape. None needs a search."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seint_core.baselines import sliced
from seint_core.baselines.cloud import Cloud, check_table
from seint_core.transport.line import Quantiles, monotone_plan

D2_BINS = 64
# In mean distances. A rod's longest is 3; anything beyond goes in the last bin.
D2_REACH = 3.0
FUSED_LEVELS = 10
_LEAST_WEIGHTED_LEVELS = 512


def d2_histogram(cloud: Cloud) -> np.ndarray:
    """The shares of the distances between two points, over their mean (Osada et al. 2002)."""
    from scipy.spatial.distance import pdist

    check_table(len(cloud), len(cloud) // 2)
    gaps, masses = pdist(cloud.points), None
    if cloud.weights is not None:
        masses = np.outer(cloud.weights, cloud.weights)[np.triu_indices(len(cloud), 1)]
    gaps *= (D2_BINS - 1) / D2_REACH / np.average(gaps, weights=masses)
    bins = np.minimum(gaps, D2_BINS - 1, out=gaps).astype(np.intp)
    # Two neighbouring bins share each distance, so that rounding cannot tip many over an edge at once.
    gaps -= bins
    passed_on = np.bincount(bins, gaps if masses is None else gaps * masses, D2_BINS)
    shares = np.bincount(bins, masses, D2_BINS) - passed_on + np.roll(passed_on, 1)
    return shares / shares.sum()


def d2(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.abs(a - b).sum())


def d2_matrix(histograms: np.ndarray, advance: Callable[[int], object]) -> np.ndarray:
    from scipy.spatial.distance import pdist, squareform

    distances = pdist(histograms, "cityblock")
    advance(len(distances))
    return squareform(distances)


def distance_quantiles(cloud: Cloud, count: int) -> np.ndarray:
    """(n, count) each point's distances to the cloud, at the middles of `count` equal steps of mass."""
    rows = Quantiles.of(cloud.gaps(cloud), cloud.weights)
    middles = 2 * np.arange(count) + 1
    if rows.levels is None:
        return rows.values[:, middles * len(cloud) // (2 * count)]
    # A level that falls on a step goes up, however the running sum was rounded.
    levels = middles / (2 * count) + 1e-12
    return np.array(
        [row[steps.searchsorted(levels)] for row, steps in zip(rows.values, rows.levels, strict=True)]
    )


def fused_shadows(cloud: Cloud, seed: int) -> Quantiles:
    """For SFGW without features (Piening and Beinert 2025): the shadows of the points' quantile vectors."""
    vectors = distance_quantiles(cloud, FUSED_LEVELS) / math.sqrt(FUSED_LEVELS)
    return sliced.shadows(Cloud(vectors, cloud.weights), seed)


@dataclass(frozen=True, eq=False)
class Anchors:
    """Row k holds every point's k-th quantile of distance, ascending, with the points' masses."""

    values: np.ndarray
    masses: np.ndarray

    @classmethod
    def of(cls, cloud: Cloud) -> "Anchors":
        # With equal weights n levels are exact. Unequal ones put each point's steps elsewhere.
        count = len(cloud) if cloud.weights is None else max(2 * len(cloud), _LEAST_WEIGHTED_LEVELS)
        rows = Quantiles.of(np.ascontiguousarray(distance_quantiles(cloud, count).T), cloud.weights)
        return cls(rows.values, np.broadcast_to(np.diff(rows.steps(), prepend=0), rows.values.shape))


def anchor_energy(a: Anchors, b: Anchors) -> float:
    """The energy distance between the points' distributions of distances, under W1 (Sato et al. 2020).

    W1 is a mean over quantile levels, so this is a mean of energy distances on the line, each twice the
    integral of the squared gap between two distribution functions. That takes O(n² log n) time.
    """
    steps = (np.arange(1, len(side.values) + 1)[None] / len(side.values) for side in (a, b))
    source, target, mass = (row[0] for row in monotone_plan(*steps))
    source, target, mass = source[mass > 0], target[mass > 0], mass[mass > 0]
    values = np.hstack([a.values[source], b.values[target]])
    order = values.argsort(axis=1, kind="stable")  # A stable sort merges two sorted runs in one pass.
    order += values.shape[1] * np.arange(len(values))[:, None]
    excess = np.hstack([a.masses[source], -b.masses[target]]).take(order).cumsum(axis=1)[:, :-1]
    return float(2 * np.vecdot(excess * excess, np.diff(values.take(order), axis=1)) @ mass)
