"""glTF 2 and GLB: the default scene as a viewer first shows it."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from seint_core.formats.faults import UnreadableError, damaged, excerpt, malformed
from seint_core.formats.meshes import gltf_draco
from seint_core.formats.meshes.gltf_buffers import Document
from seint_core.formats.meshes.polygons import fan_triangles, strip_triangles
from seint_core.formats.meshes.scene import Node, flatten
from seint_core.formats.records import File, Geometry

_INSTANCING = "EXT_mesh_gpu_instancing"
_UNDERSTOOD = (_INSTANCING, "KHR_mesh_quantization", gltf_draco.EXTENSION)
_APPEARANCE = ("material", "texture", "light", "technique")
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_IN_PLACE = np.eye(4)[None]


def read(file: File) -> Geometry:
    with malformed("glTF structure", AttributeError, RecursionError):
        document = Document(file)
        _check_extensions(document.json.get("extensionsRequired", []))
        gltf_draco.decompress(document)
        scene = _Scene(document)
        geometry = flatten(file.name, scene.nodes, "scene")
    geometry.format, geometry.units = "GLB" if document.is_binary else "glTF", "meter"
    if len(document.json.get("scenes", ())) > 1:
        geometry.notes.append("It has several scenes; this is the default one.")
    if document.json.get("animations"):
        geometry.notes.append("Its animations were left out; this is the pose it was saved in.")
    return geometry


def _check_extensions(required: list[str]) -> None:
    for extension in required:
        if extension not in _UNDERSTOOD and not any(word in extension for word in _APPEARANCE):
            raise UnreadableError(
                f"it needs the extension {excerpt(extension)}, which is not supported. Export it without."
            )


class _Scene:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.nodes: dict[Hashable, Node] = {"scene": Node()}
        self._worlds: dict[int, np.ndarray] = {}
        pending = [(root, np.eye(4)) for root in reversed(self._roots())]
        while pending:
            index, above = pending.pop()
            if index in self._worlds:
                raise damaged(f"its node {index} has two parents or contains itself")
            node = document.entry("nodes", index)
            self._worlds[index] = above @ _local_matrix(node)
            pending += [(child, self._worlds[index]) for child in reversed(node.get("children", []))]
        for index in self._worlds:
            self._place(index, document.entry("nodes", index))
        if not document.json.get("nodes"):
            for index in range(len(document.json.get("meshes", ()))):
                self.nodes["scene"].children.append((self._mesh({"mesh": index}), _IN_PLACE))

    def _roots(self) -> list[int]:
        json = self._document.json
        if json.get("scenes"):
            return self._document.entry("scenes", json.get("scene", 0)).get("nodes", [])
        children = {child for node in json.get("nodes", ()) for child in node.get("children", ())}
        return [index for index in range(len(json.get("nodes", ()))) if index not in children]

    def _place(self, index: int, node: Any) -> None:
        if "mesh" not in node:
            return
        # A skin's joints place its vertices; the node's own transform does not apply.
        placements = _IN_PLACE if "skin" in node else self._worlds[index][None]
        if instancing := node.get("extensions", {}).get(_INSTANCING):
            widths = {"translation": 3, "rotation": 4, "scale": 3}
            given = {key.lower(): value for key, value in instancing["attributes"].items()}
            arrays = {key: self._document.array(given[key], widths[key]) for key in widths if key in given}
            self._document.reserve(16 * max(map(len, arrays.values()), default=0))
            placements = placements @ _compose(arrays)
        self.nodes["scene"].children.append((self._mesh(node), placements))

    def _mesh(self, node: Any) -> Hashable:
        """The key of the node's mesh, which is read once for all nodes that pose it alike."""
        mesh = self._document.entry("meshes", node["mesh"])
        morph = tuple(node.get("weights", mesh.get("weights", ())))
        key = node["mesh"], morph, node.get("skin")
        if key not in self.nodes:
            # Primitives often share one list of vertices and differ only in material.
            groups: dict[str, list[Any]] = {}
            for primitive in mesh["primitives"]:
                if "POSITION" in primitive["attributes"]:
                    is_surface = primitive.get("mode", _TRIANGLES) >= _TRIANGLES
                    shared = repr([primitive["attributes"], primitive.get("targets"), is_surface])
                    groups.setdefault(shared, []).append(primitive)
            self.nodes[key] = Node([self._part(group, morph, node.get("skin")) for group in groups.values()])
        return key

    def _part(self, primitives: list[Any], morph: tuple[float, ...], skin: int | None) -> Geometry:
        attributes = primitives[0]["attributes"]
        vertices = self._document.array(attributes["POSITION"], 3)
        for weight, target in zip(morph, primitives[0].get("targets", ()), strict=False):
            if weight and "POSITION" in target:
                vertices = vertices + np.float64(weight) * self._document.array(target["POSITION"], 3)
        if skin is not None and "JOINTS_0" in attributes:
            vertices = self._skinned(vertices, attributes, self._document.entry("skins", skin))
        corners = [self._corners(primitive, len(vertices)) for primitive in primitives]
        modes = [primitive.get("mode", _TRIANGLES) for primitive in primitives]
        if modes[0] < _TRIANGLES:
            return Geometry(vertices[np.unique(np.concatenate(corners))])
        return Geometry(vertices, np.concatenate(list(map(_triangles, corners, modes))))

    def _corners(self, primitive: Any, vertex_count: int) -> np.ndarray:
        if "indices" not in primitive:
            self._document.reserve(vertex_count)
            return np.arange(vertex_count)
        return self._document.array(primitive["indices"], 1)[:, 0].astype(np.int64)

    def _skinned(self, vertices: np.ndarray, attributes: Any, skin: Any) -> np.ndarray:
        joints = np.array([self._worlds[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            unbind = self._document.array(skin["inverseBindMatrices"], 16).reshape(-1, 4, 4).mT
            joints = joints @ unbind[: len(joints)]
        points = np.column_stack([vertices, np.ones(len(vertices))])
        posed = np.zeros(vertices.shape)
        for name in (name for name in attributes if name.startswith("JOINTS_")):
            chosen = self._document.array(attributes[name], 4)
            weights = self._document.array(attributes[name.replace("JOINTS", "WEIGHTS")], 4)
            for joint, weight in zip(chosen.T, weights.T, strict=True):
                posed += np.einsum("n,nij,nj->ni", weight, joints[joint, :3], points)
        return posed


def _triangles(corners: np.ndarray, mode: int) -> np.ndarray:
    if mode == _STRIP:
        return strip_triangles(corners)
    return fan_triangles(corners[None]) if mode == _FAN else corners.reshape(-1, 3)


def _local_matrix(node: Any) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    return _compose({key: [node[key]] for key in ("translation", "rotation", "scale") if key in node})[0]


def _compose(given: dict[str, Any]) -> np.ndarray:
    """(k, 4, 4) matrices that scale, turn by an xyzw quaternion, and then translate."""
    matrices = np.tile(np.eye(4), (max(map(len, given.values()), default=1), 1, 1))
    if "rotation" in given:
        from scipy.spatial.transform import Rotation

        matrices[:, :3, :3] = Rotation.from_quat(np.array(given["rotation"], float)).as_matrix()
    matrices[:, :3, :3] *= np.array(given.get("scale", [[1]]), float)[:, None]
    matrices[:, :3, 3] = given.get("translation", 0)
    return matrices
