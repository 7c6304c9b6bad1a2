import pytest

import seint_core as sc
from seint_core.comparison.scoring import score
from seint_core.polar import Options
from tests.geometry import posed, remeshed


@pytest.mark.parametrize("name", ["rook", "torus", "bracket", "propeller"])
def test_a_remeshed_copy_is_within_the_noise(backend, rng, name):
    shape = sc.gallery.get(name)
    result = score(shape, posed(remeshed(shape, rng), rng), Options(backend=backend))
    assert not result.distinct
    assert result.noise_floor < 0.003 * result.scale


def test_different_shapes_are_told_apart(backend):
    shapes = sc.gallery.get("plank"), sc.gallery.get("twisted plank")
    result = score(*shapes, Options(backend=backend))
    assert result.distance == sc.distance(*shapes, backend=backend)
    assert result.distinct


def test_a_cloud_used_whole_has_only_rounding_noise(backend, rng):
    cat = sc.gallery.get("cat")
    result = score(cat, posed(cat, rng), Options(backend=backend))
    assert result.distance < result.noise_floor <= 1.001e-5 * result.scale
