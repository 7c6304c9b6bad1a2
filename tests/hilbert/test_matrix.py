import pickle
import threading
import tracemalloc

import numpy as np
import pytest

import seint_core as sc
from seint_core import backend as backends
from seint_core.hilbert import ConvergenceError, default_bandwidth
from tests.hilbert import plain
from tests.strict_gpu import install_stand_in

GRID = np.indices((5, 5)).reshape(2, -1).T / 4


@pytest.fixture
def measures(rng):
    return [plain.measure(rng, size, shift=rng.random() / 2) for size in (1, 30, 7, 12, 400, 7)]


@pytest.fixture
def images(rng):
    return rng.random((6, 25)) * (rng.random((6, 25)) < 0.5)


def pair_by_pair(rows, columns, **options):
    return np.array([[sc.hilbert_sinkhorn(a, b, **options).value for b in columns] for a in rows])


@pytest.mark.parametrize("debias", [True, False])
@pytest.mark.parametrize(
    ("kernel", "epsilon"),
    [("gaussian", 0.1), ("laplacian", 0.01), ("linear", 1e-3), ("polynomial", 1), ("gaussian", 0)],
)
def test_mixed_sizes_agree_with_single_pairs(measures, kernel, epsilon, debias, backend):
    options = {"kernel": kernel, "bandwidth": 0.8, "epsilon": epsilon, "debias": debias, "tolerance": 1e-6}
    expected = pair_by_pair(measures, measures, **options)
    square = sc.hilbert_sinkhorn_matrix(measures, backend=backend, **options)
    assert square == pytest.approx(expected, abs=1e-6) and (square == square.T).all()
    oblong = sc.hilbert_sinkhorn_matrix(measures[:3], measures[2:], backend=backend, **options)
    assert oblong == pytest.approx(expected[:3, 2:], abs=1e-6)


@pytest.mark.parametrize("epsilon", [0, 1e-4, 1e-3, 0.01, 0.1, 5])
@pytest.mark.parametrize("debias", [True, False])
def test_a_shared_support_agrees_with_single_pairs(images, epsilon, debias, backend):
    options = {"bandwidth": 0.5, "epsilon": epsilon, "debias": debias}
    listed = [(GRID, image) for image in images[:4]]
    expected = pair_by_pair(listed, listed, tolerance=1e-8, **options)
    tight = sc.hilbert_sinkhorn_matrix(images[:4], support=GRID, tolerance=1e-8, backend=backend, **options)
    assert tight == pytest.approx(expected, abs=1e-7)
    usual = sc.hilbert_sinkhorn_matrix(images[:2], images[:4], support=GRID, backend=backend, **options)
    assert usual == pytest.approx(expected[:2], abs=1e-5 if epsilon >= 0.1 else 5e-4)


@pytest.mark.parametrize("shared", [True, False])
def test_many_batches_land_in_their_places(rng, shared):
    """Under the linear kernel, copies of one measure differ by their squared shift."""
    line, pattern = np.arange(300.0)[:, None] / 300, rng.random(40)
    shifts = rng.permutation(200)[:45]
    rows = np.array([np.roll(np.pad(pattern, (0, 260)), shift) for shift in shifts])
    given = {"measures": rows, "support": line} if shared else {"measures": [(line, row) for row in rows]}
    calls = []
    matrix = sc.hilbert_sinkhorn_matrix(
        **given, kernel="linear", progress=lambda *call: calls.append((*call, threading.get_ident()))
    )
    assert matrix == pytest.approx(((shifts[:, None] - shifts) / 300) ** 2, abs=1e-6)
    assert calls == sorted(calls) and calls[-1][:2] == (990, 990)
    assert {call[2] for call in calls} == {threading.get_ident()}


def test_one_bandwidth_serves_all_pairs_and_comes_from_the_training_set(images):
    listed = [(GRID, image) for image in images]
    bandwidth = default_bandwidth(listed[2:])
    assert default_bandwidth(images[2:], support=GRID) == pytest.approx(bandwidth)
    expected = pair_by_pair(listed[:2], listed[2:], bandwidth=bandwidth)
    assert sc.hilbert_sinkhorn_matrix(listed[:2], listed[2:]) == pytest.approx(expected, abs=3e-6)
    assert sc.hilbert_sinkhorn_matrix(images[:2], images[2:], support=GRID) == pytest.approx(
        expected, abs=3e-6
    )


