import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import Manifold

import seint_core as sc
from benchmarks import alignment_cases as cases
from seint_core.deviation import probing
from seint_core.shapes.topology import is_closed
from seint_core.surfaces import Mesh
from tests.comparison.pairs import box, carried, compare, pit, shape_of
from tests.geometry import as_trimesh, posed


def distance_to_box(points, sides):
    beyond = np.abs(points) - np.divide(sides, 2)
    return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(axis=1).clip(None, 0)


def signed_distances(mesh, points):
    points = mesh.into_frame(points)
    nearest = mesh.nearest(points)
    return nearest.distances * mesh.signs(points, nearest) * mesh.radius


@settings(max_examples=12)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 0.3, 1]))
def test_the_sign_does_not_depend_on_how_the_triangles_face(seed, reversed_share):
    rng = np.random.default_rng(seed)
    sides = rng.uniform(0.2, 3, 3)
    shape = cases.unwelded(box(*sides))
    faces = np.where(rng.random((12, 1)) < reversed_share, shape.faces[:, ::-1], shape.faces)
    mesh = Mesh(sc.Shape(shape.vertices, faces), seed=0)
    points = rng.normal(size=(500, 3)) * sides / 2
    assert signed_distances(mesh, points) == pytest.approx(distance_to_box(points, sides))
    assert mesh.volume * mesh.radius**3 == pytest.approx(sides.prod())


def test_a_cavity_is_outside_and_an_inverted_body_beside_it_is_not():
    big, small = box(4, 4, 4), box(1, 1, 1)
    vertices = np.concatenate([big.vertices, small.vertices, small.vertices + [5, 0, 0]])
    mesh = Mesh(
        sc.Shape(vertices, np.concatenate([big.faces, *(small.faces[:, ::-1] + n for n in (8, 16))])), 0
    )
    found = signed_distances(mesh, np.array([[0.1, 0, 0], [1.5, 0, 0], [5.1, 0, 0]]))
    assert found == pytest.approx([0.4, -0.5, -0.4])
    assert mesh.volume * mesh.radius**3 == pytest.approx(64)


def test_the_side_is_right_off_the_edges_of_tiny_triangles(rng):
    # A far-off speck makes the wedge's triangles minute beside the size of the whole.
    wedge = trimesh.convex.convex_hull([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.3, 0.3, 0.2]])
    whole = wedge + as_trimesh(box(2000, 2000, 2000)).apply_translation([3000, 0, 0])
    mesh = Mesh(sc.Shape(whole.vertices, whole.faces), 0)
    points = rng.uniform(-0.5, 1.2, (2000, 3))
    heights = np.einsum("fi,nfi->nf", wedge.face_normals, points[:, None] - wedge.triangles[:, 0]).max(axis=1)
    found = signed_distances(mesh, points)
    clear = np.abs(heights) > 0.02
    assert np.array_equal(np.sign(found[clear]), np.sign(heights[clear]))
    assert (mesh.tree.first_met(mesh.into_frame(np.array([[0.3, 0.3, 0.1]])), np.eye(3)[2:]) >= 0).all()


def test_an_open_or_two_sided_sheet_has_no_sign():
    sheet = sc.Shape([[0, 0, 0], [3, 0, 0], [1, 2, 0]], [[0, 1, 2]])
    result = compare(sheet, sc.Shape(sheet.vertices, [[0, 1, 2], [2, 1, 0]]))
    assert (result.verdict, result.deviation.a.signed, result.deviation.b.signed) == ("same", False, False)
    assert [side.volume for side in result.statistics] == [None, None]


def test_the_hole_measures_what_geometry_says(drilled):
    (region,) = drilled.regions
    assert region.centre == pytest.approx((34, 8, 3), abs=0.1)
    assert region.radius == pytest.approx(np.hypot(1.5, 3), rel=0.05)
    assert (region.shape, region.peak) == ("b", pytest.approx(-3, abs=0.01))
    wall, lids = 2 * np.pi * 1.5 * 6, 2 * np.pi * 1.5**2
    assert region.area == pytest.approx(wall, rel=0.05)
    a, b = drilled.deviation.a, drilled.deviation.b
    assert a.values.max() == pytest.approx(1.5, abs=0.03)
    assert b.rms == pytest.approx(np.sqrt(wall * 3**2 / 3 / b.area), rel=0.05)
    assert a.rms == pytest.approx(np.sqrt(lids * 1.5**2 / 6 / a.area), rel=0.25)
    assert drilled.deviation.p95 < 1e-4
    assert abs(drilled.viewpoint(region)[2]) > 0.7


