"""Paths, uploads, archives and the command."""

import argparse
import gzip
import io
import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from seint_core import Shape, ShapeError, compare_all, load
from seint_core.cli import info
from seint_core.formats import EXTENSIONS, describe, load_all
from tests.formats.cases import (
    BLOCK,
    EXPECTED,
    FILES,
    assert_is_block,
    assert_matches,
    fixture,
    refusal,
    saved,
    zipped,
)
from tests.formats.test_cases import GOOD

OBJ = fixture("obj_plain.obj")
GLTF = fixture("bad_missing_buffer.gltf")
BUFFER = BLOCK.vertices.astype("<f4").tobytes() + BLOCK.faces.astype("<u4").tobytes()


def upload(data, name):
    stream = io.BytesIO(data)
    stream.name = name
    return stream


def test_every_kind_of_source_takes_the_same_route():
    path = FILES / "obj_plain.obj"
    uploaded = upload(OBJ, "C:\\parts\\obj_plain.obj")
    with path.open("rb") as stream:
        sources = [path, str(path), stream, uploaded, uploaded, {path.name: OBJ}]
        shapes = [
            *map(load, sources),
            load(OBJ, name=path.name),
            load(zipped({path.name: OBJ}), name="a.ZIP"),
        ]
    assert_is_block(shapes[0])
    assert {describe(shape) for shape in shapes} == {describe(shapes[0])}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (OBJ, "need a file name"),
        (FILES / "absent.stl", "Check the path"),
        (FILES, "Check the path"),
        ("a\0.stl", "Check the path"),
        (7, "not a file"),
        ({}, "no shape file"),
        ({"a.obj": "v 0 0 0"}, "bytes"),
        ({"block.bin": BUFFER}, "accompanies"),
        ({"a.fbx": OBJ}, "not supported"),
        ({"a.obj": OBJ, "b.obj": OBJ}, "2 shape files"),
    ],
    ids=range(10),
)
def test_a_source_that_is_not_one_shape_is_refused(source, cause):
    with pytest.raises(ShapeError, match=cause):
        load(source)


@pytest.mark.parametrize("extension", sorted(set(EXTENSIONS) - {"bin", "mtl"}))
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n", "empty"),
        (fixture("bad_web_page.obj"), "HTML"),
        (fixture("bad_lfs_pointer.stl"), "Git LFS"),
        (gzip.compress(OBJ)[:-9], "truncated"),
    ],
    ids=["empty", "page", "pointer", "cut gzip"],
)
def test_what_failed_downloads_leave_is_named_in_every_format(extension, data, cause):
    assert cause in refusal(data, f"a.{extension}")


@pytest.mark.parametrize("name", [name for name in GOOD if not name.endswith(".gz")])
def test_any_file_may_be_gzipped(name):
    assert_matches(load(gzip.compress(fixture(name)), name=f"{name}.GZ"), EXPECTED[name])


def test_gzip_is_told_by_the_content_wherever_a_file_comes_from(tmp_path):
    packed = gzip.compress(OBJ[:100]) + gzip.compress(OBJ[100:])
    sources = [{"a.obj": packed}, {"a.obj.gz": OBJ}, {"a.zip": zipped({"a.obj.gz": packed})}]
    sources += [{"a.zip.gz": gzip.compress(zipped({"a.obj": OBJ}))}]
    for source in [*sources, {"a.gltf.gz": gzip.compress(GLTF), "block.bin": BUFFER}]:
        assert_is_block(load(source))
    (tmp_path / "a.obj.gz").write_bytes(packed)
    (tmp_path / "b.obj").write_bytes(OBJ)
    assert compare_all(tmp_path).matrix.tolist() == [[0, 0], [0, 0]]


def test_a_gltf_finds_its_buffer_among_uploads_in_a_zip_or_beside_it(tmp_path):
    nested = GLTF.replace(b"block.bin", b"data/my%20block.bin")
    texture = saved(Image.new("L", (4, 4)).save, "PNG")
    members = {
        "m/a.gltf": nested,
        "m/data/my block.bin": BUFFER,
        "m/skin.png": texture,
        "license.txt": b"CC0",
    }
    assert_is_block(load({"a.gltf": nested, "My Block.bin": BUFFER}))
    shape = load(zipped(members), name="a.zip")
    assert_is_block(shape)
    assert shape.notes == ("Not read as shapes: license.txt, m/skin.png.",)
    zipfile.ZipFile(io.BytesIO(zipped(members))).extractall(tmp_path)
    assert_is_block(load(tmp_path / "m" / "a.gltf"))


