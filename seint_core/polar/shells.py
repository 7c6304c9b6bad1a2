"""Algorithm 1 for references of one atom, in a time that hardly depends on how many there are.

Between two neighbouring spheres every such PTD is linear in the radius. So a point may lend its mass to the
sphere on either side of it, by nearness, and its distances are then summed for two spheres and not for all.
"""

import numpy as np

from seint_core.backend import Array, namespace
from seint_core.polar.pairwise import outermost_so_far, pairwise_sums
from seint_core.polar.ptd import unit_charges
from seint_core.transport.rows import by_cloud


def shell_sums(
    coordinates: Array, radii: Array, masses: Array, atoms: np.ndarray, power: float, dtype: str
) -> Array:
    """The (a, n) DcPTD of (p, n) points of ascending radius, for (a, 1) `atoms`."""
    xp, bounds = namespace(radii), outermost_so_far(radii)
    spheres = np.unique(np.append(atoms, (0, 2 * bounds.max() + 1)))
    shells = spheres.searchsorted(bounds, side="right") - 1
    inner = xp.asarray(shells).reshape(radii.shape)
    outward = masses * (radii - xp.asarray(spheres)[inner]) / xp.asarray(np.diff(spheres))[inner]

    loans = xp.zeros((*radii.shape, len(spheres)), dtype=dtype)
    places = inner + xp.arange(0, loans.size, len(spheres)).reshape(radii.shape)
    loans.reshape(-1)[places] = masses - outward
    loans.reshape(-1)[places + 1] = outward
    sums = pairwise_sums(coordinates, radii, xp.moveaxis(loans, -1, 0), power, shells)

    borrowed = xp.ones(radii.shape[-1], dtype=dtype) @ loans
    ptd = xp.asarray(np.abs(spheres - atoms), dtype=dtype)
    ptd = xp.broadcast_to(ptd if radii.ndim == 1 else ptd[:, None], (len(atoms), *borrowed.shape))
    return by_cloud(by_cloud(unit_charges(ptd, borrowed)) @ by_cloud(sums))
