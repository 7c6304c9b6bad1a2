"""The fixture files, and measures of a shape that owe nothing to the code under test."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh

from seint_core import ShapeError, load

FILES = Path(__file__).parents[1] / "fixtures" / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text())
BLOCK = trimesh.load(FILES / "obj_plain.obj", process=False)
POINTS = np.random.default_rng(0).uniform(-9, 9, (40, 3)).round(4)


def fixture(name):
    return (FILES / name).read_bytes()


def read(content, name, **options):
    return load(content.encode() if isinstance(content, str) else content, name=name, **options)


def refusal(content, name, **options):
    with pytest.raises(ShapeError) as caught:
        read(content, name, **options)
    assert name in str(caught.value)
    return str(caught.value)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def saved(writer, *arguments, **options):
    """The bytes that `writer(stream, ...)` writes."""
    stream = io.BytesIO()
    writer(stream, *arguments, **options)
    return stream.getvalue()


def area(shape):
    return trimesh.triangles.area(shape.vertices[shape.faces]).sum()


def rms_radius(shape):
    """Over the surface of a mesh: the midpoints of a triangle's sides integrate squares exactly."""
    points, weights = shape.vertices - shape.vertices[0], None
    if shape.faces is not None:
        triangles = points[shape.faces]
        points = ((triangles + np.roll(triangles, 1, axis=1)) / 2).reshape(-1, 3)
        weights = trimesh.triangles.area(triangles).repeat(3)
    centred = points - np.average(points, axis=0, weights=weights)
    return np.sqrt(np.average((centred**2).sum(axis=1), weights=weights))


def assert_matches(shape, expected):
    rtol = expected["rtol"]
    assert (shape.faces is None) == (expected["kind"] == "points")
    if shape.faces is None:
        assert shape.vertices.shape == (expected["count"], expected["dimension"])
    else:
        assert area(shape) == pytest.approx(expected["area"], rel=rtol)
    extents = np.ptp(shape.vertices, axis=0)
    if "extents" in expected:
        assert extents == pytest.approx(expected["extents"], rel=rtol)
    if "metres" in expected:
        assert extents * {"meter": 1, "foot": 0.3048}[shape.units] == pytest.approx(
            expected["metres"], rel=rtol
        )
    if "rms_radius" in expected:
        assert rms_radius(shape) == pytest.approx(expected["rms_radius"], rel=rtol)


def assert_is_block(shape):
    assert_matches(shape, EXPECTED["obj_plain.obj"])
