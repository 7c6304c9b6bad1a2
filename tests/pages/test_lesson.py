import json

import numpy as np
import ot
import plotly.graph_objects as go
import pytest

import seint_core as sc
from pages.compare.figures import feature_views
from pages.invariance.figures import running_trace
from pages.invariance.readings import readings_on_the_way
from pages.learn import figures
from pages.learn import quantities as lesson
from pages.widgets import reference_figures as references
from pages.widgets.pair import Pair
from pages.widgets.pair_figures import feature_histogram
from pages.widgets.sampled import SampledShape
from seint_core.polar import Options
from tests.literal import literal_distance

OPTIONS = Options(references=sc.References.random(4, 3), power=1.5, dtype="float64")


@pytest.fixture(scope="module", params=[("cat", "fish"), ("chair", "key"), ("circle", "mug")], ids="-".join)
def pair(request):
    return Pair(*(SampledShape.of(sc.gallery.get(name), 240) for name in request.param), OPTIONS)


def test_the_plan_adds_up_to_the_ptd():
    found = sc.features(sc.gallery.get("cat"), references=OPTIONS.references)
    source, target, mass = lesson.radial_plan(found, OPTIONS.references.support[2])
    carried = np.bincount(source, mass * np.abs(found.radii[source] - target))
    assert carried / found.weights == pytest.approx(found.ptd[2], abs=1e-6)


def test_the_terms_add_up_to_the_dcptd(pair):
    terms = lesson.terms(pair.features[0], 1, OPTIONS)
    assert terms.distances @ terms.shares == pytest.approx(pair.features[0].dcptd[1])


def test_the_gap_between_the_curves_is_the_distance(pair):
    levels, a, b = lesson.quantile_curves(pair, 3)
    assert np.diff(levels) @ (a - b) ** 2 == pytest.approx(pair.score.by_reference[3] ** 2)
    assert pair.score.by_reference[3] ** 2 == pytest.approx(
        ot.wasserstein_1d(*(f.dcptd[3] for f in pair.features), p=2)
    )


def test_the_twin_has_the_same_radii_and_another_shape(pair):
    twins = lesson.same_radii(pair)
    assert twins.features[1].radii == pytest.approx(twins.features[0].radii, abs=1e-9)
    assert lesson.ptd_gap(twins, 0) < 1e-6
    assert twins.score.distinct


def test_the_blind_spots_are_as_told(pair):
    pair = Pair(pair.a, pair.b, Options())
    assert not lesson.mirror_image(pair).score.distinct
    assert 0 < lesson.small_dent(pair).score.distance < pair.score.distance / 5
    assert [lesson.twisted_planks(Options(power=power)).score.distinct for power in (2, 1)] == [False, True]


def test_long_random_references_become_one(pair):
    reduced = lesson.reductions_by_atoms(pair)
    ratio = np.divide(reduced["SEINT"], reduced["ISEINT"])
    assert 1 <= ratio[-1] < min(1.1, ratio[:4].max())


def test_the_pencil_example():
    six = lesson.six_points()
    tables = lesson.worked_example(six)
    assert tables["A"]["PTD"] == pytest.approx([0.5, 0.1, 0.5, 0.3, 0.3, 0.1])
    assert tables["A"]["DcPTD"][0] == pytest.approx((0.1 * 2 + 0.5 * 5 + 0.6 * 6 + 0.1 * 7) / 1.8)
    expected = literal_distance(
        six.a.points, np.ones(6), six.b.points, np.ones(6), [[0.5, 1.5]], 1, "max", "keep"
    )
    assert np.sqrt(tables["gaps"]["gap²"].mean()) == pytest.approx(expected)


def test_every_figure_passes_plotlys_validation(pair):
    atoms, itself = OPTIONS.references.support[0].tolist(), Pair(pair.a, pair.a, OPTIONS)
    drawn = [
        *figures.coordinates(itself, 0),
        *figures.radii(pair),
        *figures.transport(pair, atoms, movable=True),
        *figures.ptd(pair, 0, atoms, movable=False),
        *figures.twins(lesson.same_radii(pair), 0),
        *figures.dcptd(pair, 0, 5),
        *figures.quantiles(pair, 0),
        *figures.settling(pair),
        *figures.side_by_side(lesson.six_points(), movable=True, numbered=True),
        *feature_views(pair, "PTD", 0, atoms),
        feature_histogram(pair, "DcPTD", 0),
        running_trace(readings_on_the_way(pair, (9, 9, 9), 2), 10),
        references.atoms_over_radii(pair, atoms, movable=True),
        *(references.distance_by_reference(one, 0) for one in (pair, itself)),
    ]
    for figure in drawn:
        assert len(go.Figure(json.loads(figure.to_json(validate=False))).data) == len(figure.data) > 0


def test_histograms_hold_all_the_mass(pair):
    for bars in feature_histogram(pair, "PTD", 0).data:
        assert np.sum(bars.y) / 2 == pytest.approx(100)
