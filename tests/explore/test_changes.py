import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import seint_core as sc
from seint_core.explore import Pair, Specimen
from seint_core.explore.changes import CHANGES, changed
from seint_core.explore.turning import with_b_turned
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
def specimen(request):
    return Specimen.of(SHAPES[request.param], 512).standing()


@pytest.mark.parametrize("amount", [0.4, 1])
@pytest.mark.parametrize("change", CHANGES)
def test_only_rigid_motions_and_the_mirror_leave_seint_at_zero(backend, specimen, change, amount):
    altered = changed(specimen, change, amount)
    pose = with_b_turned(Pair(specimen, altered, Options(backend=backend)), (40, -70, 130))
    assert not np.array_equal(altered.points, specimen.points)
    assert pose.score.distinct == (change not in ("move", "mirror"))


def test_flattening_leaves_a_plane():
    flat = changed(Specimen.of(SHAPES["mesh"], 512), "flatten", 1)
    assert np.linalg.matrix_rank(flat.points, tol=1e-9) == 2


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_specimens_score_as_their_shapes_do(shape):
    a, b = sc.Shape(shape.vertices, shape.faces, shape.weights, units="inch"), sc.gallery.get("key")
    b = sc.Shape(b.vertices, units="centimeter")
    pair = Pair(Specimen.of(a), Specimen.of(b, units=a.units), Options())
    assert pair.score.distance == pytest.approx(sc.distance(a, b), rel=1e-5)
    assert pair.score.unit == "in"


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
