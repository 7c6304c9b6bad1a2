"""glTF and 3MF: transforms, instances and units."""

import base64
import json

import DracoPy
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from seint_core import ShapeError
from seint_core.inputs import as_shape
from tests.formats.cases import BLOCK, area, assert_is_block, read, refusal, zipped

VERTICES = np.array(BLOCK.vertices)
COMPONENTS = {"uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


def gltf(*more, positions=VERTICES.astype("f4"), indices=BLOCK.faces, **fields):  # noqa: B008
    """The block as mesh 0. Accessors 0 and 1 are its own, and `more` arrays follow."""
    arrays = [positions, np.array(indices, "u4").reshape(-1, 1), *more]
    types = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
    return {
        "asset": {"version": "2.0"},
        "buffers": [
            {"byteLength": a.nbytes, "uri": "data:;base64," + base64.b64encode(a.tobytes()).decode()}
            for a in arrays
        ],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, a in enumerate(arrays)],
        "accessors": [
            {
                "bufferView": i,
                "count": len(a),
                "type": types[a.shape[1]],
                "componentType": COMPONENTS[a.dtype.name],
            }
            for i, a in enumerate(arrays)
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    } | fields


def read_gltf(document):
    return read(json.dumps(document), "s.gltf")


@given(st.integers(0, 2**32))
def test_nested_transforms_agree_with_scipy_and_keep_the_outside_out(seed):
    rng = np.random.default_rng(seed)
    nodes, expected = [], VERTICES
    for link in {"mesh": 0}, {"children": [0]}:
        turn, scale, shift = Rotation.from_quat(rng.normal(size=4)), *rng.normal(size=(2, 3))
        nodes.append(
            link | {"rotation": list(turn.as_quat()), "scale": list(scale), "translation": list(shift)}
        )
        expected = turn.apply(expected * scale) + shift
    shape = read_gltf(gltf(nodes=nodes, scenes=[{"nodes": [1]}]))
    assert shape.vertices == pytest.approx(expected)
    assert trimesh.Trimesh(shape.vertices, shape.faces).volume > 0
    assert shape.units == "meter"


def with_draco(document, mesh, vertices, faces, **attributes):
    """Compresses the mesh's primitive. Its accessors keep their counts, and lose their data."""
    generic = dict(enumerate(attributes.values(), 7))
    data = DracoPy.encode(vertices, faces, quantization_bits=24, generic_attributes=generic or None)
    position = DracoPy.decode(data).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
    extension = {
        "bufferView": len(document["buffers"]),
        "attributes": dict(zip(attributes, generic, strict=True)),
    }
    extension["attributes"]["POSITION"] = position
    document["bufferViews"].append({"buffer": len(document["buffers"]), "byteLength": len(data)})
    document["buffers"].append(
        {"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}
    )
    primitive = document["meshes"][mesh]["primitives"][0]
    primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
    for index in primitive["attributes"].values():
        document["accessors"][index].pop("bufferView", None)
    return document | {"extensionsRequired": ["KHR_draco_mesh_compression"]}


def test_draco_primitives_may_share_accessors_lack_indices_or_have_been_strips():
    meshes = [
        {"primitives": [{"attributes": {"POSITION": 0}} | more]} for more in ({"indices": 1, "mode": 5}, {})
    ]
    document = gltf(
        meshes=meshes, nodes=[{"mesh": 0}, {"mesh": 1, "scale": [2] * 3}], scenes=[{"nodes": [0, 1]}]
    )
    document = with_draco(with_draco(document, 0, VERTICES, BLOCK.faces), 1, VERTICES * 3, BLOCK.faces)
    assert area(read_gltf(document)) == pytest.approx(82 * (1 + 6**2), rel=1e-5)
    document["accessors"][0]["count"] = 10**9
    assert "the limit is" in refusal(json.dumps(document), "s.gltf")


def test_a_draco_skin_is_posed():
    skin = {"JOINTS_0": np.zeros((12, 4), "u1"), "WEIGHTS_0": np.tile(np.uint8([255, 0, 0, 0]), (12, 1))}
    document = gltf(*skin.values(), skins=[{"joints": [1]}], scenes=[{"nodes": [0, 1]}])
    document["nodes"] = [{"mesh": 0, "skin": 0}, {"scale": [2, 2, 2]}]
    document["accessors"][3]["normalized"] = True
    document["meshes"][0]["primitives"][0]["attributes"] |= {"JOINTS_0": 2, "WEIGHTS_0": 3}
    assert area(read_gltf(with_draco(document, 0, VERTICES, BLOCK.faces, **skin))) == pytest.approx(
        4 * 82, rel=1e-5
    )


def test_only_the_default_scene_counts():
    nodes = [{"mesh": 0, "scale": [9, 9, 9]}, {"mesh": 0}]
    assert_is_block(read_gltf(gltf(nodes=nodes, scenes=[{"nodes": [0]}, {"nodes": [1]}], scene=1)))


def test_quantised_interleaved_positions():
    padded = np.pad(VERTICES / 7 * 32767, [(0, 0), (0, 1)]).round().astype("i2")
    document = gltf(
        positions=padded, nodes=[{"mesh": 0, "scale": [7] * 3}], extensionsRequired=["KHR_mesh_quantization"]
    )
    document["accessors"][0] |= {"type": "VEC3", "normalized": True}
    document["bufferViews"][0]["byteStride"] = 8
    assert read_gltf(document).vertices == pytest.approx(VERTICES, abs=2e-4)


def test_a_sparse_morph_target_at_its_default_weight():
    document = gltf(np.array([[3]], "u2"), np.array([[0, 0, 4]], "f4"))
    sparse = {"count": 1, "indices": {"bufferView": 2, "componentType": 5123}, "values": {"bufferView": 3}}
    document["accessors"].append({"count": 12, "type": "VEC3", "componentType": 5126, "sparse": sparse})
    document["meshes"][0]["weights"] = [0.5]
    document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 4}]
    assert (read_gltf(document).vertices - VERTICES == np.outer(np.arange(12) == 3, [0, 0, 2])).all()


