import numpy as np
import pytest

import seint_core as sc
from tests.geometry import as_trimesh


@pytest.mark.parametrize("name", sc.gallery.SOLIDS)
def test_a_solid_is_one_closed_body_facing_outward(name):
    mesh = as_trimesh(sc.gallery.get(name))
    assert mesh.is_volume
    assert mesh.body_count == 1


def test_changing_a_shape_does_not_change_the_gallery():
    sc.gallery.get("cat").vertices[:] = 0
    assert sc.gallery.get("cat").vertices.any()


def test_the_gallop_is_a_loop_whose_halves_differ():
    frames = [sc.features(frame, samples=512).points for frame in sc.gallery.gallop(12)]
    d = np.array([[sc.distance(a, b) for a in frames] for b in frames])
    centring = np.eye(12) - 1 / 12
    plane = np.linalg.eigh(-centring @ d**2 @ centring)[1][:, -2:] @ [1, 1j]  # classical MDS
    turns = np.angle(np.roll(plane, -1) / plane)
    assert abs(turns.sum()) == pytest.approx(2 * np.pi)
    assert abs(np.sign(turns).sum()) == 12
    assert np.roll(d, 6, axis=1).diagonal().min() > 2 * np.roll(d, 1, axis=1).diagonal().min()
