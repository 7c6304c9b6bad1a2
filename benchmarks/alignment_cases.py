"""Pairs of shapes whose right pose is known, and an independent check of a pose that was found."""

from typing import NamedTuple

import igl
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

import seint_core as sc
from benchmarks.harness import stacked_meshes
from seint_core.shapes import sample
from seint_core.shapes.gallery import modelling

# In RMS radii.
WITHIN = 0.005


class Pair(NamedTuple):
    """`motion` carried A to where B is; `whole` is the mesh that both were made from."""

    a: sc.Shape
    b: sc.Shape
    motion: np.ndarray
    whole: sc.Shape


def meshes(data, every=1):
    """The gallery's solids, and some of the public meshes if they are at hand."""
    public = stacked_meshes(data / "psb_parts.npz")[::every] if data else []
    return [sc.gallery.get(name) for name in sc.gallery.SOLIDS] + [sc.Shape(*mesh) for mesh in public]


def radius(shape):
    return sample(shape, 64).rms_radius


def moved(shape, rng, scale=1.0):
    """In a random pose, shuffled and rounded as an STL is, and the motion. A negative scale mirrors."""
    motion = np.eye(4)
    motion[:3, :3] = scale * Rotation.random(random_state=rng).as_matrix()
    motion[:3, 3] = 3 * scale * shape.vertices.std() * rng.normal(size=3)
    order = rng.permutation(len(shape.vertices))
    vertices = trimesh.transform_points(shape.vertices[order], motion).astype(np.float32)
    return sc.Shape(
        vertices, None if shape.faces is None else rng.permutation(order.argsort()[shape.faces])
    ), motion


def remeshed(shape, rng):
    """Cut into small triangles, then simplified again with a tolerance of 0.5 % of the RMS radius."""
    size, body = radius(shape), modelling.solid((shape.vertices, shape.faces))
    return sc.Shape(*modelling.mesh(body.refine_to_length(0.05 * size).simplify(0.005 * size)))


def scanned(shape, rng, noise=0.0):
    """10,000 random points, with Gaussian noise in RMS radii."""
    points = trimesh.sample.sample_surface(
        trimesh.Trimesh(shape.vertices, shape.faces, process=False), 10_000, seed=rng
    )[0]
    return sc.Shape(points + noise * radius(shape) * rng.normal(size=points.shape))


def cut(shape, rng):
    """Less the fifth of its area that lies beyond a random plane."""
    normal = rng.normal(size=3)
    level = np.quantile(scanned(shape, rng).vertices @ normal, 0.2)
    origin = level * normal / (normal @ normal)
    return sc.Shape(*trimesh.intersections.slice_faces_plane(shape.vertices, shape.faces, normal, origin)[:2])


def unwelded(shape):
    return sc.Shape(shape.vertices[shape.faces].reshape(-1, 3), np.arange(shape.faces.size).reshape(-1, 3))


# Each condition: what is done to B, and whether it is also mirrored and rescaled.
CONDITIONS = {
    "a copy": (lambda shape, rng: shape, False),
    "remeshed": (remeshed, False),
    "a noisy cloud": (lambda shape, rng: scanned(shape, rng, 0.005), False),
    "a fifth short": (cut, False),
    "a noisy cloud, a fifth short": (lambda shape, rng: scanned(cut(shape, rng), rng, 0.005), False),
    "mirrored and scaled": (lambda shape, rng: shape, True),
    "mirrored, scaled, a fifth short": (cut, True),
}


def pair(shape, condition, rng):
    change, resized = CONDITIONS[condition]
    return Pair(
        shape, *moved(change(shape, rng), rng, -(10 ** rng.uniform(-2, 2)) if resized else 1.0), shape
    )


