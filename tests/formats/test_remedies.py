"""A message's remedy works when it is followed."""

import gzip
import io
import re
import tarfile
import tomllib
import zipfile
from importlib import metadata

import numpy as np
import pytest

from seint_core import ShapeError, load
from seint_core.formats import faults, load_all
from seint_core.formats.registry import READERS
from tests.browser import ROOT
from tests.formats.cases import BLOCK, FILES, POINTS, fixture, read, refusal, saved, zipped
from tests.formats.test_cases import GOOD
from tests.formats.test_scans import scan_text

OBJ = fixture("obj_plain.obj")
TABLES = (".csv", ".tsv", ".txt", ".xyz", ".pts")
# Tables have no signature, and a binary STL has none but its count.
SIGNED = {
    name: fixture(name)
    for name in [*GOOD, *(f"written/{path.name}" for path in sorted((FILES / "written").iterdir()))]
    if not name.endswith(TABLES) and name not in ("stl_count_zero.stl", "stl_trailing_bytes.stl")
} | {"a.ptx": scan_text(POINTS).encode()}


@pytest.mark.parametrize("name", SIGNED)
def test_a_mislabelled_file_reads_under_the_name_that_it_is_told(name):
    data, told = SIGNED[name], set()
    right = read(data, name).vertices
    # Under the name of a ZIP, an NPZ is a collection of arrays.
    for wrong in "txt", "xyz", "stl", "obj", "3mf", "npz", "csv" if name.endswith(".npz") else "zip":
        try:
            shapes = load_all(data, name=f"a.{wrong}")
        except ShapeError as error:
            told.add(re.search(r"Rename it to end in (\.\w+)\.$|$", str(error))[1])
        else:
            assert np.array_equal(shapes[0].vertices, right)
    (extension,) = told
    assert extension, "It was refused without being told its name."
    assert np.array_equal(read(data, f"a{extension}").vertices, right)


def test_a_zip_of_shapes_is_told_from_the_formats_that_are_zips():
    for wrong in "3mf", "npz", "stl":
        assert refusal(zipped({"a.obj": OBJ}), f"a.{wrong}").endswith("end in .zip.")
    workbook = zipped({"[Content_Types].xml": "", "_rels/.rels": "", "xl/workbook.xml": ""})
    assert refusal(workbook, "a.csv").endswith("Save it as CSV.")


def tarred(data):
    stream, entry = io.BytesIO(), tarfile.TarInfo("a.obj")
    entry.size = len(data)
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


def untarred(data):
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return archive.extractfile("a.obj").read()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def only(source):
    (data,) = source.values()
    return data


HALF = b"".join(b"v %d %d 0\n" % divmod(index, 9) for index in range(81)) + b"f 1 2 10"
BLOCKS = b"2\n1,2,3\n4,5,7\n2\n0,1,0\n2,2,9\n"
BUFFER = BLOCK.vertices.astype("<f4").tobytes() + BLOCK.faces.astype("<u4").tobytes()
GLTF = fixture("bad_missing_buffer.gltf")
# The upload, a phrase of its remedy, how that is followed, and how many vertices it then gives.
CASES = {
    "gzip without a format": (
        {"a.gz": gzip.compress(OBJ)},
        "before .gz",
        lambda s: {"a.obj.gz": only(s)},
        12,
    ),
    "gzip twice": (
        {"a.obj.gz": gzip.compress(gzip.compress(OBJ))},
        "Unpack it",
        lambda s: {"a.obj": gzip.decompress(only(s))},
        12,
    ),
    "tar": ({"a.tar.gz": tarred(OBJ)}, "Unpack it", lambda s: {"a.obj": untarred(only(s))}, 12),
    "tar named otherwise": (
        {"a.obj.gz": tarred(OBJ)},
        "Unpack it",
        lambda s: {"a.obj": untarred(only(s))},
        12,
    ),
    "inner ZIP": (
        {"a.zip": zipped({"b.zip": zipped({"a.obj": OBJ})})},
        "Unpack",
        lambda s: unzipped(only(s)),
        12,
    ),
    "bzip2": (
        {"a.zip": zipped({"a.obj": OBJ}, zipfile.ZIP_BZIP2)},
        "with Deflate",
        lambda s: {"a.zip": zipped(unzipped(only(s)))},
        12,
    ),
    "two shapes": ({"a.obj": OBJ, "b.obj": OBJ}, "Give just one", lambda s: {"a.obj": s["a.obj"]}, 12),
    "buffer alone": ({"block.bin": BUFFER}, "that model too", lambda s: s | {"a.gltf": GLTF}, 12),
    "buffer missing": ({"a.gltf": GLTF}, "both together", lambda s: s | {"block.bin": BUFFER}, 12),
    "line break": ({"a.obj": HALF}, "add a line break", lambda s: {"a.obj": only(s) + b"\n"}, 3),
    "blocks": ({"a.csv": BLOCKS}, "name it .pts", lambda s: {"a.pts": only(s)}, 4),
    "no area": (
        {"a.obj": fixture("bad_zero_area.obj")},
        "Drop the faces",
        lambda s: {"a.obj": re.sub(rb"f .*", b"", only(s))},
        3,
    ),
}


@pytest.mark.parametrize(("source", "phrase", "follow", "count"), CASES.values(), ids=CASES)
def test_a_remedy_that_needs_no_other_program(source, phrase, follow, count):
    with pytest.raises(ShapeError, match=re.escape(phrase)):
        load(source)
    assert len(load(follow(source)).vertices) == count


def test_the_columns_offered_can_be_chosen():
    table = saved(np.savetxt, np.column_stack([POINTS, POINTS[:, 0] / 7]), delimiter=",")
    with pytest.raises(ShapeError, match="columns=") as caught:
        read(table, "a.csv")
    assert np.array_equal(read(table, "a.csv", columns=caught.value.columns[:3]).vertices, POINTS)


def test_every_format_that_a_message_recommends_is_read():
    sources = "".join(path.read_text() for path in (ROOT / "seint_core/formats").rglob("*.py"))
    remedies = re.findall(r"(?:Export|[Ss]ave|export) [^.\"]*? as ([^.\"]+)", sources)
    named = {
        word.lower() for remedy in remedies for word in re.findall(r"\b(?:mm)?[A-Z]{3,4}\b(?!-)", remedy)
    }
    assert len(named) > 8 and named <= set(READERS)


@pytest.mark.parametrize(
    "name",
    [
        "step_names_a_standard.step",
        "las_feet_by_epsg_code.las",
        "written/scans_pye57.e57",
        "written/block_vtk.vtp",
    ],
)
def test_the_extra_that_is_named_installs_what_is_missing(name, monkeypatch):
    sought = []
    monkeypatch.setattr(faults, "find_spec", lambda module: sought.append(module))
    extra = re.search(r'pip install "\.\[(\w+)\]"', refusal(fixture(name), name))[1]
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"][extra]
    assert metadata.packages_distributions()[sought[0]][0] in " ".join(listed)
