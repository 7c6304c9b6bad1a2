"""COLLADA: the default scene. pycollada reads its triangles, strips, fans and polygons.

Given the whole document, it would refuse a good mesh for a broken material, or else drop a broken mesh.
"""

from collections.abc import Hashable
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import collada
import numpy as np
from collada.common import tag

from seint_core.formats.faults import UnreadableError, damaged, excerpt, malformed
from seint_core.formats.meshes.collada_geometry import numbers, read_parts
from seint_core.formats.meshes.scene import Node, flatten
from seint_core.formats.records import File, Geometry
from seint_core.formats.text import decode
from seint_core.formats.unit_names import unit_of_length
from seint_core.limits import check_memory

_IN_PLACE = np.eye(4)[None]


def read(file: File) -> Geometry:
    check_memory(12 * len(file.data), "Export it as GLB.")
    with malformed(
        "COLLADA structure", ElementTree.ParseError, collada.DaeError, AttributeError, RecursionError
    ):
        root = _parse(file.data)
        scene = _Scene(file.name, root)
        geometry = flatten(file.name, scene.nodes, "scene")
        unit = root.find(f"{tag('asset')}/{tag('unit')}")
        metres = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    if not metres > 0:
        raise damaged("its unit of length is zero")
    geometry.format, (geometry.units, factor) = "COLLADA", unit_of_length(metres)
    geometry.vertices = geometry.vertices * factor
    geometry.notes += scene.notes
    if root.find(f"{tag('library_animations')}/*") is not None:
        geometry.notes.append("Its animations were left out.")
    return geometry


def _parse(data: bytes) -> Element:
    """With every tag in the namespace of version 1.4, whose geometry is that of 1.5."""
    text = decode(data).lstrip()
    if b"<!ENTITY" in text:
        raise damaged("its XML defines entities, which COLLADA does not use")
    root = ElementTree.fromstring(text, ElementTree.XMLParser(encoding="utf-8"))
    for element in root.iter():
        element.tag = tag(element.tag.rpartition("}")[2])
    if root.tag != tag("COLLADA"):
        raise UnreadableError("it is not a COLLADA document. Export it again.")
    return root


class _Scene:
    """Nodes are keyed by their XML element."""

    def __init__(self, name: str, root: Element) -> None:
        self._name, self._document = name, collada.Collada()
        self._by_id: dict[tuple[str, str], Element] = {}
        for element in root.iterfind(".//*[@id]"):
            self._by_id.setdefault((element.tag, element.attrib["id"]), element)
        self.nodes: dict[Hashable, Node] = {"scene": Node()}
        self.notes: list[str] = []
        if (chosen := root.find(f"{tag('scene')}/{tag('instance_visual_scene')}")) is not None:
            shown = [self._target(chosen.attrib["url"], "visual_scene")]
        else:
            shown = list(root.iter(tag("visual_scene")))[:1] or list(root.iter(tag("geometry")))
        self.nodes["scene"].children += [(self._add(element), _IN_PLACE) for element in shown]

    def _target(self, url: str, *kinds: str) -> Element:
        other_file, _, identity = url.rpartition("#")
        if other_file:
            raise UnreadableError(
                f"it refers to the file {excerpt(other_file)}. Export the scene as one file."
            )
        for key in ((tag(kind), spelling) for kind in kinds for spelling in (identity, unquote(identity))):
            if key in self._by_id:
                return self._by_id[key]
        raise damaged(f"it refers to the {kinds[0]} {excerpt(identity)!r}, which is missing")

    def _add(self, element: Element) -> Element:
        """A geometry, or a node with all that it holds."""
        if element in self.nodes:
            return element
        node = self.nodes[element] = Node()
        if element.tag == tag("geometry"):
            node.parts = read_parts(self._name, self._document, element)
            return element
        placement = _local_matrix(element)[None]
        for child in element:
            if child.tag == tag("node"):
                node.children.append((self._add(child), placement))
            elif child.tag in (tag("instance_node"), tag("instance_geometry")):
                target = self._target(child.attrib["url"], child.tag.rpartition("_")[2])
                node.children.append((self._add(target), placement))
            elif child.tag == tag("instance_controller"):
                self._add_deformed(self._target(child.attrib["url"], "controller"), node, placement)
        return element

    def _add_deformed(self, source: Element, node: Node, placement: np.ndarray) -> None:
        """The mesh of a skin or a morph, before it is deformed."""
        if source.tag == tag("geometry"):
            node.children.append((self._add(source), placement))
            return
        self.notes = ["Its skins and morphs were left out; their meshes are in the bind pose."]
        if (deformer := source.find(tag("skin"))) is not None:
            # A skin's joints place its mesh; the node's own transform does not apply.
            bind_shape, node = deformer.find(tag("bind_shape_matrix")), self.nodes["scene"]
            placement = _IN_PLACE if bind_shape is None else numbers(bind_shape).reshape(1, 4, 4)
        else:
            deformer = source.findall(tag("morph"))[0]
        self._add_deformed(self._target(deformer.attrib["source"], "geometry", "controller"), node, placement)


def _local_matrix(node: Element) -> np.ndarray:
    """pycollada's are float32, which is too coarse for a translation to map coordinates."""
    product = np.eye(4)
    for child in node:
        step = np.eye(4)
        if child.tag == tag("matrix"):
            step = numbers(child).reshape(4, 4)
        elif child.tag == tag("translate"):
            step[:3, 3] = numbers(child).reshape(3)
        elif child.tag == tag("scale"):
            step[:3, :3] *= numbers(child).reshape(3)
        elif child.tag == tag("rotate"):
            step[:3, :3] = _rotation(*np.split(numbers(child).reshape(4), [3]))
        elif child.tag in (tag("skew"), tag("lookat")) and _holds_geometry(node):
            raise UnreadableError("it places a mesh by skew or lookat. Export it with baked matrices.")
        product = product @ step
    return product


def _rotation(axis: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    from scipy.spatial.transform import Rotation

    return Rotation.from_rotvec(axis / (np.linalg.norm(axis) or 1) * degrees, degrees=True).as_matrix()


def _holds_geometry(node: Element) -> bool:
    instances = {tag(f"instance_{kind}") for kind in ("geometry", "node", "controller")}
    return any(element.tag in instances for element in node.iter())
