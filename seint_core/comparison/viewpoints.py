"""From where a changed region can be seen."""

import numpy as np

from seint_core.comparison.display import Painted
from seint_core.comparison.placement import Placement
from seint_core.comparison.regions import Region
from seint_core.registration.transforms import scales
from seint_core.surfaces import Mesh
from seint_core.surfaces.arrays import lengths, thinned

_DIRECTIONS = 96
_POINTS = 12
# In RMS radii.
_AROUND = 0.2


def viewpoint(placement: Placement, drawn: tuple[Painted, Painted], region: Region) -> np.ndarray:
    """(3,) the unit direction, from the region's peak, in which the shapes hide least of it."""
    if placement.distances[0].own.shape.dimension < 3:
        return np.array([0.0, 0.0, 1.0])
    steps = np.arange(_DIRECTIONS) + 0.5
    heights, angles = 1 - 2 * steps / _DIRECTIONS, steps * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - heights**2)
    directions = np.column_stack([ring * np.cos(angles), ring * np.sin(angles), heights])
    # A liking for the outside settles clouds. One for looking down shows a through hole from above.
    seen = 0.1 * directions @ (placement.distances[0].back(np.array(region.position)) + [0, 0, 2.5])
    for own, other, painted in zip(placement.distances, placement.distances[::-1], drawn, strict=True):
        apart = lengths(painted.shape.vertices - region.position)
        marked = np.flatnonzero(
            (apart <= 2 * region.radius) & (np.abs(painted.values) > 0.2 * abs(region.peak))
        )
        # Of a wide region, it is the part round the peak that must show.
        marked = marked[apart[marked] <= _AROUND * placement.distances[0].size + 2 * abs(region.peak)]
        # A cloud hides nothing, but the mesh beside it shows which side is open.
        distance = own if isinstance(own.own, Mesh) else other
        if isinstance(distance.own, Mesh) and len(marked):
            points = distance.back(painted.shape.vertices[thinned(marked, _POINTS)])
            rays = directions @ distance.out[:3, :3] / scales(distance.out)
            rays = np.tile(rays, (len(points), 1))
            hidden = distance.own.tree.first_met(points.repeat(_DIRECTIONS, axis=0) + 0.005 * rays, rays) >= 0
            seen -= hidden.reshape(len(points), -1).mean(axis=0)
    # A wide opening is better than one lucky ray.
    nearness = np.exp(8 * directions @ directions.T)
    return directions[(nearness @ seen / nearness.sum(axis=1)).argmax()]
