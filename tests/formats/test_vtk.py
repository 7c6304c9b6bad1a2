"""Files from VTK's own writers."""

import numpy as np
import pytest
import trimesh

from seint_core import load
from tests.formats.cases import BLOCK, POINTS, area, assert_is_block, fixture, read, refusal

legacy = pytest.importorskip("vtkmodules.vtkIOLegacy", reason="needs the 'vtk' extra")
xml = pytest.importorskip("vtkmodules.vtkIOXML")
core = pytest.importorskip("vtkmodules.vtkFiltersCore")

HEAD = "# vtk DataFile Version 3.0\na title\nASCII\n"
ASCII = fixture("written/block_vtk.vtk")


def polydata():
    reader = legacy.vtkPolyDataReader(read_from_input_string=True, input_string=ASCII.decode())
    return reader.update().output


def points_text(points):
    return f"POINTS {len(points)} double\n" + " ".join(map(str, np.ravel(points))) + "\n"


@pytest.mark.parametrize(
    ("name", "writer", "options"),
    [
        ("a.vtk", "vtkPolyDataWriter", {"file_type": 2}),
        ("a.vtk", "vtkPolyDataWriter", {"file_type": 2, "file_version": 42}),
        ("a.vtp", "vtkXMLPolyDataWriter", {"data_mode": 0}),
        ("a.vtp", "vtkXMLPolyDataWriter", {"data_mode": 2, "encode_appended_data": False}),
    ],
    ids=["binary", "old binary", "XML text", "XML raw"],
)
def test_each_encoding_is_read_whole_and_refused_when_cut(name, writer, options, tmp_path):
    write = getattr(legacy if name == "a.vtk" else xml, writer)
    write(file_name=str(tmp_path / name), input_data=polydata(), **options).Write()
    assert_is_block(load(tmp_path / name))
    assert "truncated" in refusal((tmp_path / name).read_bytes()[:-20], name)


def test_strips_keep_the_outside_out(tmp_path):
    strips = core.vtkStripper(input_data=polydata()).update().output
    assert strips.GetNumberOfStrips() > 1
    legacy.vtkPolyDataWriter(file_name=str(tmp_path / "a.vtk"), input_data=strips).Write()
    assert_is_block(shape := load(tmp_path / "a.vtk"))
    assert trimesh.Trimesh(shape.vertices, shape.faces).volume == pytest.approx(BLOCK.volume)


def test_a_concave_polygon_keeps_its_area():
    outline = [[7, 0, 0], [7, 2, 0], [3, 2, 0], [3, 5, 0], [0, 5, 0], [0, 0, 0]]
    text = f"{HEAD}DATASET POLYDATA\n{points_text(outline)}POLYGONS 1 7\n6 0 1 2 3 4 5"
    assert area(read(text.replace("\n", "\r\n").encode("utf-8-sig"), "a.vtk")) == pytest.approx(23)


def test_a_volume_gives_its_boundary():
    corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, -1]]
    cells = "CELLS 2 10\n4 0 1 2 3\n4 0 2 1 4\nCELL_TYPES 2\n10 10\n"
    shape = read(f"{HEAD}DATASET UNSTRUCTURED_GRID\n{points_text(corners)}{cells}", "a.vtk")
    assert area(shape) == pytest.approx(2 + 3**0.5) and "boundary" in shape.notes[0]


@pytest.mark.parametrize("kind", ["POLYDATA", "UNSTRUCTURED_GRID"])
def test_points_alone_are_a_cloud(kind):
    assert np.array_equal(read(f"{HEAD}DATASET {kind}\n{points_text(POINTS)}", "a.vtk").vertices, POINTS)


def test_text_keeps_its_digits_though_declared_as_float():
    far = POINTS + 5e6
    text = f"{HEAD}DATASET POLYDATA\n{points_text(far).replace('double', 'float')}"
    assert np.array_equal(read(text, "a.vtk").vertices, far)


def test_lines_are_noted():
    text = f"{HEAD}DATASET POLYDATA\n{points_text(POINTS)}LINES 1 4\n3 0 1 2\n"
    assert read(text, "a.vtk").notes == ("Took the points of 1 line.",)
    assert "Left out 1 line." in read(text + "POLYGONS 1 4\n3 0 1 2\n", "a.vtk").notes


GRID = f"{HEAD}DATASET UNSTRUCTURED_GRID\n{points_text(POINTS)}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "DATASET STRUCTURED_POINTS\nDIMENSIONS 9 9 9\n", "contour"),
        ('<VTKFile type="PPolyData"><PPolyData><Piece Source="b.vtp"/></PPolyData></VTKFile>', "PPolyData"),
        (f"{HEAD}DATASET POLYDATA\n{points_text(POINTS)}POLYGONS 1 4\n3 0 1 99\n", "Repair"),
        (f"{HEAD}DATASET POLYDATA\n{points_text(POINTS)[:-50]}", "truncated"),
        (f"{GRID}CELLS 1 5\n4 0 1 2 {len(POINTS)}\nCELL_TYPES 1\n10\n", "its geometry is absent, damaged"),
        (f"{GRID}CELLS 1 5\n4 0 1 2 3\n", "types of its cells"),
    ],
    ids=["image", "other files", "index", "cut", "index in a grid", "cut grid"],
)
def test_what_is_no_whole_shape_is_refused_silently(text, cause, capfd):
    assert cause in refusal(text, "a.vtk")
    assert capfd.readouterr() == ("", "")
