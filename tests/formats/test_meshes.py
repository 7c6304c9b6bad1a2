"""OBJ, OFF, PLY and STL: polygons, unused vertices and cuts, in every format that can have them."""

import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from seint_core.formats.meshes import stl
from seint_core.shapes import topology
from tests.formats.cases import BLOCK, area, assert_is_block, fixture, read, refusal, saved
from tests.geometry import rotation


def rows(table, prefix=""):
    return "".join(prefix + " ".join(map(str, row)) + "\n" for row in table)


def as_obj(vertices, polygons):
    return rows(vertices, "v ") + rows([np.add(polygon, 1) for polygon in polygons], "f ")


def as_off(vertices, polygons):
    return f"OFF\n{len(vertices)} {len(polygons)} 0\n" + rows(vertices) + rows([len(p), *p] for p in polygons)


def ply_header(encoding, vertices, polygons):
    axes = "".join(f"property double {axis}\n" for axis in "xyz")
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(vertices)}\n{axes}"
        f"element face {len(polygons)}\nproperty list uchar int vertex_indices\nend_header\n"
    )


def as_ascii_ply(vertices, polygons):
    return ply_header("ascii", vertices, polygons) + as_off(vertices, polygons).split("\n", 2)[2]


def as_binary_ply(vertices, polygons):
    faces = b"".join(struct.pack(f">B{len(p)}i", len(p), *p) for p in polygons)
    header = ply_header("binary_big_endian", vertices, polygons)
    return header.encode() + np.array(vertices, ">f8").tobytes() + faces


def as_npz(vertices, polygons):
    return saved(np.savez, vertices=vertices, faces=polygons)


WRITERS = [
    ("m.obj", as_obj),
    ("m.off", as_off),
    ("m.ply", as_ascii_ply),
    ("m.ply", as_binary_ply),
    ("m.npz", as_npz),
]
each_writer = pytest.mark.parametrize(("name", "write"), WRITERS)


