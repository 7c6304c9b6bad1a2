"""What the user says of the pose, the scans and the tolerance."""

import json

import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

import seint_core as sc
from benchmarks.alignment_cases import moved
from seint_core.cli import main
from tests.comparison.pairs import box, carried, compare, shape_of
from tests.geometry import as_trimesh

BODY = Manifold.cube((80, 40, 20)) - Manifold.cube((20, 10, 5))
PART = shape_of(BODY)


def test_as_they_lie_a_shift_is_a_change_until_it_is_polished():
    shifted = shape_of(BODY.translate((0.5, 0, 0)))
    kept = compare(PART, shifted, pose="keep")
    assert (kept.verdict, kept.deviation.max) == ("different", pytest.approx(0.5))
    assert np.array_equal(kept.transform, np.eye(4))
    polished = compare(PART, shifted, pose="keep", refine=True)
    assert (polished.verdict, polished.transform[0, 3]) == ("same", pytest.approx(-0.5, abs=1e-3))


def test_as_they_lie_declared_units_are_still_converted():
    a, b = (
        sc.Shape(PART.vertices / size, PART.faces, units=unit)
        for size, unit in ((1, "millimeter"), (25.4, "inch"))
    )
    assert compare(a, b, pose="keep").verdict == "same"


@pytest.mark.parametrize(("scale", "verdict"), [(1, "same"), (-1, "mirrored"), (3, "scaled")])
def test_a_given_matrix_is_used_as_it_is(scale, verdict, rng):
    b, motion = moved(PART, rng, scale)
    result = compare(PART, b, pose=np.linalg.inv(motion))
    assert result.verdict == verdict
    assert np.array_equal(result.transform, np.linalg.inv(motion))


def test_refining_polishes_a_rough_matrix(rng):
    b, motion = moved(PART, rng)
    nudge = np.eye(4)
    nudge[:3, :3], nudge[:3, 3] = Rotation.from_euler("xyz", [4, -3, 5], degrees=True).as_matrix(), [2, -1, 1]
    result = compare(PART, b, pose=nudge @ np.linalg.inv(motion), refine=True)
    assert carried(result.transform @ motion, PART.vertices) == pytest.approx(PART.vertices, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pose": "left"}, "'auto', 'keep'"),
        ({"pose": np.eye(3)}, r"shape \(3, 3\)"),
        ({"pose": np.full((4, 4), np.nan)}, "finite"),
        ({"pose": np.diag([1, 2, 1, 1])}, "stretches"),
        ({"pose": np.eye(4) + np.eye(4, k=-3)}, "transpose"),
        ({"refine": "yes"}, "True or False"),
        ({"scans": "c"}, "scans"),
    ],
)
def test_a_bad_choice_is_refused(options, words):
    with pytest.raises(sc.OptionError, match=words):
        compare(PART, PART, **options)


@pytest.mark.parametrize("tolerance", [0.125, 1.05, 0.00001, 2])
def test_a_tolerance_is_quoted_as_typed(tolerance):
    typed = f"{tolerance:f}".rstrip("0").rstrip(".")
    assert compare(PART, PART, tolerance=tolerance).sentence.endswith(f"to within {typed}.")


def test_a_given_tolerance_holds_on_coarse_facets_too():
    coarse, fine = (shape_of(Manifold.cylinder(40, 10, 10, sides)) for sides in (16, 64))
    sag = 10 * (1 - np.cos(np.pi / 16))
    verdicts = [compare(coarse, fine, pose="keep", tolerance=t).verdict for t in (None, 0.9 * sag, 1.1 * sag)]
    assert verdicts == ["same", "different", "same"]


def test_a_revision_keeps_most_of_its_surface_in_place(rng):
    slotted = BODY - Manifold.cube((6, 20, 20)).translate((40, 10, 0))
    b, motion = moved(shape_of(slotted - Manifold.cube((1, 40, 20)).translate((79, 0, 0))), rng)
    assert compare(shape_of(slotted), b).transform @ motion == pytest.approx(np.eye(4), abs=1e-3)


@pytest.mark.parametrize("text", ["{}", "\ufeff# From B to A\r\n{}\r\n\r\n"])
@pytest.mark.parametrize("separator", [" ", ",", "\t", ";"])
def test_the_command_reads_a_pose(text, separator, tmp_path, monkeypatch, capsys, rng):
    monkeypatch.chdir(tmp_path)
    b, motion = moved(box(3, 2, 1), rng)
    as_trimesh(box(3, 2, 1)).export("a.stl")
    as_trimesh(b).export("b.stl")
    pose = np.linalg.inv(motion).round(12)
    rows = "\n".join(separator.join(map(str, row)) for row in pose)
    (tmp_path / "pose.txt").write_text(text.format(rows), encoding="utf-8")
    assert (
        main(["compare", "a.stl", "b.stl", "--samples", "64", "--pose", "pose.txt", "--json", "--check"]) == 0
    )
    assert np.array_equal(json.loads(capsys.readouterr().out)["transform"], pose)


@pytest.mark.parametrize("text", ["", "1 0 0\n0 1 0\n0 0 1\n", "1 0 0 0\n0 1 0 0\n0 0 1 0\n", "keep"])
def test_the_command_refuses_a_file_that_is_no_pose(text, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    as_trimesh(PART).export("a.stl")
    (tmp_path / "pose.txt").write_text(text, encoding="utf-8")
    assert main(["compare", "a.stl", "a.stl", "--pose", "pose.txt"]) == 2
    assert "four rows of four numbers" in capsys.readouterr().err