def test_the_percentile_is_by_area():
    result = compare(
        box(10, 10, 4), shape_of(Manifold.cube((10, 10, 4.5), center=True).translate((0, 0, 0.25)))
    )
    assert result.deviation.b.p95 == pytest.approx(result.deviation.max, rel=1e-3)
    assert result.deviation.b.shares.sum() == pytest.approx(1)


def test_separate_changes_are_separate_regions_worst_first(rng):
    body = Manifold.cube((80, 40, 20)) - Manifold.cube((20, 10, 5))
    result = compare(shape_of(body), posed(shape_of(body - pit((30, 20, 20), 1) + pit((60, 10, 20), 2)), rng))
    assert [region.peak for region in result.regions] == pytest.approx([2, -1], abs=0.05)
    assert np.array([r.centre[:2] for r in result.regions]) == pytest.approx(
        np.array([[60, 10], [30, 20]]), abs=0.3
    )


def test_thinning_far_probes_keeps_the_figures(monkeypatch):
    a, b = box(10, 6, 4), box(10, 6, 7)
    full = compare(a, b).deviation
    monkeypatch.setattr(probing, "_MANY", 0)
    thin = compare(a, b).deviation
    assert len(thin.b.values) < len(full.b.values)
    assert thin.b.shares.sum() == pytest.approx(1)
    assert (thin.max, thin.rms) == (pytest.approx(full.max), pytest.approx(full.rms, rel=0.02))


def test_statistics_agree_with_trimesh(drilled):
    for shape, found in zip((drilled.a, drilled.b), drilled.statistics, strict=True):
        mesh = as_trimesh(shape)
        assert (found.area, found.volume, *found.size) == pytest.approx(
            (mesh.area, mesh.volume, *mesh.extents)
        )
        assert (found.vertices, found.faces) == (len(mesh.vertices), len(mesh.faces))


def test_large_triangles_are_split_to_show_the_hole_and_no_more(drilled):
    shape, values = drilled.painted[0]
    assert is_closed(shape)
    assert shape.face_areas.sum() == pytest.approx(drilled.a.face_areas.sum())
    coloured = shape.vertices[shape.faces[(values[shape.faces] > 0.1).any(axis=1)]]
    assert np.linalg.norm(coloured[..., :2] - [34, 8], axis=2).max() < 2.5
    assert values.max() == pytest.approx(1.5, abs=0.03)


def test_one_moved_vertex_shows_on_the_lighter_copy_of_a_heavy_mesh(rng):
    a = cases.heavy_mesh(170)
    vertices = a.vertices.copy()
    top = vertices[:, 2].argmax()
    vertices[top, 2] += 0.3
    shape, values = compare(a, posed(sc.Shape(vertices, a.faces), rng)).painted[1]
    assert len(shape.faces) <= 40_000 < len(a.faces)
    assert values.max() == pytest.approx(0.3, abs=0.01)
    assert np.linalg.norm(shape.vertices[values.argmax()] - vertices[top]) < 2


@pytest.mark.parametrize("position", [0.3, 1, -1])
def test_a_section_of_a_box_is_its_rectangle_even_on_a_face(position, rng):
    section = compare(box(6, 4, 2), posed(box(6, 4, 2), rng)).section("z", position)
    for segments in section.a, section.b:
        assert np.linalg.norm(segments[:, 0] - segments[:, 1], axis=1).sum() == pytest.approx(20, rel=1e-3)


def test_a_section_can_miss_and_needs_a_real_plane(drilled):
    assert drilled.section("x", 500).a.shape == (0, 2, 2)
    for plane in ("w", 0), ("x", np.nan), ("x", "3"):
        with pytest.raises(sc.OptionError):
            drilled.section(*plane)


def test_the_aligned_shape_is_b_under_the_transform_and_still_faces_outward(rng):
    result = compare(sc.gallery.get("bracket"), cases.moved(sc.gallery.get("bracket"), rng, -2)[0])
    assert result.aligned.vertices == pytest.approx(carried(result.transform, result.b.vertices), abs=1e-9)
    assert np.sign(as_trimesh(result.aligned).volume) == np.sign(as_trimesh(result.b).volume)
    assert as_trimesh(result.painted[1].shape).volume > 0
