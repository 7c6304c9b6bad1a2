import itertools

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold

import seint_core as sc
from benchmarks import alignment_cases as cases
from seint_core.comparison import align, congruence, judge
from seint_core.shapes.gallery import modelling, parts
from seint_core.shapes.simplify import finer
from seint_core.shapes.units import quantity
from tests.comparison.pairs import box, compare, scan, shape_of, verdict
from tests.geometry import posed

get = sc.gallery.get


def bracket_with(segments, monkeypatch):
    def cylinder(radius, bottom, top, at=(0, 0)):
        return Manifold.cylinder(top - bottom, radius, radius, segments).translate((*at, bottom))

    monkeypatch.setattr(parts, "cylinder", cylinder)
    return sc.Shape(*parts.bracket())


def test_a_new_hole_is_different_though_the_distance_cannot_see_it(drilled):
    assert (drilled.verdict, drilled.doubtful, drilled.score.distinct) == ("different", False, False)
    assert drilled.sentence == "A and B differ in one place, by up to 3 (the tolerance is 0.04)."


@pytest.mark.parametrize("segments", [16, 200])
def test_other_triangles_are_the_same_and_hide_no_hole(segments, monkeypatch, rng):
    bracket, with_hole = get("bracket"), get("drilled bracket")
    other = bracket_with(segments, monkeypatch)
    assert verdict(bracket, other, rng) == "same"
    assert verdict(other, with_hole, rng) == "different"


def test_a_lone_gentle_crease_does_not_loosen_the_tolerance(monkeypatch):
    bracket = get("bracket")
    # The largest arc has radius 20 and 64 segments.
    assert compare(bracket, bracket_with(200, monkeypatch)).tolerance < 0.04 + 3 * 20 * (
        1 - np.cos(np.pi / 64)
    )


@pytest.mark.parametrize(
    ("fine", "coarse"),
    [
        (trimesh.creation.icosphere(3), trimesh.creation.icosphere(2)),
        (trimesh.creation.torus(3, 1, 64, 32), trimesh.creation.torus(3, 1, 24, 12)),
        (trimesh.creation.cylinder(10, 40, sections=128), trimesh.creation.cylinder(10, 40, sections=12)),
    ],
)
def test_a_coarse_export_of_a_curved_part_is_the_same(fine, coarse, rng):
    assert verdict(fine, sc.Shape(coarse.vertices, coarse.faces), rng) == "same"


def test_an_exact_copy_of_a_ball_at_another_size_is_no_coarse_export(rng):
    ball = trimesh.creation.icosphere(3)
    assert verdict(ball, sc.Shape(1.005 * ball.vertices, ball.faces), rng) == "scaled"


@pytest.mark.parametrize("stretch", [1.01, 1.03])
def test_a_stretched_ball_is_not_excused_as_its_own_mirror_image(stretch):
    ball = trimesh.creation.icosphere(2)
    assert sc.compare(ball, sc.Shape(ball.vertices * (stretch, 1, 1), ball.faces)).verdict == "different"


def test_an_octagon_is_not_a_coarse_cylinder(rng):
    assert verdict(*(shape_of(Manifold.cylinder(40, 10, 10, n)) for n in (8, 64)), rng) == "different"


@pytest.mark.parametrize("name", ["bracket", "runner"])
def test_no_small_edit_is_the_same(name, rng):
    assert {verdict(get(name), edited, rng) for _, edited in cases.small_edits(get(name), rng)} == {
        "different"
    }


def test_a_pinhole_between_the_probes_is_found(rng):
    plate = modelling.box((0, 0, 0), (100, 60, 5))
    vertices, faces = modelling.mesh(plate - modelling.cylinder(0.15, 4.9, 6, (33, 21)))
    outside = np.linalg.norm(vertices[faces][..., :2] - [33, 21], axis=2).max(axis=1) > 0.2
    result = compare(shape_of(plate), posed(sc.Shape(vertices, faces[outside]), rng))
    assert result.verdict == "different"
    assert 0.1 < result.deviation.max <= 0.15


@pytest.mark.parametrize(("name", "expected"), [("helix", "mirrored"), ("mug", "same"), ("torus", "same")])
def test_only_a_handed_part_has_a_mirror_image(name, expected, rng):
    assert verdict(get(name), get(name), rng, -1) == expected


@pytest.mark.parametrize(("name", "expected"), [("cat", "mirrored"), ("heart", "same")])
def test_turning_an_outline_over_is_mirroring(name, expected):
    result = compare(get(name), get(name).vertices * [-1, 1])
    assert result.verdict == expected
    assert result.transform[2].tolist() == pytest.approx([0, 0, 1, 0])


