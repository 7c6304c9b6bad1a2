"""3MF: everything on the build plate, with the parts that slicers keep in further model files."""

from array import array
from collections.abc import Callable, Hashable
from itertools import chain
from operator import itemgetter
from urllib.parse import unquote
from xml.parsers import expat

import numpy as np

from seint_core.formats.archive import Archive
from seint_core.formats.faults import UnreadableError, damaged, malformed
from seint_core.formats.meshes import threemf_slicers as slicers
from seint_core.formats.meshes.scene import Node, flatten
from seint_core.formats.records import File, Geometry, counted
from seint_core.limits import check_count
from seint_core.shapes.units import METRES, conversion

_UNSUPPORTED = {"beamlattice", "booleanshape", "displacementmesh", "levelset"}
_POSITION, _CORNERS = itemgetter("x", "y", "z"), itemgetter("v1", "v2", "v3")


def read(file: File) -> Geometry:
    with malformed("3MF structure", expat.ExpatError):
        package = _Package(file)
        geometry = flatten(file.name, package.nodes, "build")
    geometry.format, geometry.units = "3MF", package.units
    if package.aids:
        geometry.notes.append(f"Left out {counted(package.aids, 'support or slicer modifier')}.")
    return geometry


class _Package:
    """Nodes are keyed by (model file, object id)."""

    def __init__(self, file: File) -> None:
        self._name = file.name
        self._archive = Archive(file.name, file.data, file.unpacked)
        self._members = {_part_name(member): member for member in self._archive.sizes}
        self._coordinates, self._corners = array("d"), array("q")
        self._points = self._faces = 0
        self.nodes: dict[Hashable, Node] = {"build": Node()}
        self.units: str | None = None
        self.aids = 0
        self._marked = slicers.aids_in_settings(chain(*map(self._elements, slicers.SETTINGS_PARTS)))
        relations = self._elements("_rels/.rels")
        roots = [item["Target"] for _, item in relations if item.get("Type", "").endswith("/3dmodel")]
        self._models = [_part_name(roots[0] if roots else "3D/3dmodel.model")]
        for model in self._models:  # The list grows as models refer to others.
            self._read_model(model)

    def _parse(self, part: str, start: Callable[[str, dict], None]) -> None:
        def refuse_doctype(*_: object) -> None:
            raise damaged("its XML has a DOCTYPE, which 3MF forbids")

        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, refuse_doctype
        for block in self._archive.blocks(self._members[part]):
            parser.Parse(block)
            check_count(self._name, self._points + len(self._coordinates) // 3, "points")
            check_count(self._name, self._faces + len(self._corners) // 3, "faces")
        parser.Parse(b"", True)

    def _elements(self, part: str) -> list[tuple[str, dict]]:
        """Those of a small optional part, in order."""
        found: list[tuple[str, dict]] = []
        if part in self._members:
            self._parse(part, lambda tag, attributes: found.append((tag, attributes)))
        return found

    def _read_model(self, model: str) -> None:
        add_position, add_corners = self._coordinates.extend, self._corners.extend
        self._model, self._object, self._node, self._scale = model, "", Node(), 1.0
        self._is_aid = False
        self._aid_settings: list[list[str]] = []
        vertex = triangle = ""

        def start(tag: str, attributes: dict) -> None:
            nonlocal vertex, triangle
            if tag == triangle:
                add_corners(map(int, _CORNERS(attributes)))
            elif tag == vertex:
                add_position(map(float, _POSITION(attributes)))
            else:
                prefix, colon, name = tag.rpartition(":")
                if name == "mesh":  # Slices have vertices too, under another prefix.
                    vertex, triangle = f"{prefix}{colon}vertex", f"{prefix}{colon}triangle"
                self._start(name, attributes)

        self._parse(model, start)
        self._finish_object()

    def _start(self, tag: str, attributes: dict) -> None:
        if tag in _UNSUPPORTED:
            raise UnreadableError(f"it uses the 3MF extension '{tag}'. Export it as a plain mesh.")
        if tag == "model":
            unit = attributes.get("unit", "millimeter")
            if unit not in METRES:
                raise damaged("its unit is unknown")
            self.units = self.units or unit
            self._scale = conversion(unit, self.units)
        elif tag == "object":
            self._finish_object()
            self._object = attributes["id"]
            self._node = self.nodes[self._model, self._object] = Node()
            self._is_aid = attributes.get("type") in ("support", "solidsupport")
        elif tag in ("metadata", "setting") and self._object and slicers.is_cura_aid(attributes):
            self._aid_settings.append(self._text_of_element())
        elif tag == "volume":
            self._marked.triangles[self._object] += slicers.slic3r_modifier(attributes)
        elif tag == "build":
            self._finish_object()
        elif tag == "component" and attributes["objectid"] in self._marked.components[self._object]:
            self.aids += 1
        elif tag == "component":
            self._node.children.append(self._reference(attributes))
        elif tag == "item" and self._model == self._models[0]:
            self.nodes["build"].children.append(self._reference(attributes))

    def _text_of_element(self) -> list[str]:
        """Filled as the parser goes on. To listen to all text would slow the reading of a mesh."""
        parser = self._parser
        pieces: list[str] = []

        def stop(_: str) -> None:
            parser.CharacterDataHandler = parser.EndElementHandler = None

        parser.CharacterDataHandler, parser.EndElementHandler = pieces.append, stop
        return pieces

    def _reference(self, attributes: dict) -> tuple[Hashable, np.ndarray]:
        paths = [_part_name(value) for key, value in attributes.items() if key.endswith(":path")]
        model = paths[0] if paths else self._model
        if model not in self._models:
            self._models.append(model)
        matrix = np.eye(4)
        if attributes.get("transform"):
            matrix[:3] = np.array(attributes["transform"].split(), float).reshape(4, 3).T
            matrix[:3, 3] *= self._scale
        return (model, attributes["objectid"]), matrix[None]

    def _finish_object(self) -> None:
        vertices = np.array(self._coordinates).reshape(-1, 3) * self._scale
        faces = np.array(self._corners).reshape(-1, 3)
        del self._coordinates[:], self._corners[:]
        self._points += len(vertices)
        self._faces += len(faces)
        kept = np.ones(len(faces), bool)
        for volume in self._marked.triangles[self._object]:
            kept[volume.start : volume.stop] = False
            self.aids += 1
        if self._is_aid or any("".join(text).strip().lower() == "true" for text in self._aid_settings):
            self._node.children.clear()
            self.aids += 1
        elif kept.any():
            self._node.parts.append(Geometry(vertices, faces[kept]))
        self._object, self._node, self._is_aid, self._aid_settings = "", Node(), False, []


def _part_name(path: str) -> str:
    return unquote(path).lstrip("/").lower()