def is_aligned(case, transform):
    """Whether the pose is right to 0.5 % of the RMS radius, or differs from that only by a symmetry.

    The first is the RMS shift of the vertices. The second is the largest distance from the surface
    to itself after the shift, which one misplaced keyway exceeds.
    """
    vertices, faces = case.whole.vertices, case.whole.faces
    error, limit = transform @ case.motion, WITHIN * radius(case.whole)
    shifted = trimesh.transform_points(vertices, error)
    if np.sqrt(((shifted - vertices) ** 2).sum(axis=1).mean()) <= limit:
        return True
    probes = np.concatenate([shifted, shifted[faces].mean(axis=1)])
    same_size = abs(abs(np.linalg.det(error)) ** (1 / 3) - 1) <= WITHIN
    return same_size and igl.point_mesh_squared_distance(probes, vertices, faces)[0].max() <= limit**2


def with_strays(scan, rng, count=100):
    """With that many more points, anywhere in a box a little larger than the scan's."""
    low, high, margin = scan.vertices.min(axis=0), scan.vertices.max(axis=0), 0.2 * radius(scan)
    return sc.Shape(np.concatenate([scan.vertices, rng.uniform(low - margin, high + margin, (count, 3))]))


def _with_rod(shape, spot, normal, width, height):
    """With a round boss on it, or a hole if `height` is negative. Sizes are in RMS radii."""
    size, body = radius(shape), modelling.solid((shape.vertices, shape.faces))
    upright = trimesh.geometry.align_vectors([0, 0, 1], normal)
    upright[:3, 3] = spot
    low, high = (height, 0.02) if height < 0 else (-0.01, height)
    rod = modelling.cylinder(width * size / 2, low * size, high * size).transform(upright[:3])
    return sc.Shape(*modelling.mesh(body - rod if height < 0 else body + rod))


def scanned_edits(shape, rng):
    """Scans of copies with one change each, just large enough for 10,000 points to sample it."""
    outward = rng.normal(size=3)
    outward /= np.linalg.norm(outward)
    spot = shape.vertices[(shape.vertices @ outward).argmax()]
    for name, width, height in (
        ("boss, 10 % wide and 5 % high", 0.1, 0.05),
        ("pin, 2 % wide and 50 % long", 0.02, 0.5),
    ):
        yield name, scanned(_with_rod(shape, spot, outward, width, height), rng, 0.002)


def small_edits(shape, rng):
    """Copies with one change each, by name. Sizes are in RMS radii; on the bracket, 1 % is 0.4 mm."""
    size, mesh = radius(shape), trimesh.Trimesh(shape.vertices, shape.faces, process=False)
    (spot,), (face,) = trimesh.sample.sample_surface(mesh, 1, seed=rng)
    yield "hole, 2.5 % wide and 5 % deep", _with_rod(shape, spot, mesh.face_normals[face], 0.025, -0.05)
    yield "boss, 5 % wide and 0.5 % high", _with_rod(shape, spot, mesh.face_normals[face], 0.05, 0.005)
    # The most exposed vertex cannot be pushed into, or along, another part of the surface.
    outward = rng.normal(size=3)
    vertices = shape.vertices.copy()
    vertices[(vertices @ outward).argmax()] += 0.005 * size * outward / np.linalg.norm(outward)
    yield "one vertex moved 0.5 %", sc.Shape(vertices, shape.faces)
    longest = np.linalg.eigh(np.cov(shape.vertices.T))[1][:, -1]
    yield (
        "stretched 1 %",
        sc.Shape(shape.vertices + 0.01 * np.outer(shape.vertices @ longest, longest), shape.faces),
    )


def heavy_mesh(side=708):
    """A closed, lumpy ring of a million triangles, with no symmetry."""
    around, across = np.meshgrid(modelling.turn(side), modelling.turn(side), indexing="ij")
    girth = 12 + 2 * np.sin(3 * around + 1) + np.sin(5 * across + 2 * around) + 2 * np.cos(around)
    ring = modelling.polar(40 + 5 * np.cos(2 * around) + girth * np.cos(across), around)
    return sc.Shape(*modelling.loft(np.dstack([ring, girth * np.sin(across)]), loop=True))