@pytest.mark.parametrize(
    ("scale", "words"),
    [
        (25.4, "25.4 times the size of A, as if A were in inches and B in millimetres"),
        (0.1, "1/10 of the size of A, as if A were in millimetres and B in centimetres"),
        (1000, "1,000 times the size of A, as if A were in metres and B in millimetres"),
        (3, "3 times the size of A."),
    ],
)
def test_familiar_ratios_are_named(scale, words):
    assert words in compare(get("cat"), get("cat").vertices * scale).sentence


def test_declared_units_are_honoured():
    points = get("cat").vertices
    a = sc.Shape(points, units="millimeter")
    converted = compare(a, sc.Shape(points / 25.4, units="inch"))
    assert (converted.verdict, converted.scale, converted.unit) == ("same", 1, "mm")
    assert converted.aligned.vertices == pytest.approx(points)
    relabelled = compare(a, sc.Shape(points, units="inch"))
    assert (relabelled.verdict, relabelled.scale) == ("scaled", pytest.approx(25.4))


@pytest.mark.parametrize(("size", "offset"), [(1e-20, 0), (1e20, 0), (1, 5e6)])
def test_size_and_place_do_not_matter(size, offset):
    a, b = (sc.Shape(s.vertices * size + offset, s.faces) for s in (box(4, 2, 1), box(4.1, 2, 1)))
    result = compare(a, b)
    assert result.verdict == "different"
    assert 0.049 < result.deviation.max / size < 0.101


def test_a_noisy_scan_is_the_same_and_hides_no_hole(rng):
    plain, holed = get("bracket"), get("drilled bracket")
    same = compare(plain, posed(scan(plain, 10_000, rng, 0.05), rng))
    assert same.verdict == "same"
    assert 4 * 0.05 < same.tolerance < 9 * 0.05
    assert "between the points" in same.sentence
    assert verdict(plain, scan(holed, 10_000, rng, 0.05), rng) == "different"
    assert verdict(holed, scan(plain, 10_000, rng, 0.05), rng) == "different"


def test_the_gaps_of_a_clean_scan_are_no_deviation(rng):
    assert compare(get("chair"), scan(get("chair"), 3000, rng), tolerance=0.001).verdict == "same"


@pytest.mark.parametrize(
    ("name", "count", "seed"), [("bracket", 2048, 5), ("bracket", 500, 3), ("mug", 500, 0)]
)
def test_sparse_scans_of_thin_walls_are_the_same(name, count, seed):
    rng = np.random.default_rng(seed)
    assert verdict(scan(get(name), count, rng), scan(get(name), count, rng), rng) == "same"


def test_two_samples_of_a_surface_are_the_same_but_displaced_points_are_not(rng):
    first = scan(get("bracket"), 2048, rng)
    assert verdict(first, scan(get("bracket"), 2048, rng), rng) == "same"
    assert verdict(first, scan(get("mug"), 2048, rng), rng) == "different"
    assert verdict(first, sc.Shape(first.vertices * [1.03, 1, 1]), rng) == "different"
    nudged = first.vertices.copy()
    nudged[5] += 0.3
    assert verdict(first, sc.Shape(nudged), rng) == "different"


def test_points_that_fill_a_space_each_count(rng):
    atoms = rng.uniform(size=(600, 3))
    assert verdict(atoms, sc.Shape(atoms[1:]), rng) == "different"
    assert verdict(atoms, sc.Shape(rng.uniform(size=(600, 3))), rng) == "different"


def test_points_without_weight_are_left_out(rng):
    points = rng.normal(size=(20, 3))
    assert compare(points[1:], sc.Shape(points, weights=np.arange(20) > 0)).verdict == "same"


def test_a_new_tolerance_needs_no_new_alignment(drilled):
    alignment = align(drilled.a, drilled.b)
    assert [judge(drilled.score, alignment, t).verdict for t in (2.9, 3.1, None)] == [
        "different",
        "same",
        "different",
    ]


def test_a_loose_tolerance_forgives_a_slight_scale():
    points = get("cat").vertices
    assert [compare(points, points * 1.01, tolerance=t).verdict for t in (None, 2)] == ["scaled", "same"]


@pytest.mark.parametrize("tolerance", [0, -1, np.nan, np.inf, "1", True])
def test_a_bad_tolerance_is_refused(tolerance):
    with pytest.raises(sc.OptionError, match="tolerance"):
        compare(get("cat"), get("cat"), tolerance=tolerance)


@pytest.mark.parametrize("dimensions", [(2, 3), (5, 5)])
def test_shapes_that_cannot_be_aligned_still_get_the_distance(dimensions, rng):
    a, b = (rng.normal(size=(30, p)) for p in dimensions)
    result = compare(a, b)
    assert result.distance == pytest.approx(sc.distance(a, b))
    assert (result.transform, result.deviation, result.painted, result.verdict) == (
        None,
        None,
        None,
        "different",
    )
    with pytest.raises(sc.SeintError, match="not aligned"):
        result.section("x", 0)


