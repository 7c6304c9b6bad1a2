"""Wrong answers of the published recipe, none of which our defaults give."""

import itertools

import numpy as np
import pytest
import trimesh

import seint_core as sc
from benchmarks.transcription import published_distance
from tests.geometry import rms_radius, rotation


def test_a_rotated_box_is_the_same_box(backend, rng):
    corners = np.array(list(itertools.product([-1, 1], [-2, 2], [-3, 3])), dtype=float)
    turned = [corners @ rotation(rng) for _ in range(5)]
    references = sc.References.random(50, 8)
    assert max(published_distance(corners, other, references.support, 2) for other in turned) > 0.05
    for other, chosen in itertools.product(turned, [None, references]):
        assert sc.distance(corners, other, references=chosen, backend=backend) < 1e-5


def test_two_tessellations_of_a_sphere_are_far_closer_than_two_frames(backend):
    spheres = trimesh.creation.icosphere(4), trimesh.creation.uv_sphere(count=[48, 48])
    frames = sc.gallery.gallop()[:2]
    options = {"size": "ignore", "backend": backend}
    assert sc.distance(*spheres, **options) < min(0.002, sc.distance(*frames, **options) / 5)


def test_a_twisted_plank_is_not_a_plank(backend):
    # The same points, each cross-section turned about the long axis: every radius is kept.
    x, y, z = np.meshgrid(np.linspace(-50, 50, 41), np.linspace(-15, 15, 13), [-2.5, 2.5])
    section = (y + 1j * z) * np.exp(1j * np.pi * x / 100)
    plank, twisted = (
        np.stack(axes, -1).reshape(-1, 3) for axes in ([x, y, z], [x, section.real, section.imag])
    )
    assert sc.distance(plank, twisted, power=2, size="ignore", backend=backend) < 1e-5
    assert sc.distance(plank, twisted, size="ignore", backend=backend) > 1e-3


def test_it_is_symmetric_and_obeys_every_triangle(backend):
    shapes = [sc.features(frame, samples=128).points for frame in sc.gallery.gallop(8)]
    d = np.array([[sc.distance(a, b, backend=backend) for a in shapes] for b in shapes])
    assert d == pytest.approx(d.T, rel=1e-6)
    assert (d[:, None, :] <= d[:, :, None] + d[None] + 1e-5).all()


def test_a_shape_is_not_twice_itself(backend):
    fish = sc.gallery.get("fish").vertices
    assert sc.distance(fish, 2 * fish, backend=backend) > rms_radius(fish)
    assert sc.distance(fish, 2 * fish, size="ignore", backend=backend) < 1e-6


def test_point_counts_may_differ(backend):
    circle = sc.gallery.get("circle").vertices
    assert sc.distance(circle, circle[::2], size="ignore", backend=backend) < 1e-3
    assert sc.distance(circle[::2], sc.gallery.get("knot"), size="ignore", backend=backend) > 0.05