@each_writer
@given(corners=st.integers(4, 30), seed=st.integers(0, 2**32))
def test_a_star_polygon_keeps_its_area_and_winding_in_any_plane(name, write, corners, seed):
    rng = np.random.default_rng(seed)
    angles = (np.arange(corners) + rng.random(corners) * 0.9) * 2 * np.pi / corners
    x, y = rng.uniform(0.05, 1, corners) * [np.cos(angles), np.sin(angles)]
    turn = rotation(rng)
    shape = read(write(np.column_stack([x, y, 0 * x]) @ turn.T + 100, [range(corners)]), name)
    assert area(shape) == pytest.approx((x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)
    assert (trimesh.triangles.cross(shape.vertices[shape.faces]) @ turn[:, 2] > 0).all()


@pytest.mark.parametrize("start", range(10))
def test_a_polygon_with_a_bridged_hole(start):
    square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    ring = np.roll([0, 1, 2, 3, 0, 4, 7, 6, 5, 4], start)
    assert area(read(as_obj(np.concatenate([2 * square, square]), [ring]), "m.obj")) == pytest.approx(12)


@each_writer
def test_unused_vertices_do_not_count(name, write):
    shape = read(write(np.vstack([[99, 99, 99], BLOCK.vertices, [np.nan] * 3]), BLOCK.faces + 1), name)
    assert_is_block(shape)
    assert shape.notes == ("Left out 2 unused vertices.",)


@each_writer
@pytest.mark.parametrize("polygon", [[0, 1, 12], [0, 1, 2, 12], [0, 1, -14]])
def test_a_face_beyond_the_vertices_is_refused(name, write, polygon):
    assert "face index" in refusal(write(BLOCK.vertices, [polygon]), name)


@pytest.mark.parametrize(("name", "write"), WRITERS[:3])
def test_decimal_commas_from_the_writers_locale(name, write):
    assert_is_block(read(write(BLOCK.vertices, BLOCK.faces).replace("1.5", "1,5"), name))


@pytest.mark.parametrize(("name", "write"), WRITERS[:3])
def test_a_word_among_the_numbers_is_placed(name, write):
    lines = write(BLOCK.vertices, BLOCK.faces).replace("1.5", "oops", 1).splitlines()
    number = next(index for index, line in enumerate(lines, 1) if "oops" in line)
    assert f"line {number} has 'oops'" in refusal("\n".join(lines), name)


@pytest.mark.parametrize(("name", "write"), WRITERS[1:4])
def test_a_header_that_counts_too_few_faces_is_refused(name, write):
    data = write(BLOCK.vertices, BLOCK.faces)
    data = data.encode() if isinstance(data, str) else data
    assert "header counts" in refusal(data.replace(b" 20", b" 10", 1), name)


@pytest.mark.parametrize("count", [1, 10])
def test_an_stl_that_counts_too_few_faces_is_refused(count):
    data = fixture("STL_SOLID_HEADER.STL")
    assert "header counts" in refusal(data[:80] + struct.pack("<I", count) + data[84:], "m.stl")


def test_a_face_or_vertex_line_short_of_a_value_does_not_shift_the_rest():
    text = as_ascii_ply(BLOCK.vertices, [])
    shifted = text.replace("7.0 0.0 0.0\n7.0 2.0 0.0\n", "7.0 0.0\n7.0 2.0 0.0 0.0\n")
    assert "line 11" in refusal(shifted, "m.ply")


def test_obj_continuations_comments_capitals_and_lines():
    text = fixture("obj_plain.obj").decode().replace("f 1 2 8", "g a\\\nF 1//1 \\\n 2//1 8//1 # 3")
    shape = read(text + "l 1 2\n", "m.obj")
    assert_is_block(shape)
    assert "1 line" in shape.notes[0]


@pytest.mark.parametrize(
    ("name", "cut_at"),
    [
        ("obj_plain.obj", b" 7\nf 6 7 12"),
        ("obj_two_materials_no_mtl.obj", b"f 1/1/1"),
        ("obj_two_materials_no_mtl.obj", b"0/1/1\nf 7/1/1 10"),
        ("written/block_meshlab.obj", b"\nf "),
        ("stl_two_solids.stl", b"vertex 7 2 1.5"),
    ],
)
def test_a_cut_that_leaves_a_trace_is_refused(name, cut_at):
    data = fixture(name)
    assert "truncated" in refusal(data[: data.index(cut_at)], name)


RING = trimesh.creation.torus(3, 1, major_sections=16, minor_sections=10)
RING_OBJ = as_obj(RING.vertices, RING.faces)
HALF_OBJ = as_obj(RING.vertices, RING.faces[:160])


@pytest.mark.parametrize(
    "text",
    [
        HALF_OBJ[:-1],
        RING_OBJ + "o second\n" + rows(RING.vertices + 3, "v ")[:-1],
        "# number of triangles: 321\n" + RING_OBJ,
        "# face count = 321\n" + RING_OBJ,
    ],
    ids=["among faces", "in a later object", "Open3D's count", "Stanford's count"],
)
def test_an_obj_that_is_cut_short_is_refused(text):
    assert "truncated" in refusal(text, "m.obj")


def with_normals(vertices, faces):
    """As Blender writes it."""
    lines = ["mtllib m.mtl", *("v {:.6f} {:.6f} {:.6f}".format(*vertex) for vertex in vertices)]
    lines += ["vn 0.6000 0.0000 0.8000"] * len(faces) + ["usemtl steel"]
    lines += [
        "f " + " ".join(f"{corner + 1}//{number}" for corner in face) for number, face in enumerate(faces, 1)
    ]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "write", [with_normals, lambda *mesh: trimesh.Trimesh(*mesh).export(file_type="obj")]
)
def test_an_obj_cut_within_a_line_is_refused(write, rng):
    text = write(RING.vertices, RING.faces)
    # At a line's end, or among the first few lines, there is nothing to tell a cut by.
    for cut in rng.integers(600, len(text) - 50, 300):
        if "\n" not in text[cut - 1 : cut + 1]:
            assert "truncated" in refusal(text[:cut], "m.obj")


