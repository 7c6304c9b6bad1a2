"""From where a changed region can be seen."""

import numpy as np

from seint_core.comparison.matrices import scales
from seint_core.comparison.placement import Placement
from seint_core.comparison.regions import Region
from seint_core.comparison.surfaces import Mesh
from seint_core.comparison.surfaces.base import lengths, thinned

_DIRECTIONS = 96
_POINTS = 12


def viewpoint(placement: Placement, region: Region) -> np.ndarray:
    """(3,) the unit direction, from the region's centre, in which the shapes hide least of it."""
    if placement.gauges[0].own.shape.dimension < 3:
        return np.array([0.0, 0.0, 1.0])
    steps = np.arange(_DIRECTIONS) + 0.5
    heights, angles = 1 - 2 * steps / _DIRECTIONS, steps * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - heights**2)
    directions = np.column_stack([ring * np.cos(angles), ring * np.sin(angles), heights])
    # A liking for the outside settles clouds. One for looking down shows a through hole from above.
    seen = 0.1 * directions @ (placement.gauges[0].back(np.array(region.centre)) + [0, 0, 2.5])
    for own, other, painted in zip(placement.gauges, placement.gauges[::-1], placement.painted, strict=True):
        inside = lengths(painted.shape.vertices - region.centre) <= 1.5 * region.radius
        marked = np.flatnonzero(inside & (np.abs(painted.values) > 0.2 * abs(region.peak)))
        # A cloud hides nothing, but the mesh beside it shows which side is open.
        gauge = own if isinstance(own.own, Mesh) else other
        if isinstance(gauge.own, Mesh) and len(marked):
            points = gauge.back(painted.shape.vertices[thinned(marked, _POINTS)])
            rays = directions @ gauge.out[:3, :3] / scales(gauge.out)
            rays = np.tile(rays, (len(points), 1))
            hidden = gauge.own.first_met(points.repeat(_DIRECTIONS, axis=0) + 0.005 * rays, rays) >= 0
            seen -= hidden.reshape(len(points), -1).mean(axis=0)
    # A wide opening is better than one lucky ray.
    nearness = np.exp(8 * directions @ directions.T)
    return directions[(nearness @ seen / nearness.sum(axis=1)).argmax()]
