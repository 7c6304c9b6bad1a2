"""Damaged copies of the fixtures give a shape or a ShapeError, and nothing else.

SEINT_FUZZ_ROUNDS sets how many copies of each fixture are tried.
"""

import io
import json
import os
import random
import re
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image

from seint_core import ShapeError
from seint_core.formats import describe, load_all
from tests.formats.cases import BLOCK, FILES, POINTS, fixture, read, saved, zipped
from tests.formats.test_scans import scan_text
from tests.formats.test_scenes import gltf

ROUNDS = int(os.environ.get("SEINT_FUZZ_ROUNDS", "60"))
WORDS = [
    b"",
    b"0",
    b"-1",
    b"1.5",
    b"3",
    b"1e308",
    b"nan",
    b"4294967295",
    b"9" * 30,
    b"9" * 5000,
    b"null",
    b"[]",
    b"x",
    b'"',
    b"\n",
    b"\xc2\xb2",
]
# These start a process for each copy, so they get fewer.
CONVERTED = (".step", ".stp", ".e57", ".vtk", ".vtp")
SEEDS = {
    path.relative_to(FILES).as_posix(): path.read_bytes()
    for path in sorted(FILES.rglob("*.*"))
    if path.suffix not in ("", ".json", *CONVERTED) and "draco" not in path.name and path.stat().st_size
} | {
    "a.gltf": json.dumps(gltf()).encode(),
    "a.ptx": scan_text(POINTS).encode(),
    "a.npz": saved(np.savez, vertices=BLOCK.vertices, faces=BLOCK.faces, weights=np.ones(12)),
    "a.zip": zipped({"a.obj": fixture("obj_plain.obj")}),
    "a.png": saved(Image.radial_gradient("L").resize((16, 16)).save, "PNG"),
    "a.jpg": saved(Image.radial_gradient("L").resize((16, 16)).save, "JPEG"),
}


def mutated(data, chance):
    start = chance.randrange(len(data) + 1)
    end = start + chance.choice([1, 4, 40])
    match chance.randrange(7):
        case 0:
            return data[:start]
        case 1:
            return data[:start] + data[end:]
        case 2:
            return data[:end] + data[start:]
        case 3:
            return data[:start] + chance.randbytes(end - start) + data[end:]
        case 4:
            lines = data.splitlines(keepends=True) or [b""]
            lines[chance.randrange(len(lines))] = chance.choice([b"", *lines])
            return b"".join(lines)
    start, end = chance.choice([word.span() for word in re.finditer(rb"[\w.-]+", data)] or [(0, 0)])
    return data[:start] + chance.choice(WORDS) + data[end:]


def damaged(data, chance):
    """Containers are mostly damaged from within, where no checksum or length gives it away."""
    if data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data)) and chance.random() < 0.7:
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(list(members))
        return zipped(members | {name: mutated(members[name], chance)})
    if data.startswith(b"glTF") and chance.random() < 0.7:
        end = 20 + int.from_bytes(data[12:16], "little")
        text = mutated(data[20:end], chance)
        return (
            data[:8]
            + struct.pack("<II", len(data) - end + 20 + len(text), len(text))
            + b"JSON"
            + text
            + data[end:]
        )
    for _ in range(chance.choice([1, 1, 2, 5])):
        data = mutated(data, chance)
    return data


def assert_shape_or_refusal(seed, name, rounds, capfd):
    for index in range(rounds):
        try:
            shapes = load_all(damaged(seed, random.Random(f"{name} {index}")), name=name)
        except ShapeError as error:
            assert str(error).startswith("a." if name == "a.zip" else name)
            assert "\n" not in str(error) and len(str(error)) < 1500
        else:
            assert shapes and all(0 < max(describe(shape).extents) < np.inf for shape in shapes)
    assert capfd.readouterr() == ("", "")


@pytest.mark.filterwarnings("error::UserWarning:seint_core")
@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_gives_a_shape_or_a_refusal(name, capfd):
    assert_shape_or_refusal(SEEDS[name], name, ROUNDS, capfd)


@pytest.mark.parametrize(
    "name",
    [
        "written/cylinder_opencascade.stp",
        "written/scans_pye57.e57",
        "written/block_vtk.vtk",
        "written/block_vtk.vtp",
        "glb_draco.glb",
    ],
)
def test_a_damaged_file_that_is_converted_gives_a_shape_or_a_refusal(name, capfd):
    assert_shape_or_refusal(fixture(name), name, ROUNDS // 6, capfd)


@pytest.mark.parametrize(("name", "rounds"), [("a.las", ROUNDS), ("a.laz", ROUNDS // 10)])
def test_a_damaged_scan_gives_a_shape_or_a_refusal(name, rounds, capfd):
    from tests.formats.test_las import scan  # Skips without the extra.

    data = scan(6, compress=name == "a.laz", extended_wkt='PROJCS["",UNIT["metre",1]]')
    assert_shape_or_refusal(data, name, rounds, capfd)


# These formats state their counts, so no cut can pass for a smaller shape.
COUNTED = re.compile(r"^(?!bad).*\.(ply|off|pcd|glb|3mf|npy|npz|STL|mol|pts|dae|ptx|gz)$")


@pytest.mark.parametrize("name", list(filter(COUNTED.match, SEEDS)))
def test_no_cut_goes_unnoticed_where_counts_are_stated(name):
    data = SEEDS[name]
    # A cut within the very last number of a text leaves a whole file.
    for length in range(1, len(data) - 30, 11):
        with pytest.raises(ShapeError):
            read(data[:length], name)
