"""E57 and PTX: several scans, each in its own frame."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from seint_core.formats import text as texts
from tests.formats.cases import POINTS, fixture, read, refusal

E57 = fixture("written/scans_pye57.e57")
MAP_ORIGIN = np.array([512_000, 5_412_000, 300])


def test_e57_scans_are_joined_in_their_poses_without_invalid_points():
    """pye57 wrote POINTS twice. The second scan is turned a quarter about z, and its first 3 points are invalid."""
    shape = read(E57, "s.e57")
    turned = POINTS[3:, [1, 0, 2]] * (-1, 1, 1)
    assert shape.vertices == pytest.approx(np.vstack([POINTS, turned]) + MAP_ORIGIN, rel=0, abs=1e-5)
    assert shape.units == "meter"
    assert shape.notes == ("Joined 2 scans.", "Left out 3 points marked as invalid.")


def test_e57_in_spherical_coordinates():
    assert read(fixture("written/spherical_pye57.e57"), "s.e57").vertices == pytest.approx(POINTS)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (E57[:-1024], "truncated"),
        (E57[:200] + b"\xff\xff" + E57[202:], "damaged"),
        (
            E57.replace(b'fileOffset="48" recordCount="40"', b'a="4848" recordCount="999999999"'),
            "the limit is",
        ),
    ],
    ids=["cut", "checksum", "count"],
)
def test_a_broken_e57_is_refused_silently(data, cause, capfd):
    assert cause in refusal(data, "s.e57")
    assert capfd.readouterr() == ("", "")


def scan_text(points, turn=None, shift=(0, 0, 0), rest=" 0.5 10 20 30"):
    axes = np.eye(3) if turn is None else turn.apply(np.eye(3))
    header = [[2], [len(points) // 2], shift, *axes, *([*axis, 0] for axis in axes), [*shift, 1]]
    lines = [" ".join(map(str, row)) for row in header] + [f"{x} {y} {z}{rest}" for x, y, z in points]
    return "\n".join(lines) + "\n"


@given(st.integers(0, 2**32), st.sampled_from([" 0.5", " 0.5 10 20 30"]), st.sampled_from([100, 2**20]))
def test_ptx_scans_are_registered_and_rays_without_a_return_left_out(monkeypatch, seed, rest, block):
    monkeypatch.setattr(texts, "_BLOCK", block + 500)
    rng = np.random.default_rng(seed)
    turn, grid = Rotation.from_quat(rng.normal(size=4)), np.vstack([np.zeros((2, 3)), POINTS])
    shape = read(scan_text(POINTS, rest=rest) + scan_text(grid, turn, MAP_ORIGIN, rest), "s.ptx")
    assert shape.vertices == pytest.approx(
        np.vstack([POINTS, turn.apply(POINTS) + MAP_ORIGIN]), rel=0, abs=1e-8
    )
    assert shape.notes == ("Joined 2 scans.", "Left out 2 rays without a return.")


PTX = scan_text(POINTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PTX.replace("2\n20", "2\n21", 1), "promises 42 points"),
        (PTX.replace("2\n20", "2\n21", 1) + PTX, "fewer points"),
        (PTX.replace("2\n20", "2\n14", 1), "more points"),
        (PTX[: -len("5 0.5 10 20 30\n")], "truncated"),
        (PTX + "2\n20\n", "truncated"),
        (PTX.partition("\n")[2], "PTX header"),
    ],
    ids=range(6),
)
def test_a_ptx_that_disagrees_with_its_header_is_refused(text, cause):
    assert cause in refusal(text, "s.ptx")
