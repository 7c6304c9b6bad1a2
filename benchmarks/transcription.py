"""The published SEINT recipe, transcribed from the paper. This is not the authors' code.

It works as theirs does: float64, every reference at once, n atoms a reference, and `cdist` for
algorithm 1. Unlike theirs it is handed its references, and keeps each one contiguous in memory;
both make it faster.
"""

import numpy as np
from scipy.spatial.distance import cdist


def published_distance(x, y, support, power):
    """SEINT between two clouds of n points, for (a, n) sorted references, with size divided out."""
    signatures = []
    for points in x, y:
        points = points - points.mean(axis=0)
        points = points / np.sqrt((points**2).sum(axis=1).mean())
        radii = np.linalg.norm(points, axis=1)
        ptd = np.abs(support[:, np.argsort(np.argsort(radii))] - radii)
        ptd = ptd / ptd.sum(axis=1, keepdims=True)
        if power == 2:
            dcptd = radii**2 + (ptd @ radii**2)[:, None] - 2 * (ptd @ points) @ points.T
        else:
            dcptd = ptd @ cdist(points, points)
        signatures.append(np.sort(dcptd, axis=1))
    return float(np.sqrt(((signatures[0] - signatures[1]) ** 2).mean(axis=1).max()))
