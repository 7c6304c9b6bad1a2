import json

import numpy as np
import plotly.graph_objects as go
import pytest
from sklearn.metrics import confusion_matrix

import seint_core as sc
from pages.hilbert import digit_figures, digits, figures
from pages.hilbert.examples import (
    Outlier,
    Peaks,
    Transport,
    dragged,
    evenly,
    outline_pair,
    outline_points,
)
from seint_core.hilbert.images import image_measure
from tests.hilbert import plain


def assert_valid(*drawn):
    for figure in drawn:
        assert len(go.Figure(json.loads(figure.to_json(validate=False))).data) == len(figure.data) > 0


@pytest.mark.parametrize(("kernel", "epsilon"), [("gaussian", 0.01), ("linear", 0), ("polynomial", 1)])
def test_the_terms_shown_are_those_of_the_plan_and_add_up(kernel, epsilon):
    a, b = evenly(outline_points("cat")), image_measure(digits.inked(digits.strokes_of(4)))
    shown = Transport.of(a, b, kernel=kernel, bandwidth=0.7, epsilon=epsilon, tolerance=1e-8)
    assert shown.costs == pytest.approx(plain.cost(a[0], b[0], kernel, 0.7), abs=1e-12)
    assert shown.penalty == pytest.approx(plain.objective(shown.plan, a[1], b[1], 0, epsilon), abs=1e-6)
    assert shown.moving + shown.penalty - shown.bias == pytest.approx(shown.result.value)
    assert_valid(
        figures.plan_between_sets(shown),
        figures.plan_between_digits(shown),
        figures.matrix(shown.costs, "cost"),
        figures.convergence(shown.result),
    )


@pytest.mark.parametrize("share", [0, 0.1, 0.3])
def test_only_the_bounded_kernels_stay_under_the_ceiling(share):
    outlier = Outlier.of(outline_points("heart"), np.array([4.0, 1]), share, bandwidth=0.7, epsilon=0.01)
    for kernel in "gaussian", "laplacian":
        assert 0.9 * outlier.ceiling <= outlier.curves[kernel].max() <= outlier.ceiling + 1e-12
    assert outlier.values["linear"] >= 5 * outlier.ceiling
    assert_valid(figures.outlier_plane(outlier), figures.outlier_curves(outlier))


def test_each_dot_of_a_diagram_has_its_summit_on_the_shape():
    star = sc.gallery.get("star")
    peaks = Peaks.of(sc.gallery.get("runner"), 0.05)
    tips = peaks.heat.at(peaks.summits)
    assert tips == pytest.approx(peaks.diagram.pairs[:, 1]) and tips[0] == peaks.heat.values.max()
    flat = Peaks.of(star, 0.02)
    limits = figures.heat_limits(peaks, flat)
    assert_valid(
        *(figures.heat_view(each, "A", limits) for each in (peaks, flat)),
        figures.diagrams(peaks, flat, limits),
    )


def test_a_stroke_inks_the_pixels_under_it():
    image = digits.inked([np.array([[2.5, 12.5], [9.5, 12.5]]) / 16])
    assert np.argwhere(image > 0.9).tolist() == [[3, column] for column in range(2, 10)]
    assert digits.inked(digits.fitted([np.zeros((2, 2))])).max() == 1


def test_the_classifier_reads_digits_that_it_has_not_seen_wherever_they_are_drawn():
    trial = digits.Trial.of("hilbert", 5)
    assert trial.accuracy > 0.8 and (trial.confusion == confusion_matrix(trial.labels, trial.guesses)).all()
    assert not (trial.model.kernel_.samples_[:, None] == trial.images).all(axis=(2, 3)).any()
    assert [trial.read([stroke / 3 for stroke in digits.strokes_of(digit)]) for digit in range(10)] == [
        *range(10)
    ]
    assert_valid(
        digit_figures.sheet(trial, 400),
        digit_figures.confusion(trial, 400),
        digit_figures.pad(trial.images[0], "#000000", 200),
    )


def test_a_drag_moves_one_point_or_one_set_and_leaves_the_shared_originals():
    a, b = outline_pair("cat", "fish")
    place, before = np.array([1.0, 2]), np.vstack([a, b])
    assert np.flatnonzero((np.vstack(dragged(a, b, 40, place)) != before).any(axis=1)).tolist() == [40]
    still, moved = dragged(a, b, len(before) + 1, place)
    assert np.array_equal(still, a) and moved - place == pytest.approx(b - b.mean(axis=0))
    assert np.array_equal(np.vstack([a, b]), before)
