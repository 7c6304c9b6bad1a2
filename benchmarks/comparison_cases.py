"""Pairs whose right verdict is known, drawn afresh from a seed: other parts, sizes, noise and poses each time.

Lengths are millimetres.
"""

from typing import NamedTuple

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

AGREE = ("same", "partial")
DIFFERENT = ("different",)


class Case(NamedTuple):
    """`peak` is that of the worst region, to within a fifth, and `regions` is how many a person would count."""

    a: object
    b: object
    verdicts: tuple[str, ...]
    peak: float | None = None
    regions: int | None = None


def is_right(case, result):
    if result.verdict not in case.verdicts:
        return False
    if case.peak is None and case.regions is None:
        return result.doubtful or not (result.mirrored or result.scale != 1)
    return (
        not (result.mirrored or result.scale != 1)
        and case.regions in (None, result.region_count)
        and (case.peak is None or abs(abs(result.regions[0].peak) / case.peak - 1) < 0.2)
    )


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def rod(radius, height, centre, sides=48):
    return trimesh.creation.cylinder(radius, height, sections=sides).apply_translation(centre)


def solid(plus, minus=()):
    whole = trimesh.boolean.union(plus, engine="manifold")
    for cut in minus:
        whole = trimesh.boolean.difference([whole, cut], engine="manifold")
    return whole


def turned(shape, rng):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.random(random_state=rng).as_matrix(), rng.normal(0, 40, 3)
    if isinstance(shape, np.ndarray):
        return trimesh.transform_points(shape, pose)
    return shape.copy().apply_transform(pose)


def scan(mesh, rng, count=None, noise=None, facing=None):
    points, faces = trimesh.sample.sample_surface(mesh, count or int(rng.integers(20_000, 45_000)), seed=rng)
    points = np.asarray(points) + rng.normal(size=points.shape) * (
        rng.uniform(0.02, 0.04) if noise is None else noise
    )
    return points if facing is None else points[mesh.face_normals[faces] @ facing > 0.3]


def scan_lines(mesh, normal, gap, rng):
    """As a line scanner gives them: 0.2 apart along a line, and `gap` between lines."""
    normal = normal / np.linalg.norm(normal)
    heights, points = mesh.vertices @ normal, []
    for height in np.arange(heights.min() + gap * rng.uniform(0.1, 1), heights.max(), gap):
        for start, end in trimesh.intersections.mesh_plane(mesh, normal, normal * height):
            count = max(1, int(np.linalg.norm(end - start) / 0.2))
            points.append(start + (np.arange(count)[:, None] + 0.5) / count * (end - start))
    points = np.vstack(points)
    return points + rng.normal(size=points.shape) * 0.02


def scan_mesh(mesh, rng, kept):
    """As a scanner saves a mesh: small rough triangles, of which `kept(centres)` says which remain."""
    from manifold3d import Manifold, Mesh

    fine = Manifold(Mesh(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32)))
    fine = fine.refine_to_length(rng.uniform(1.2, 1.8)).to_mesh()
    vertices = fine.vert_properties + rng.normal(0, 0.03, fine.vert_properties.shape)
    return trimesh.Trimesh(vertices, fine.tri_verts[kept(vertices[fine.tri_verts].mean(axis=1))])


def with_heavy_tails(points, rng):
    return points + 0.03 * rng.standard_t(rng.uniform(2.5, 4), points.shape)


def with_bump(points, centre, normal, height, width):
    """The points round `centre`, pushed out along `normal`."""
    apart = np.linalg.norm(points - centre, axis=1)
    return points + np.outer(height * np.cos(np.pi / 2 * (apart / width).clip(max=1)) ** 2, normal)


def part(rng):
    """A plate with a wall, a boss and a hole; and a spot on its bare top."""
    length, width, thickness = rng.uniform([80, 50, 6], [130, 75, 11])
    wall = box([0, 0, 0], [rng.uniform(6, 10), width * rng.choice([0.7, 1]), rng.uniform(30, 50)])
    boss = rod(rng.uniform(6, 10), 20, [0.72 * length, 0.3 * width, thickness + rng.uniform(0, 8)])
    hole = rod(rng.uniform(4, 6), 40, [0.35 * length, 0.7 * width, 0])
    whole = solid([box([0, 0, 0], [length, width, thickness]), wall, boss], [hole])
    return whole, np.array([0.72 * length, 0.75 * width, thickness])


def plates(rng, hole=0.0, slot=0.0, thicker=0.0):
    """A coarse export, and a fine one with these changes."""
    length, width, thickness, boss, bore = rng.uniform([95, 56, 5, 14, 0.5], [140, 80, 12, 22, 0.75])
    bolt, coarse, fine = rng.uniform(4, 7), rng.choice([16, 20, 24, 32]), rng.choice([40, 48, 64, 96])

    def plate(sides, hole, slot, thicker):
        holes = [rod((bolt + hole) / 2, 40, [0.78 * length, y, 0], sides) for y in (10, width - 10)]
        return solid(
            [box([0, 0, 0], [length, width, thickness + thicker]), rod(boss, 25, [35, 28, 12.5], sides)],
            [
                rod(bore * boss, 80, [35, 28, 0], sides),
                box([length - 12, 22, -1], [length - 6 + slot, 40, 30]),
                *holes,
            ],
        )

    return plate(coarse, 0, 0, 0), turned(plate(fine, hole, slot, thicker), rng)


