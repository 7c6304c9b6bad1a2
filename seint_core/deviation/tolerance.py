"""The base of the default tolerance: what size, rounding and noise explain everywhere."""

from typing import NamedTuple

import numpy as np

from seint_core.deviation.distance import SurfaceDistance
from seint_core.surfaces import BASE_RESOLUTION, ScanCloud
from seint_core.surfaces.arrays import dots, lengths, neighbours, thinned, tree_of, unit
from seint_core.surfaces.discs import PATCH

# Gaussian noise stays within this many standard deviations, even at a million points.
_SIGMAS = 6
# The difference between two neighbours' Gaussian noise, in standard deviations: its median and 99th percentile.
_MEDIAN_DIFFERENCE = 0.95
_RARE_DIFFERENCE = 3.64
# Its 90th percentile is 2.3, and under this even with heavy tails.
_SHOULDER = 5
# Real scans have heavy tails, which may widen the tolerance up to this many times.
_MAX_TAIL = 3
# A misfit differs between neighbours too, so noise is held to this many times what a scan shows by itself.
_MAX_NOISE_RATIO = 1.5
# In RMS radii. Points that scatter more than this are no record of the surface.
_MAX_SCATTER = 0.12


class Tolerance(NamedTuple):
    """An amount in A's unit, and what most of it allows for."""

    amount: float
    reason: str


def base_tolerance(distances: tuple[SurfaceDistance, SurfaceDistance]) -> Tolerance:
    size = distances[0].size
    parts = [
        Tolerance(BASE_RESOLUTION * size, "the size of the shapes"),
        Tolerance(sum(way.own.rounding * way.size for way in distances), "the rounding of the coordinates"),
        Tolerance(min(max(map(_scatter, distances)), _MAX_SCATTER * size), "the scatter of the points"),
    ]
    return Tolerance(sum(part.amount for part in parts), max(parts).reason)


def _scatter(distance: SurfaceDistance) -> float:
    """How far noise takes the points. It differs between neighbours, while a change of shape moves both."""
    own = distance.own
    if not own.noise:
        return 0.0
    most = _MAX_NOISE_RATIO * np.hypot(own.noise * distance.size, distance.other.noise * distance.other_size)
    points = thinned(own.vertices, 6000)
    there, nearest = distance.nearest(points)
    apart = nearest.distances * distance.other_size
    over = ~nearest.past_border & (apart < _SIGMAS * _MAX_TAIL * most)
    # Noise takes a point off its own surface. One that is off along it lies round a corner.
    off = np.flatnonzero(over & (apart > 2 * most))
    normals = unit(own.nearest(points[off]).directions @ distance.onto[:3, :3].T)
    over[off] = (np.abs(dots(normals, nearest.directions[off])) > 0.5) | ~normals.any(axis=1)
    if over.sum() < PATCH:
        return _SIGMAS * own.noise * distance.size
    offsets = nearest.offsets[over]
    feet = there[over] - offsets
    beside = neighbours(tree_of(feet), thinned(feet, 4096), [2])[1][:, 0]
    differences = lengths(thinned(offsets, 4096) - offsets[beside]) * distance.other_size
    core = np.median(differences) / _MEDIAN_DIFFERENCE
    # A tail is rare. Where many neighbours differ widely, some surface is off, and says nothing of the noise.
    if core > most or np.quantile(differences, 0.9) > _SHOULDER * core:
        return _SIGMAS * float(min(core, most))
    if isinstance(distance.other, ScanCloud):
        # Edges and thin walls have an allowance of their own.
        is_plain = distance.other.discs.patches(nearest.elements[over]).is_plain
        differences = differences[thinned(is_plain, 4096) & is_plain[beside]]
    tail = np.quantile(differences, 0.99) / _RARE_DIFFERENCE if len(differences) > len(beside) / 2 else core
    return _SIGMAS * float(np.clip(tail, core, _MAX_TAIL * core))
