"""Text tables and arrays: only coordinates are taken for coordinates."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seint_core import OptionError, ShapeError
from seint_core.formats import AmbiguousColumnsError, load_all
from seint_core.inputs import as_shape
from tests.formats.cases import BLOCK, POINTS, assert_is_block, read, refusal, saved

_random = np.random.default_rng(1)
NORMALS = (POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True))[::-1].round(4)
COLOURS = _random.integers(0, 256, (40, 3))
SHADES = (COLOURS / 255).round(3)
LABELS = _random.integers(0, 5, (40, 1))
SCALARS = _random.normal(size=(40, 1)).round(3)
ROW_NUMBERS = np.arange(1, 41)[:, None]
NAMES = np.array([[f"p{index}"] for index in range(40)])


def table(*blocks, header="", separator=","):
    lines = [separator.join(str(cell) for part in row for cell in part) for row in zip(*blocks, strict=True)]
    return "\n".join([header] * bool(header) + lines) + "\n"


def assert_points(content, name="t.csv", expected=POINTS, **options):
    shape = read(content, name, **options)
    np.testing.assert_array_equal(shape.vertices, expected)
    return shape


@given(
    before=st.sampled_from([(), (ROW_NUMBERS,), (NAMES,), (ROW_NUMBERS * 7,)]),
    after=st.lists(st.sampled_from([NORMALS, COLOURS, SHADES]), max_size=2),
    last=st.sampled_from([(), (LABELS,), (NAMES,)]),
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "   ", "|"]),
    title=st.sampled_from(
        [
            "",
            "Scan of a part\n\n",
            "Scan 3 done\n",
            "# made 2024-05-01 12:30\n",
            "40\n",
            "Points,40\nUnit,mm\n",
        ]
    ),
    name=st.sampled_from(["t.csv", "t.txt", "t.pts"]),
)
def test_unnamed_extras_are_never_coordinates(before, after, last, separator, title, name):
    assert_points(title + table(*before, POINTS, *after, *last, separator=separator), name)


@pytest.mark.parametrize("extras", [(NORMALS,), (COLOURS,), (SHADES, NORMALS), (LABELS,)])
@pytest.mark.parametrize("transposed", [False, True])
def test_unnamed_extras_in_arrays(extras, transposed):
    array = np.hstack([POINTS, *extras])
    assert_points(saved(np.save, array.T if transposed else array), "t.npy")


@pytest.mark.parametrize(
    ("header", "blocks"),
    [
        ("nx,ny,nz,x,y,z", (NORMALS, POINTS)),
        ("Z,Y,X,value", (POINTS[:, ::-1], SCALARS)),
        ("normal_x,normal_y,normal_z,posX,posY,posZ", (NORMALS, POINTS)),
        ('"Normals:0","Normals:1","Normals:2","Points:0","Points:1","Points:2"', (NORMALS, POINTS)),
        ("id,Easting,Northing,Elevation,code", (LABELS, POINTS, SCALARS)),
        ("label,a,b,c,intensity", (LABELS, POINTS, SCALARS)),
        ("# t, x, y, z", (SCALARS, POINTS)),
        ('"x","y","z"', (ROW_NUMBERS, POINTS)),
        ("title,,,\nt,x,y,z\ns,mm,mm,mm", (SCALARS, POINTS)),
    ],
)
def test_names_decide(header, blocks):
    assert_points(table(*blocks, header=header))


@pytest.mark.parametrize(
    ("header", "extra"), [("x,y,label", LABELS), ("x,y,r,g,b", COLOURS), ("u,v,weight", SCALARS)]
)
def test_a_flat_cloud_stays_flat(header, extra):
    assert_points(table(POINTS[:, :2], extra, header=header), expected=POINTS[:, :2])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (table(POINTS, SCALARS), "t.csv"),
        (table(LABELS, POINTS), "t.csv"),
        (table(LABELS, POINTS), "t.xyz"),
        (table(COLOURS, POINTS), "t.xyz"),
        (table(NORMALS, POINTS), "t.pts"),
        (table(ROW_NUMBERS, POINTS[:, :2]), "t.txt"),
        (table(POINTS[:, :2], COLOURS), "t.txt"),
        (table(POINTS, header="x,y,temperature"), "t.csv"),
        (table(POINTS, header="lat,lon,alt"), "t.csv"),
        (table(POINTS, POINTS, header="x1,y1,z1,x2,y2,z2"), "t.csv"),
        (table(POINTS, POINTS, header="x,y,z,x,y,z"), "t.csv"),
        (saved(np.save, np.hstack([POINTS, SCALARS])), "t.npy"),
    ],
    ids=range(12),
)
def test_a_doubtful_table_asks_and_takes_the_answer(content, name):
    with pytest.raises(AmbiguousColumnsError, match=name) as caught:
        read(content, name)
    labels = pickle.loads(pickle.dumps(caught.value)).columns
    assert_points(content, name, read(content, name, columns=[2, 1]).vertices, columns=[labels[2], labels[1]])


def test_columns_by_name_number_or_digits_in_any_dimension():
    text = table(SCALARS, POINTS, header="a,b,c,d")
    for columns in ["b", "C", " d"], [1, 2, 3], ["1", "2", "3"], np.arange(1, 4):
        assert_points(text, columns=columns)
    assert read(text, "t.csv", columns=range(4)).dimension == 4
    assert "no column 'e'" in refusal(text, "t.csv", columns=["a", "e"])
    for columns in "abc", [], [1, "b"]:
        with pytest.raises(OptionError):
            read(text, "t.csv", columns=columns)


@pytest.mark.parametrize("header", ["X (mm) Y (mm) Z (mm)", "x_mm y_mm z_mm", "x y z\n[mm] [mm] [mm]"])
def test_units_in_the_header_are_kept(header):
    assert assert_points(table(POINTS, header=header, separator=" ")).units == "millimeter"


def test_columns_in_different_units_are_converted():
    shape = read(table(POINTS, header="x [m],y [m],z [cm]"), "t.csv")
    assert shape.vertices == pytest.approx(POINTS * (1, 1, 0.01))


@pytest.mark.parametrize("separator", [" ", "\t", ";"])
def test_decimal_commas(separator):
    assert_points(table(NAMES, POINTS, separator=separator).replace(".", ","))


def test_quotes_protect_separators():
    labels = np.array([['"a, ""b"""']] * 40)
    quoted = [[f'"{value}"'.replace(".", ",") for value in row] for row in POINTS]
    assert_points(table(labels, quoted))


