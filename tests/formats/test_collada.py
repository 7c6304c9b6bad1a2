import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tests.formats.cases import BLOCK, area, assert_is_block, read, refusal

MESH = '<instance_geometry url="#block"/>'
INPUT = '<input semantic="VERTEX" source="#corners" offset="0"/>'


def words(values):
    return " ".join(map(str, np.ravel(values)))


TRIANGLES = f"<triangles>{INPUT}<p>{words(BLOCK.faces)}</p></triangles>"


def document(scene=f"<node>{MESH}</node>", primitives=TRIANGLES, vertices=BLOCK.vertices, more=""):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2008/03/COLLADASchema" version="1.5.0">{more}
<library_geometries><geometry id="block"><mesh>
<source id="xyz"><float_array>{words(vertices)}</float_array>
<technique_common><accessor stride="3"/></technique_common></source>
<vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>{primitives}
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="shown">{scene}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#shown"/></scene></COLLADA>"""


@given(st.integers(0, 2**32))
def test_nested_transforms_agree_with_scipy_far_from_the_origin(seed):
    rng = np.random.default_rng(seed)
    axis, scale, shift = rng.normal(size=(3, 3)) * [[1], [1], [5e6]]
    matrix = trimesh.transformations.random_rotation_matrix(rng.random(3), translate=9)
    part = f'<library_nodes><node id="part"><matrix>{words(matrix)}</matrix>{MESH}</node></library_nodes>'
    steps = (
        f"<translate>{words(shift)}</translate><rotate>{words(axis)} 40</rotate><scale>{words(scale)}</scale>"
    )
    shape = read(
        document(f'<node>{steps}<node><instance_node url="#part"/></node></node>', more=part), "s.dae"
    )
    turn = Rotation.from_quat([*axis / np.linalg.norm(axis) * np.sin(np.pi / 9), np.cos(np.pi / 9)])
    expected = turn.apply(trimesh.transform_points(BLOCK.vertices, matrix) * scale) + shift
    assert shape.vertices == pytest.approx(expected, rel=0, abs=1e-7)


@pytest.mark.parametrize(
    ("primitives", "expected"),
    [
        (f"<polylist>{INPUT}<vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>", 23),
        (f"<polygons>{INPUT}<p>0 1 2 5</p><p>2 3 4 5</p></polygons>", 23),
        (f"<trifans>{INPUT}<p>5 0 1 2 3 4</p></trifans><triangles count='0'>{INPUT}</triangles>", 23),
        (f"<tristrips>{INPUT}<p>1 2 0 5</p></tristrips><linestrips>{INPUT}<p>0 1</p></linestrips>", 11),
    ],
    ids=["polylist", "polygons", "fan", "strip"],
)
def test_each_primitive_covers_its_area(primitives, expected):
    outline = np.add([[7, 0, 0], [7, 2, 0], [3, 2, 0], [3, 5, 0], [0, 5, 0], [0, 0, 0]], 5e6 + 0.1)
    assert area(read(document(primitives=primitives, vertices=outline), "s.dae")) == pytest.approx(expected)


def test_broken_normals_and_materials_do_not_matter():
    inputs = '<input semantic="NORMAL" source="#gone" offset="0"/>' + INPUT.replace('"0"', '"1"')
    triangles = f"<triangles>{inputs}<p>{words(np.dstack([BLOCK.faces + 99, BLOCK.faces]))}</p></triangles>"
    materials = (
        '<library_materials><material id="m"><instance_effect url="b.dae#e"/></material></library_materials>'
    )
    assert_is_block(read(document(primitives=triangles, more=materials), "s.dae"))


def test_decimal_commas_and_utf_16():
    text = document(vertices=[str(value).replace(".", ",") for value in BLOCK.vertices.ravel()])
    assert_is_block(read(text.encode("utf-16"), "s.dae"))


@pytest.mark.parametrize(("metres", "unit", "factor"), [(0.02539999969, "inch", 1), (0.1, "meter", 0.1)])
def test_the_unit_is_kept_or_converted(metres, unit, factor):
    shape = read(document(more=f'<asset><unit meter="{metres}"/></asset>'), "s.dae")
    assert shape.units == unit and shape.vertices == pytest.approx(BLOCK.vertices * factor)


def test_a_skinned_morph_is_in_its_bind_pose():
    bind_shape = f"<bind_shape_matrix>{words(np.diag([2, 2, 2, 1]))}</bind_shape_matrix>"
    controllers = (
        '<library_controllers><controller id="m"><morph source="#block"/></controller>'
        f'<controller id="s"><skin source="#m">{bind_shape}</skin></controller></library_controllers>'
    )
    scene = '<node><scale>9 9 9</scale><instance_controller url="#s"/></node>'
    shape = read(document(scene, more=controllers), "s.dae")
    assert shape.vertices == pytest.approx(BLOCK.vertices * 2) and "bind pose" in shape.notes[0]


NESTED = "".join(
    f'<node id="n{i}">' + f'<instance_node url="#n{i + 1}"/>' * 10 + "</node>" for i in range(12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document('<node><instance_geometry url="lid.dae#lid"/></node>'), "lid.dae"),
        (document('<node><instance_geometry url="#lid"/></node>'), "missing"),
        (document('<node id="a"><instance_node url="#a"/></node>'), "contains itself"),
        (document(f'{NESTED}<node id="n12">{MESH}</node>'), "limit"),
        (document(primitives=f"<polygons>{INPUT}<ph><p>0 1 2</p><h>3 4 5</h></ph></polygons>"), "holes"),
        (document(f"<node><skew>45 0 1 0 1 0 0</skew>{MESH}</node>"), "skew"),
        (document().replace("<COLLADA", '<!DOCTYPE a [<!ENTITY e SYSTEM "b.txt">]><COLLADA'), "entities"),
    ],
    ids=["other file", "missing", "cycle", "nested instances", "holes", "skew", "entities"],
)
def test_a_scene_that_cannot_be_read_right_is_refused(text, cause):
    assert cause in refusal(text, "s.dae")
