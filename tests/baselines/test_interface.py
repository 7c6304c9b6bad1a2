"""What every baseline promises, whichever it is."""

import subprocess
import sys

import numpy as np
import pytest

import seint_core as sc
from seint_core import baselines, limits
from seint_core.baselines import BASELINES
from tests.geometry import posed, rotation

every_baseline = pytest.mark.parametrize("name", BASELINES)
BLURRED = {"entropic-gw", "low-rank-gw"}


@every_baseline
def test_pose_matters_just_where_it_is_said_to(name, rng):
    a, b = sc.Shape(rng.normal(size=(14, 3)) * (3, 2, 1)), sc.Shape(rng.random((11, 3)) * (9, 2, 1))
    before, after = baselines.distance(name, a, b), baselines.distance(name, posed(a, rng), posed(b, rng))
    assert (after == pytest.approx(before, rel=1e-4)) == BASELINES[name].invariant


@pytest.mark.parametrize("name", sorted(BASELINES.keys() - BLURRED))
def test_a_twin_is_at_zero(name, rng):
    x = rng.normal(size=(40, 3))
    twin = rng.permutation(x) @ (rotation(rng) if BASELINES[name].invariant else np.eye(3))
    assert baselines.distance(name, x, twin) < 1e-6


@every_baseline
def test_it_is_a_length_in_the_first_unit(name, rng):
    x, y = rng.normal(size=(9, 3)), rng.random((7, 3))
    scaled = sc.Shape(x * 1e-9, units="meter"), sc.Shape(y, units="nanometer")
    factor = 1 if name == "d2" else 1e9
    assert baselines.distance(name, *scaled) * factor == pytest.approx(
        baselines.distance(name, x, y), rel=1e-4
    )


@every_baseline
def test_odd_shapes_have_a_distance(name, rng):
    outlier = sc.Shape(np.r_[rng.normal(size=(9, 5)), np.full((1, 5), 1e3)], weights=[1] * 8 + [0, 1e-6])
    repeats = np.repeat([[0.0], [1e-3]], 20, axis=0)
    assert 0 < baselines.distance(name, outlier, repeats) < np.inf
    assert 0 <= baselines.distance(name, [[0], [1]], [[0], [2]]) <= 4


@pytest.mark.parametrize(
    "name", ["sliced-wasserstein", "sliced-fused-gw", "d2", "chamfer", "gromov-wasserstein"]
)
def test_a_matrix_holds_the_pairs_distances(name, rng):
    x = rng.normal(size=(20, 3))
    weighted = sc.Shape(x, weights=rng.random(20))
    shapes = [x, weighted, rng.random((7, 2)), x + 1e-7 * x**2, rng.random((90, 3)), rng.random((7, 3)), x]
    calls = []
    found = baselines.matrix(name, shapes, samples=20, seed=3, progress=lambda *call: calls.append(call))
    assert (found == found.T).all() and not found.diagonal().any()
    for i, j in zip(*np.triu_indices(len(shapes), 1), strict=True):
        expected = baselines.distance(name, shapes[i], shapes[j], samples=20, seed=3)
        assert found[i, j] == pytest.approx(expected, rel=1e-6, abs=1e-14)
    done, totals = zip(*calls, strict=True)
    assert list(done) == sorted(done) and set(totals) == {done[-1]}


def test_progress_can_stop_a_matrix(rng):
    def stop(done, total):
        raise InterruptedError(done / total)

    with pytest.raises(InterruptedError, match=r"^0\.0"):
        baselines.matrix("pointwise-gw", rng.random((20, 10, 3)), progress=stop)


def test_meshes_are_sampled_by_area_on_any_backend(xp):
    bracket = sc.gallery.get("bracket")
    assert baselines.distance("d2", bracket.on(xp), sc.features(bracket).points) < 0.03


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: baselines.distance("gw", x, x), "one of 'wasserstein'"),
        (lambda x: baselines.distance("d2", x, x, samples=1), "samples"),
        (lambda x: baselines.distance("d2", x, x, seed=-1), "seed"),
        (lambda x: baselines.distance("d2", x, x * np.nan), "second shape: NaN"),
        (lambda x: baselines.matrix("d2", []), "no shapes"),
        (lambda x: baselines.matrix("d2", sc.Shape(x)), "list of shapes"),
        (lambda x: baselines.matrix("d2", [x, x[:1]]), "shape 1: it has no extent"),
        (lambda x: baselines.distance("gromov-wasserstein", x, x, samples=5000), "memory"),
        (lambda x: baselines.matrix("sliced-wasserstein", [sc.Shape(x)] * 5000), "memory"),
    ],
)
def test_bad_input_is_refused(call, message, rng, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda xp: 2**28)
    with pytest.raises(sc.SeintError, match=message):
        call(rng.random((5000, 3)))


def test_importing_loads_neither_pot_nor_scipy():
    code = "import sys, seint_core.baselines; print(sorted({'ot', 'scipy'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