@pytest.mark.parametrize("debias", [True, False])
@pytest.mark.parametrize("epsilon", [0.1, 1e-3])
def test_less_mass_than_the_tolerance_still_counts_when_it_must_go_far(rng, debias, epsilon):
    points = np.vstack([rng.random((10, 2)), rng.random((10, 2)) + (1000, 0)])
    rows = np.array([np.full(20, 0.05), np.repeat([0.05002, 0.04998], 10)])
    options = {"kernel": "linear", "epsilon": epsilon, "debias": debias}
    expected = pytest.approx(2e-4 * 1000**2, rel=0.01)
    assert sc.hilbert_sinkhorn_matrix(rows, support=points, **options)[0, 1] == expected
    assert sc.hilbert_sinkhorn((points, rows[0]), (points + 0.3, rows[1]), **options).value == expected


def test_one_huge_measure_is_not_stacked_against_a_whole_group(rng):
    small = [rng.random((30, 2)) for _ in range(25)]
    tracemalloc.start()
    sc.hilbert_sinkhorn_matrix([rng.random((60_000, 2))], small, epsilon=1, debias=False, backend="numpy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 60_000 * 30 * 25


def test_twins_are_at_zero_and_near_twins_are_not(measures):
    x, a = measures[1]
    matrix = sc.hilbert_sinkhorn_matrix([(x, a), (x, a), (x + (1e-4, 0), a)], kernel="linear")
    assert matrix[0, 1] == 0 and not matrix.diagonal().any()
    assert matrix[0, 2] == pytest.approx(1e-8, rel=1e-3)


@pytest.mark.parametrize("shared", [True, False])
def test_a_pair_that_stops_short_raises_and_keeps_the_work(images, shared):
    given = {"measures": images, "support": GRID} if shared else {"measures": [(GRID, row) for row in images]}
    with pytest.raises(ConvergenceError, match=r"did not converge.*max_iterations") as caught:
        sc.hilbert_sinkhorn_matrix(**given, epsilon=0.01, max_iterations=4)
    error = pickle.loads(pickle.dumps(caught.value))
    assert np.isfinite(error.values).all() and error.marginal_errors[0, 1] > 1e-3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"measures": []}, "empty"),
        ({"measures": "folder"}, "list of measures"),
        ({"measures": np.ones((3, 25))}, "support="),
        ({"measures": [np.eye(2), [[np.inf, 0]]]}, r"measures\[1\]"),
        ({"measures": np.ones((3, 5, 5)), "support": GRID}, r"\(N, 25\)"),
        (
            {"measures": np.ones((3, 25)), "others": np.eye(25)[:2] * [[1], [0]], "support": GRID},
            r"others\[1\]",
        ),
        ({"measures": [np.eye(2)], "sigma": 1}, "no option 'sigma'"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(sc.SeintError, match=message):
        sc.hilbert_sinkhorn_matrix(**given)


@pytest.mark.parametrize(
    ("kernel", "epsilon"),
    [
        ("gaussian", 0.1),
        ("gaussian", 1e-4),
        ("laplacian", 0.01),
        ("polynomial", 1),
        ("linear", 0),
        (lambda x, y: x @ y.T, 0.1),
    ],
)
def test_the_gpu_path_never_touches_host_arrays(monkeypatch, measures, images, kernel, epsilon):
    options = {"kernel": kernel, "epsilon": epsilon, "tolerance": 1e-7}
    pair = (GRID, images[0]), measures[1]

    def answers(backend):
        return (
            sc.hilbert_sinkhorn_matrix(measures[:4], backend=backend, **options),
            sc.hilbert_sinkhorn_matrix(images[:3], support=GRID, backend=backend, **options),
            backends.to_host(sc.hilbert_sinkhorn(*pair, backend=backend, **options).plan()),
        )

    expected = answers("numpy")
    cupy = install_stand_in(monkeypatch)
    for found, wanted in zip(answers("cupy"), expected, strict=True):
        assert found == pytest.approx(wanted, abs=1e-6)
    on_device = [(cupy.asarray(points), cupy.asarray(weights)) for points, weights in pair]
    assert isinstance(sc.hilbert_sinkhorn(*on_device, **options).plan(), cupy.ndarray)
    monkeypatch.setattr(backends, "GPU_WORTHWHILE", 1)
    result = sc.hilbert_sinkhorn(*pair, **options)
    assert all(isinstance(array, np.ndarray) for array in (result.plan(), *result.points))
