"""Where a scanned surface stops: all of a point's neighbours lie to one side of it."""

import itertools

import numpy as np

from seint_core.surfaces.arrays import dots, lengths, neighbours, smallest, thinned
from seint_core.surfaces.discs import Discs

_NEIGHBOURS = 48
_CURVE_NEIGHBOURS = 20
# Random neighbours leave the first angle empty once in a billion times, and the second once in a million.
_SURELY_OPEN = np.radians(150)
_OPEN = np.radians(120)
# One smooth layer fits a quadric to within this many times its noise, plus this share of its radius.
_NOISE_RATIO = 2
_SMOOTH = 0.01
_SAMPLE = 512
_ROUNDS = 8
_SUSPECTS = 32
_BLOCK = 8192


def are_on_border(discs: Discs, indices: np.ndarray) -> np.ndarray:
    """(n,) for these discs. The rim of a thin wall counts too."""
    indices, rows = np.unique(indices, return_inverse=True)
    return _empty_angles(_surroundings(discs, indices), discs.is_curve)[rows] > _OPEN


def has_long_border(discs: Discs, noise: float) -> bool:
    """Whether there is a border that a sample comes near."""
    sample = thinned(np.arange(len(discs.centres)), _ROUNDS * _SAMPLE)
    return any(_leads_to_border(discs, sample[start::_ROUNDS], noise) for start in range(_ROUNDS))


def has_any_border(discs: Discs, noise: float) -> bool:
    blocks = np.array_split(np.arange(len(discs.centres)), 1 + len(discs.centres) // _BLOCK)
    return any(_leads_to_border(discs, block, noise) for block in blocks)


def _leads_to_border(discs: Discs, indices: np.ndarray, noise: float) -> bool:
    """Takes the discs whose flat patches are the most lopsided, and looks at the outer edge of each patch."""
    around = neighbours(discs.tree, discs.centres[indices], min(_CURVE_NEIGHBOURS, len(discs.centres)))[1]
    offsets = discs.centres.take(around, axis=0) - discs.centres[indices, None]
    inward, radii = offsets.mean(axis=1), lengths(offsets[:, -1])
    suspects = smallest(-lengths(inward) / radii, len(indices) // 4 + _SUSPECTS)
    thickness = np.sqrt(np.abs(np.linalg.eigvalsh(_moments(offsets[suspects]))[:, int(discs.is_curve)]))
    # Sharp edges are lopsided too, and would crowd a border out.
    suspects = suspects[thickness < _NOISE_RATIO * noise + 10 * _SMOOTH * radii[suspects]]
    suspects = suspects[: _SUSPECTS * (1 + len(indices) // _SAMPLE)]
    outermost = around[suspects, dots(offsets[suspects], inward[suspects, None]).argmin(axis=1)]
    local = _surroundings(discs, outermost)
    local = local[_empty_angles(local, discs.is_curve) > _SURELY_OPEN]
    return any(_is_one_layer(points, noise, discs.is_curve) for points in local)


def _moments(groups: np.ndarray) -> np.ndarray:
    centred = groups - groups.mean(axis=1, keepdims=True)
    return centred.swapaxes(1, 2) @ centred / groups.shape[1]


def _surroundings(discs: Discs, indices: np.ndarray) -> np.ndarray:
    """(n, k, 3) the offsets to each disc's neighbours, along their own axes, longest first."""
    count = min(_CURVE_NEIGHBOURS if discs.is_curve else _NEIGHBOURS, len(discs.centres))
    centres = discs.centres[indices]
    offsets = discs.centres[neighbours(discs.tree, centres, count)[1][:, 1:]] - centres[:, None]
    return offsets @ np.linalg.eigh(_moments(offsets))[1][..., ::-1]


def _empty_angles(local: np.ndarray, is_curve: bool) -> np.ndarray:
    """(n,) the widest sector without a neighbour. A curve has only two directions."""
    if is_curve:
        return np.where(np.abs(np.sign(local[..., 0]).mean(axis=1)) == 1, np.pi, 0)
    angles = np.sort(np.arctan2(local[..., 1], local[..., 0]), axis=1)
    return np.diff(angles, append=angles[:, :1] + 2 * np.pi, axis=1).max(axis=1)


def _is_one_layer(local: np.ndarray, noise: float, is_curve: bool) -> bool:
    """At the rim of a thin wall or the tip of a spike, the surface does not stop: it turns back."""
    along, across = np.split(local, [1 if is_curve else 2], axis=1)
    factors = [np.ones(len(local)), *along.T]
    terms = np.column_stack([u * v for u, v in itertools.combinations_with_replacement(factors, 2)])
    misfit = np.sqrt((lengths(across - terms @ np.linalg.lstsq(terms, across)[0]) ** 2).mean())
    return bool(misfit < _NOISE_RATIO * noise + _SMOOTH * lengths(local[-1]))
