"""E57 scans (the 'e57' extra), each in its registered pose."""

import re
import struct

import numpy as np

from seint_core.formats.faults import UnreadableError, check_extra, check_present, malformed
from seint_core.formats.native import convert
from seint_core.formats.records import File, Geometry, counted
from seint_core.limits import check_count, check_memory

_HEADER = struct.Struct("<8s8x3Q8x")
_PAGE, _CHECKSUM = 1024, 4
_SCAN = re.compile(rb"""<points\s[^>]*?recordCount\s*=\s*["'](\d{1,18})""")


def read(file: File) -> Geometry:
    check_extra("e57", "e57")
    counts = _record_counts(file.data)
    if not sum(counts):
        raise UnreadableError("it is empty: there are no points. Export it again.")
    check_count(file.name, sum(counts), "points")
    check_memory(100 * sum(counts), "Thin it first.")
    scan = Geometry(convert("e57_to_points", file.data)["points"], format="E57", units="meter")
    if len(counts) > 1:
        scan.notes.append(f"Joined {len(counts):,} scans.")
    if invalid := sum(counts) - len(scan.vertices):
        scan.notes.append(f"Left out {counted(invalid, 'point')} marked as invalid.")
    return scan


def _record_counts(data: bytes) -> list[int]:
    """Of each scan, from the XML at the file's end. The library would take their memory unasked."""
    check_present(_HEADER.size, len(data), "bytes of header")
    signature, length, xml_start, xml_length = _HEADER.unpack_from(data)
    if signature != b"ASTM-E57":
        raise UnreadableError("it is not an E57 scan: it does not start with ASTM-E57. Export it again.")
    check_present(length, len(data), "bytes")
    with malformed("E57 structure"):
        first_page, offset = divmod(xml_start, _PAGE)
        pages = np.frombuffer(data, np.uint8, length).reshape(-1, _PAGE)[first_page:, :-_CHECKSUM]
        return list(map(int, _SCAN.findall(pages.tobytes()[offset : offset + xml_length])))
