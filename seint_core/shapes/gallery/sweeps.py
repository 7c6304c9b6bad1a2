"""Solids made by sweeping a ring along a path."""

import numpy as np

from seint_core.shapes.gallery.modelling import Mesh, loft, polar, tube, turn


def torus() -> Mesh:
    return tube(np.column_stack([polar(36, turn(96)), np.zeros(96)]), 14, loop=True, around=40)


def knot() -> Mesh:
    """A trefoil, wound twice round a torus and three times through it."""
    angle = turn(320)
    path = np.column_stack([polar(30 + 13 * np.cos(3 * angle), 2 * angle), 15 * np.sin(3 * angle)])
    return tube(path, 7.5, loop=True, around=26)


def helix() -> Mesh:
    """Right-handed, with three and a half turns."""
    along = np.linspace(0, 1, 300)
    return tube(np.column_stack([polar(24, 7 * np.pi * along), 90 * (along - 0.5)]), 6)


def mirrored_helix() -> Mesh:
    vertices, faces = helix()
    return vertices * [-1, 1, 1], faces[:, ::-1].copy()


def shell() -> Mesh:
    """A logarithmic spiral with ribs, its whorls clear of each other."""
    angle = np.linspace(-7 * np.pi, 0, 340)
    growth = np.exp(0.11 * angle)
    path = np.column_stack([polar(27 * growth, angle), 85 * (1 - growth)])
    return tube(path, 20 * growth * (1 + 0.045 * np.cos(14 * angle)), around=26)


def plank(twist_degrees: float) -> Mesh:
    """100 by 30 by 5, twisted evenly along its length."""
    corners = np.array([-15 - 2.5j, 15 - 2.5j, 15 + 2.5j, -15 + 2.5j, -15 - 2.5j])
    stops = np.concatenate([side + np.arange(steps) / steps for side, steps in enumerate([12, 2, 12, 2])])
    along = np.linspace(-0.5, 0.5, 101)[:, None]
    rings = np.interp(stops, range(5), corners) * np.exp(1j * np.radians(twist_degrees) * along)
    return loft(np.stack(np.broadcast_arrays(100 * along, rings.real, rings.imag), axis=-1))


def vase() -> Mesh:
    """Fluted and hollow: the skin climbs the outside and comes back down the inside."""
    rising = np.linspace(0, 1, 46)
    height = np.concatenate([rising, 1 - 0.96 * rising[::3]])[:, None]
    wall = np.repeat([0, 2.5], [46, 16])[:, None]
    angle = turn(120)
    profile = 21 + 11 * np.sin(6.2 * height - 0.35) - 2 * height
    radius = profile * (1 + 0.06 * np.cos(12 * angle - 9 * height)) - wall
    return loft(np.dstack([polar(radius, angle), np.broadcast_to(100 * height, radius.shape)]))
