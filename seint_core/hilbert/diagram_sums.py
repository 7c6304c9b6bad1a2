"""Sums of a Gaussian over all pairs of points, for all pairs of diagrams at once."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from seint_core.limits import check_point_pairs
from seint_core.parallel import thread_count, thread_map

WeightedPoints: TypeAlias = tuple[np.ndarray, np.ndarray]

_BLOCK = 2**17
# Beyond this the exponential underflows, which is slow and changes nothing.
_FAR = 200.0
# A bandwidth far above the usual distance between points, which callers scale to 1.
_WIDE = 100.0
_VISITS_A_PAIR = 10


def on_one_support(measures: Sequence[WeightedPoints]) -> tuple[np.ndarray, Any]:
    """The (P, 2) distinct points of all the measures, and their weights there as a sparse (N, P) array."""
    from scipy.sparse import csr_array

    points, weights = map(np.concatenate, zip(*measures, strict=True))
    distinct, column = np.unique(points @ [1, 1j], return_inverse=True)
    row = np.arange(len(measures)).repeat([len(masses) for _, masses in measures])
    table = csr_array((weights, (row, column)), (len(measures), len(distinct)))
    return np.column_stack([distinct.real, distinct.imag]), table


def gaussian_sums(
    first: Sequence[WeightedPoints], second: Any, bandwidth: float, mirror: bool = False
) -> Any:
    """(N, M) Σ u v exp(−‖p − q‖² / bandwidth²), less the same with q mirrored in the diagonal if asked.

    With `second` None it is `first` against itself, in half the time.
    """
    from scipy.spatial.distance import cdist

    points, weights = on_one_support(first)
    others, other_weights = (points, weights) if second is None else on_one_support(second)
    check_point_pairs(weights.nnz, len(others), _VISITS_A_PAIR, "Keep fewer points of each diagram.")
    points, others = points / bandwidth, others / bandwidth
    sums = np.zeros((len(first), other_weights.shape[0]))

    # The 1 that every value is near cancels against the mirror image's, and would take the digits with it.
    exp = np.expm1 if mirror and bandwidth > _WIDE else np.exp

    def gaussian(near: np.ndarray, far: np.ndarray) -> np.ndarray:
        exponents = cdist(near, far, "sqeuclidean")
        return exp(np.negative(exponents.clip(None, _FAR, out=exponents), out=exponents), out=exponents)

    def fill(row: int) -> None:
        mine = slice(*weights.indptr[row : row + 2])
        near, masses = points[weights.indices[mine]], weights.data[mine]
        rest = other_weights[row:] if second is None else other_weights
        # A point that several diagrams share is visited once.
        wanted = np.flatnonzero(np.bincount(rest.indices, minlength=len(others)))
        field, step = np.zeros(len(others)), max(1, _BLOCK // max(1, len(near)))
        for start in range(0, len(wanted), step):
            far = others[block := wanted[start : start + step]]
            field[block] = masses @ gaussian(near, far)
            if mirror:
                field[block] -= masses @ gaussian(near[:, ::-1], far)
        sums[row, row if second is None else 0 :] = rest @ field

    thread_map(fill, range(len(first)), thread_count(10.0 * weights.nnz * len(others)))
    return sums + np.triu(sums, 1).T if second is None else sums
