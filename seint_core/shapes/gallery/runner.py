"""A jointed four-legged runner in a rotary gallop."""

import numpy as np

from seint_core.shapes.gallery.modelling import Mesh, Solid, limb, mesh, union

# Per bone: length, mean angle from straight down (forward is positive), swing, and lag in the stride.
_FORELEG = [(15, -5, 42, 0.0), (16, 15, 62, 0.06), (11, -22, 88, -0.07), (3.5, 5, 90, -0.09)]
_HINDLEG = [(17, 15, 45, 0.0), (17, -48, 42, -0.03), (12, -12, 62, -0.02), (3.5, 20, 80, -0.04)]


def runner(phase: float) -> Mesh:
    """The pose `phase` of the way through a stride.

    Each foot lands at its own time. In a walk or a trot, poses half a stride apart would be mirror
    images, which SEINT cannot tell apart.
    """
    gather = np.cos(2 * np.pi * (phase - 0.5))
    nod = np.sin(2 * np.pi * phase)
    hips = np.array([-21 + 2.5 * gather, 0, 48 - 1.5 * gather - 2.5 * nod])
    waist = np.array([-7, 0, 50 + 2.5 * gather])
    chest = np.array([11, 0, 46 + 2 * nod])
    poll = np.array([32 - 4 * nod, 0, 63 + 6 * nod])
    bodies = [
        limb([hips, waist, chest], [8, 6.5, 10.5]),
        limb([chest + (4, 0, 3), poll, poll + (7, 0, -2), poll + (16, 0, -5)], [7.5, 5.2, 3.8, 2.2]),
        _tail(hips, phase),
    ]
    for side, fore_lag, hind_lag in (1, 0.0, 0.21), (-1, 0.12, 0.32):
        bodies += [
            limb([poll + (-1, 3 * side, 3), poll + (-6, 4.5 * side, 10)], [2, 0.7]),
            _leg(chest + (4, 6 * side, -1), _FORELEG, [5.5, 3.3, 2.1, 1.7, 2.1], phase - fore_lag),
            _leg(hips + (0, 5 * side, -1), _HINDLEG, [7, 3.8, 2.1, 1.7, 2.1], phase - hind_lag),
        ]
    return mesh(union(bodies))


def _leg(root: np.ndarray, bones: list, radii: list[float], phase: float) -> Solid:
    length, mean, swing, lag = np.array(bones).T
    return limb(_joints(root, length, mean + swing * np.cos(2 * np.pi * (phase + lag))), radii)


def _tail(hips: np.ndarray, phase: float) -> Solid:
    bone = np.arange(5)
    degrees = -92 - 6 * bone + 22 * np.sin(2 * np.pi * phase - 0.7 * bone)
    return limb(_joints(hips + (-5, 0, 3), np.full(5, 5.5), degrees), [2.6, 2, 1.7, 1.4, 1.1, 0.8])


def _joints(root: np.ndarray, lengths: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    angle = np.radians(degrees)
    bones = lengths[:, None] * np.column_stack([np.sin(angle), np.zeros_like(angle), -np.cos(angle)])
    return np.vstack([root, root + bones.cumsum(axis=0)])
