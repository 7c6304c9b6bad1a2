"""Files from other programs' writers. Those in fixtures/files/written name their writer."""

import importlib.util
import re

import numpy as np
import pandas as pd
import pytest
import trimesh

from seint_core import load
from seint_core.formats import describe, load_all
from seint_core.formats.meshes import step_text
from tests.formats.cases import (
    BLOCK,
    EXPECTED,
    FILES,
    POINTS,
    area,
    assert_is_block,
    assert_matches,
    fixture,
    read,
    refusal,
    saved,
)

WRITTEN = FILES / "written"
ANSWERS = {"block": "obj_plain.obj", "cloud": "pcd_binary.pcd", "atoms": "xyz_molecule.xyz"}
CYLINDER = fixture("written/cylinder_opencascade.stp")
needs_step = pytest.mark.skipif(not importlib.util.find_spec("cascadio"), reason="needs the 'step' extra")


@pytest.mark.parametrize(
    "name",
    sorted(
        path.name
        for path in WRITTEN.iterdir()
        if path.name.split("_")[0] in ANSWERS and "opencascade" not in path.name
    ),
)
def test_a_written_file_gives_the_shape_that_was_written(name):
    assert_matches(load(WRITTEN / name), EXPECTED[ANSWERS[name.partition("_")[0]]])


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "obj", "off", "ply", "glb"])
def test_trimesh_exports(kind):
    shape = read(BLOCK.export(file_type=kind), f"block.{kind[:3]}")
    assert_is_block(shape)
    assert len(shape.vertices) == 12


def test_a_trimesh_scene_as_gltf_with_its_buffers(rng):
    scene = trimesh.Scene()
    for index in range(3):
        matrix = trimesh.transformations.random_rotation_matrix(rng.random(3), translate=9)
        scene.add_geometry(BLOCK, f"n{index}", "block", f"n{index - 1}" if index else None, matrix)
    shape, truth = load(scene.export(file_type="gltf")), scene.to_mesh()
    assert area(shape) == pytest.approx(truth.area)
    assert shape.vertices.mean(axis=0) == pytest.approx(truth.vertices.mean(axis=0))
    assert np.ptp(shape.vertices, axis=0) == pytest.approx(truth.extents)


@pytest.mark.parametrize("columns", [None, ["x", "y", "z"]])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("options", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": 1}])
def test_pandas_exports(columns, index, options):
    text = pd.DataFrame(POINTS, columns=columns).to_csv(index=index, **options)
    assert (read(text, "p.csv").vertices == POINTS).all()


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"header": "x y z"}, {"fmt": "%12.4f"}])
def test_numpy_text(options):
    assert (read(saved(np.savetxt, POINTS, **options), "p.txt").vertices == POINTS).all()


@pytest.mark.parametrize(
    "name", ["written/atoms_ase.xyz", "written/atoms_ase.pdb", "xyz_molecule_frames.xyz"]
)
def test_every_frame_is_a_shape(name):
    first, second = load_all(FILES / name)
    assert (second.vertices == 2 * first.vertices).all()
    assert second.name.endswith(" #2") and second.units == "angstrom"


@needs_step
def test_step_keeps_its_unit():
    shape = load(WRITTEN / "block_opencascade_inch.step")
    assert_is_block(shape)
    assert shape.units == "inch"


@needs_step
def test_a_curved_step_solid_is_meshed_finely_and_silently(capfd):
    shape = read(CYLINDER, "c.stp")
    assert area(shape) == pytest.approx(2 * np.pi * 2 * (2 + 5), rel=1e-3)
    assert shape.units == "millimeter" and describe(shape).closed
    assert "damaged" in refusal("ISO-10303-21;\nnonsense\nEND-ISO-10303-21;", "c.stp")
    assert capfd.readouterr() == ("", "")


@needs_step
def test_a_step_solid_that_loses_a_face_is_refused_and_one_that_never_had_it_is_not():
    lidless = CYLINDER.replace(b"(#17,#50,#59)", b"(#17,#59)")
    assert "could not be meshed" in refusal(CYLINDER.replace(b"(#17,#50,#59)", b"(#50,#59)"), "c.stp")
    assert not describe(read(re.sub(rb"#50 = .*", b"", lidless), "c.stp")).closed


@needs_step
def test_a_step_solid_too_far_away_for_float32_is_refused():
    far = re.sub(rb"(POINT\('',\()([02])\.", rb"\g<1>500000\2.", CYLINDER)
    assert "far from the origin" in refusal(far, "c.stp")


def citing(document):
    more = f"#901 = DOCUMENT_TYPE('');#902 = {document};#903 = Applied_Document_Reference(#902,'',(#5));"
    return CYLINDER.replace(b"DATA;", b"DATA;" + more.encode())


@needs_step
def test_a_step_file_may_cite_a_standard_or_a_drawing_which_is_never_opened(tmp_path):
    (drawing := tmp_path / "drawing.pdf").write_bytes(fixture("written/block_opencascade_inch.step"))
    plain = read(CYLINDER, "c.stp")
    for document in "DOCUMENT('ISO 1101','',$,#901)", f"DOCUMENT_FILE('{drawing}','','',#901,'',$)":
        assert np.array_equal(read(citing(document), "c.stp").vertices, plain.vertices)
        assert b"DOCUMENT_FILE" not in step_text.without_paperwork(citing(document))


def test_the_step_unit_is_that_of_the_geometry():
    more = b"#90 = (CONVERSION_BASED_UNIT('INCH',#72) LENGTH_UNIT() NAMED_UNIT(*)); /* it's; */\n"
    more += b"#91 = PRODUCT('Ann's; (','a'',b',\"0F\",(#8));\n"
    text = step_text.checked_text(CYLINDER.replace(b"DATA;\n", b"DATA;\n" + more))
    assert step_text.declared_unit(text) == "millimeter"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CYLINDER[:2000], "truncated"),
        (CYLINDER.replace(b"\n#25 =", b"\n#9925 ="), "#25"),
        (citing("Document_File('lid.stp','','',#901,'',$)"), "other files"),
        (citing("DCMFL('lid.CATPart','','',#901,'',$)"), "other files"),
        (citing("DOCUMENT('','lid.stp','',#901);#904 = PDWAD('','',#6,#9,(#902))"), "other files"),
        (CYLINDER.replace(b"(2.,-4.898587196589E-16,0.)", b"(null,0.,0.)"), "#32=CARTESIAN_POINT"),
        (CYLINDER.replace(b"BREP('',#16);", b"BREP('',(#16);"), "brackets"),
    ],
    ids=["cut", "entity missing", "external", "short name", "AP203", "word", "bracket"],
)
def test_an_incomplete_step_file_is_refused(data, cause):
    assert cause in refusal(data, "c.step")
