"""A glTF's Draco-compressed primitives -> plain ones."""

from typing import Any

import numpy as np

from seint_core.formats.meshes.gltf_buffers import Document
from seint_core.formats.native import convert
from seint_core.limits import check_count

EXTENSION = "KHR_draco_mesh_compression"
_TRIANGLES = 4


def decompress(document: Document) -> None:
    """Gives each its own accessors: Draco splits and joins vertices, and turns strips into triangles."""
    primitives = [
        primitive
        for mesh in document.json.get("meshes", ())
        for primitive in mesh.get("primitives", ())
        if EXTENSION in primitive.get("extensions", {})
    ]
    if not primitives:
        return
    _check_declared_counts(document, primitives)
    views = dict.fromkeys(primitive["extensions"][EXTENSION]["bufferView"] for primitive in primitives)
    numbers = {view: number for number, view in enumerate(views)}
    document.reserve(sum(len(document.view_bytes(view)) for view in views) // 8)
    arrays = convert("draco_to_arrays", *map(document.view_bytes, views))
    for primitive in primitives:
        compressed = primitive["extensions"][EXTENSION]
        number, attributes = numbers[compressed["bufferView"]], primitive["attributes"]
        for name, identity in compressed["attributes"].items():
            declared = document.entry("accessors", attributes[name])
            attributes[name] = document.add_accessor(
                arrays[f"{number} {identity}"], declared.get("normalized")
            )
        primitive.pop("indices", None)
        if (faces := arrays.get(f"{number} faces")) is not None:
            primitive |= {"indices": document.add_accessor(np.reshape(faces, (-1, 1))), "mode": _TRIANGLES}


def _check_declared_counts(document: Document, primitives: list[Any]) -> None:
    points = {primitive["attributes"]["POSITION"] for primitive in primitives}
    corners = {primitive["indices"] for primitive in primitives if "indices" in primitive}
    for accessors, per_thing, things in (points, 1, "points"), (corners, 3, "faces"):
        count = sum(document.entry("accessors", index)["count"] for index in accessors)
        check_count(document.name, count // per_thing, things)
