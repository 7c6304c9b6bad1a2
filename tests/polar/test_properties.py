"""What makes it a pose-free pseudometric."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seint_core as sc
from tests.geometry import posed, rms_radius, rotation


def revolved(radii, heights, count):
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None]
    return np.stack(np.broadcast_arrays(radii * np.cos(angle), radii * np.sin(angle), heights), -1).reshape(
        -1, 3
    )


ring = np.linspace(0, 2 * np.pi, 12, endpoint=False)
CLOUDS = {
    "cube corners": np.array(list(itertools.product([-1.0, 1], repeat=3))),
    "cube lattice": np.array(list(itertools.product(np.arange(7.0), repeat=3))),
    "cone": revolved(np.linspace(0, 1, 15), np.linspace(2, 0, 15), 24),
    "torus": revolved(2 + np.cos(ring), np.sin(ring), 30),
    "blob": np.random.default_rng(1).exponential(size=(500, 3)),
    "outline": sc.gallery.get("star").vertices,
    "200-D": np.random.default_rng(1).normal(size=(100, 200)),
}
seeds = st.integers(0, 9999)
options = st.fixed_dictionaries(
    {
        "references": st.sampled_from([None, sc.References.random(), sc.References.random(9, 360)]),
        "power": st.sampled_from([0.5, 1, 2]),
        "reduce": st.sampled_from(["max", "mean"]),
    }
)


@pytest.mark.parametrize("name", CLOUDS)
@given(seed=seeds, options=options, mirror=st.booleans(), stored=st.sampled_from(["float32", "float64"]))
def test_pose_mirror_order_and_rounding_do_not_matter(backend, name, seed, options, mirror, stored):
    rng = np.random.default_rng(seed)
    moved = rng.permutation(posed(sc.Shape(CLOUDS[name]), rng).vertices)
    moved[:, 0] *= -1 if mirror else 1
    value = sc.distance(CLOUDS[name], moved.astype(stored), backend=backend, **options)
    assert value < 1e-5 * rms_radius(CLOUDS[name]) ** options["power"]


@given(seeds, options, st.sampled_from(["keep", "ignore"]))
def test_symmetry_and_the_triangle_inequality(backend, seed, options, size):
    rng = np.random.default_rng(seed)
    counts = rng.integers(3, 40, 3)
    shapes = [sc.Shape(rng.normal(size=(n, rng.integers(1, 5))), weights=rng.random(n)) for n in counts]
    d = np.array([[sc.distance(a, b, size=size, backend=backend, **options) for a in shapes] for b in shapes])
    assert d == pytest.approx(d.T, rel=1e-5)
    assert not d.diagonal().any()
    for i, j, k in itertools.permutations(range(3)):
        assert 0 < d[i, k] <= (d[i, j] + d[j, k]) * (1 + 1e-5)


@given(seeds, options)
def test_a_weight_is_a_repeated_point(backend, seed, options):
    rng = np.random.default_rng(seed)
    points, repeats = rng.normal(size=(12, 3)), rng.permutation(12) % 4
    weighted, repeated = sc.Shape(points, weights=repeats), points.repeat(repeats, axis=0)
    assert sc.distance(weighted, repeated, dtype="float64", backend=backend, **options) < 1e-9


@pytest.mark.parametrize("name", ["cat", "chair"])
def test_extra_dimensions_do_not_matter(backend, rng, name):
    shape = sc.gallery.get(name)
    lifted = sc.Shape(shape.vertices @ rotation(rng, 6)[: shape.dimension], shape.faces)
    assert sc.distance(shape, lifted, backend=backend) < 1e-5 * rms_radius(shape)


def test_ties_in_a_dense_cloud_do_not_chain(backend):
    # Every radius is within the tie tolerance of the next, yet they span ten thousand times as much.
    half = 1 + np.arange(20_000) * 5e-7
    line = np.concatenate([half, -half])[:, None]
    found = sc.features(line, references=sc.References([[0, 1.0]]), power=2, samples=None, backend=backend)
    assert float(found.ptd[0, :9_900].min()) > 0.99
    assert float(found.ptd[0, 10_100:20_000].max()) < 0.01


def test_concurrent_callers_get_the_same_answers():
    pairs = list(itertools.combinations(map(sc.gallery.get, ["gear", "mug", "chair", "cat"]), 2))
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda pair: sc.distance(*pair), pairs))
    assert together == pytest.approx([sc.distance(*pair) for pair in pairs], rel=1e-6)
