"""Shape -> Measure: a few thousand points that stand for a surface or a large cloud, with little noise."""

from __future__ import annotations  # Naming np.random would import it.

from dataclasses import replace

import numpy as np

from seint_core.backend import Array, keep_heap, namespace
from seint_core.limits import check_memory
from seint_core.shapes.cells import cell_centroids, orientation, principal_axes
from seint_core.shapes.measure import Measure
from seint_core.shapes.shape import Shape

_SAMPLES_PER_CELL = 32
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_CURVE_BITS = 6
# The share of variance outside three axes that still counts as lying in 3-D.
_FLAT = 1e-3


def is_used_whole(shape: Shape, samples: int | None) -> bool:
    return samples is None or (shape.faces is None and len(shape.vertices) <= samples)


def sampling_operations(shape: Shape, samples: int | None) -> float:
    """Roughly what `sample` costs, in multiply-adds."""
    return 200 * shape.vertices.size + (
        0 if samples is None or is_used_whole(shape, samples) else 2e5 * samples
    )


def point_count(shape: Shape, samples: int | None) -> int:
    """How many points `sample` returns, at most."""
    return len(shape.vertices) if samples is None or is_used_whole(shape, samples) else samples


def sample(shape: Shape, samples: int | None = 2048, seed: int = 0) -> Measure:
    """The measure of a shape. A turned copy of the shape gives the same points, turned.

    Meshes, and clouds of more than `samples` points, become the centroids of `samples` cells of equal
    mass. Smaller clouds are used whole. `samples=None` takes every vertex, by area on a mesh.
    """
    if samples is None or is_used_whole(shape, samples):
        return Measure.of(shape.vertices, _vertex_masses(shape))
    xp = namespace(shape.vertices)
    count = samples * _SAMPLES_PER_CELL
    check_memory(needed := count * (shape.dimension + 3) * 32, "Use fewer samples.", xp)
    keep_heap(needed)
    random = np.random.default_rng(seed)
    if shape.faces is None:
        whole = Measure.of(shape.vertices, shape.weights)
        if len(whole) <= samples:
            return whole
        picked, _ = _pick_evenly(whole.coordinates, whole.masses, count, random)
        dense = whole.coordinates.take(picked, axis=1)
    else:
        whole = Measure.of(_surface_points(shape, count, random))
        dense = whole.coordinates
    return _reduce(whole, dense, samples, random)


def _vertex_masses(shape: Shape) -> Array | None:
    if shape.faces is None:
        return shape.weights
    xp = namespace(shape.vertices)
    areas = xp.bincount(shape.faces.ravel(), shape.face_areas.repeat(3), len(shape.vertices))
    return areas if shape.weights is None else areas * (shape.weights / shape.weights.max())


def _surface_points(shape: Shape, count: int, random: np.random.Generator) -> Array:
    """(count, p) points spread evenly by area, as a Fibonacci lattice within each triangle."""
    xp = namespace(shape.vertices)
    faces: Array = shape.faces
    masses = shape.face_areas
    if shape.weights is not None:
        # A linear density is the sum of three, each falling from one corner to zero at the far side.
        faces = xp.stack([xp.roll(faces, -corner, axis=1) for corner in range(3)], axis=1).reshape(-1, 3)
        masses = masses.repeat(3) * (shape.weights / shape.weights.max())[faces[:, 0]]
    coordinates = xp.ascontiguousarray(shape.vertices.T)
    picked, position = _pick_evenly(coordinates.take(faces[:, 0], axis=1), masses, count, random)
    first, second, third = (coordinates.take(corner, axis=1) for corner in faces.take(picked, axis=0).T)
    across = xp.arange(count, dtype=xp.float64) * _GOLDEN_RATIO + random.random()
    across -= xp.floor(across)
    # From the first corner the mass grows as t², or as 3t² − 2t³ under a falling density.
    along = xp.sqrt(position) if shape.weights is None else 0.5 - xp.sin(xp.arcsin(1 - 2 * position) / 3)
    # first + along (second − first + across (third − second)), with no array to spare.
    points = third
    points -= second
    points *= across
    points += second
    points -= first
    points *= along
    points += first
    return points.T


def _pick_evenly(
    places: Array, masses: Array, count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Steps through items at (p, m) `places` by equal mass: which were hit, and how far into each."""
    xp = namespace(places)
    # Going from neighbour to neighbour evens out which items get one hit more. In file order that
    # is left to chance, or beats against the rows of a regular mesh.
    guide = xp.searchsorted(masses.cumsum(), xp.asarray(random.uniform(0, 0.999, 512)) * masses.sum())
    order = _curve_order(places, places.take(guide, axis=1))
    hits, position = _step_through(masses[order], count, random)
    return order[hits], position


def _step_through(masses: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    xp = namespace(masses)
    ends = masses.cumsum()
    stride = ends[-1] / count
    # In strides from the first step, so that the steps fall on 0, 1, 2...
    ends = ends / stride - random.uniform(0.001, 0.999)
    hits = xp.bincount(xp.ceil(ends).astype(xp.int64), minlength=count)[:count].cumsum()
    position = ends.take(hits)
    position -= xp.arange(count, dtype=xp.float64)
    position /= (masses / stride).take(hits)
    return hits, position.clip(0, 1, out=position)


def _curve_order(places: Array, guide: Array) -> Array:
    """An order along a Z-curve, in the frame of a few `guide` points: they fix it even on a sphere."""
    xp = namespace(places)
    centre = guide.mean(axis=1, keepdims=True)
    guide = guide - centre
    axes = principal_axes(guide)[:3]
    axes = axes * orientation(axes @ guide)
    reach = 1.1 * float(xp.sqrt((guide * guide).sum(axis=0).max())) or 1.0
    side = 2**_CURVE_BITS
    # The odd offset keeps a flat shape from lying on the wall between two layers of boxes.
    boxes = (axes @ (places - centre) * (side / 2 / reach) + (side / 2 + 0.37)).clip(0, side - 1)
    spread = xp.asarray([int(f"{box:b}", 8) for box in range(side)])  # bit i moves to bit 3i
    codes = sum(spread[row.astype(np.int64)] << axis for axis, row in enumerate(boxes))
    return xp.sort(codes * places.shape[1] + xp.arange(places.shape[1])) % places.shape[1]


def _reduce(whole: Measure, dense: Array, samples: int, random: np.random.Generator) -> Measure:
    """`samples` points for `whole`, from `dense`, an even sample of it."""
    if len(dense) <= 3:
        coordinates = cell_centroids(dense, samples)
    elif (axes := _flat_within(dense)) is not None:
        coordinates = axes.T @ cell_centroids(axes @ dense, samples)
    else:
        # In many dimensions no cell is compact, and centroids would collapse towards the centre.
        order = whole.squared_radii.argsort()
        coordinates = whole.coordinates[:, order[_step_through(whole.masses[order], samples, random)[0]]]
    # Centroids lose the spread within their cells, so the size comes from the whole.
    return replace(Measure.of(coordinates.T), centre=whole.centre, rms_radius=whole.rms_radius)


def _flat_within(dense: Array) -> Array | None:
    """Three axes whose space holds the points, if there are any."""
    axes = principal_axes(dense)[:3]
    within = axes @ dense
    return axes if (within * within).sum() >= (1 - _FLAT) * (dense * dense).sum() else None
