"""Poses and meshes that several tests share."""

import numpy as np
import trimesh

import seint_core as sc


def rotation(rng, dimension=3):
    matrix, _ = np.linalg.qr(rng.normal(size=(dimension, dimension)))
    matrix[:, 0] *= np.sign(np.linalg.det(matrix))
    return matrix


def posed(shape, rng):
    """The shape turned and moved at random."""
    shift = rng.normal(size=shape.dimension) * shape.vertices.std()
    return sc.Shape(shape.vertices @ rotation(rng, shape.dimension).T + shift, shape.faces, shape.weights)


def remeshed(shape, rng):
    """The same surface in other triangles: half of them split, all of them shuffled."""
    chosen = rng.permutation(len(shape.faces))[::2]
    vertices, faces = trimesh.remesh.subdivide(shape.vertices, shape.faces, chosen)
    return sc.Shape(vertices, rng.permutation(faces))


def as_trimesh(shape):
    return trimesh.Trimesh(shape.vertices, shape.faces, process=False)


def rms_radius(shape):
    return sc.features(shape, power=2).rms_radius
