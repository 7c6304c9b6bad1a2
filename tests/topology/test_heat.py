import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from seint_core import OptionError, Shape, gallery
from seint_core.topology import heat_signature, laplacian

TURN = Rotation.random(random_state=1).as_matrix()


def on_a_sphere(time):
    degrees = np.arange(100)
    return ((2 * degrees + 1) * np.exp(-4 * np.pi * degrees * (degrees + 1) * time)).sum()


def sheet(side):
    """A unit square of two triangles to a cell."""
    corner = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    faces = np.vstack([corner + [0, 1, side + 2], corner + [0, side + 2, side + 1]])
    return np.indices((side + 1, side + 1)).reshape(2, -1).T / side, faces


@pytest.mark.parametrize("time", [0.01, 0.02, 0.2])
def test_a_sphere_has_its_known_value(time):
    values = heat_signature(trimesh.creation.icosphere(3), time=time).values
    assert values == pytest.approx(on_a_sphere(time), 0.03)


def test_points_on_a_sphere_have_nearly_that_value():
    values = heat_signature(trimesh.creation.icosphere(4).vertices).values
    assert values == pytest.approx(on_a_sphere(0.02), 0.1)


@pytest.mark.parametrize("side", [1, 30])
def test_an_open_square_has_its_known_values_however_coarse(side):
    heat = heat_signature(Shape(*sheet(side)))
    waves = np.pi * np.arange(1, 30)
    along = 1 + 2 * np.cos(heat.surface.vertices[..., None] * waves) ** 2 @ np.exp(-0.02 * waves**2)
    assert heat.values == pytest.approx(along.prod(axis=1), 0.04)
    assert (heat.peaks().persistence > 5).sum() == 4


def test_rolling_a_sheet_changes_nothing():
    flat, faces = sheet(30)
    rolled = np.column_stack([np.cos(4 * flat[:, 0]) / 4, np.sin(4 * flat[:, 0]) / 4, flat[:, 1]])
    expected = heat_signature(Shape(flat, faces)).values
    assert heat_signature(Shape(rolled, faces)).values == pytest.approx(expected, 2e-3)


def test_loose_vertices_flat_triangles_and_specks_change_nothing():
    clean = gallery.get("plank")
    corners = clean.vertices[clean.faces]
    first, second = corners[0, :2]
    faults = [[first, first, second], [first, second, (first + second) / 2], 300 + 0.1 * np.eye(3)]
    vertices = np.vstack([*corners, *faults, [[900, 0, 0]]])
    messy = Shape(vertices, np.arange(len(vertices) - 1).reshape(-1, 3))
    expected = heat_signature(clean).at(clean.vertices)
    assert heat_signature(messy).at(clean.vertices) == pytest.approx(expected, 0.01)


def test_each_piece_keeps_its_own_heat():
    ball = trimesh.creation.icosphere(3)
    heat = heat_signature(ball + ball.copy().apply_translation([5, 0, 0]))
    assert heat.values == pytest.approx(2 * on_a_sphere(0.04), 0.02)
    assert heat.diagram().essential.sum() == 2


def test_a_heap_of_loose_triangles_is_taken_as_points(rng):
    corners = trimesh.creation.icosphere(3).triangles.reshape(-1, 3)
    heat = heat_signature(
        Shape(corners + rng.normal(0, 1e-3, corners.shape), np.arange(len(corners)).reshape(-1, 3))
    )
    assert heat.surface.faces is None
    assert heat.values == pytest.approx(on_a_sphere(0.02), 0.1)


def test_seams_of_rounding_are_closed(rng):
    corners = trimesh.creation.icosphere(3).triangles.reshape(-1, 3)
    corners = corners + rng.normal(0, 1e-6, corners.shape)
    heat = heat_signature(Shape(corners, np.arange(len(corners)).reshape(-1, 3)))
    welded = heat_signature(trimesh.creation.icosphere(3))
    assert heat.at(welded.surface.vertices) == pytest.approx(welded.values, 1e-4)


def test_repeats_and_weights_do_not_change_a_cloud():
    cat = gallery.get("cat").vertices
    odd = Shape(np.vstack([cat.repeat(6, axis=0), [500, 0]]), weights=[*np.logspace(-30, 0, 6 * len(cat)), 0])
    assert heat_signature(odd).values == pytest.approx(heat_signature(cat).values)


def test_a_stray_point_does_not_swamp_a_cloud():
    cloud = trimesh.creation.icosphere(3).vertices
    assert heat_signature(np.vstack([cloud, [4, 0, 0]])).values.max() < 2 * on_a_sphere(0.02)


def test_a_mesh_past_the_limit_is_lightened_the_same_way_in_any_pose(monkeypatch):
    shape = gallery.get("shell")
    whole = heat_signature(shape).values
    monkeypatch.setattr(laplacian, "MOST_TRIANGLES", 12_000)
    light, turned = (
        heat_signature(Shape(v, shape.faces)).values for v in (shape.vertices, shape.vertices @ TURN)
    )
    assert len(light) < len(whole) / 2
    assert turned == pytest.approx(light, 1e-6)
    assert light.min() == pytest.approx(whole.min(), 0.1)


def test_diagrams_count_handles_and_corners():
    diagram = heat_signature(gallery.get("mug")).diagram()
    assert sorted(diagram.dimensions[diagram.essential]) == [0, 1, 1]
    assert (heat_signature(gallery.get("star")).peaks().persistence > 2).sum() == 10


def test_the_fewest_points_and_arrays_on_any_backend(xp):
    assert len(heat_signature(xp.asarray([[0.0], [1.0]])).diagram()) == 1


@pytest.mark.parametrize("time", [0, np.nan, "long", 1e-6])
def test_a_bad_time_is_refused(time):
    with pytest.raises(OptionError, match="time must"):
        heat_signature(gallery.get("star"), time=time)


@pytest.mark.parametrize("time", [3, 1e14, 1e100])
def test_after_a_long_time_the_heat_has_settled(time):
    assert heat_signature(gallery.get("gear"), time=time).values == pytest.approx(1)
