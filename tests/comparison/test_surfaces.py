"""What is worked out from one shape alone."""

import igl
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import seint_core as sc
from benchmarks.comparison_cases import box, scan, sheets, turned
from seint_core.surfaces import DistinctPoints, Mesh, ScanCloud
from tests.comparison.pairs import compare


def mesh_of(mesh):
    return Mesh(sc.Shape(mesh.vertices, mesh.faces), seed=0)


@settings(max_examples=6)
@given(st.integers(0, 2**32 - 1))
def test_overlapping_boxes_have_the_volume_of_their_union(seed):
    rng = np.random.default_rng(seed)
    lows = rng.uniform(0, 1, (2, 3))
    highs = lows + rng.uniform(1, 2, (2, 3))
    mesh = mesh_of(turned(trimesh.util.concatenate(list(map(box, lows, highs))), rng))
    shared = (highs.min(axis=0) - lows.max(axis=0)).prod()
    assert mesh.volume * mesh.radius**3 == pytest.approx((highs - lows).prod(axis=1).sum() - shared, rel=1e-3)


def test_a_crack_does_not_make_inner_faces_a_change():
    bodies = box([0, 0, 0], [100, 60, 10]) + box([10, 10, 4], [40, 30, 40])
    vertices, faces = np.vstack([bodies.vertices, bodies.triangles[0, 0] + 1e-4]), bodies.faces.copy()
    faces[0, 0] = len(bodies.vertices)
    result = compare(bodies, sc.Shape(vertices, faces))
    assert (result.verdict, result.deviation.a.signed) == ("same", False)


def test_a_cloud_drawn_from_overlapping_bodies_is_their_shape(rng):
    bodies = box([0, 0, 0], [100, 60, 10]) + box([10, 10, 4], [40, 30, 40])
    assert compare(bodies, turned(scan(bodies, rng), rng)).verdict == "same"


def test_closest_points_on_a_fine_cylinder_are_exact(rng):
    mesh = mesh_of(turned(trimesh.creation.cylinder(10, 8, sections=600), rng))
    points = rng.normal(size=(500, 3))
    squares, faces, _ = igl.point_mesh_squared_distance(points, mesh.vertices, mesh.faces)
    nearest = mesh.nearest(points)
    assert nearest.distances == pytest.approx(np.sqrt(squares), abs=1e-5)
    over_a_lid = np.abs(np.vecdot(nearest.directions, mesh.axes[:, 2])) > 1 - 1e-8
    assert mesh.normals[nearest.elements[over_a_lid]] == pytest.approx(
        mesh.normals[faces[over_a_lid]], abs=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_rim_of_a_thin_wall_is_no_border(seed):
    rng = np.random.default_rng(seed)
    sheet = sheets(rng)[0]
    whole, one_side = (
        ScanCloud(DistinctPoints(sc.Shape(scan(sheet, rng, facing=facing))), seed=0)
        for facing in (None, (1, 1, 1))
    )
    assert (whole.has_border, one_side.is_partial) == (False, True)