def test_rows_of_totals_are_no_points():
    text = table(NAMES, POINTS, header="name,x,y,z") + ",,,\nTotal,80,20,40\nAverage,2,0.5,1\n\n"
    assert "2 rows of totals" in assert_points(text).notes[-1]


@pytest.mark.parametrize("separator", [",", ";", " "])
@pytest.mark.parametrize("label", [None, "Summe"])
@pytest.mark.parametrize("points", [POINTS, POINTS[:8] + 100, (POINTS + 20).round()], ids=range(3))
def test_a_row_of_sums_is_no_point_whatever_its_label(separator, label, points):
    rows = np.vstack([points, points.sum(axis=0).round(2)])
    labels = [[[f"p{index}"] for index in range(len(points))] + [[label]]] if label else []
    shape = assert_points(table(*labels, rows, separator=separator), expected=points)
    assert "1 row of totals" in shape.notes[-1]


@pytest.mark.parametrize(
    "points",
    [
        [[0, 0], [2, 1], [1, 2], [3, 3]],
        [[-1, -1], [1, 0], [0, 1], [-1, 1], [1, -1], [1, 0], [0, 1], [1, 1]],
        np.vstack([POINTS, -POINTS, [0, 0, 0]]),
        np.vstack([POINTS, -POINTS, POINTS[0]]),
        [[3, 0], [2, 3], [-1, 2], [-3, 0], [0, -3], [1, 2]],
        [[2**k, 3 * 2**k] for k in range(12)],
    ],
    ids=["parallelogram", "lattice", "centre last", "closed outline", "small polygon", "doubling"],
)
def test_a_true_last_point_is_not_taken_for_a_sum(points):
    assert_points(table(points), expected=points)


