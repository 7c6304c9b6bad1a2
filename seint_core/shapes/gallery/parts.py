"""Solids made as a machinist would: joined, turned and drilled."""

import numpy as np

from seint_core.shapes.gallery.modelling import (
    Mesh,
    Solid,
    box,
    cylinder,
    lathe,
    limb,
    loft,
    mesh,
    polar,
    prism,
    solid,
    tube,
    turn,
    union,
)


def gear() -> Mesh:
    """Eighteen teeth, a recessed web with five holes, and a keyway."""
    tooth = np.array([(41, -0.33), (45.5, -0.27), (50, -0.12), (50, 0.12), (45.5, 0.27), (41, 0.33)])
    angles = turn(18)[:, None] + tooth[:, 1] * 2 * np.pi / 18
    wheel = prism(polar(tooth[:, 0], angles).reshape(-1, 2), 14) - cylinder(35, 9, 15)
    holes = union(cylinder(7.5, -1, 15, tuple(at)) for at in polar(24.5, turn(5)))
    return mesh(wheel + cylinder(14, 0, 21) - holes - cylinder(7, -1, 22) - box((0, -2, -1), (9.5, 2, 22)))


def _bracket() -> Solid:
    def upright(radius: float, left: float, right: float, y: float, z: float) -> Solid:
        return cylinder(radius, left, right).rotate((0, 90, 0)).translate((0, y, z))

    base = union([box((0, -30, 0), (80, 30, 6)), *(cylinder(12, 0, 6, (88, y)) for y in (-18, 18))]).hull()
    wall = (box((0, -30, 0), (6, 30, 20)) + upright(20, 0, 6, 6, 44)).hull() + upright(14, 0, 10, 6, 44)
    rib = prism([(5, 5), (46, 5), (5, 30)], 5).rotate((90, 0, 0)).translate((0, -14, 0))
    slot = (cylinder(5, -1, 7, (56, 14)) + cylinder(5, -1, 7, (84, 14))).hull()
    return base + wall + rib - slot - cylinder(5, -1, 7, (84, -16)) - upright(9, -1, 11, 6, 44)


def bracket() -> Mesh:
    """100 long, with no mirror symmetry."""
    return mesh(_bracket())


def drilled_bracket() -> Mesh:
    """The bracket with one more hole, 3 across."""
    return mesh(_bracket() - cylinder(1.5, -1, 7, (34, 8)))


def mug() -> Mesh:
    foot = np.array([29, 5]) + polar(5, np.linspace(-np.pi / 2, 0, 7))
    lip = np.array([34, 80]) + polar(2, np.linspace(0, np.pi, 9))
    cup = lathe([(0, 0), *foot, *lip, (30, 9), (27, 6), (0, 6)])
    arc = polar(25, np.linspace(-1.75, 1.75, 48)) * [1.1, 1] + [36, 43]
    handle = solid(tube(np.column_stack([arc, np.zeros(48)]), 4.5)).rotate((90, 0, 0))
    return mesh(cup + (handle - cylinder(33, 0, 90)))


def rook() -> Mesh:
    def bead(radius: float, z: float, size: float) -> np.ndarray:
        return np.array([radius, z]) + polar(size, np.linspace(-np.pi / 2, np.pi / 2, 9))

    along = np.linspace(0, 1, 16)
    waist = np.column_stack([15 + 8 * (1 - along) ** 3, 21 + 46 * along])
    crown = [(17, 74), (23, 80), (23, 100), (16, 100), (16, 88), (0, 88)]
    tower = lathe([(0, 0), (30, 0), *bead(27, 9, 4), *bead(23, 17, 2.5), *waist, *bead(17, 70, 2.5), *crown])
    return mesh(tower - union(box((-30, -3.5, 91), (30, 3.5, 101)).rotate((0, 0, a)) for a in (0, 60, 120)))


def chair() -> Mesh:
    seat = union(cylinder(9, 43, 47.5, (x, y)) for x in (-15, 15) for y in (-15, 15)).hull()
    legs = [limb([(16 * x, 16 * y, 44), (22 * x, 22 * y, 0)], [2.8, 1.9]) for x in (-1, 1) for y in (-1, 1)]
    rungs = [limb([(-19.5, y, 18), (19.5, y, 18)], [1.4, 1.4]) for y in (-19.5, 19.5)]
    fan = np.linspace(-1, 1, 6)
    tops = np.column_stack([-29 + 5 * fan**2, 22 * fan, 98 - 4 * fan**2])
    spindles = [
        limb([(-20 + 3 * f**2, 16 * f, 45), top], [1.7, 1.3]) for f, top in zip(fan, tops, strict=True)
    ]
    return mesh(union([seat, *legs, *rungs, *spindles, limb(tops, [3.2] * 6)]))


def propeller() -> Mesh:
    along = np.linspace(0, 1, 40)[:, None]
    chord = 4 + 11 * np.sin(np.pi * along**1.5) ** 0.6 - 2.5 * along
    section = (chord * np.cos(turn(32)) + 1j * (2.6 - 2 * along) * np.sin(turn(32))) * np.exp(
        1j * (1 - 0.6 * along)
    )
    rings = np.broadcast_arrays(5 + 50 * along, section.real + 7 * along**2, section.imag)
    blade = solid(loft(np.stack(rings, axis=-1)))
    nose = polar(1, np.linspace(0, np.pi / 2, 12)) * [11, 16] + [0, 4]
    return mesh(union([lathe([(0, -9), (11, -9), *nose]), *(blade.rotate((0, 0, a)) for a in (0, 120, 240))]))
