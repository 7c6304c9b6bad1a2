"""Scans that saw only a part of a shape."""

import io

import numpy as np
import pytest
import trimesh
from scipy.spatial import Delaunay

import seint_core as sc
from benchmarks import alignment_cases
from benchmarks.comparison_cases import scan, turned, with_bump
from benchmarks.comparison_data import pose_error
from seint_core.cli import main
from seint_core.comparison import deviation_ply
from seint_core.plots.alignment import deviation_views
from tests.comparison.pairs import compare
from tests.geometry import as_trimesh

RING = as_trimesh(alignment_cases.heavy_mesh(120))
RING.fix_normals()
UP = np.array([0, 0, 1])


def view(rng, facing=UP, mesh=RING):
    return scan(mesh, rng, 24_000, 0.03, facing)


@pytest.fixture(scope="module")
def from_above():
    rng = np.random.default_rng(0)
    return compare(RING, turned(view(rng), rng))


def test_a_view_is_partial_and_covers_the_area_that_faces_it(from_above):
    facing = RING.area_faces[RING.face_normals @ UP > 0.3].sum() / RING.area
    assert (from_above.verdict, from_above.regions, from_above.scans) == ("partial", (), (False, True))
    assert from_above.coverage.a == pytest.approx(facing, abs=0.06)
    assert from_above.coverage.b == 1
    assert from_above.deviation.rms == pytest.approx(0.03, rel=0.15)
    assert from_above.sentence.startswith("B agrees with A to within 0.2")
    assert "of A that it covers. B is taken as a scan" in from_above.sentence


def test_unseen_surface_has_no_deviation_and_is_drawn_apart(from_above):
    shape, values = from_above.painted[0]
    normals = as_trimesh(shape).vertex_normals
    assert np.isnan(values[normals @ UP < -0.6]).mean() > 0.99
    assert np.isfinite(values[normals @ UP > 0.6]).mean() > 0.99
    assert [len(figure.data) for figure in deviation_views(from_above)] == [2, 1]


def test_what_a_shape_that_is_no_scan_lacks_is_a_change(rng):
    upper = RING.submesh([RING.face_normals @ UP > 0.3], append=True)
    assert compare(RING, upper).verdict == "different"
    assert compare(RING, upper, scans="b").verdict == "partial"
    assert compare(RING, view(rng), scans="none").verdict == "different"


@pytest.mark.parametrize("against_a_view", [False, True])
def test_a_bump_on_a_view_is_the_only_region(against_a_view, rng):
    points = view(rng)
    spot = points[points[:, 2].argmax()]
    result = compare(view(rng) if against_a_view else RING, turned(with_bump(points, spot, UP, 2, 6), rng))
    assert (result.verdict, result.region_count) == ("different", 1)
    assert result.regions[0].position[:2] == pytest.approx(spot[:2], abs=1)
    assert abs(result.regions[0].peak) == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize(("factor", "verdict"), [([-1, 1, 1], "mirrored"), (25.4, "scaled")])
def test_a_view_of_the_wrong_hand_or_size_keeps_its_coverage(factor, verdict, rng):
    result = compare(RING, turned(view(rng) * factor, rng))
    assert (result.verdict, result.scale) == (verdict, pytest.approx(np.max(factor), rel=1e-3))
    assert result.coverage.a < 0.5


def test_views_that_share_a_quarter_are_aligned():
    found = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        a, b = view(rng), view(rng, [np.cos(seed), np.sin(seed), 0])
        motion = trimesh.transformations.random_rotation_matrix(rng.random(3))
        result = compare(a, trimesh.transform_points(b, motion))
        is_aligned = pose_error(b, result.transform @ motion, np.eye(4)) < 0.02
        assert is_aligned or result.doubtful
        found.append(is_aligned and result.verdict == "partial")
    assert sum(found) >= 3


@pytest.mark.parametrize("bend", [0, 0.005])
def test_a_featureless_overlap_proves_nothing(bend, rng):
    def patch(sides):
        flat = rng.uniform(-1, 1, (8000, 2)) * sides
        return np.column_stack([flat, bend * flat[:, 0] ** 2 + rng.normal(0, 0.03, len(flat))])

    result = compare(patch([40, 30]), turned(patch([25, 50]), rng))
    assert (result.verdict, result.doubtful) == ("different", True)


def test_a_range_image_with_stepped_depths_is_a_scan(rng):
    def range_image(start):
        x, y = np.mgrid[start : start + 60 : 0.5, 0:50:0.5].reshape(2, -1)
        depth = 6 * np.sin(x / 9 + y**2 / 900) * np.cos(y / 7) + rng.normal(0, 0.05, len(x))
        return sc.Shape(np.column_stack([x, y, depth.round(1)]), Delaunay(np.column_stack([x, y])).simplices)

    result = compare(range_image(0), range_image(20.2))
    assert (result.verdict, result.scans) == ("partial", (True, True))
    assert result.coverage.a == pytest.approx(2 / 3, abs=0.06)


def test_a_gap_within_a_view_is_listed_with_its_size(rng):
    points = view(rng)
    spot = points[points[:, 2].argmax()]
    (patch,) = compare(RING, points[np.linalg.norm(points - spot, axis=1) > 6]).unseen_patches[:1]
    assert (patch.shape, patch.size) == ("a", pytest.approx(12, abs=2))
    assert patch.centre == pytest.approx(spot, abs=1.5)


def test_the_deviation_file_has_every_point_and_marks_the_strays(rng):
    points = np.vstack([view(rng), np.zeros((500, 3)), [[0, 0, 90]]])
    result = compare(RING, points)
    rows = trimesh.load(io.BytesIO(deviation_ply(result)), "ply").metadata["_ply_raw"]["vertex"]["data"]
    assert np.column_stack([rows[axis] for axis in "xyz"]) == pytest.approx(points, abs=0.05)
    assert rows["stray"][-501:].all()
    assert rows["stray"].sum() == len(result.strays[1]) < 510


def test_check_passes_a_partial_scan_only_with_enough_coverage(tmp_path, monkeypatch, capsys, rng):
    monkeypatch.chdir(tmp_path)
    RING.export("ring.stl")
    np.save("view.npy", view(rng))
    command = ["compare", "ring.stl", "view.npy", "--samples", "64"]
    flags = ["--check"], ["--check", "--coverage", "0.3"], ["--check", "--coverage", "0.6"]
    assert [main(command + more) for more in flags] == [1, 0, 1]
    assert "% of A, 100 % of B" in capsys.readouterr().out
    assert [main([*command, *more]) for more in (["--coverage", "0.3"], ["--check", "--coverage", "40"])] == [
        2,
        2,
    ]