def test_no_upload_opens_a_file_and_no_path_leaves_its_folder(tmp_path, monkeypatch):
    (tmp_path / "block.bin").write_bytes(BUFFER)
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path)
    for reference in (
        "block.bin",
        "../block.bin",
        (tmp_path / "block.bin").as_posix(),
        (tmp_path / "block.bin").as_uri(),
    ):
        data = GLTF.replace(b"block.bin", reference.encode())
        (tmp_path / "inner" / "a.gltf").write_bytes(data)
        (tmp_path / "a.zip").write_bytes(zipped({"a.gltf": data}))
        name = str(tmp_path / "a.gltf")
        for source in upload(data, name), {name: data}, tmp_path / "a.zip", tmp_path / "inner" / "a.gltf":
            with pytest.raises(ShapeError, match="did not come with it"):
                load(source)


def test_a_collection_keeps_its_order_and_can_go_on_past_a_bad_file():
    members = {
        "b.obj": OBJ,
        "__MACOSX/._b.obj": b"\0",
        "bad.stl": b"",
        "a/m.sdf": fixture("sdf_two_records.sdf"),
    }
    errors = []
    shapes = load_all({"set.zip": zipped(members), "c.obj": OBJ}, on_error=errors.append)
    assert [s.name for s in shapes] == ["set.zip/b.obj", "set.zip/a/m.sdf #1", "set.zip/a/m.sdf #2", "c.obj"]
    assert [str(error)[:34] for error in errors] == ["set.zip/bad.stl: the file is empty"]
    with pytest.raises(ShapeError, match=r"bad\.stl"):
        load_all(members)


def test_threads_read_at_once():
    names = GOOD * 3
    with ThreadPoolExecutor(6) as pool:
        for name, shape in zip(names, pool.map(load, [FILES / name for name in names]), strict=True):
            assert_matches(shape, EXPECTED[name])


def test_readers_are_imported_late_and_keep_quiet(tmp_path):
    broken_exif = b"Exif\0\0II*\0\x08\0\0\0\x09\0"
    Image.linear_gradient("L").save(tmp_path / "a.jpg", exif=broken_exif)
    script = (
        "import sys, seint_core;"
        "print(*{'trimesh', 'pyarrow', 'PIL', 'gemmi', 'laspy', 'scipy', 'collada', 'DracoPy', 'pyproj'}"
        " & set(sys.modules), end='');"
        "seint_core.load(sys.argv[1])"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.jpg"], capture_output=True, cwd=FILES.parents[2]
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def run_info(capsys, name, *flags):
    parser = argparse.ArgumentParser()
    info.add_arguments(parser)
    assert info.run(parser.parse_args([str(FILES / name), *flags])) == 0
    return capsys.readouterr().out


def test_info_prints_the_description(capsys):
    lines = {" ".join(line.split()) for line in run_info(capsys, "3mf_inch_transform.3mf").splitlines()}
    assert lines >= {
        "format 3MF",
        "vertices 12",
        "triangles 20",
        "closed yes",
        "size 7 × 5 × 1.5 in",
        "units inch",
    }


def test_info_describes_a_molecule(capsys):
    lines = {" ".join(line.split()) for line in run_info(capsys, "xyz_molecule.xyz").splitlines()}
    assert lines >= {"atoms 12", "elements C 12"}
    assert json.loads(run_info(capsys, "xyz_molecule.xyz", "--json"))["elements"] == {"C": 12}


def test_sizes_have_four_digits():
    assert describe(Shape([[0, 0, 0], [1.234567, 1234.567, 0.5]])).size == "1.235 × 1,235 × 0.5"


def test_info_as_json_with_chosen_columns(capsys):
    assert json.loads(run_info(capsys, "csv_index_column.csv", "--json", "--columns", "z,1")) == {
        "name": "csv_index_column.csv",
        "format": "CSV",
        "vertices": 30,
        "faces": 0,
        "dimension": 2,
        "extents": [1.5, 7],
        "units": None,
        "closed": None,
        "notes": ["The coordinates are z, x. Left out: column 0, y."],
        "elements": None,
    }
