import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seint_core import ShapeError
from seint_core.formats import describe, load_all
from tests.formats.cases import EXPECTED, FILES, assert_matches, fixture, read, refusal

ATOMS = EXPECTED["xyz_molecule.xyz"]
PDB = fixture("pdb_glued_columns.pdb").decode()
SDF = fixture("sdf_two_records.sdf").decode()
XYZ = fixture("xyz_molecule.xyz").decode()


def test_like_named_atoms_of_a_ligand_all_count():
    lines = [
        f"HETATM{line[6:12]} C   UNL     1{line[26:]}" for line in PDB.splitlines() if line[:4] == "ATOM"
    ]
    assert_matches(read("\n".join(lines), "m.pdb"), ATOMS)


def test_a_structure_of_water_alone_keeps_it():
    assert_matches(read(PDB.replace("GLY", "HOH"), "m.pdb"), ATOMS)


def test_a_residue_whose_only_location_is_b_is_kept():
    text = fixture("pdb_models_altloc_water.pdb").decode().replace("CA  GLY A   2", "CA BGLY A   2")
    assert_matches(read(text, "m.pdb"), ATOMS)


def test_mmcif_models_match_those_of_the_pdb_they_were_made_from():
    pairs = zip(
        load_all(FILES / "written/atoms_gemmi.cif"),
        load_all(FILES / "pdb_models_altloc_water.pdb"),
        strict=True,
    )
    assert [np.array_equal(a.vertices, b.vertices) for a, b in pairs] == [True, True]


def test_a_trajectory_cut_in_its_last_frame_keeps_the_others():
    frame, errors = PDB.partition("END")[0], []
    text = f"{frame}END\n" * 2 + "".join(frame.splitlines(keepends=True)[:5])
    assert len(load_all(text.encode(), name="m.pdb", on_error=errors.append)) == 2
    assert "truncated" in str(errors[0])


def test_an_archive_entry_cut_between_atoms_is_refused():
    tags = "".join(f"_atom_site.{tag}\n" for tag in ("group_PDB", "Cartn_x", "Cartn_y", "Cartn_z"))
    text = f"data_a\n# \n_pdbx_database_status.status_code REL\n# \nloop_\n{tags}ATOM 1 2 3\nATOM 4 5 7\n"
    assert "truncated" in refusal(text, "m.cif")
    assert len(read(text + "# \n", "m.cif").vertices) == 2


@given(st.lists(st.floats(-2e5, 2e5) | st.floats(-1500, 1500), min_size=3, max_size=3), st.booleans())
@settings(max_examples=300)
def test_pdb_coordinates_are_right_if_they_fit_their_columns_and_else_refused(position, has_occupancy):
    fields = "".join(f"{value:8.3f}" for value in position)
    text = PDB.replace(PDB[30:80].partition("\n")[0], fields + ("  1.00  0.00" if has_occupancy else ""))
    if len(fields) == 24:
        assert read(text, "m.pdb").vertices[0] == pytest.approx(position, abs=5.1e-4)
    else:
        assert "columns 31 to 54" in refusal(text, "m.pdb")


@pytest.mark.parametrize("rest", ["", "100.00  0.00", "1.0000 0.000", "  1.00  0.00      1ABC 120"])
def test_pdb_coordinates_may_trade_decimals_for_width(rest):
    text = PDB.replace(PDB[30:80].partition("\n")[0], "12000.12-23000.5  1.2345" + rest)
    assert read(text, "m.pdb").vertices[0].tolist() == [12000.12, -23000.5, 1.2345]


def test_pdb_atoms_keep_their_order_and_water_may_have_four_letters():
    scattered = PDB.replace("GLY A  12", "GLY A   1").replace("GLY A   5", "TIP3W   5")
    assert np.array_equal(
        read(scattered, "m.pdb").vertices, np.delete(read(PDB, "m.pdb").vertices, 4, axis=0)
    )


@pytest.mark.parametrize("name", sorted(path.name for path in (FILES / "written").glob("chloroethanol*")))
def test_a_molecule_knows_its_elements(name):
    molecule = load_all(FILES / "written" / name)[0]
    assert molecule.elements[:4].tolist() == ["Cl", "C", "C", "O"]
    assert list(describe(molecule).elements.items()) == [("C", 2), ("H", 5), ("Cl", 1), ("O", 1)]