def outlines(rng, bump=0.0):
    """Two samples of one closed curve, saved with z = 0."""
    phases, at = rng.uniform(0, 6, 3), rng.uniform(1, 5)

    def outline(count, bump):
        angle = (np.arange(count) + rng.random()) / count * 2 * np.pi
        waves = [8, 5, 1] @ np.sin(np.outer([2, 3, 5], angle) + phases[:, None])
        radius = 40 + waves
        points = np.c_[radius * np.cos(angle), radius * np.sin(angle), 0 * angle]
        along = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
        outward = np.cross(along, [0, 0, 1]) / np.linalg.norm(along, axis=1, keepdims=True)
        return points + outward * bump * np.exp(-(((angle - at) / 0.15) ** 2))[:, None]

    return outline(rng.integers(150, 600), 0), turned(outline(rng.integers(150, 600), bump), rng)


def sheets(rng):
    """Bent sheet metal; the same with a pad 2 high; and the same three times as thick."""
    length, width, wall = rng.uniform([90, 60, 0.8], [140, 90, 1.4])
    high, low = rng.uniform([30, 18], [45, 28])

    def sheet(wall):
        walls = [
            box([0, 0, 0], far)
            for far in ([length, width, wall], [wall, width, high], [0.6 * length, wall, low])
        ]
        return solid(walls, [rod(8, 20, [0.75 * length, 0.65 * width, 0])])

    x, y = rng.uniform([15, 15], [35, 35])
    return sheet(wall), solid([sheet(wall), box([x, y, 0], [x + 20, y + 20, wall + 2])]), sheet(3 * wall)


def _two_sheets(rng, which, *expected):
    meshes = sheets(rng)
    return Case(scan(meshes[0], rng), turned(scan(meshes[which], rng), rng), *expected)


def _one_side(rng, which, *expected):
    meshes = sheets(rng)
    return Case(meshes[0], turned(scan(meshes[which], rng, facing=(1, 1, 1)), rng), *expected)


def _lines(rng, against_mesh):
    mesh, normal = part(rng)[0], np.r_[rng.uniform(0.2, 0.5, 2), 1]
    lines = turned(scan_lines(mesh, normal, rng.uniform(0.8, 2 if against_mesh else 1.3), rng), rng)
    return Case(mesh if against_mesh else scan_lines(mesh, normal, rng.uniform(0.8, 1.3), rng), lines, AGREE)


def _trims(mesh, rng):
    """Two tests of which points to keep, that share 70 % of what each keeps."""
    way = Rotation.random(random_state=rng).apply([1, 0, 0])
    low, high = np.quantile(scan(mesh, rng, 5000) @ way, [0.23, 0.77])
    return (lambda points: points @ way < high), (lambda points: points @ way > low)


def _shared(rng):
    mesh = part(rng)[0]
    first, second = (points[kept(points)] for kept in _trims(mesh, rng) for points in [scan(mesh, rng)])
    return Case(first, turned(second, rng), ("partial",))


def _shared_meshes(rng):
    mesh = part(rng)[0]
    first, second = (scan_mesh(mesh, rng, kept) for kept in _trims(mesh, rng))
    return Case(first, turned(second, rng), ("partial",))


def _failed_returns(rng):
    mesh = part(rng)[0]
    points = turned(scan(mesh, rng), rng) + rng.choice([0, 300])
    return Case(mesh, rng.permutation(np.r_[points, np.zeros((rng.integers(1000, 9000), 3))]), ("same",))


def _table(rng):
    mesh, count = part(rng)[0], rng.integers(30_000, 200_000)
    table = rng.uniform([-20, -20, 0], [150, 95, 0], (int(count * rng.uniform(0.1, 0.4)), 3))
    return Case(mesh, turned(np.r_[scan(mesh, rng, count), table], rng), DIFFERENT)


def _heavy_tails(rng, height=0.0):
    mesh, spot = part(rng)
    points = with_heavy_tails(with_bump(scan(mesh, rng, noise=0), spot, [0, 0, 1], height, 6), rng)
    return Case(mesh, turned(points, rng), *((DIFFERENT, height, 1) if height else (("same",),)))


def _bump_between_views(rng):
    mesh, spot = part(rng)
    first, second = (scan(mesh, rng, facing=view) for view in ((1, 1, 1), (1, -1, 1)))
    return Case(first, turned(with_bump(second, spot, [0, 0, 1], 3, 8), rng), DIFFERENT, 3, 1)


def _unrelated_views(rng):
    first, second = (scan(part(rng)[0], rng, facing=rng.choice([-1, 1], 3)) for _ in "ab")
    return Case(first, turned(second, rng), DIFFERENT)