@pytest.mark.parametrize("write", [with_normals, as_obj])
def test_a_whole_obj_needs_no_last_line_end_even_if_it_is_open(write, rng):
    for _ in range(30):
        faces = rng.permuted(rng.permutation(RING.faces)[20:], axis=1)
        assert len(read(write(RING.vertices, faces).rstrip(), "m.obj").faces) == len(faces)


def test_an_obj_cloud_has_a_normal_for_every_vertex_or_none():
    cloud, normal = rows(RING.vertices, "v "), "vn 0 0 1\n"
    assert len(read(cloud + normal * 160, "m.obj").vertices) == 160
    assert len(read("# Vertices: 160\n" + (cloud + normal * 160).rstrip(), "m.obj").vertices) == 160
    assert "100 normals" in refusal(cloud + normal * 100, "m.obj")


def test_a_whole_obj_may_have_unused_vertices():
    half = trimesh.Trimesh(RING.vertices, RING.faces[:160], process=False)
    for text in (
        HALF_OBJ,
        "# vertices: 480\n" + HALF_OBJ,
        "# Faces: 160\n" + HALF_OBJ[:-1],
        half.export(file_type="obj"),
    ):
        assert len(read(text, "m.obj").faces) == 160
    assert len(read(as_obj(np.vstack([RING.vertices] * 2), RING.faces), "m.obj").faces) == 320


def test_an_ascii_stl_cut_between_facets_is_refused():
    text = BLOCK.export(file_type="stl_ascii")
    assert "truncated" in refusal(text[: text.rindex("facet normal")], "m.stl")


def test_a_binary_stl_is_welded_across_blocks(monkeypatch):
    data = RING.export(file_type="stl")
    whole = read(data, "m.stl")
    monkeypatch.setattr(stl, "_FACETS_AT_ONCE", 7)
    shape = read(data, "m.stl")
    assert np.array_equal(shape.vertices, whole.vertices) and np.array_equal(shape.faces, whole.faces)


def test_ascii_stl_in_capitals_or_spaced_out():
    text = fixture("stl_two_solids.stl").decode()
    assert_is_block(read(text.upper(), "m.stl"))
    assert_is_block(read(text.replace("\n", "\n\t\n  "), "m.stl"))


def test_ply_triangle_strips():
    vertices = [[x, y, 0] for x in range(4) for y in (0, 1)]
    text = as_ascii_ply(vertices, [[0, 1, 2, 3, 4, -1, 4, 5, 6, 7]]).replace("face", "tristrips")
    shape = read(text, "m.ply")
    assert trimesh.triangles.cross(shape.vertices[shape.faces]).tolist() == [[0, 0, -1]] * 5


@pytest.mark.parametrize("hashes_collide", [False, True])
def test_welding_joins_exactly_the_equal_corners(rng, monkeypatch, hashes_collide):
    if hashes_collide:
        monkeypatch.setattr(topology, "_fingerprints", lambda rows: np.zeros(len(rows), np.uint64))
    corners = rng.integers(0, 5, (600, 3)).astype(np.float32)
    vertices, indices = topology.weld(corners)
    assert (vertices[indices] == corners).all()
    assert vertices.tolist() == list(map(list, dict.fromkeys(map(tuple, corners.tolist()))))


def test_a_binary_stl_without_a_count_must_hold_whole_triangles():
    data = RING.export(file_type="stl")
    uncounted = b"solid".ljust(80) + bytes(4) + data[84:]
    assert len(read(uncounted, "m.stl").faces) == len(RING.faces)
    assert "counts 0 triangles" in refusal(uncounted[:-20], "m.stl")
