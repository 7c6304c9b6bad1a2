import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import Manifold

import seint_core as sc
from benchmarks import alignment_cases as cases
from seint_core.comparison import align
from tests.comparison.pairs import carried, compare, pit, scan, shape_of, verdict
from tests.geometry import posed

seeds = st.integers(0, 2**32 - 1)


@settings(max_examples=8)
@given(seeds, st.sampled_from([1, -1, 25.4, -0.001, 1.01]))
def test_the_transform_undoes_any_similarity(seed, scale):
    bracket = sc.gallery.get("bracket")
    b, motion = cases.moved(bracket, np.random.default_rng(seed), scale)
    result = compare(bracket, b)
    assert carried(result.transform @ motion, bracket.vertices) == pytest.approx(bracket.vertices, abs=1e-3)
    assert (result.mirrored, result.scale) == (scale < 0, pytest.approx(abs(scale), rel=1e-5))
    assert result.verdict == ("mirrored" if scale < 0 else "same" if scale == 1 else "scaled")


@given(seeds, st.integers(2, 60), st.integers(2, 3))
def test_any_few_points_match_their_shuffled_copy(seed, count, dimension):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(count, dimension))
    result = compare(points, posed(sc.Shape(rng.permutation(points)), rng))
    assert result.verdict == "same"
    gaps = np.linalg.norm(result.aligned.vertices[:, None] - points, axis=2)
    assert gaps.min(axis=0).max() < 1e-5


@pytest.mark.parametrize("condition", cases.CONDITIONS)
@pytest.mark.parametrize("name", ["runner", "helix"])
def test_the_pose_is_found_in_a_damaged_copy(name, condition, rng):
    pair = cases.pair(sc.gallery.get(name), condition, rng)
    result = compare(pair.a, pair.b)
    assert cases.is_aligned(pair, result.transform)
    assert not result.doubtful


def test_the_check_of_a_pose_sees_a_misplaced_keyway(rng):
    pair = cases.pair(sc.gallery.get("gear"), "a copy", rng)
    one_tooth = np.eye(4)
    one_tooth[:2, :2] = [[np.cos(t := np.pi / 9), -np.sin(t)], [np.sin(t), np.cos(t)]]
    assert cases.is_aligned(pair, np.linalg.inv(pair.motion))
    assert not cases.is_aligned(pair, one_tooth @ np.linalg.inv(pair.motion))


SYMMETRIC = {
    "rod": lambda n: Manifold.cylinder(60, 20, 20, n) - pit((20, 0, 13)),
    "ball": lambda n: Manifold.sphere(30, n) - pit((30, 0, 0), 1.5) - pit((18, 24, 0), 2),
    "cube": lambda n: (Manifold.cube((50, 50, 50)) - pit((50, 11, 30))).refine(n // 32),
    "plain ball": lambda n: Manifold.sphere(30, n),
}


@pytest.mark.parametrize("segments", [48, 64])
@pytest.mark.parametrize("name", SYMMETRIC)
def test_a_small_pit_or_a_facet_fixes_the_pose_of_a_symmetric_part(name, segments, rng):
    assert verdict(shape_of(SYMMETRIC[name](48)), shape_of(SYMMETRIC[name](segments)), rng) == "same"


def test_a_part_that_is_already_in_place_stays_there():
    plate = Manifold.cube((60, 60, 5))
    result = compare(shape_of(plate), shape_of(plate - pit((10, 20, 5))))
    assert result.transform == pytest.approx(np.eye(4), abs=1e-3)


def test_unrelated_shapes_are_doubtful_and_not_called_mirrored():
    result = compare(sc.gallery.get("runner"), sc.gallery.get("torus"))
    assert (result.verdict, result.doubtful, result.mirrored) == ("different", True, False)
    assert "doubtful" in result.sentence


def test_the_same_seed_gives_the_same_answer(rng):
    runner = sc.gallery.get("runner")
    cloud = posed(scan(runner, 2000, rng, 0.1), rng)
    assert compare(runner, cloud, seed=3).to_dict() == compare(runner, cloud, seed=3).to_dict()


def test_progress_rises_to_one():
    steps = []
    align(sc.gallery.get("cat"), sc.gallery.get("fish"), progress=lambda *step: steps.append(step))
    fractions = [fraction for fraction, _ in steps]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
