"""The default bandwidth: the median distance within the measures, which does not change as they move apart."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from seint_core.backend import Array, to_host
from seint_core.errors import ShapeError
from seint_core.hilbert.kernels import Kernel
from seint_core.hilbert.measures import (
    Atoms,
    MeasureLike,
    as_points,
    as_weight_rows,
    each_as_atoms,
    in_one_space,
)
from seint_core.hilbert.options import Options

_MOST_DISTANCES = 2**19
_MOST_POINTS = 300
_FEWEST_POINTS = 16
_EXACT_SUPPORT = 1024


def default_bandwidth(measures: Iterable[MeasureLike], *, support: Array = None) -> float:
    """The median distance between two distinct points of one measure, drawn by weight.

    Each measure counts equally. Large ones are thinned first, in a way that ignores their pose and order.
    Where every measure is a single point, it is the median distance between those; failing that, 1.
    """
    if support is None:
        atoms = each_as_atoms(measures, "measures", Options())
        return median_within(in_one_space(atoms))
    support = as_points(support, "support")
    return median_on_support(support, as_weight_rows(measures, "measures", support))


def kernel_of(options: Options, measures: Sequence[Atoms]) -> Kernel:
    if not options.has_bandwidth:
        return Kernel(options.kernel)
    return Kernel(options.kernel, float(options.bandwidth or median_within(measures)), int(options.degree))


def median_within(measures: Sequence[Atoms]) -> float:
    most = min(_MOST_POINTS, max(_FEWEST_POINTS, math.isqrt(2 * _MOST_DISTANCES // len(measures))))
    pairs = [_pairs(*_thinned(atoms.on(np), most)) for atoms in measures]
    squares, masses = map(np.concatenate, zip(*pairs, strict=True))
    if not len(squares):
        places = np.stack([to_host(atoms.points[0]) for atoms in measures])
        squares, masses = _pairs(*_thinned(Atoms.of(places, None), _MOST_POINTS))
    if len(squares):
        return _median_root(squares, masses)
    if any(0 < np.ptp(to_host(atoms.points), axis=0).max() < 1e-150 for atoms in measures):
        raise ShapeError("The measures are too small for their distances to be squared. Use a smaller unit.")
    return 1.0


def median_on_support(support: Array, rows: Array) -> float:
    support, rows = to_host(support), to_host(rows)
    if len(support) <= _EXACT_SUPPORT:
        squares = _squared_distances(support)
        apart = ((rows @ (squares > 0)) * rows).sum(axis=1)
        if apart.any():
            masses = rows.T @ (rows / np.where(apart > 0, apart, np.inf)[:, None])
            counted = np.triu((squares > 0) & (masses > 0))
            return _median_root(squares[counted], masses[counted])
    return median_within([Atoms.of(support, row) for row in rows])


def _thinned(atoms: Atoms, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Points at equal steps of mass, going outward from the mean."""
    if len(atoms) <= most:
        return atoms.points, atoms.weights
    offsets = atoms.points - atoms.weights @ atoms.points
    order = np.einsum("ij,ij->i", offsets, offsets).argsort(kind="stable")
    hits = np.searchsorted(atoms.weights[order].cumsum(), (np.arange(most) + 0.4999) / most)
    return atoms.points[order[hits]], np.full(most, 1 / most)


def _squared_distances(points: np.ndarray) -> np.ndarray:
    """Importing SciPy's `cdist` would take hundreds of times as long as a small divergence."""
    squares = np.zeros((len(points), len(points)))
    for axis in points.T:
        gaps = axis[:, None] - axis
        gaps *= gaps
        squares += gaps
    return squares


def _pairs(points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The squared distances above zero, and their masses, which sum to 1."""
    squares = _squared_distances(points)
    counted = (squares > 0) & np.tri(len(points), dtype=bool)
    masses = (weights[:, None] * weights)[counted]
    return squares[counted], masses / masses.sum() if len(masses) else masses


def _median_root(squares: np.ndarray, masses: np.ndarray) -> float:
    if masses.min() == masses.max():
        ranked = np.sort(squares)  # Several times faster than finding the order.
        return float(np.sqrt(ranked[[(len(ranked) - 1) // 2, len(ranked) // 2]]).mean())
    order = squares.argsort()
    ends = masses[order].cumsum()
    # Where half the mass ends exactly between two distances, the median is their mean.
    middle = np.searchsorted(ends, ends[-1] / 2 * (1 + np.array([-1e-9, 1e-9])))
    return float(np.sqrt(squares[order[middle]]).mean())
