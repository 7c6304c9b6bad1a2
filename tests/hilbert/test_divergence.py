import subprocess
import sys
import tracemalloc

import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import seint_core as sc
from seint_core.backend import to_host
from seint_core.hilbert import ConvergenceWarning, default_bandwidth
from seint_core.transport import sinkhorn_gibbs
from tests.hilbert import plain


@pytest.fixture
def pair(rng):
    return plain.measure(rng, 17), plain.measure(rng, 23, shift=0.2)


@pytest.mark.parametrize("epsilon", [1, 0.1, 0.01])
@pytest.mark.parametrize("kernel", plain.KERNELS)
def test_equation_8_agrees_with_pot(pair, kernel, epsilon, backend):
    (x, a), (y, b) = pair
    expected = plain.by_pot(a, b, plain.cost(x, y, kernel, 1.5), epsilon)
    options = {"kernel": kernel, "bandwidth": 1.5, "epsilon": epsilon, "debias": False, "backend": backend}
    tight = sc.hilbert_sinkhorn(*pair, tolerance=1e-9, **options)
    assert tight.converged and tight.value == pytest.approx(expected, abs=1e-7)
    assert sc.hilbert_sinkhorn(*pair, **options).value == pytest.approx(expected, abs=3e-6)


def test_debiasing_takes_off_half_of_each_self_term(pair):
    (x, a), (y, b) = pair
    cross = plain.by_pot(a, b, plain.cost(x, y), 0.2)
    own = plain.by_pot(a, a, plain.cost(x, x), 0.2), plain.by_pot(b, b, plain.cost(y, y), 0.2)
    result = sc.hilbert_sinkhorn(*pair, bandwidth=1, epsilon=0.2)
    assert result.value == pytest.approx(cross - sum(own) / 2, abs=1e-6)
    assert (result.cross_term, *result.self_terms) == pytest.approx((cross, *own), abs=1e-6)


@pytest.mark.parametrize("epsilon", [1e-3, 1e-4, 1e-7])
@pytest.mark.parametrize("kernel", plain.KERNELS)
def test_small_epsilon_closes_the_duality_gap(pair, kernel, epsilon):
    (x, a), (y, b) = pair
    costs = plain.cost(x, y, kernel, 0.5)
    options = {"kernel": kernel, "bandwidth": 0.5, "epsilon": epsilon, "debias": False}
    result = sc.hilbert_sinkhorn(*pair, tolerance=1e-8, **options)
    assert result.converged
    assert plain.objective(result.plan(), a, b, costs, epsilon) == pytest.approx(result.value, abs=1e-6)
    # KL(plan | a ⊗ b) is a mutual information, so it lies between 0 and log n.
    assert -1e-7 <= result.value - ot.emd2(a, b, costs) <= epsilon * np.log(17)
    assert sc.hilbert_sinkhorn(*pair, **options).value == pytest.approx(result.value, rel=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_costs_of_a_billion_epsilons_converge_in_pairs_and_in_padded_batches(seed):
    rng = np.random.default_rng(seed)
    measures = [(rng.normal(size=(size, 2)), np.exp(-3 * rng.random(size))) for size in (20, 60)]
    options = {"kernel": "polynomial", "bandwidth": 0.1, "epsilon": 1e-3, "tolerance": 1e-5}
    (x, a), (y, b) = measures
    exact = ot.emd2(a / a.sum(), b / b.sum(), plain.cost(x, y, "polynomial", 0.1))
    assert sc.hilbert_sinkhorn(*measures, **options).value == pytest.approx(exact, rel=1e-4)
    assert sc.hilbert_sinkhorn_matrix(measures, **options)[0, 1] == pytest.approx(exact, rel=1e-4)


def test_epsilon_zero_is_exact_transport(pair, backend):
    (x, a), (y, b) = pair
    result = sc.hilbert_sinkhorn(*pair, bandwidth=1, epsilon=0, backend=backend)
    assert result.converged and result.value == pytest.approx(ot.emd2(a, b, plain.cost(x, y)), abs=1e-12)
    assert to_host(result.plan()) == pytest.approx(ot.emd(a, b, plain.cost(x, y)), abs=1e-12)


@given(
    seed=st.integers(0, 10**6),
    sizes=st.tuples(st.integers(1, 25), st.integers(1, 25)),
    kernel=st.sampled_from(list(plain.KERNELS)),
    epsilon=st.sampled_from([0, 1e-4, 0.003, 0.03, 0.1, 30]),
    spread=st.sampled_from([1, 10, 200]),
)
def test_any_pair_gets_a_symmetric_value_and_a_plan_with_its_marginals(seed, sizes, kernel, epsilon, spread):
    rng = np.random.default_rng(seed)
    pair = []
    for size in sizes:
        weights = np.exp(-spread * rng.random(size)) * (rng.random(size) < 0.8)
        weights[0] = 1
        pair.append((rng.standard_t(3, (size, 2)), weights / weights.sum()))
    result = sc.hilbert_sinkhorn(*pair, kernel=kernel, bandwidth=1.5, epsilon=epsilon)
    assert result.converged and result.value > 0
    assert (
        sc.hilbert_sinkhorn(*pair[::-1], kernel=kernel, bandwidth=1.5, epsilon=epsilon).value == result.value
    )
    plan = result.plan()
    error = np.abs(plan.sum(axis=1) - pair[0][1]).sum() + np.abs(plan.sum(axis=0) - pair[1][1]).sum()
    assert error <= result.marginal_error + 2e-5
    assert not plan[pair[0][1] == 0].any() and not plan[:, pair[1][1] == 0].any()


@pytest.mark.parametrize("epsilon", [0, 1e-4, 0.01, 0.1, 10])
def test_a_measure_is_at_zero_from_itself_in_any_order(pair, epsilon):
    x, a = pair[0]
    assert sc.hilbert_sinkhorn((x, a), (x, a), epsilon=epsilon).value == 0
    assert 0 <= sc.hilbert_sinkhorn((x, a), (x[::-1], 3 * a[::-1]), epsilon=epsilon).value < 1e-13


@pytest.mark.parametrize("shift", [1e-5, 1e-3, 0.1, 1e3])
def test_under_the_linear_kernel_a_shift_costs_its_square(pair, shift):
    x, a = pair[0]
    value = sc.hilbert_sinkhorn((x, a), (x + (shift, 0), a), kernel="linear").value
    assert value == pytest.approx(shift**2, rel=1e-3)


@pytest.mark.parametrize("kernel", ["gaussian", "laplacian"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 5e6)])
def test_neither_the_unit_nor_the_origin_matters(pair, kernel, scale, offset):
    moved = [(points * scale + offset, weights) for points, weights in pair]
    expected = sc.hilbert_sinkhorn(*pair, kernel=kernel).value
    assert sc.hilbert_sinkhorn(*moved, kernel=kernel).value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("far", [20, 1e4, 1e12, 1e40])
