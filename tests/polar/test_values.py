"""The numbers themselves, against answers computed another way."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import seint_core as sc
from benchmarks.transcription import published_distance
from seint_core.backend import to_host
from tests.literal import literal_distance, literal_features

GOLDEN = json.loads((Path(__file__).parents[1] / "fixtures/golden-seint.json").read_text())["cases"]
TOLERANCE = {"float64": 1e-9, "float32": 2e-5}


@pytest.mark.parametrize("reduce", ["max", "mean"])
@pytest.mark.parametrize("case", GOLDEN, ids=range(len(GOLDEN)))
def test_values_from_the_authors_code(case, reduce, backend):
    options = {"power": 2, "size": "ignore", "reduce": reduce, "dtype": "float64", "backend": backend}
    value = sc.distance(case["x"], case["y"], references=sc.References(case["references"]), **options)
    assert value == pytest.approx(case[reduce], abs=1e-9)


@st.composite
def clouds(draw):
    """Small weighted clouds; those on a lattice have tied radii and coincident points."""
    rng = np.random.default_rng(draw(st.integers(0, 9999)))
    points = rng.normal(size=(draw(st.integers(3, 12)), draw(st.sampled_from([1, 2, 3, 7])))) * 3
    weights = rng.uniform(0.1, 1, len(points)) if draw(st.booleans()) else np.ones(len(points))
    if draw(st.booleans()):
        points = np.vstack([points.round() + 0.5, -points.round() - 0.5])
        weights = np.tile(weights, 2)
    return points, weights


recipes = {
    "atoms": st.sampled_from([1, 2, 5, 6, 12, 40]),
    "power": st.sampled_from([0.1, 0.5, 1, 2, 3]),
    "dtype": st.sampled_from(["float32", "float64"]),
}


@settings(max_examples=120)
@given(cloud=clouds(), **recipes)
def test_features_follow_equations_3_and_9(backend, cloud, atoms, power, dtype):
    references = sc.References.random(3, atoms, reach=2)
    shape = sc.Shape(cloud[0], weights=cloud[1])
    found = sc.features(shape, references=references, power=power, dtype=dtype, backend=backend)
    ptd, dcptd, size = literal_features(*cloud, references.support, power)
    assert to_host(found.points) == pytest.approx(cloud[0], abs=1e-12)
    assert to_host(found.ptd) == pytest.approx(ptd, abs=TOLERANCE[dtype])
    assert to_host(found.dcptd) / size**power == pytest.approx(dcptd, abs=TOLERANCE[dtype] * dcptd.max())


@settings(max_examples=60)
@given(
    x=clouds(),
    y=clouds(),
    reduce=st.sampled_from(["max", "mean"]),
    size=st.sampled_from(["keep", "ignore"]),
    **recipes,
)
def test_distance_follows_algorithm_1(backend, x, y, atoms, power, dtype, reduce, size):
    references = sc.References.random(3, atoms)
    a, b = (sc.Shape(points, weights=weights) for points, weights in (x, y))
    options = {"power": power, "reduce": reduce, "size": size}
    value = sc.distance(a, b, references=references, dtype=dtype, backend=backend, **options)
    expected = literal_distance(*x, *y, references.support, **options)
    assert value == pytest.approx(expected, rel=TOLERANCE[dtype], abs=10 * TOLERANCE[dtype])


@pytest.mark.parametrize(
    ("count", "dimension", "power"), [(1500, 3, 1), (700, 300, 1), (40_000, 3, 2), (900, 300, 2)]
)
def test_tiles_and_threads_agree_with_the_plain_recipe(backend, rng, count, dimension, power):
    x, y = rng.normal(size=(count, dimension)), rng.exponential(size=(count, dimension))
    references = sc.References.random(50, count)
    options = {
        "references": references,
        "power": power,
        "size": "ignore",
        "samples": None,
        "backend": backend,
    }
    expected = published_distance(x, y, references.support, power)
    assert sc.distance(x, y, **options) == pytest.approx(expected, rel=2e-5)
    # Among this many radii a few tie by chance, and only we pool them.
    assert sc.distance(x, y, dtype="float64", **options) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("power", [0.2, 1])
def test_close_and_coincident_points_keep_their_digits(backend, rng, power):
    clumps = rng.normal(size=(4, 3)).repeat(150, axis=0) + rng.normal(size=(600, 3)).round() * 1e-4
    found = sc.features(clumps, power=power, backend=backend)
    charges = to_host(found.ptd) / to_host(found.ptd).sum(axis=1, keepdims=True)
    assert to_host(found.dcptd) == pytest.approx(charges @ cdist(clumps, clumps) ** power, rel=1e-5)


@pytest.mark.parametrize("power", [1, 2])
def test_a_ptd_of_zero_everywhere_counts_as_uniform(backend, power):
    circle = sc.gallery.get("circle").vertices
    found = sc.features(circle, references=sc.References([[1.0]]), power=power, backend=backend)
    assert to_host(found.dcptd)[0] == pytest.approx((cdist(circle, circle) ** power).mean(axis=0), rel=1e-5)


@pytest.mark.parametrize("power", [1, 2, 3])
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e7), (1e20, 0)])
@pytest.mark.parametrize("name", ["fish", "bracket"])
def test_tiny_huge_and_distant_coordinates(backend, name, scale, offset, power):
    shapes = sc.gallery.get(name), sc.gallery.get("key")
    moved = [sc.Shape(shape.vertices * scale + offset, shape.faces) for shape in shapes]
    options = {"power": power, "samples": 256, "backend": backend}
    assert sc.distance(*moved, **options) / scale**power == pytest.approx(
        sc.distance(*shapes, **options), rel=1e-5
    )


def test_a_large_power_does_not_overflow(backend, rng):
    x, y, ones = rng.normal(size=(20, 3)), rng.normal(size=(20, 3)), np.ones(20)
    expected = literal_distance(x, ones, y, ones, sc.References.spheres().support, 60, "max", "ignore")
    assert sc.distance(x, y, power=60, size="ignore", backend=backend) == pytest.approx(expected)


def test_the_distance_is_in_the_first_shapes_unit(backend):
    fish, cat = sc.gallery.get("fish").vertices, sc.gallery.get("cat").vertices
    a, b = sc.Shape(fish * 25.4, units="millimeter"), sc.Shape(cat, units="inch")
    inches = sc.distance(fish, cat, backend=backend)
    assert sc.distance(a, b, backend=backend) == pytest.approx(inches * 25.4, rel=1e-5)
    assert sc.distance(b, a, backend=backend) == pytest.approx(inches, rel=1e-5)


@pytest.mark.parametrize(("power", "dtype"), [(1, "float32"), (0.5, "float64")])
@pytest.mark.parametrize("kind", ["heavy tail", "on a sphere", "weighted"])
def test_many_points_between_the_spheres_follow_equation_3(backend, rng, kind, power, dtype):
    half = rng.standard_t(2, size=(250, 3))
    if kind == "on a sphere":
        half /= np.linalg.norm(half, axis=1, keepdims=True)
    points, weights = np.vstack([half, -half]), rng.random(500) ** 8 if kind == "weighted" else None
    atoms = np.append(np.linspace(0.1, 2, 12), [-1, 0, 1, 1, 500])[:, None]
    options = {"references": sc.References(atoms), "power": power, "dtype": dtype, "backend": backend}
    found = sc.features(sc.Shape(points, weights=weights), **options)
    ptd = np.abs(to_host(found.radii) - atoms)
    charges = np.where(ptd.max(axis=1, keepdims=True) < 1e-9, 1, ptd) * to_host(found.weights)
    expected = charges @ cdist(points, points) ** power / charges.sum(axis=1, keepdims=True)
    assert to_host(found.dcptd) == pytest.approx(expected, rel=TOLERANCE[dtype])


def test_nearly_weightless_points_may_lie_any_number_of_radii_out(rng):
    x = rng.normal(size=(800, 3))
    speck = sc.Shape(x, weights=np.append(1, np.full(799, 1e-60)))
    largest = np.sqrt((sc.features(x).dcptd ** 2).mean(axis=1)).max()
    assert sc.distance(speck, x) == pytest.approx(largest, rel=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("power", [1e-300, 1e-12, 0.01, 8, 40, 100])
def test_the_ends_of_the_range_of_powers(rng, power, dtype):
    x, y = rng.normal(size=(2, 40, 3))
    references = sc.References.random(3, reach=1e3)
    expected = literal_distance(x, np.ones(40), y, np.ones(40), references.support, power, "max", "keep")
    found = sc.distance(x, y, power=power, dtype=dtype, references=references)
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-6)
