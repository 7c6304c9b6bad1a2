"""What must be known of a STEP file's text before Open CASCADE, which forgives too much, is given it."""

import re

from seint_core.formats.faults import UnreadableError, damaged, excerpt, truncated

# Open CASCADE opens the documents of the first entity, and those of the second that are files. A document
# that is no file, such as a drawing standard, is only cited. Each entity also has a short name.
_WITH_DOCUMENTS = re.compile(rb"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD")
_REFERENCE = re.compile(rb"APPLIED_DOCUMENT_REFERENCE|APDCRF")
_FILE = re.compile(rb"DOCUMENT_FILE|DCMFL")
_PAPERWORK = re.compile(
    rb"DOCUMENT_FILE(?=\s*\([^;]{1,999}?\.(?i:pdf|docx?|xlsx?|txt|png|jpe?g|tiff?|catdrawing|slddrw|drw)')"
)
# As in Open CASCADE, a lone apostrophe within a string is let pass.
_STRING_OR_COMMENT = re.compile(rb"(')(?:[^']++|''|'(?![,)]|/\*))*+'|/\*.*?(?:\*/|\Z)", re.DOTALL)
_VALUE = rb"""(?:[-+]?[\d.]++(?:E[-+]?\d++)?|#\d++|\.\w++\.|"\w*+"|[$*'])(?=[,)])"""
_ENTITIES = re.compile(rb"(?:#\d++=(?:%b|[,)]|!?(?:[A-Z]\w*+)?\()++(?<=\));)*+" % _VALUE)
_UNITS = {
    b"'INCH": "inch",
    b"'IN'": "inch",
    b"'FOOT": "foot",
    b"'FEET": "foot",
    b"MILLI": "millimeter",
    b"'MM'": "millimeter",
    b"CENTI": "centimeter",
    b"MICRO": "micron",
    b"NANO": "nanometer",
    b"$,.METRE.": "meter",
    b"'MET": "meter",
}


def without_paperwork(data: bytes) -> bytes:
    """A drawing or data sheet that goes with the part becomes a mere citation, which is never opened."""
    return _PAPERWORK.sub(b"DOCUMENT", data)


def checked_text(data: bytes) -> bytes:
    """In capitals and without blanks. On a damaged entity Open CASCADE may hang, or silently drop faces."""
    text = data.upper().translate(None, bytes(range(33)))
    if b"ISO-10303-21;" not in text[:4096]:
        raise UnreadableError("it does not start like a STEP file. Export it again, as AP214 or AP242 text.")
    if b"END-ISO-10303-21" not in text:
        raise truncated("its closing line is missing")
    if _WITH_DOCUMENTS.search(text) or (_REFERENCE.search(text) and _FILE.search(text)):
        raise UnreadableError("it refers to other files. Export the assembly as one STEP file, or as STL.")
    code = _STRING_OR_COMMENT.sub(rb"\1", text)
    for section in re.findall(rb";DATA(?:\([^;]*\))?;(.*?)(?:ENDSEC;|\Z)", code, re.DOTALL):
        if rest := _ENTITIES.sub(b"", section, count=1):
            raise damaged(f"its entity {excerpt(rest.partition(b'(')[0].decode('latin-1'))!r} is damaged")
        if section.count(b"(") != section.count(b")"):
            raise damaged("its brackets do not pair up")
    if missing := set(re.findall(rb"#(\d{1,18})[,)]", code)) - set(re.findall(rb"#(\d{1,18})=", code)):
        raise damaged(f"it refers to the entity #{min(missing).decode()}, which is missing")
    return text


def declared_unit(text: bytes) -> str:
    """That of its first geometric context. Other units may be there for a density or a tolerance."""
    context = re.search(rb"GLOBAL_UNIT_ASSIGNED_CONTEXT\([^#]*([#\d,]{1,99})", text)
    for reference in context[1].split(b",") if context else ():
        entity = re.search(reference + rb"=[^;]*", text)
        if entity and b"LENGTH_UNIT" in entity[0]:
            return next((unit for mark, unit in _UNITS.items() if mark in entity[0]), "millimeter")
    return "millimeter"


def count_solid_faces(text: bytes) -> int:
    """0 if it has other surfaces than those of solids."""
    if re.search(rb"OPEN_SHELL|TESSELLATED_SHELL|GEOMETRIC_SET", text):
        return 0
    return text.count(b"=ADVANCED_FACE(") + text.count(b"=FACE_SURFACE(")
