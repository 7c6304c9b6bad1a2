"""Shapes for comparing, and a quick comparison."""

import numpy as np
import trimesh
from manifold3d import Manifold

import seint_core as sc
from benchmarks.alignment_cases import moved
from seint_core.shapes.gallery import modelling
from tests.geometry import as_trimesh


def compare(a, b, **options):
    """With few samples, since the distance is tested elsewhere."""
    return sc.compare(a, b, samples=64, **options)


def verdict(a, b, rng, scale=1.0):
    return compare(a, moved(b, rng, scale)[0]).verdict


def shape_of(body):
    return sc.Shape(*modelling.mesh(body))


def box(*sides):
    return shape_of(Manifold.cube(sides, center=True))


def pit(place, radius=1.0):
    return Manifold.sphere(radius, 16).translate(place)


def scan(shape, count, rng, noise=0.0):
    points = trimesh.sample.sample_surface(as_trimesh(shape), count, seed=rng)[0]
    return sc.Shape(points + noise * rng.normal(size=points.shape))


def carried(matrix, points):
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]
