"""The few modelling operations that the gallery is made with."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

Mesh: TypeAlias = tuple[np.ndarray, np.ndarray]  # vertices, triangles facing outward
Solid: TypeAlias = Any  # manifold3d.Manifold
Point: TypeAlias = Sequence[float] | np.ndarray


def turn(count: int) -> np.ndarray:
    """`count` angles round a circle."""
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def polar(radius: float | np.ndarray, angle: np.ndarray) -> np.ndarray:
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def loft(rings: np.ndarray, *, loop: bool = False) -> Mesh:
    """A skin over (rings, points, 3), each ring anticlockwise seen from the next. Open ends get caps."""
    count, around, _ = rings.shape
    grid = np.arange(count * around).reshape(count, around)
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid, beside, np.roll(beside, -1, axis=0), np.roll(grid, -1, axis=0)], axis=-1)
    faces = (quads if loop else quads[:-1])[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    vertices = rings.reshape(-1, 3)
    if loop:
        return vertices, faces
    start = np.column_stack([np.full(around, grid.size), beside[0], grid[0]])
    end = np.column_stack([np.full(around, grid.size + 1), grid[-1], beside[-1]])
    return np.vstack([vertices, rings[[0, -1]].mean(axis=1)]), np.vstack([faces, start, end])


def tube(path: np.ndarray, radius: float | np.ndarray, *, loop: bool = False, around: int = 24) -> Mesh:
    """A tube along an (n, 3) path that never runs parallel to z."""
    tangent = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0) if loop else np.gradient(path, axis=0)
    side = np.cross([0, 0, 1], tangent)
    frame = np.stack([side, np.cross(tangent, side)], axis=1)
    frame /= np.linalg.norm(frame, axis=2, keepdims=True)
    return loft(path[:, None] + np.reshape(radius, (-1, 1, 1)) * (polar(1, turn(around)) @ frame), loop=loop)


def _manifold() -> Any:
    import manifold3d

    return manifold3d


def solid(mesh: Mesh) -> Solid:
    library = _manifold()
    return library.Manifold(
        library.Mesh64(np.ascontiguousarray(mesh[0]), mesh[1].astype(np.uint64, order="C"))
    )


def mesh(body: Solid) -> Mesh:
    result = body.to_mesh64()
    return np.array(result.vert_properties[:, :3]), np.array(result.tri_verts, dtype=np.int64)


def union(bodies: Iterable[Solid]) -> Solid:
    library = _manifold()
    return library.Manifold.batch_boolean(list(bodies), library.OpType.Add)


def box(low: Point, high: Point) -> Solid:
    return _manifold().Manifold.cube(np.subtract(high, low)).translate(low)


def cylinder(radius: float, bottom: float, top: float, at: tuple[float, float] = (0, 0)) -> Solid:
    return _manifold().Manifold.cylinder(top - bottom, radius, radius, 64).translate((*at, bottom))


def prism(outline: Sequence[Point] | np.ndarray, height: float) -> Solid:
    """An anticlockwise outline in x and y, raised from z = 0."""
    return _manifold().CrossSection([np.asarray(outline, dtype=float)]).extrude(height)


def lathe(profile: Sequence[Point] | np.ndarray) -> Solid:
    """An anticlockwise profile of (radius, z), turned about z."""
    return _manifold().CrossSection([np.asarray(profile, dtype=float)]).revolve(72)


def limb(joints: Sequence[Point] | np.ndarray, radii: Sequence[float]) -> Solid:
    """Balls at the joints, joined by tapered rods."""
    balls = [
        _manifold().Manifold.sphere(radius, 32 if radius > 5 else 16).translate(joint)
        for joint, radius in zip(joints, radii, strict=True)
    ]
    return union(_manifold().Manifold.batch_hull(balls[i : i + 2]) for i in range(len(balls) - 1))