def test_a_block_of_statistics_is_left_out():
    rows = "".join(f"{name},1,2,3\n" for name in ("Mean", "StDev", "Min", "Max"))
    assert_points(table(NAMES, POINTS) + rows)


@pytest.mark.parametrize("marks", [",.-", ".,-", " .-", "\u00a0,−", "'.-"])
def test_thousands_marks_and_minus_signs_of_any_locale(marks):
    points = (POINTS * 777).round(2)
    cells = [[f"{value:,}".translate(str.maketrans(",.-", marks)) for value in row] for row in points]
    assert_points(table(cells, separator=";"), expected=points)


@pytest.mark.parametrize("separator", ["\t", ";"])
@pytest.mark.parametrize(
    "rows",
    [
        [["0", "100", "412.375"], ["100", "0", "398.125"], ["200", "100", "405.875"]],
        [["1200", "7", "2.125"], ["5", "3", "250"], ["9", "1", "3.375"]],
    ],
    ids=["heights on a grid", "no mark in 1200"],
)
def test_three_decimals_beside_whole_numbers_are_no_thousands(separator, rows):
    assert_points(table(rows, separator=separator), expected=np.array(rows, float))


def test_a_column_of_dates_in_words():
    assert_points(table(POINTS, [["10 Jan 2024"]] * 40, header="x,y,z,date"))


def test_a_data_frame_gives_its_named_coordinates():
    frame = pd.DataFrame(POINTS[:, ::-1], columns=["z", "y", "x"]).assign(intensity=SCALARS, name="p")
    assert (as_shape(frame).vertices == POINTS).all()
    assert as_shape(pd.DataFrame(np.hstack([POINTS, SCALARS]))).dimension == 4
    with pytest.raises(ShapeError, match="which columns"):
        as_shape(frame.rename(columns={"z": "temperature"}))


def test_npz_faces_that_start_with_their_size():
    faces = np.insert(BLOCK.faces, 0, 3, axis=1)
    assert_is_block(read(saved(np.savez, points=BLOCK.vertices, faces=faces), "t.npz"))


def test_tabs_that_only_align():
    assert_points(table(POINTS, separator="\t").replace("\t-", "\t\t-"), "t.txt")


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("row", [0, 20, 39])
@pytest.mark.parametrize("missing", ["NaN", "NA", "#N/A", "inf"])
def test_a_point_with_a_missing_value_is_dropped_and_counted(separator, row, missing):
    cells = POINTS.astype(object)
    cells[row, 0] = missing
    shape = assert_points(table(cells, separator=separator), expected=np.delete(POINTS, row, axis=0))
    assert "Dropped 1 point" in shape.notes[-1]


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("row", [0, 20])
@pytest.mark.parametrize("cell", ["about3", "#DIV/0!", "1.2.3", "(4)"])
def test_a_bad_cell_is_refused_with_its_line(separator, row, cell):
    cells = POINTS.astype(object)
    cells[row, 0] = cell
    assert f"line {row + 1} has {cell!r}" in refusal(table(cells, separator=separator), "t.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n4,5,7\n7,8\n2,2,2\n", "line 3 has 2 values"),
        ("1 2 3\n4 5 7\n7 8 1 1\n2 2 2\n", "line 3 has 4 values"),
        ("1,2,3\n4,5,7\n7,8", "truncated"),
        ("1,2,3\n4,5,7\n7,8,", "truncated"),
        ("9\n1 2 3\n4 5 7\n", "promises 9 points"),
        ("1,200\t15\t7\n300\t2,500\t9\n", "thousands"),
        ("x;y;z\n1.200;1;2\n3;4;5,5\n", "thousands"),
        ("1.200\t15\t7\n300\t2.500\t9\n", "thousands"),
        ("1;2,5;3\n4;5,5;7\n1;2,5x;3\n", "line 3"),
        ("x,y,z\n1,5,2,5,3,5\n4,5,5,5,6,5\n", "3 names"),
        ("1,2,3mm\n4,5,7mm\n", "'3mm'"),
        ('1,2,3,a\n4,5,7,"b\n2,2,2,c\n9,9,9,d\n', "quotation"),
        ("x,y,z\n", "no rows"),
        ("2\n\nC 1 2 3\nC 4 5 7\n" * 2, "several counted blocks"),
        ("x (km),y (km),z (m)\n1,2,3\n4,5,7\n", "different units"),
    ],
)
def test_a_broken_table_is_refused(text, cause):
    assert cause in refusal(text, "t.csv")


