"""Over the whole range of each option, a value is right or refused."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import seint_core as sc
from seint_core.hilbert import ConvergenceWarning
from tests.hilbert import plain, precise

X, Y = np.random.default_rng(0).random((2, 5, 3))
PAIRS = {"apart": (X, Y), "nearly equal": (X, X + 1e-3 * Y)}
each_kernel = pytest.mark.parametrize("kernel", plain.KERNELS)
each_pair = pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)


def values(pair, **options):
    """From each route: alone, in a batch beside a larger measure, and on a shared support."""
    support, rows = np.vstack(pair), np.eye(2).repeat(len(pair[0]), axis=1)
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        return [
            sc.hilbert_sinkhorn(*pair, **options).value,
            sc.hilbert_sinkhorn_matrix([*pair, 2 * pair[0]], **options)[0, 1],
            sc.hilbert_sinkhorn_matrix(rows, support=support, **options)[0, 1],
        ]


def assert_right(pair, rel=2e-3, solver=None, **options):
    options = {"bandwidth": 1.0} | options
    expected = precise.divergence(*pair, **options)
    assert values(pair, **options, **(solver or {})) == pytest.approx([expected] * 3, rel=rel, abs=0)


@each_pair
@each_kernel
def test_every_epsilon(pair, kernel):
    for epsilon in 0, 1e-9, 0.01, 10, 1e4, 1e5, 1e6, 1e7, 1e10, 1e14, 1e20, 9e99:
        assert_right(pair, kernel=kernel, epsilon=epsilon)
    with pytest.raises(sc.OptionError, match="epsilon=0"):
        values(pair, kernel=kernel, epsilon=1e-300)


def test_the_series_for_a_large_epsilon_has_its_second_term():
    assert_right((X, Y), rel=1e-11, kernel="linear", epsilon=1e7, debias=False)
    assert sc.hilbert_sinkhorn(X, Y, epsilon=1e20).plan() == pytest.approx(np.full((5, 5), 1 / 25))


@pytest.mark.parametrize("epsilon", [0, 0.1])
@pytest.mark.parametrize("kernel", ["gaussian", "laplacian", "polynomial"])
def test_every_bandwidth(kernel, epsilon):
    narrow = [] if kernel == "polynomial" else [1e-100, 1e-8]
    for bandwidth in *narrow, 0.05, 30, 1e5, 1e9, 1e20, 1e100:
        assert_right((X, Y), kernel=kernel, epsilon=epsilon, bandwidth=bandwidth)
    for bandwidth in 1e-300, 1e155, 1e300:
        with pytest.raises(sc.OptionError, match="bandwidth"):
            values((X, Y), kernel=kernel, epsilon=epsilon, bandwidth=bandwidth)


def test_every_degree():
    for degree, bandwidth in (1, 1), (3, 1), (8, 1), (1000, 30), (10**6, 1e3), (10**6, 1e9):
        assert_right((X, Y), kernel="polynomial", degree=degree, bandwidth=bandwidth)
    for degree in 1000, 10**7, 10**400:
        with pytest.raises(sc.OptionError, match="degree"):
            values((X, Y), kernel="polynomial", degree=degree)


@each_pair
def test_every_tolerance_and_budget(pair):
    for tolerance in 1e-12, 1e-8, 0.01, 1, 1e300:
        assert_right(pair, max(2e-3, min(3 * tolerance, 0.3)), {"tolerance": tolerance})
    assert_right(pair, solver={"max_iterations": 10**30}, epsilon=0.01)
    for solver in {"tolerance": 1e-300, "max_iterations": 300}, {"max_iterations": 1}:
        with pytest.raises(ConvergenceWarning):
            values(pair, **solver)


@pytest.mark.parametrize("scale", [1e-30, 1e-9, 1e-4, 1e4])
def test_the_linear_kernel_in_any_unit(scale):
    assert_right((X * scale, Y * scale), kernel="linear")


@given(st.integers(0, 2**32), st.floats(0, 40), st.integers(1, 3), st.sampled_from([1, 2]))
def test_exact_transport_among_near_points_is_not_blurred_by_far_ones(seed, exponent, far_count, copies):
    rng = np.random.default_rng(seed)
    x, y = rng.random((2, 60, 3))
    far = 10 ** (exponent / np.arange(1, far_count + 1))[:, None] * (1, 0, 0) + 9
    costs = cdist(x, y, "sqeuclidean")
    expected = costs[linear_sum_assignment(costs)].sum() / (60 + far_count)
    # With copies, equal masses differ in their rounding.
    pair = np.vstack([x, far]), np.vstack([y, far]).repeat(copies, axis=0)
    result = sc.hilbert_sinkhorn(*pair, kernel="linear", epsilon=0)
    assert result.value == pytest.approx(expected, rel=1e-7)
    assert (result.plan() * cdist(*pair, "sqeuclidean")).sum() == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("pair", "options"),
    [
        ([np.vstack([points[:4], [3e7, 0, 0]]) for points in (X, Y)], {"kernel": "linear", "epsilon": 1e14}),
        ([np.vstack([points[:4], [1e6, 0, 0]]) for points in (X, Y)], {"kernel": "polynomial", "epsilon": 0}),
        ((X + 1e8, Y + 1e8), {"kernel": "polynomial", "epsilon": 0}),
        ((X + 1e8, Y + 1e8), {"kernel": lambda x, y: x @ y.T}),
    ],
)
def test_a_value_lost_in_rounding_is_refused_with_a_remedy_that_works(pair, options):
    for function, arguments in (sc.hilbert_sinkhorn, pair), (sc.hilbert_sinkhorn_matrix, [pair]):
        with pytest.raises(sc.SeintError, match="kernel='gaussian'"):
            function(*arguments, **options)
    assert_right(pair, **options | {"kernel": "gaussian"})


@each_kernel
@pytest.mark.parametrize("epsilon", [0, 0.1, 1e4, 1e14])
def test_equal_measures_are_not_refused_for_their_rounding(kernel, epsilon):
    for pair in (X, X[::-1].repeat(3, axis=0)), (X[:1], X[[0, 0, 0]]):
        assert sc.hilbert_sinkhorn(*pair, kernel=kernel, epsilon=epsilon).value == pytest.approx(0, abs=1e-9)
