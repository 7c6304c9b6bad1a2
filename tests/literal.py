"""Equations 3 and 9 of the SEINT paper, transcribed as slowly and plainly as possible."""

import numpy as np
import ot


def literal_features(points, weights, support, power):
    """PTD and DcPTD, both (a, n) and in RMS radii, and the RMS radius."""
    weights = weights / weights.sum()
    centred = points - weights @ points
    size = np.sqrt(sum(w * x @ x for w, x in zip(weights, centred, strict=True)))
    centred = centred / size
    radii = np.linalg.norm(centred, axis=1)
    # Points of equal radius are transported as one.
    rings, ring_of = np.unique(radii.round(9), return_inverse=True)
    ring_weights = np.bincount(ring_of, weights)
    ptd, dcptd = np.zeros((2, len(support), len(points)))
    for a, atoms in enumerate(support):
        plan = ot.emd_1d(rings, atoms, ring_weights, np.full(len(atoms), 1 / len(atoms)))
        for i, ring in enumerate(ring_of):
            ptd[a, i] = (
                sum(plan[ring, j] * abs(radii[i] - z) for j, z in enumerate(atoms)) / ring_weights[ring]
            )
        charges = ptd[a] * weights / (ptd[a] @ weights)
        for i, x in enumerate(centred):
            dcptd[a, i] = np.linalg.norm(x - centred, axis=1) ** power @ charges
    return ptd, dcptd, size


def literal_distance(x, x_weights, y, y_weights, support, power, reduce, size):
    values = []
    for points, weights in (x, x_weights), (y, y_weights):
        _, dcptd, radius = literal_features(points, weights, support, power)
        values.append(dcptd * (radius**power if size == "keep" else 1))
    masses = x_weights / x_weights.sum(), y_weights / y_weights.sum()
    squares = [ot.wasserstein_1d(u, v, *masses, p=2) for u, v in zip(*values, strict=True)]
    return np.sqrt(max(squares) if reduce == "max" else np.mean(squares))