def test_a_skin_is_posed_by_its_joints_alone():
    unbind = trimesh.transformations.translation_matrix([1, 0, 0])
    document = gltf(
        np.tile(np.array([0, 1, 0, 0], "u2"), (12, 1)),
        np.tile(np.array([0.25, 0.75, 0, 0], "f4"), (12, 1)),
        np.array([np.eye(4).ravel(), unbind.T.ravel()], "f4"),
        nodes=[{"mesh": 0, "skin": 0, "scale": [0.01] * 3}, {"children": [2]}, {"scale": [2] * 3}],
        scenes=[{"nodes": [0, 1]}],
        skins=[{"joints": [1, 2], "inverseBindMatrices": 4}],
    )
    document["meshes"][0]["primitives"][0]["attributes"] |= {"JOINTS_0": 2, "WEIGHTS_0": 3}
    assert read_gltf(document).vertices == pytest.approx(0.25 * VERTICES + 1.5 * (VERTICES + (1, 0, 0)))


@pytest.mark.parametrize(("mode", "indices"), [(5, [0, 1, 6, 7]), (6, [0, 1, 7, 6])])
def test_strips_and_fans_beside_lines(mode, indices):
    document = gltf(indices=indices)
    primitives = document["meshes"][0]["primitives"]
    primitives[:] = [primitives[0] | {"mode": mode}, {"attributes": {"POSITION": 0}, "mode": 1}]
    shape = read_gltf(document)
    assert trimesh.triangles.cross(shape.vertices[shape.faces]).tolist() == [[0, -10.5, 0]] * 2
    assert "lines" in shape.notes[0]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "contains itself"),
        ({"nodes": [{"mesh": -1}]}, "number -1"),
        ({"nodes": [{}]}, "no triangles"),
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "EXT_meshopt_compression"),
        ({"asset": {"version": "1.0"}}, "glTF 2"),
    ],
)
def test_a_gltf_that_cannot_be_read_right_is_refused(fields, cause):
    assert cause in refusal(json.dumps(gltf(**fields)), "s.gltf")


def mesh_xml(vertices=VERTICES, faces=BLOCK.faces):
    points = "".join(f'<vertex z="{z}" y="{y}" x="{x}"/>' for x, y, z in vertices)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in faces)
    return f"<mesh><vertices>{points}</vertices><triangles>{triangles}</triangles></mesh>"


def model_xml(objects, build='<item objectid="1"/>', unit="millimeter"):
    resources = "".join(f'<object id="{index}">{body}</object>' for index, body in enumerate(objects, 1))
    return (
        f'<model unit="{unit}" xmlns:p="p"><resources>{resources}</resources><build>{build}</build></model>'
    )


def package(model, more=()):
    return zipped({"3D/3dmodel.model": model} | dict(more))


def test_3mf_parts_in_another_model_file_and_unit_without_modifiers():
    components = "".join(f'<component p:path="/3D/Objects/a.model" objectid="{i}"/>' for i in (1, 2))
    more = {
        "3D/Objects/a.model": model_xml([mesh_xml(VERTICES / 10), mesh_xml()], "", "centimeter"),
        "Metadata/model_settings.config": '<object id="1"><part id="2" subtype="modifier_part"/></object>',
    }
    shape = read(package(model_xml([f"<components>{components}</components>"]), more), "s.3mf")
    assert_is_block(shape)
    assert shape.units == "millimeter" and "modifier" in shape.notes[0]