def _thicker_rod(rng):
    radius, more = rng.uniform([3, 0.3], [8, 0.7])
    rods = [rod(r, radius * 16, [0, 0, 0]) for r in (radius, radius + more)]
    return Case(rods[0], turned(rods[1], rng) if rng.random() < 0.5 else rods[1], DIFFERENT, more)


def _overlapping(rng):
    corner = rng.uniform([5, 5, 2], [40, 25, 8])
    bodies = [
        box([0, 0, 0], [100, 60, 10]),
        box(corner, corner + rng.uniform(15, 35, 3)),
        rod(7, 30, [85, 45, 12]),
    ]
    return Case(trimesh.util.concatenate(bodies), turned(solid(bodies), rng), ("same",))


def _wider_boss(rng):
    radius, more, sides = rng.uniform(10, 22), rng.uniform(0.15, 0.6), rng.choice([12, 16, 24])
    a, b = (
        solid([box([0, 0, 0], [100, 60, 8]), rod(r, 25, [35, 28, 12.5], sides)])
        for r in (radius, radius + more)
    )
    return Case(a, turned(b, rng), DIFFERENT, more, 1)


def _ridge(rng):
    def roof(ridge):
        section = [(0, 0), (100, 0), (0, 30), (100, 30), (middle, ridge)]
        return trimesh.convex.convex_hull([(x, y, z) for x, z in section for y in (0, 60)])

    middle, ridge, more = rng.uniform([35, 33, 0.5], [65, 40, 2])
    return Case(roof(ridge), turned(roof(ridge + more), rng), DIFFERENT)


def _panel(rng):
    def panel(length):
        corners = [(x, y, z) for x in (0, length) for y, z in ((0, high), (0, 0), (width, 0))]
        return trimesh.Trimesh(corners, [(0, 1, 4), (0, 4, 3), (1, 2, 5), (1, 5, 4)])

    length, width, high, more = rng.uniform([70, 40, 15, 0.5], [140, 70, 30, 12])
    return Case(panel(length), turned(panel(length + more), rng), DIFFERENT, more, 1)


def _drilled(rng):
    mesh, spot = part(rng)
    return Case(mesh, turned(solid([mesh], [rod(rng.uniform(0.5, 5), 40, spot)]), rng), DIFFERENT, regions=1)


def _loose_block(rng):
    mesh = part(rng)[0]
    loose = scan(box([150, 0, 0], [170, 15, 10]), rng, 2000)
    return Case(scan(mesh, rng), turned(np.r_[scan(mesh, rng), loose], rng), DIFFERENT)


def _landmarks(rng):
    landmarks = rng.normal(size=(rng.integers(12, 120), 3)) * [30, 20, 10]
    return Case(landmarks, turned(landmarks[1:], rng), DIFFERENT, regions=1)


KINDS = {
    "other facets": lambda rng: Case(*plates(rng), ("same",)),
    "other facets, holes 0.4 wider": lambda rng: Case(*plates(rng, hole=0.4), DIFFERENT, regions=2),
    "other facets, slot 0.1 wider": lambda rng: Case(*plates(rng, slot=0.1), DIFFERENT, 0.1, 1),
    "other facets, plate 0.2 thicker": lambda rng: Case(*plates(rng, thicker=0.2), DIFFERENT),
    "a boss wider, with the same facets": _wider_boss,
    "a shallow ridge raised": _ridge,
    "a thicker rod": _thicker_rod,
    "a drilled hole": _drilled,
    "an open panel, longer": _panel,
    "overlapping bodies and their union": _overlapping,
    "landmarks, less one": _landmarks,
    "flat outlines": lambda rng: Case(*outlines(rng), ("same",)),
    "flat outlines, one with a bump": lambda rng: Case(*outlines(rng, 3), DIFFERENT, 3, 1),
    "two scans of a sheet": lambda rng: _two_sheets(rng, 0, AGREE),
    "the same, one with a pad": lambda rng: _two_sheets(rng, 1, DIFFERENT, 2, 1),
    "the same, one three times as thick": lambda rng: _two_sheets(rng, 2, DIFFERENT),
    "a sheet seen from one side": lambda rng: _one_side(rng, 0, ("partial",)),
    "the same, with a pad": lambda rng: _one_side(rng, 1, DIFFERENT, 2, 1),
    "scan lines against scan lines": lambda rng: _lines(rng, False),
    "scan lines against the mesh": lambda rng: _lines(rng, True),
    "scans that share 70 %": _shared,
    "the same, saved as open meshes": _shared_meshes,
    "two views, one with a bump": _bump_between_views,
    "views of unrelated parts": _unrelated_views,
    "failed returns at the origin": _failed_returns,
    "a table top": _table,
    "heavy-tailed noise": _heavy_tails,
    "heavy-tailed noise and a bump": lambda rng: _heavy_tails(rng, 2.0),
    "two whole scans, one with a loose block": _loose_block,
}


def case(kind, seed):
    return KINDS[kind](np.random.default_rng([seed, *kind.encode()]))
