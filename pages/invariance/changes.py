"""Things to do to a shape, some of which SEINT sees. Each takes an amount from 0 to 1."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pages.session.cache import cached
from pages.widgets.sampled import SampledShape
from seint_core.errors import check_choice
from seint_core.shapes.cells import orientation, principal_axes

Warp = Callable[[np.ndarray, float], None]


def _twist(points: np.ndarray, amount: float) -> None:
    section = (points[:, 1] + 1j * points[:, 2]) * np.exp(1j * np.pi * amount * points[:, 0])
    points[:, 1], points[:, 2] = section.real, section.imag


def _bend(points: np.ndarray, amount: float) -> None:
    radius = 1 / (1.8 * amount)
    arc = (radius - points[:, 1]) * np.exp(1j * points[:, 0] / radius)
    points[:, 0], points[:, 1] = arc.imag, radius - arc.real - 0.2 * amount


def _move(points: np.ndarray, amount: float) -> None:
    points[:, 1] += 0.5 * amount


def _mirror(points: np.ndarray, amount: float) -> None:
    points[:, 0] *= -1


def _scale(points: np.ndarray, amount: float) -> None:
    points *= 1 - 0.6 * amount


def _stretch(points: np.ndarray, amount: float) -> None:
    points[:, 1] *= 1 + 0.7 * amount


def _flatten(points: np.ndarray, amount: float) -> None:
    # A shape that is flat already loses its second dimension instead.
    already_flat = np.abs(points[:, 2:]).max() < 1e-9
    points[:, 1 if already_flat else 2 :] *= 1 - amount


# These work in place, on points within the unit ball whose longest axis is the first.
_WARPS: dict[str, Warp] = {
    "move": _move,
    "mirror": _mirror,
    "scale": _scale,
    "stretch": _stretch,
    "twist": _twist,
    "bend": _bend,
    "flatten": _flatten,
}
CHANGES = ("move", "mirror", "scale", "stretch", "twist", "bend", "noise", "outliers", "cut", "flatten")


@cached
def changed(shape: SampledShape, change: str, amount: float) -> SampledShape:
    """A standing shape after one of CHANGES. The same arguments give the same result."""
    check_choice("change", change, CHANGES)
    if amount == 0 and change != "mirror":
        return shape
    axes = principal_axes(shape.points.T)
    axes = axes * orientation(axes @ shape.points.T)
    if change == "cut":
        return _cut(shape, axes[0], amount)
    if change not in _WARPS:
        return _scattered(shape, change, amount)

    def warp(points: np.ndarray) -> np.ndarray:
        local = points @ axes.T / shape.reach
        _WARPS[change](local, amount)
        return local @ axes * shape.reach

    return shape.mapped(warp)


def _scattered(shape: SampledShape, change: str, amount: float) -> SampledShape:
    """Noise and outliers belong to the measured points, so those are what is drawn."""
    points = shape.points.copy()
    random = np.random.default_rng(0)
    jumps = random.normal(size=points.shape) * shape.reach / np.sqrt(points.shape[1])
    if change == "noise":
        points += 0.15 * amount * jumps
    else:
        thrown = random.permutation(len(points))[: int(np.ceil(0.1 * amount * len(points)))]
        points[thrown] = jumps[thrown] / np.linalg.norm(jumps[thrown], axis=1, keepdims=True) * shape.reach
    cloud = replace(shape.cloud, vertices=points)
    return SampledShape.of_cloud(cloud)


def _cut(shape: SampledShape, axis: np.ndarray, amount: float) -> SampledShape:
    """Takes up to half the points off one end, always leaving two distinct ones."""
    along = shape.points @ axis
    level = max(np.quantile(along, 1 - amount / 2), np.unique(along)[1])
    weights = shape.cloud.weights
    kept = along <= level
    cloud = replace(
        shape.cloud, vertices=shape.points[kept], weights=None if weights is None else weights[kept]
    )
    mesh = shape.drawn
    beyond = (mesh.vertices @ axis - level).clip(0)
    if mesh.faces is None or not (inside := (beyond[mesh.faces] == 0).any(axis=1)).any():
        return SampledShape.of_cloud(cloud)
    # Triangles that cross the cut are pressed back onto it, which leaves a straight edge.
    trimmed = SampledShape(cloud, None, replace(mesh, faces=mesh.faces[inside]))
    return trimmed.mapped(lambda points: points - (points @ axis - level).clip(0)[:, None] * axis)