def test_an_outlier_costs_no_more_for_being_further(pair, far):
    (x, a), (y, b) = pair
    y[0] = far
    value = sc.hilbert_sinkhorn((x, a), (y, b), bandwidth=1, debias=False).value
    assert value == pytest.approx(plain.by_pot(a, b, plain.cost(x, y), 0.1), abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_similar_measures_get_two_digits_by_default(seed):
    rng = np.random.default_rng(seed)
    x = np.exp(rng.normal(size=(50, 2)))
    pair = x, (x + 0.01 * rng.normal(size=x.shape), np.exp(0.01 * rng.normal(size=50)))
    expected = pytest.approx(sc.hilbert_sinkhorn(*pair, tolerance=1e-10).value, rel=5e-3)
    assert sc.hilbert_sinkhorn(*pair).value == expected
    assert sc.hilbert_sinkhorn_matrix(pair)[0, 1] == expected


def test_points_too_close_to_measure_are_refused(rng):
    with pytest.raises(sc.ShapeError, match="smaller unit"):
        sc.hilbert_sinkhorn(*rng.random((2, 9, 2)) * 1e-200)


def test_a_wide_gaussian_tends_to_the_linear_kernel(pair):
    wide = sc.hilbert_sinkhorn(*pair, bandwidth=1e7, epsilon=0.2e-14).value
    assert wide * 1e14 / 2 == pytest.approx(sc.hilbert_sinkhorn(*pair, kernel="linear").value, rel=1e-4)


def test_the_users_own_kernel(pair):
    own = sc.hilbert_sinkhorn(*pair, kernel=lambda x, y: plain.KERNELS["laplacian"](x, y, 0.7))
    assert own.bandwidth is None
    assert own.value == pytest.approx(
        sc.hilbert_sinkhorn(*pair, kernel="laplacian", bandwidth=0.7).value, abs=1e-6
    )


@pytest.mark.parametrize("epsilon", [0.1, 1e-4])
@pytest.mark.parametrize("limit", [1, 2, 5])
def test_stopping_short_is_flagged_and_warned_of(pair, epsilon, limit):
    with pytest.warns(ConvergenceWarning, match="max_iterations"):
        result = sc.hilbert_sinkhorn(*pair, epsilon=epsilon, max_iterations=limit)
    assert not result.converged and result.marginal_error > 1e-3 and np.isfinite(result.value)
    assert result.iterations == len(result.history) == limit


@pytest.mark.parametrize("epsilon", [0.1, 0.01])
def test_a_matrix_too_large_to_keep_is_recomputed_in_blocks(rng, monkeypatch, epsilon):
    x, y = rng.random((1200, 2)), rng.random((1100, 2)) ** 2
    options = {"bandwidth": 0.5, "epsilon": epsilon, "backend": "numpy"}
    whole = sc.hilbert_sinkhorn(x, y, debias=False, **options)
    a, b = np.full(1200, 1 / 1200), np.full(1100, 1 / 1100)
    at_plan = plain.objective(whole.plan(), a, b, plain.cost(x, y, bandwidth=0.5), epsilon)
    assert whole.value == pytest.approx(at_plan, abs=2e-3)
    expected = sc.hilbert_sinkhorn(x, y, **options).value
    monkeypatch.setattr(sinkhorn_gibbs, "MOST_STORED_BYTES", 2**20)
    tracemalloc.start()
    value = sc.hilbert_sinkhorn(x, y, **options).value
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert value == pytest.approx(expected, abs=1e-7) and peak < 4 * 1200 * 1100


def test_the_default_bandwidth_is_the_median_distance_within_the_sets(rng):
    x, y = rng.normal(size=(40, 3)), 2 * rng.normal(size=(40, 3))
    expected = np.median(np.concatenate([pdist(x), pdist(y)]))
    assert sc.hilbert_sinkhorn(x, y + 100).bandwidth == pytest.approx(expected)
    doubled = np.vstack([x, x[:10]])
    assert default_bandwidth([doubled]) == pytest.approx(default_bandwidth([(x, 1 + (np.arange(40) < 10))]))
    large = rng.normal(size=(2000, 3))
    assert default_bandwidth([large]) == pytest.approx(np.median(pdist(large)), rel=0.02)
    assert default_bandwidth([large[::-1, ::-1]]) == pytest.approx(default_bandwidth([large]))
    assert default_bandwidth([[[0, 0]], [[3, 4]]]) == 5


def test_shapes_bring_their_weights_units_and_surfaces(pair):
    (x, a), (y, b) = pair
    shapes = sc.Shape(x, weights=a, units="meter"), sc.Shape(1000 * y, weights=b, units="millimeter")
    assert sc.hilbert_sinkhorn(*shapes).value == pytest.approx(sc.hilbert_sinkhorn(*pair).value, abs=1e-6)
    gear = sc.gallery.get("gear")
    result = sc.hilbert_sinkhorn(
        gear, sc.Shape(gear.vertices + (0, 0, 3), gear.faces), kernel="linear", samples=40, epsilon=0
    )
    assert result.plan().shape == (40, 40) and result.points[1].shape == (40, 3)
    assert result.points[1].mean(axis=0) - result.points[0].mean(axis=0) == pytest.approx([0, 0, 3], abs=0.1)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (np.empty((0, 2)), "empty"),
        ([[0, np.nan]], "NaN"),
        ([1, 2, 3], "one row per point"),
        (np.ones((4, 3)), "2-D and in 3-D"),
        ([["a", "b"]], "real numbers"),
        ([[1, 2], [3]], "rectangular"),
        (None, "NoneType"),
        ((np.eye(2), [1, -1]), "negative"),
        ((np.eye(2), [0, 0]), "all its weights are zero"),
        ((np.eye(2), [1, np.nan]), "NaN"),
        ((np.eye(2), [1, 1, 1]), "one for each"),
    ],
)
def test_bad_measures_are_named(second, message):
    with pytest.raises(sc.ShapeError, match=message):
        sc.hilbert_sinkhorn(np.eye(2), second)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "rbf"}, "gaussian"),
        ({"epsilon": -1}, "epsilon"),
        ({"epsilon": np.nan}, "epsilon"),
        ({"epsilon": 1e-300}, "epsilon=0"),
        ({"bandwidth": 0}, "bandwidth"),
        ({"bandwidth": 1e-200}, "too small"),
        ({"tolerance": 0}, "tolerance"),
        ({"debias": "no"}, "debias"),
        ({"kernel": "polynomial", "degree": 900}, "overflows"),
        ({"kernel": lambda x, y: 1.0}, r"\(n, m\)"),
        ({"kernel": lambda x, y: np.nan * x @ y.T}, "NaN"),
        ({"kernel": lambda x, y: -x @ y.T}, "positive definite"),
        ({"kernel": lambda x, y: x @ y.T, "bandwidth": 1}, "your own"),
    ],
)
def test_bad_options_are_named(pair, options, message):
    with pytest.raises(sc.OptionError, match=message):
        sc.hilbert_sinkhorn(*pair, **options)


def test_the_solver_imports_no_slow_library():
    code = (
        "import sys, seint_core as sc; sc.hilbert_sinkhorn([[0], [1]], [[2]]);"
        "print(*{'ot', 'sklearn', 'gudhi', 'scipy'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()
