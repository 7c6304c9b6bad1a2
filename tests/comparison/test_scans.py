import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import seint_core as sc
from benchmarks import alignment_cases as cases
from tests.comparison.pairs import box, compare, scan, verdict

get = sc.gallery.get
BLOCK = box(60, 40, 20)


def plus(cloud, points):
    return sc.Shape(np.vstack([cloud.vertices, points]))


@pytest.mark.parametrize("height", [18, 1e9])
def test_a_stray_point_is_set_aside_counted_and_said(height, rng):
    result = compare(BLOCK, plus(scan(BLOCK, 4000, rng, 0.02), [[0, 0, height]]))
    assert result.verdict == "same"
    assert result.sentence.endswith(" One stray point of B was set aside.")
    assert result.to_dict()["stray_counts"] == {"a": 0, "b": 1}
    assert result.strays[1][0] == pytest.approx([0, 0, height], abs=height / 100)
    assert np.abs(result.section("x", 0).b).max() < 21
    assert (result.statistics[1].vertices, len(result.aligned.vertices)) == (4001, 4001)


def test_many_strays_bear_on_neither_pose_nor_size(rng):
    a, b = (plus(scan(BLOCK, 3000, rng), rng.normal(500, 2000, (count, 3))) for count in (200, 30))
    result = compare(a, cases.moved(b, rng, 25.4)[0])
    assert (result.verdict, result.scale) == ("scaled", pytest.approx(25.4, rel=0.005))
    assert result.sentence.endswith("200 of A and 30 of B.")


def test_strays_near_the_surface_go_with_the_rest_but_a_feature_stays(rng):
    assert verdict(BLOCK, cases.with_strays(scan(BLOCK, 4000, rng, 0.02), rng, 60), rng) == "same"
    for _, edited in cases.scanned_edits(BLOCK, rng):
        assert verdict(BLOCK, cases.with_strays(edited, rng), rng) == "different"


def test_one_point_that_may_have_hit_a_small_feature_is_a_change(rng):
    result = compare(BLOCK, plus(scan(BLOCK, 4000, rng), [[0, 0, 11], [0, 0, 90]]))
    assert (result.verdict, result.region_count, len(result.strays[1])) == ("different", 1, 1)


def test_a_thinly_sampled_wire_is_no_row_of_strays(rng):
    wire = np.outer(np.arange(2, 12) * 9, [0, 0, 1]) + 0.02 * rng.normal(size=(10, 3))
    result = compare(BLOCK, plus(scan(BLOCK, 4000, rng), wire))
    assert (result.verdict, len(result.strays[1])) == ("different", 0)


def test_a_lone_point_on_the_other_shape_is_no_stray(rng):
    speck = box(0.2, 0.2, 0.2)
    vertices = np.vstack([BLOCK.vertices, speck.vertices + [0, 0, 30]])
    both = sc.Shape(vertices, np.vstack([BLOCK.faces, speck.faces + len(BLOCK.vertices)]))
    result = compare(both, plus(scan(BLOCK, 4000, rng), [[0, 0, 30.1]]))
    assert (result.verdict, len(result.strays[1])) == ("same", 0)


@pytest.mark.parametrize("shift", [15, 1e4])
def test_a_moved_landmark_is_no_stray(shift, rng):
    landmarks = scan(BLOCK, 1000, rng).vertices
    moved = landmarks.copy()
    moved[moved[:, 2].argmax(), 2] += shift
    assert verdict(landmarks, sc.Shape(moved), rng) == "different"


def test_sparse_scans_of_a_chunky_part_are_the_same():
    rng = np.random.default_rng(0)
    assert verdict(scan(get("gear"), 500, rng), scan(get("gear"), 500, rng), rng) == "same"


def test_two_conformers_of_a_long_molecule_are_different(rng):
    def chain(torsions):
        """Carbons 1.54 apart, at the tetrahedral angle."""
        frame, atoms = np.eye(3), [np.zeros(3)]
        for torsion in torsions:
            frame = frame @ Rotation.from_euler("XZ", [torsion, 70.5], degrees=True).as_matrix()
            atoms.append(atoms[-1] + 1.54 * frame[:, 0])
        return sc.Shape(np.array(atoms))

    torsions = rng.choice([60.0, 180, 180, 300], 300)
    a = chain(torsions)
    assert verdict(a, a, rng) == "same"
    assert verdict(a, chain(torsions + 20 * (np.arange(300) == 280)), rng) == "different"
    assert verdict(a, chain(torsions[:-1]), rng) == "different"


@pytest.mark.parametrize(("cell", "jitter"), [((1, 1, 1.3), 0), ((1, 1.2, 2.2), 0), ((1, 2.2, 2.3), 0.03)])
def test_a_crystal_with_an_atom_more_or_less_is_different(cell, jitter, rng):
    atoms = np.indices((8, 7, 9)).reshape(3, -1).T * cell + rng.normal(0, jitter, (504, 3))
    for other in np.delete(atoms, 220, axis=0), np.vstack([atoms, [-2, -2, -2]]):
        assert verdict(atoms, sc.Shape(other), rng) == "different"


def test_a_surface_sampled_on_a_grid_is_no_crystal(rng):
    def shell(step):
        grid = np.indices([side // step + 1 for side in (60, 40, 20)]).reshape(3, -1).T * step
        return sc.Shape(grid[((grid == 0) | (grid == (60, 40, 20))).any(axis=1)])

    assert verdict(shell(2), shell(4), rng) == "same"
