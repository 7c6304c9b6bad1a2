import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import seint_core as sc
from pages.invariance.changes import CHANGES, changed
from pages.invariance.readings import readings, standing_pair
from pages.widgets.pair import Pair
from pages.widgets.sampled import SampledShape
from seint_core import baselines
from seint_core.comparison import score
from seint_core.polar import Options
from seint_core.shapes.frames import rotation
from seint_core.shapes.simplify import finer
from tests.geometry import as_trimesh

SHAPES = {
    "mesh": sc.gallery.get("runner"),
    "outline": sc.gallery.get("cat"),
    "weighted 6-D": sc.Shape(np.random.default_rng(0).exponential(size=(90, 6)), weights=np.arange(90)),
}


@pytest.fixture(scope="module", params=SHAPES)
def shape(request):
    return standing_pair(SHAPES[request.param], SHAPES[request.param], 512)[0]


@pytest.mark.parametrize("amount", [0.4, 1])
@pytest.mark.parametrize("change", CHANGES)
def test_only_rigid_motions_and_the_mirror_leave_seint_at_zero(backend, shape, change, amount):
    altered = changed(shape, change, amount)
    pose = Pair(shape, altered, Options(backend=backend)).with_b_turned((40, -70, 130))
    assert not np.array_equal(altered.points, shape.points)
    assert pose.score.distinct == (change not in ("move", "mirror"))


def test_flattening_leaves_a_plane():
    flat = changed(SampledShape.of(SHAPES["mesh"], 512), "flatten", 1)
    assert np.linalg.matrix_rank(flat.points, tol=1e-9) == 2


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_samples_score_as_their_shapes_do(shape):
    a, b = sc.Shape(shape.vertices, shape.faces, shape.weights, units="inch"), sc.gallery.get("key")
    b = sc.Shape(b.vertices, units="centimeter")
    pair = Pair(SampledShape.of(a), SampledShape.of(b, units=a.units), Options())
    assert pair.score.distance == pytest.approx(sc.distance(a, b), rel=1e-5)
    expected = score(a, b, Options())
    assert pair.score.noise_floor == pytest.approx(expected.noise_floor, rel=1e-3)
    assert (pair.score.unit, pair.score.scale) == ("in", pytest.approx(expected.scale))


def test_the_readings_are_the_librarys():
    pose = Pair(*standing_pair(SHAPES["mesh"], SHAPES["weighted 6-D"], 512), Options()).with_b_turned(
        (9, 40, 0)
    )
    measures = sc.distance, baselines.wasserstein, baselines.sliced_wasserstein, baselines.chamfer
    expected = [measure(pose.a.cloud, pose.b.cloud) for measure in measures]
    assert list(readings(pose).values()) == pytest.approx(expected, rel=1e-5)


def test_a_subdivided_copy_has_no_telling_reference():
    bracket = sc.gallery.get("bracket")
    pair = Pair(*standing_pair(bracket, finer(bracket, 9000), 2048), Options())
    assert pair.score.distance > 1e-3 and pair.least_favourable is None


def test_angles_agree_with_scipy():
    assert rotation([50, -20, 125]) == pytest.approx(
        Rotation.from_euler("ZYX", [50, -20, 125], degrees=True).as_matrix()
    )


def test_a_finer_copy_is_the_same_surface():
    bracket = sc.gallery.get("bracket")
    fine = finer(bracket, 9000)
    assert 5000 < len(fine.faces) <= 9000
    assert as_trimesh(fine).area == pytest.approx(as_trimesh(bracket).area)
    assert as_trimesh(fine).volume == pytest.approx(as_trimesh(bracket).volume)
