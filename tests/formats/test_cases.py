"""Files as people really save them, against answers worked out apart from any reader."""

import pytest

from seint_core import load
from tests.formats.cases import EXPECTED, FILES, assert_matches, fixture, read, refusal

UNSUPPORTED = {"pdb_overflowing_columns.pdb"}
GOOD = [name for name, case in EXPECTED.items() if case["kind"] != "refuse" and name not in UNSUPPORTED]
TEXT = [name for name in GOOD if b"\0" not in fixture(name)]


@pytest.mark.parametrize("name", GOOD)
def test_a_good_file_gives_the_right_shape(name):
    shape = load(FILES / name)
    assert_matches(shape, EXPECTED[name])
    assert shape.name == name
    assert shape.units == EXPECTED[name].get("units", shape.units)
    if "dropped" in EXPECTED[name]:
        assert f"Dropped {EXPECTED[name]['dropped']} points" in " ".join(shape.notes)


@pytest.mark.parametrize("name", sorted(set(EXPECTED) - set(GOOD)))
def test_a_bad_file_is_refused_with_its_cause(name):
    case = EXPECTED[name]
    assert case.get("cause", case.get("or_refuse")) in refusal(fixture(name), name).removeprefix(name)


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "blank lines at the end": lambda text: (text + "\n \n\n").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \n").encode(),
}


# PLY and PCD may have a binary body, so their headers are ASCII by definition. So is all of STEP.
@pytest.mark.parametrize(
    ("name", "change"),
    [
        (name, way)
        for name in TEXT
        for way in RESAVED
        if not (way == "utf-16" and name[:3] in ("ply", "pcd", "ste"))
    ],
)
def test_text_saved_another_way_gives_the_same_shape(name, change):
    text = fixture(name).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    assert_matches(read(RESAVED[change](text), name.upper()), EXPECTED[name])


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("obj_bom.obj", "1 unused vertex"),
        ("stl_no_endsolid.stl", "endsolid"),
        ("xyz_points_normals.xyz", "Left out: column 3, column 4, column 5"),
        ("xyz_decimal_comma.xyz", "decimal marks"),
        ("npy_transposed.npy", "each column"),
        ("npz_several_arrays.npz", "Left out: normals"),
        ("sdf_two_records.sdf", "2 frames or records"),
        ("pdb_models_altloc_water.pdb", "water"),
        ("pdb_models_altloc_water.pdb", "1 alternate location"),
    ],
)
def test_what_was_dropped_or_assumed_is_noted(name, phrase):
    assert phrase in " ".join(load(FILES / name).notes)


@pytest.mark.parametrize("name", ["obj_plain.obj", "csv_flat_2d.csv", "pcd_binary.pcd", "off_comments.off"])
def test_a_plain_file_has_no_notes(name):
    assert load(FILES / name).notes == ()