@pytest.mark.parametrize(
    ("value", "text"), [(0.04041, "0.0404"), (999.7, "1,000"), (20723.4, "20,723"), (-2.9999, "-3"), (0, "0")]
)
def test_quantities_read_plainly(value, text):
    assert quantity(value) == text


@pytest.mark.parametrize("names", [("cat", "fish"), ("heart", "circle")])
def test_a_misfit_does_not_pass_for_noise(names):
    result = compare(*map(get, names))
    assert result.verdict == "different"
    assert result.tolerance < 2


def test_noise_wider_than_the_spacing_is_still_noise(rng):
    assert verdict(box(3, 2, 1), scan(box(3, 2, 1), 100_000, rng, 0.02), rng) == "same"


@pytest.mark.parametrize("count", [60, 20_000])
@pytest.mark.parametrize(
    ("stretch", "verdict"),
    [
        ([1] * 6, "same"),
        ([-1] + [1] * 5, "mirrored"),
        ([25.4] * 6, "scaled"),
        ([1.02] + [1] * 5, "different"),
    ],
)
def test_a_copy_in_many_dimensions_is_recognised(rng, count, stretch, verdict):
    points = rng.normal(size=(count, 6))
    copy = rng.permutation(posed(sc.Shape(points * stretch), rng).vertices).astype("float32")
    result = compare(points, copy)
    assert (result.verdict, result.mirrored) == (verdict, verdict == "mirrored")
    assert result.scale == pytest.approx(25.4 if verdict == "scaled" else 1)


def test_a_symmetric_copy_in_many_dimensions_is_recognised_in_any_order(rng):
    cube = np.array(list(itertools.product([-1.0, 1], repeat=7)))
    angles = np.arange(12) * np.pi / 6
    # A torus knot is handed.
    knot = np.column_stack([wave(turns * angles) for turns in (1, 2) for wave in (np.cos, np.sin)])
    for points, mirrored in (cube, "same"), (np.eye(9), "same"), (knot, "mirrored"):
        copy = rng.permutation(posed(sc.Shape(points), rng).vertices).astype("float32")
        assert compare(points, copy).verdict == "same"
        assert compare(points, copy * np.r_[-1, np.ones(len(copy.T) - 1)]).verdict == mirrored


def test_what_is_not_shown_to_differ_is_undecided(rng, monkeypatch):
    solid = box(3, 2, 1)
    a, b = (sc.Shape(np.pad(s.vertices, [(0, 0), (0, 1)]), s.faces) for s in (solid, finer(solid, 100)))
    assert sc.compare(a, b).verdict == "undecided"
    monkeypatch.setattr(congruence, "_MOST_SECONDS", 0)
    points = rng.normal(size=(30, 5))
    assert "nothing shows that they differ" in compare(points, points[::-1]).sentence


def test_the_same_vertices_joined_otherwise_are_no_copy(rng):
    vertices, faces = rng.normal(size=(30, 4)), np.arange(30).reshape(-1, 3)
    mesh = sc.Shape(vertices, faces)
    assert sc.compare(mesh, sc.Shape(vertices[::-1], 29 - faces[::-1, [1, 2, 0]])).verdict == "same"
    assert sc.compare(mesh, sc.Shape(vertices, rng.permutation(30).reshape(-1, 3))).verdict == "different"


def test_a_tolerance_holds_in_many_dimensions(rng):
    points = rng.normal(size=(50, 5))
    shaken = rng.permutation(points + 0.005 * rng.normal(size=points.shape))
    assert [compare(points, shaken, tolerance=t).verdict for t in (None, 0.05)] == ["different", "same"]


def test_too_few_points_to_fill_their_dimensions_have_no_mirror_image(rng):
    points = rng.normal(size=(4, 9))
    assert compare(points, points * ([-1] + [1] * 8)).verdict == "same"


def test_any_two_gallery_outlines_get_a_verdict(rng):
    for a, b in itertools.product(sc.gallery.OUTLINES, repeat=2):
        verdict = compare(sc.gallery.get(a), posed(sc.gallery.get(b), rng)).verdict
        assert verdict == ("same" if a == b else "different"), (a, b)


def test_a_file_whose_numbers_belie_its_unit_is_named():
    a, b = (sc.Shape(get("cat").vertices, units=unit) for unit in ("millimeter", "meter"))
    assert "B declares metres, but its numbers look like millimetres" in compare(a, b).sentence
    assert "A declares metres, but its numbers look like millimetres" in compare(b, a).sentence
