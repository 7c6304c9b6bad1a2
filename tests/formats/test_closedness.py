import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from seint_core import Shape
from seint_core.shapes.topology import is_closed

SOLIDS = [trimesh.creation.box(), trimesh.creation.icosphere(2), trimesh.creation.torus(2, 1)]


def soup(triangles):
    return Shape(triangles.reshape(-1, 3), np.arange(len(triangles) * 3).reshape(-1, 3))


@pytest.mark.parametrize("solid", SOLIDS)
def test_a_solid_is_closed_with_shared_or_repeated_vertices(solid):
    assert is_closed(Shape(solid.vertices, solid.faces))
    assert is_closed(soup(solid.triangles))


@given(st.sampled_from(SOLIDS), st.sets(st.integers(0, 11), min_size=1, max_size=11))
def test_any_hole_opens_it(solid, removed):
    assert not is_closed(soup(np.delete(solid.triangles, list(removed), axis=0)))


def test_signed_zeros_and_collapsed_triangles_leave_it_closed():
    triangles = SOLIDS[0].triangles + 0.5
    triangles[::2] = np.where(triangles[::2] == 0, -0.0, triangles[::2])
    assert is_closed(soup(np.concatenate([triangles, triangles[:1, [0, 0, 1]]])))


def test_a_cloud_is_not_closed():
    assert not is_closed(Shape(SOLIDS[0].vertices))