@pytest.mark.parametrize("name", ["t.xyz", "t.npy"])
def test_a_wide_grid_is_judged_by_all_its_rows(name, rng):
    """Its first rows count up like row numbers, and have no height."""
    grid = np.column_stack([np.tile(np.arange(700), 4), np.arange(4).repeat(700), rng.random(2800)])
    grid[:400, 2] = np.nan
    assert_points(saved(np.save if name == "t.npy" else np.savetxt, grid), name, grid[400:])


def test_pts_with_several_scans():
    assert_points(
        "15\n" + table(POINTS[:15], separator=" ") + "25\n" + table(POINTS[15:], separator=" "), "t.pts"
    )


@pytest.mark.parametrize("lead", [(), (ROW_NUMBERS,), (NAMES,)])
def test_an_xyz_cloud_under_a_count_is_no_molecule(lead):
    assert assert_points("40\n" + table(*lead, POINTS, COLOURS, separator=" "), "t.xyz").units is None


@pytest.mark.parametrize(
    "array",
    [
        POINTS.astype(">f8"),
        np.asfortranarray(POINTS),
        POINTS[None],
        np.rec.fromarrays(POINTS.T[::-1], names="z,y,x"),
    ],
)
def test_any_layout_of_an_array(array):
    assert assert_points(saved(np.save, array), "t.npy").vertices.flags.writeable


def test_a_batch_of_clouds_is_a_collection():
    shapes = load_all(saved(np.save, np.stack([POINTS, 2 * POINTS])), name="t.npy")
    assert [shape.vertices.tolist() for shape in shapes] == [POINTS.tolist(), (2 * POINTS).tolist()]


@pytest.mark.parametrize(
    "array", [POINTS[:, 0], np.ones((20, 20, 20)), POINTS.astype(complex), np.empty((0, 3))]
)
def test_an_array_that_is_no_cloud_is_refused(array):
    assert "Save" in refusal(saved(np.save, array), "t.npy")


@pytest.mark.parametrize(
    "arrays",
    [
        {"colors": COLOURS, "scan": POINTS, "about": np.array({})},
        {"other": NORMALS, "xyz": POINTS},
        {"z": POINTS[:, 2], "x": POINTS[:, 0], "y": POINTS[:, 1], "normals": NORMALS},
    ],
)
def test_npz_finds_its_points(arrays):
    assert_points(saved(np.savez_compressed, **arrays), "t.npz")


def test_npz_asks_for_an_array_and_then_for_its_columns():
    data = saved(np.savez, a=NORMALS, b=np.hstack([SCALARS, POINTS]))
    with pytest.raises(AmbiguousColumnsError) as arrays:
        read(data, "t.npz")
    with pytest.raises(AmbiguousColumnsError) as columns:
        read(data, "t.npz", columns=arrays.value.columns[1:])
    assert_points(data, "t.npz", columns=columns.value.columns[1:])
    assert "no column" in refusal(data, "t.npz", columns=["a", "b"])


def test_npz_faces_and_weights():
    shape = read(saved(np.savez, V=BLOCK.vertices, F=BLOCK.faces + 1.0, weights=np.arange(12)), "t.npz")
    assert_is_block(shape)
    assert shape.weights.tolist() == list(range(12))
    assert "pickle" in refusal(saved(np.savez, points=POINTS.astype(object)), "t.npz")
    assert "several shapes" in refusal(saved(np.savez, points=POINTS, point_counts=[30, 10]), "t.npz")
