import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seint_core as sc
from seint_core.collection import matrix, slices
from tests.geometry import posed, rotation
from tests.literal import literal_distance


def pair_by_pair(shapes, **options):
    return np.array([[sc.distance(a, b, **options) for b in shapes] for a in shapes])


@given(
    seed=st.integers(0, 10**6),
    counts=st.lists(st.sampled_from([7, 12, 12, 30, 30]), min_size=1, max_size=9),
    power=st.sampled_from([0.5, 1, 2]),
    reduce=st.sampled_from(["max", "mean"]),
    size=st.sampled_from(["keep", "ignore"]),
    atoms=st.sampled_from([1, 5, 12]),
)
def test_every_entry_is_the_distance(backend, seed, counts, atoms, **options):
    rng = np.random.default_rng(seed)
    shapes = [
        sc.Shape(
            rng.normal(size=(n, rng.integers(1, 5))), weights=rng.random(n) if rng.random() < 0.2 else None
        )
        for n in counts
    ]
    options |= {"references": sc.References.random(5, atoms), "backend": backend}
    found = sc.distance_matrix(shapes, **options)
    assert found == pytest.approx(pair_by_pair(shapes, **options), rel=1e-4, abs=2e-6)
    assert (found == found.T).all() and not found.diagonal().any()


def test_it_agrees_with_the_literal_formula(rng):
    clouds, references = rng.normal(size=(4, 20, 3)), sc.References.random(3, 4)
    found = sc.distance_matrix(clouds, references=references, dtype="float64")
    expected = literal_distance(
        clouds[1], np.ones(20), clouds[3], np.ones(20), references.support, 1, "max", "keep"
    )
    assert found[1, 3] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("reduce", ["max", "mean"])
def test_twins_and_near_twins_keep_their_digits(backend, rng, reduce):
    shapes = []
    for count in 200, 200, 200, 100:
        cloud = rng.normal(size=(count, 3)) * rng.uniform(0.2, 2, 3)
        shapes += [cloud, cloud, cloud @ rotation(rng), np.repeat(cloud, 2, axis=0)]
        shapes += [cloud + rng.normal(size=cloud.shape) * noise for noise in (1e-4, 1e-2)]
    found = sc.distance_matrix(shapes, reduce=reduce, size="ignore", backend=backend)
    assert found[:4, :4].max() < 1e-6
    assert found == pytest.approx(pair_by_pair(shapes, reduce=reduce, size="ignore"), rel=1e-4, abs=3e-7)


@pytest.mark.parametrize("reduce", ["max", "mean"])
def test_clouds_that_each_have_their_own_grid(backend, rng, monkeypatch, reduce):
    shapes = [rng.normal(size=(n, 3)) * rng.uniform(0.2, 2, 3) for n in rng.integers(3, 400, 12)]
    shapes += [shapes[0], np.repeat(shapes[1], 2, axis=0), shapes[2][1:], shapes[3] * 1e-20, shapes[4] * 1e20]
    shapes += [sc.Shape(cloud, weights=rng.random(len(cloud)) ** 8) for cloud in shapes[:5]]
    options = {"reduce": reduce, "references": sc.References.spheres(8)}
    monkeypatch.setattr(slices, "saves_time", lambda *_: True)
    monkeypatch.setattr(slices, "_NUMBERS_AT_ONCE", 2**17)
    found = sc.distance_matrix(shapes, backend=backend, **options)
    assert found == pytest.approx(pair_by_pair(shapes, **options), rel=6e-5, abs=3e-7)
    assert (found == found.T).all() and not found.diagonal().any()


def test_slices_spare_most_merges(rng, monkeypatch):
    merged, merge = [], matrix._merged
    monkeypatch.setattr(matrix, "_merged", lambda *pair: merged.append(pair) or merge(*pair))
    shapes = [rng.normal(size=(200 + n, 3)) * rng.uniform(0.2, 2, 3) for n in range(60)]
    steps = []
    sc.compare_all(shapes, pair_progress=lambda *step: steps.append(step))
    assert len(merged) < 1770 / 2
    assert steps == sorted(steps) and steps[-1] == (1770, 1770)


def test_sizes_far_apart_do_not_drown_the_small_ones(rng):
    shapes = [rng.normal(size=(30, 3)) * size for size in (1e-30, 1e-30, 1, 1, 1.0001, 1e25, 1e25)]
    assert sc.distance_matrix(shapes) == pytest.approx(pair_by_pair(shapes), rel=1e-4, abs=0)


def test_a_collection_larger_than_a_tile(rng):
    clouds = rng.normal(size=(1100, 6, 2))
    clouds[-1] = clouds[0] @ rotation(rng, 2)
    found = sc.distance_matrix(clouds, references=sc.References.spheres(2))
    for i, j in [(0, 1099), (1030, 1099), *rng.integers(1100, size=(50, 2))]:
        expected = sc.distance(clouds[i], clouds[j], references=sc.References.spheres(2))
        assert found[i, j] == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_lengths_are_in_the_first_declared_unit(rng):
    gear = sc.gallery.get("gear")
    inches = sc.Shape(gear.vertices / 25.4, gear.faces, units="inch")
    millimetres = sc.Shape(posed(gear, rng).vertices, gear.faces, units="millimeter")
    larger = sc.Shape(gear.vertices * 0.2, gear.faces, units="centimeter")
    found = sc.distance_matrix([millimetres, inches, larger], samples=256)
    assert found[0, 1] < 0.5
    assert found[0, 2] == pytest.approx(sc.distance(millimetres, larger, samples=256), rel=1e-5)


def test_a_shape_that_could_be_in_either_unit_is_not_guessed_at(rng):
    shapes = [sc.Shape(rng.random((9, 3)), units=units) for units in ("meter", "millimeter", None)]
    with pytest.raises(sc.ShapeError, match=r"\(meter, millimeter\) and some declare none"):
        sc.distance_matrix(shapes)
    assert sc.distance_matrix(shapes, size="ignore") == pytest.approx(
        pair_by_pair(shapes, size="ignore"), rel=1e-4
    )


def test_bad_input_names_its_cause(rng):
    assert sc.distance_matrix([]).shape == (0, 0)
    with pytest.raises(sc.ShapeError, match=r"shape 2.*NaN"):
        sc.distance_matrix([rng.random((5, 2)), [[np.nan, 0], [1, 1]]])
    for lone in "folder", rng.random((5, 2)), sc.gallery.get("cat"):
        with pytest.raises(sc.ShapeError, match="not a list of shapes"):
            sc.distance_matrix(lone)
    with pytest.raises(sc.SeintError, match="GB of memory"):
        sc.distance_matrix([rng.random((5, 2))] * 10**6)