def test_elements_by_number_or_label_and_without_the_atoms_left_out():
    text = "5\n\n8 0 0 0\nH12 1 0 0\nNA 0 1 0\nBead 0 0 1\nC 1 1 1e999\n"
    assert list(describe(read(text, "m.xyz")).elements.items()) == [("H", 1), ("Na", 1), ("O", 1), ("X", 1)]
    text = "2\nProperties=pos:R:3:species:S:1\n0 0 0 Si\n1 0 0 O\n"
    assert read(text, "m.xyz").elements.tolist() == ["Si", "O"]


@pytest.mark.parametrize("indent", ["", " "], ids=["CHARMM", "standard"])
def test_pdb_elements_follow_from_the_names_where_their_column_is_missing(indent):
    atoms = [("CA", "GLU"), ("CD", "GLU"), ("HG1", "GLU"), ("NA", "NA+"), ("CA", "CA"), ("FE", "HEM")]
    rest = "   0.000   0.000  1.00  0.00      4AKE"
    lines = [
        f"ATOM  {index:5} {indent + name:4} {residue:3}  {index:4}    {index:8.3f}{rest}"
        for index, (name, residue) in enumerate(atoms)
    ]
    molecule = read("\n".join(lines), "m.pdb")
    assert molecule.elements.tolist() == ["C", "C", "H", "Na", "Ca", "Fe"] and "guessed" in molecule.notes[0]


def test_a_pdb_whose_numbers_overflow_is_read_right_or_refused(rng):
    outcomes = set()
    for _ in range(5000):
        points = 30 * rng.normal(size=(2, 3)) + rng.choice([0, 0, -990, -1e4, 1e4, 1e5], 3)
        serial, residue = rng.choice([1, 1, 12345, 123456, 1234567], 2)
        rest = rng.choice(["", "  1.00  0.00           C", "100.00 10.00", " 1.00 0.00"])
        text = "".join(
            f"ATOM  {serial:5}  CA  ALA A{residue:4}    {x:8.3f}{y:8.3f}{z:8.3f}{rest}\n"
            for x, y, z in points
        )
        try:
            assert read(text, "m.pdb").vertices == pytest.approx(points, abs=1e-3, rel=0), text
            outcomes.add("read")
        except ShapeError as error:
            assert "columns" in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_sdf_without_its_blank_title_line():
    assert_matches(read(SDF.lstrip(), "m.sdf"), ATOMS)


def test_a_flat_drawing_is_noted():
    assert "drawing" in read(SDF.replace("3D", "2D").replace("1.5000", "0.0000"), "m.sdf").notes[0]


def test_xyz_in_the_manner_of_qm9():
    text = (
        XYZ.replace("\n\n", "\ngdb 1\t157.7\n").replace("1.5\n", "15.*^-1\t-0.5\n") + "1341.3\t1562.6\nC\tC\n"
    )
    assert_matches(read(text, "m.xyz"), ATOMS)


def test_extended_xyz_with_positions_after_other_columns():
    text = XYZ.replace("\n\n", "\nProperties=species:S:1:velo:R:3:pos:R:3\n").replace("C ", "C 9 8 7 ")
    assert_matches(read(text, "m.xyz"), ATOMS)


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (PDB.replace("-113.000", "********", 1), "m.pdb", "columns 31 to 54"),
        (PDB.replace("\nATOM ", "\n  ATOM ", 1), "m.pdb", "line 2"),
        (PDB[:200], "m.pdb", "truncated"),
        ("MODEL        1\n" + PDB.partition("END")[0], "m.pdb", "truncated"),
        (SDF[:-300], "m.sdf", "truncated"),
        (XYZ.replace("12", "13", 1), "m.xyz", "truncated"),
        (XYZ.replace("12", "11", 1), "m.xyz", "line 14"),
        (XYZ + XYZ[:40], "m.xyz", "truncated"),
        ("data_a\nloop_\n_atom_site_fract_x\n0.5\n", "m.cif", "fractional"),
        (fixture("written/atoms_gemmi.cif").decode().rstrip()[:-9], "m.cif", "truncated"),
    ],
    ids=range(10),
)
def test_a_broken_molecule_is_refused(text, name, cause):
    assert cause in refusal(text, name)