def test_3mf_modifier_triangles_are_left_out_and_negative_ones_refused():
    model = model_xml([TWO_VOLUMES])

    def with_volume(kind):
        volume = f'<volume firstid="20" lastid="39"><metadata key="volume_type" value="{kind}"/></volume>'
        return package(model, {"Metadata/Slic3r_PE_model.config": f'<c><object id="1">{volume}</object></c>'})

    assert_is_block(read(with_volume("ParameterModifier"), "s.3mf"))
    assert area(read(with_volume("ModelPart"), "s.3mf")) == pytest.approx(820)
    assert "negative" in refusal(with_volume("NegativeVolume"), "s.3mf")


def cura_setting(key, value="True"):
    return f'<metadatagroup><metadata name="cura:{key}" preserve="true">{value}</metadata></metadatagroup>'


LARGER = mesh_xml(VERTICES * 3)
BOTH_ITEMS = '<item objectid="1"/><item objectid="2"/>'
TWO_VOLUMES = mesh_xml(np.vstack([VERTICES, VERTICES * 3]), np.vstack([BLOCK.faces, BLOCK.faces + 12]))


@pytest.mark.parametrize("key", ["anti_overhang_mesh", "support_mesh", "infill_mesh", "cutting_mesh"])
def test_what_cura_does_not_print_as_the_model_is_left_out(key):
    old = f'<settings><setting key="{key}">True</setting></settings>'
    for aid in cura_setting(key) + LARGER, LARGER + cura_setting(key), LARGER + old:
        shape = read(package(model_xml([mesh_xml() + cura_setting(key, "False"), aid], BOTH_ITEMS)), "s.3mf")
        assert_is_block(shape)
        assert shape.notes == ("Left out 1 support or slicer modifier.",)


def test_a_cura_blocker_may_be_a_component_of_its_model():
    blocker = cura_setting("anti_overhang_mesh") + LARGER
    owner = cura_setting("infill_sparse_density", 5) + mesh_xml() + '<component objectid="1"/>'
    assert_is_block(read(package(model_xml([blocker, owner], '<item objectid="2"/>')), "s.3mf"))


def test_the_modifiers_of_slic3r_and_of_early_prusaslicer_are_left_out():
    volumes = '<s:volume ts="0" te="19" modifier="0"/><s:volume ts="20" te="39" modifier="1"/>'
    flag = '<metadata type="volume" key="modifier" value="1"/>'
    files = [package(model_xml([TWO_VOLUMES.replace("</mesh>", volumes + "</mesh>")]))]
    for marks in flag, flag + '<metadata key="volume_type" value="ParameterModifier"/>':
        settings = f'<object id="1"><volume firstid="20" lastid="39">{marks}</volume></object>'
        files.append(package(model_xml([TWO_VOLUMES]), {"Metadata/Slic3r_PE_model.config": settings}))
    for data in files:
        assert_is_block(shape := read(data, "s.3mf"))
        assert "Left out 1 support or slicer modifier." in shape.notes


def test_3mf_counts_each_build_item_and_no_other_object():
    model = model_xml([mesh_xml(), mesh_xml(VERTICES * 5)], '<item objectid="1"/>' * 3)
    assert area(read(package(model), "s.3mf")) == pytest.approx(3 * 82)


def test_3mf_slices_are_not_part_of_the_mesh():
    slices = '<s:slicestack id="9"><s:slice><s:vertices><s:vertex x="99" y="99"/></s:vertices></s:slice></s:slicestack>'
    assert_is_block(
        read(package(model_xml([mesh_xml()]).replace("</resources>", slices + "</resources>")), "s.3mf")
    )


def test_a_trimesh_object_keeps_its_true_size():
    block, other = BLOCK.copy(), BLOCK.copy()
    block.units, other.units = "yards", "mm"
    shape = as_shape(block)
    assert shape.units == "meter" and shape.vertices == pytest.approx(BLOCK.vertices * 0.9144)
    assert as_shape(trimesh.Scene([other, BLOCK.copy()])).units == "millimeter"
    with pytest.raises(ShapeError, match="different units"):
        as_shape(trimesh.Scene([block, other]))


NESTED = [f'<component objectid="{level + 2}"/>' * 10 for level in range(12)]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (model_xml([*NESTED, mesh_xml()]), "limit"),
        (model_xml(['<component objectid="1"/>']), "contains itself"),
        (model_xml([mesh_xml() + "<b:beamlattice/>"]), "beamlattice"),
        ('<!DOCTYPE m [<!ENTITY e "1">]>' + model_xml([mesh_xml()]), "DOCTYPE"),
        (model_xml([mesh_xml()])[:-30], "truncated"),
    ],
    ids=["nested instances", "cycle", "lattice", "entities", "cut"],
)
def test_a_3mf_that_cannot_be_read_right_is_refused(model, cause):
    assert cause in refusal(package(model), "s.3mf")
