import numpy as np
import pytest
import trimesh

import seint_core as sc
from benchmarks.harness import stacked_meshes
from seint_core.backend import to_host
from seint_core.inputs import as_shape
from seint_core.shapes import sample
from seint_core.shapes.cells import cell_centroids
from seint_core.shapes.simplify import lighter
from tests.geometry import as_trimesh, posed, remeshed, rms_radius

SQUARE = sc.Shape([[0, 0], [1, 0], [1, 1], [0, 1], [0.9, 1]], [[0, 1, 2], [0, 2, 4], [0, 4, 3]])


def remeshing_noise(shapes, rng, backend):
    options = {"backend": backend}
    return [
        sc.distance(shape, posed(remeshed(shape, rng), rng), **options) / rms_radius(shape)
        for shape in shapes
    ]


def test_other_triangles_score_the_sampling_noise(backend, rng):
    noise = remeshing_noise(map(sc.gallery.get, sc.gallery.SOLIDS), rng, backend)
    assert np.median(noise) < 0.002
    assert max(noise) < 0.004


def test_other_triangles_on_public_meshes(backend, rng, data):
    shapes = [sc.Shape(*mesh) for mesh in stacked_meshes(data / "psb_parts.npz")]
    assert np.median(remeshing_noise(shapes, rng, backend)) < 0.002


@pytest.mark.parametrize("samples", [2048, 1000, 77])
@pytest.mark.parametrize("name", ["runner", "gear", "torus"])
def test_a_turned_mesh_gives_the_same_points_turned(backend, rng, name, samples):
    shape = sc.gallery.get(name)
    assert sc.distance(shape, posed(shape, rng), samples=samples, backend=backend) < 1e-5 * rms_radius(shape)


@pytest.mark.parametrize("samples", [256, 301])
def test_a_square_is_covered_evenly(xp, samples):
    measure = sample(SQUARE.on(xp), samples)
    assert len(measure) == samples
    assert to_host(measure.centre) == pytest.approx([0.5, 0.5], abs=1e-3)
    assert measure.rms_radius == pytest.approx(np.sqrt(1 / 6), rel=1e-3)
    counts, *_ = np.histogram2d(*to_host(measure.points).T, bins=2, range=[[0, 1], [0, 1]])
    assert counts == pytest.approx(np.full((2, 2), samples / 4), rel=0.1)


def halved(points, cells):
    if cells == 1:
        return [points.mean(axis=0)]
    centred = points - points.mean(axis=0)
    along = centred @ np.linalg.svd(centred, full_matrices=False).Vh[0]
    ordered = points[np.argsort(along * np.sign((along**3).sum()))]
    cut = len(points) // cells * (cells // 2)
    return halved(ordered[:cut], cells // 2) + halved(ordered[cut:], cells - cells // 2)


@pytest.mark.parametrize(("cells", "dimension"), [(1, 3), (64, 3), (77, 3), (100, 2), (7, 1)])
def test_cells_are_those_of_a_plain_recursion(xp, rng, cells, dimension):
    points = rng.normal(size=(cells * 32, dimension))
    found = to_host(cell_centroids(xp.asarray(points.T), cells)).T
    assert found == pytest.approx(np.array(halved(points, cells)), abs=1e-12)


def test_without_sampling_vertices_are_weighted_by_area(xp):
    assert to_host(sample(SQUARE.on(xp), None).masses) == pytest.approx(
        np.array([1, 0.5, 0.55, 0.45, 0.5]) / 3
    )


def test_weights_on_a_mesh_are_a_density(xp):
    # A density of x over the unit square has its mean at x = 2/3.
    shape = sc.Shape(SQUARE.vertices, SQUARE.faces, weights=SQUARE.vertices[:, 0])
    assert to_host(sample(shape.on(xp)).centre) == pytest.approx([2 / 3, 0.5], abs=2e-3)


def test_areas_agree_with_trimesh(xp):
    shape = sc.gallery.get("chair")
    assert to_host(shape.on(xp).face_areas) == pytest.approx(as_trimesh(shape).area_faces, abs=1e-10)


@pytest.mark.parametrize(
    ("count", "dimension", "noise"), [(2100, 3, 0.015), (40_000, 3, 0.02), (5000, 100, 0.01)]
)
def test_a_reduced_cloud_stands_for_the_whole(backend, rng, count, dimension, noise):
    cloud = sc.Shape(rng.random((count, dimension)) ** 2, weights=rng.random(count))
    reduced = sc.features(cloud, backend=backend)
    assert len(reduced.points) == 2048
    gap = sc.distance(cloud, reduced.points, samples=None, power=2, backend=backend)
    assert gap < noise * reduced.rms_radius**2
    assert sc.distance(cloud, posed(cloud, rng), backend=backend) < 1e-5 * reduced.rms_radius


@pytest.mark.parametrize("mesh", [True, False])
def test_a_lighter_copy_keeps_the_form(mesh):
    knot = sc.gallery.get("knot")
    shape = knot if mesh else sc.Shape(knot.vertices)
    light, source = lighter(shape, 3000)
    assert 1500 < len(light.faces if mesh else light.vertices) <= 3000
    assert np.array_equal(light.vertices, shape.vertices[source])
    assert sc.distance(light, shape, size="ignore") < 0.03


def test_a_lighter_copy_faces_outward_everywhere():
    light = as_trimesh(lighter(as_shape(trimesh.creation.icosphere(6)), 3000)[0])
    assert ((light.face_normals * light.triangles_center).sum(axis=1) > 0).mean() > 0.999
