import numpy as np
import ot
import pytest
from scipy.spatial.distance import cdist

from seint_core import OptionError, ShapeError
from seint_core.hilbert import ConvergenceError, diagram_kernels
from seint_core.hilbert.diagram_kernels import PHK, PSK, PSR, PSS, PWG, PWK
from seint_core.hilbert.svm import KernelSVC

each_kernel = pytest.mark.parametrize("kind", [PSS, PSR, PWG, PWK, PHK, PSK])


@pytest.fixture
def diagrams(rng):
    """Of several sizes, with points repeated within a diagram and shared between two."""
    made = [rng.random((count, 2)).cumsum(axis=1) for count in (1, 3, 6, 4)]
    return [*made, made[1][[0, 0, 1]]]


def check_against(formula, kernel, diagrams, atol=1e-7):
    kernel.fit(diagrams[1:])
    expected = np.array([[formula(a, b) for b in diagrams] for a in diagrams])
    np.testing.assert_allclose(kernel.pairwise(diagrams), expected, atol=atol)
    np.testing.assert_allclose(kernel.pairwise(diagrams[:2], diagrams[1:]), expected[:2, 1:], atol=atol)


def squares(kernel, a, b):
    return cdist(a, b, "sqeuclidean") / kernel.spread_**2


def weights(diagram):
    return np.arctan(4 * (diagram[:, 1] - diagram[:, 0]) ** 2)


def test_pss_is_the_papers_formula(diagrams):
    def formula(a, b):
        plain, mirrored = (np.exp(-squares(kernel, a, q) / (8 * 0.3)).sum() for q in (b, b[:, ::-1]))
        return (plain - mirrored) / (8 * np.pi * 0.3)

    check_against(formula, kernel := PSS(time=0.3), diagrams)


def test_pwg_is_the_distance_between_embeddings(diagrams):
    def formula(a, b):
        points, signed = np.vstack([a, b]), np.append(weights(a), -weights(b))
        return abs(signed @ np.exp(-squares(kernel, points, points) / 0.7**2) @ signed) ** 0.5

    check_against(formula, kernel := PWG(bandwidth=0.7, weight_scale=0.5, weight_power=2), diagrams)


def test_psr_gives_the_known_angle_between_two_gaussians():
    kernel = PSR(cells=41).fit([[[0, 40]], [[40, 80]]])
    angle = np.arccos(np.exp(-(3**2) / 8))
    assert kernel.pairwise([[[20, 60]]], [[[20, 63]]]) == pytest.approx(angle**2, 1e-6)


@pytest.mark.parametrize("shared", [0, 128])
@pytest.mark.parametrize("kind", [PWK, PHK, PSK])
def test_the_transport_kernels_agree_with_pot(kind, shared, diagrams, monkeypatch):
    def transport(a, b):
        u, v = (weights(one) / weights(one).sum() for one in (a, b))
        costs = squares(kernel, a, b) if kind is PWK else 2 - 2 * np.exp(-squares(kernel, a, b))
        if kind is PHK:
            return ot.emd2(u, v, costs)
        plan = ot.sinkhorn(u, v, costs, 4)
        return (plan * (costs + 4 * np.log(plan / np.outer(u, v)))).sum()

    monkeypatch.setattr(diagram_kernels, "_SHARED_POINTS", shared)
    options = {} if kind is PHK else {"epsilon": 4, "tolerance": 1e-7}
    kernel = kind(power=2, weight_scale=0.5, weight_power=2, **options)
    check_against(
        lambda a, b: (transport(a, b) - (transport(a, a) + transport(b, b)) / 2) ** 2, kernel, diagrams, 1e-6
    )


@each_kernel
def test_units_do_not_matter_and_empty_diagrams_are_alike(kind, diagrams):
    diagrams = [np.empty((0, 2)), np.array([[1.0, 1]]), np.array([[0, np.inf], [1, 2]]), *diagrams]
    gram = kind().fit_transform(diagrams)
    np.testing.assert_allclose(kind().fit_transform([1e6 * one + 3e6 for one in diagrams]), gram, atol=1e-3)
    np.testing.assert_allclose(gram[0], gram[1], atol=1e-3)
    assert gram[0, 2] < 0.99 * gram[2, 2]
    assert np.isfinite(kind().fit([[], []]).transform([[], [[0, 1]]])).all()


@each_kernel
def test_each_tells_one_long_feature_from_two(kind, rng):
    def diagram(label):
        noise = rng.random((3, 1)) + [0, 0.05]
        return np.vstack([noise, [[0.1, 1], [0.5, 1.2]][: label + 1] + rng.normal(0, 0.03, (label + 1, 2))])

    labels = np.arange(24) % 2
    diagrams = list(map(diagram, labels))
    assert (
        KernelSVC(kind(), widths=[1]).fit(diagrams[:12], labels[:12]).score(diagrams[12:], labels[12:]) == 1
    )


@pytest.mark.parametrize("kind", [PWK, PSK])
def test_failure_to_converge_is_an_error(kind, diagrams):
    with pytest.raises(ConvergenceError):
        kind(max_iterations=1).fit(diagrams)


def test_mistakes_are_explained(diagrams):
    for kernel in (
        PSS(time=0),
        PSR(cells=1),
        PWG(bandwidth=-1),
        PSK(weight_power=0),
        PWK(width=0),
        PHK(power="2"),
    ):
        with pytest.raises(OptionError):
            kernel.fit_transform(diagrams)
    for wrong, cause in ([], "list"), (diagrams[2], "Diagram 0"), ([[[0, 1]], [[1, 0]]], "Diagram 1"):
        with pytest.raises(ShapeError, match=cause):
            PSK().fit(wrong)


@pytest.mark.parametrize("time", [1e8, 1e14, 1e20, 1e100])
def test_after_a_long_time_pss_is_the_product_of_total_persistences(time, diagrams):
    totals = np.array([np.diff(diagram).sum() for diagram in diagrams])
    expected = np.outer(totals, totals) / (totals**2).mean()
    assert PSS(time=time).fit_transform(diagrams) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (PSS, "time", 1e300),
        (PWG, "bandwidth", 1e-320),
        (PWG, "weight_scale", 1e300),
        (PSR, "width", 1e-320),
        (PWG, "power", 1e8),
        (PSK, "power", 1e4),
    ],
)
def test_an_option_that_leaves_the_range_of_floats_is_refused(kind, name, value, diagrams):
    with pytest.raises(OptionError, match=name):
        kind(**{name: value}).fit_transform(diagrams)
