"""STEP, meshed by Open CASCADE (the 'step' extra)."""

import re
from dataclasses import replace

from seint_core.formats.faults import UnreadableError, check_extra, damaged, truncated
from seint_core.formats.meshes import gltf
from seint_core.formats.native import convert
from seint_core.formats.records import File, Geometry
from seint_core.limits import check_memory
from seint_core.shapes.units import conversion

# Open CASCADE opens the files that these entities name. The last of each pair is its short name.
_EXTERNAL = (
    b"APPLIED_DOCUMENT_REFERENCE",
    b"APDCRF",
    b"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS",
    b"PDWAD",
)
_UNITS = {
    b"CONVERSION_BASED_UNIT('INCH'": "inch",
    b"CONVERSION_BASED_UNIT('FOOT'": "foot",
    b"SI_UNIT(.MILLI.,.METRE.)": "millimeter",
    b"SI_UNIT(.CENTI.,.METRE.)": "centimeter",
    b"SI_UNIT(.MICRO.,.METRE.)": "micron",
}


def read(file: File) -> Geometry:
    check_memory(20 * len(file.data), "Export it as STL.")
    text = file.data.upper().translate(None, bytes(range(33)))
    if b"ISO-10303-21;" not in text[:4096]:
        raise UnreadableError("it does not start like a STEP file. Export it again, as AP214 or AP242 text.")
    if b"END-ISO-10303-21" not in text:
        raise truncated("its closing line is missing")
    if any(entity in text for entity in _EXTERNAL):
        raise UnreadableError("it refers to other files. Export the assembly as one STEP file, or as STL.")
    _check_references(text)
    check_extra("step", "cascadio")
    mesh = gltf.read(replace(file, data=convert("step_to_glb", file.data)))
    if mesh.faces is None:
        raise UnreadableError("it has curves but no surfaces. Export the solid.")
    units = next((unit for mark, unit in _UNITS.items() if mark in text), "meter")
    vertices = mesh.vertices.astype(float) * conversion(mesh.units, units)
    notes = ["Its curved surfaces were approximated by triangles.", *mesh.notes]
    return Geometry(vertices, mesh.faces, format="STEP", units=units, notes=notes)


def _check_references(text: bytes) -> None:
    """Open CASCADE would leave out, without a word, any face that rests on a missing entity."""
    code = re.sub(rb"'[^']*'|/\*.*?(?:\*/|\Z)", b"", text, flags=re.DOTALL)
    if missing := set(re.findall(rb"#(\d{1,18})[,)]", code)) - set(re.findall(rb"#(\d{1,18})=", code)):
        raise damaged(f"it refers to the entity #{min(missing).decode()}, which is missing")
