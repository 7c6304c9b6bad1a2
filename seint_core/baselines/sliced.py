"""Distances between clouds' shadows on random lines (Bonneel et al. 2015; Vayer et al. 2019)."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.baselines.cloud import Cloud
from seint_core.limits import check_memory
from seint_core.shapes.cells import orientation, principal_axes
from seint_core.transport.line import Quantiles, monotone_plan, squared_wasserstein
from seint_core.transport.products import Rows, all_pairs

DIRECTIONS = 50
_DESCENT_STEPS = 20


def directions(dimension: int, seed: int, count: int = DIRECTIONS) -> np.ndarray:
    """(count, dimension) unit vectors."""
    axes = np.random.default_rng(seed).normal(size=(count, dimension))
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def shadows(cloud: Cloud, seed: int, count: int = DIRECTIONS) -> Quantiles:
    check_memory(8 * 16 * count * len(cloud), "Use fewer samples.")
    return Quantiles.of(directions(cloud.points.shape[1], seed, count) @ cloud.points.T, cloud.weights)


def wasserstein(a: Quantiles, b: Quantiles) -> float:
    return math.sqrt(squared_wasserstein(a, b).mean())


def as_vector(lines: Quantiles) -> np.ndarray | None:
    return lines.values if lines.levels is None else None


def wasserstein_matrix(vectors: np.ndarray, advance: Callable[[int], object]) -> np.ndarray:
    rows = Rows(vectors, np.ones(len(vectors)))
    return all_pairs(rows, rows, "mean", advance)


def centred_shadows(cloud: Cloud, seed: int) -> Quantiles:
    return shadows(cloud.centred(), seed)


def gromov_wasserstein(a: Quantiles, b: Quantiles) -> float:
    """From centred shadows. It compares squared distances, so its fourth root is the length."""
    return _mean_distortion(_matchings(a, b)) ** 0.25


@dataclass(frozen=True, eq=False)
class Turnable:
    """A centred cloud on its principal axes, with the directions and its shadows along them."""

    cloud: Cloud
    axes: np.ndarray
    shadows: Quantiles

    @classmethod
    def of(cls, cloud: Cloud, seed: int) -> "Turnable":
        centred = cloud.centred().points.T
        along = principal_axes(centred * np.sqrt(cloud.masses)) @ centred
        upright = Cloud((along * orientation(along * np.cbrt(cloud.masses))).T, cloud.weights)
        return cls(upright, directions(len(along), seed), shadows(upright, seed))


def turned_gromov_wasserstein(a: Turnable, b: Turnable) -> float:
    """RISGW: the least sliced GW over turns of `a`, by descent from the best match of principal axes."""
    from scipy.optimize import minimize

    dimension = a.axes.shape[1]
    # The third moment cannot orient an axis of symmetry, so the widest axes are tried both ways.
    # In three dimensions or fewer, flipping them all only reverses each shadow.
    flips = itertools.product((1, -1), repeat=3 if dimension > 3 else dimension - 1)
    starts = [Cloud(a.cloud.points * (f + (1,) * (dimension - len(f))), a.cloud.weights) for f in flips]
    values = [
        _mean_distortion(_matchings(Quantiles.of(a.axes @ s.points.T, s.weights), b.shadows)) for s in starts
    ]
    least, start = min(values), starts[int(np.argmin(values))]
    if least == 0:
        return 0.0

    def relative(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = distortion_of_turn(parameters.reshape(dimension, dimension), start, b)
        return value / least, gradient.ravel() / least

    found = minimize(
        relative,
        np.zeros(dimension**2),
        jac=True,
        method="L-BFGS-B",
        options={"maxfun": _DESCENT_STEPS, "ftol": 1e-4},
    )
    return float(least * min(found.fun, 1)) ** 0.25


def distortion_of_turn(parameters: np.ndarray, cloud: Cloud, target: Turnable) -> tuple[float, np.ndarray]:
    """Sliced GW to the fourth, and its gradient, after the Cayley turn of (p, p) `parameters`' skew part."""
    identity = np.eye(len(parameters))
    inverse = np.linalg.inv(identity - parameters + parameters.T)
    values = target.axes @ (2 * inverse - identity) @ cloud.points.T
    order = values.argsort(axis=1)
    levels = None if cloud.weights is None else cloud.weights[order].cumsum(axis=1)
    rising, falling = _matchings(Quantiles(np.take_along_axis(values, order, 1), levels), target.shadows)
    better = rising.distortions <= falling.distortions
    pull = rising.slopes() * better[:, None], falling.slopes() * ~better[:, None]
    rows = np.arange(len(order))[:, None]
    by_point = sum(
        np.bincount((order[rows, m.source] + rows * len(cloud)).ravel(), slopes.ravel(), order.size)
        for m, slopes in zip((rising, falling), pull, strict=True)
    )
    by_turn = target.axes.T @ (np.reshape(by_point, order.shape) @ cloud.points) / len(order)
    by_skew = 2 * inverse.T @ by_turn @ inverse.T
    return _mean_distortion((rising, falling)), by_skew - by_skew.T


class _Matching:
    """Centred shadows x and y, matched in order along each line.

    With u = x − y and v = x + y, a pair's change of squared distance is (u − u')(v − v'). Its mean
    square is then a sum of three moments, none negative, so nothing cancels near zero.
    """

    def __init__(self, a: Quantiles, b: Quantiles) -> None:
        x, y = a.values, b.values
        self.source: np.ndarray = np.arange(x.shape[1])
        self._mass: Any = np.full(x.shape[1], 1 / x.shape[1])
        if not (a.levels is None and b.levels is None and x.shape == y.shape):
            self.source, target, self._mass = monotone_plan(a.steps(), b.steps())
            x, y = np.take_along_axis(x, self.source, 1), np.take_along_axis(y, target, 1)
        u, v = self._u, self._v = x - y, x + y
        self._product = u * v
        self._uu, self._vv, self._uv, fourth = (
            np.vecdot(values, self._mass)[:, None]
            for values in (u * u, v * v, self._product, self._product**2)
        )
        self.distortions = (2 * fourth + 2 * self._uu * self._vv + 4 * self._uv**2)[:, 0]

    def slopes(self) -> np.ndarray:
        """The derivative of each line's distortion in each matched x."""
        u, v = self._u, self._v
        return 4 * self._mass * ((self._product + 2 * self._uv) * (u + v) + u * self._vv + v * self._uu)


def _matchings(a: Quantiles, b: Quantiles) -> tuple[_Matching, _Matching]:
    """In the same order and in opposite orders."""
    levels = None if b.levels is None else np.diff(b.levels, prepend=0)[:, ::-1].cumsum(axis=1)
    return _Matching(a, b), _Matching(a, Quantiles(-b.values[:, ::-1], levels))


def _mean_distortion(matchings: tuple[_Matching, _Matching]) -> float:
    return float(np.minimum(*(matching.distortions for matching in matchings)).mean())
