"""LAS and LAZ scans (the 'las' extra)."""

import io
import re
import struct
from typing import Any

import numpy as np

from seint_core.formats.faults import UnreadableError, check_extra, check_present, damaged, malformed
from seint_core.formats.native import convert
from seint_core.formats.records import File, Geometry, counted
from seint_core.limits import check_count, check_memory
from seint_core.shapes.units import METRES

# GeoTIFF's keys, and the metres in each of its linear units.
_MODEL_TYPE, _GEOGRAPHIC_SYSTEM, _PROJECTED_SYSTEM, _LINEAR_UNIT, _VERTICAL_UNIT = (
    1024,
    2048,
    3072,
    3076,
    4099,
)
_GEOGRAPHIC = 2
_GEOTIFF_METRES = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_SHORTEST_HEADER, _RECORD_HEADER, _EXTENDED_RECORD_HEADER = 227, 54, 60
_WKT_UNIT = re.compile(r'(?<!ANGLE)(?<!SCALE)UNIT\[\s*"([^"]*)",\s*([\d.]+(?:E[-+]?\d+)?)')


def read(file: File) -> Geometry:
    check_extra("las", "laspy", "lazrs")
    import laspy

    if not file.data.startswith(b"LASF"):
        raise UnreadableError("it is not a LAS point cloud: it does not start with LASF. Export it again.")
    check_present(_SHORTEST_HEADER, len(file.data), "bytes of header")
    # laspy would loop over as many header records as the file claims.
    start, records = struct.unpack_from("<II", file.data, 96)
    check_present(max(start, records * _RECORD_HEADER), len(file.data), "bytes of header")
    with malformed("LAS structure", laspy.LaspyException, struct.error):
        header = laspy.LasHeader.read_from(stream := io.BytesIO(file.data))
        if extended := header.number_of_evlrs:
            check_present(
                header.start_of_first_evlr + extended * _EXTENDED_RECORD_HEADER, len(file.data), "bytes"
            )
            header.read_evlrs(stream)
            header.vlrs.extend(header.evlrs or [])
        across, up = _metres_per_unit(header)
        count, dtype = header.point_count, header.point_format.dtype()
        check_count(file.name, count, "points")
        if not count:
            raise UnreadableError("it is empty: there are no points. Export it again.")
        body: bytes | memoryview = memoryview(file.data)[start:]
        if header.are_points_compressed:
            file.unpacked.add(file.name, count * dtype.itemsize)
            check_memory(3 * count * dtype.itemsize, "Thin it first.")
            body = convert("laz_to_records", file.data)
        check_present(count, len(body) // dtype.itemsize, "points")
        points = laspy.PackedPointRecord(np.frombuffer(body, dtype, count), header.point_format)
        scan = Geometry(
            np.column_stack([points[axis] for axis in "XYZ"]) * header.scales + header.offsets,
            format="LAZ" if header.are_points_compressed else "LAS",
        )
        if (withheld := np.array(points["withheld"], bool)).any():
            scan.vertices = scan.vertices[~withheld]
            scan.notes.append(f"Left out {counted(int(withheld.sum()), 'point')} marked as withheld.")
        _apply_units(scan, across, up)
    return scan


def _metres_per_unit(header: Any) -> tuple[float | None, float | None]:
    """Horizontally and vertically, where the coordinate system says."""
    records = header.vlrs
    keys = {
        key.id: key.value_offset for record in records.get("GeoKeyDirectoryVlr") for key in record.geo_keys
    }
    text = "".join(record.string for record in records.get("WktCoordinateSystemVlr")).upper()
    plan, *height = re.split(r"VERT(?:_CS|CS|CRS|ICALCRS)\s*\[", text, maxsplit=1)
    is_projected = re.search(r"PROJ(?:CS|CRS|ECTEDCRS)", plan) is not None
    if not is_projected and _is_in_degrees(header, keys, plan):
        raise UnreadableError("its x and y are degrees, not lengths. Project it first, for instance to UTM.")
    across, up = _wkt_metres(plan * is_projected), _wkt_metres("".join(height))
    return (
        _GEOTIFF_METRES.get(keys.get(_LINEAR_UNIT, 0)) if across is None else across,
        up or _GEOTIFF_METRES.get(keys.get(_VERTICAL_UNIT, 0)),
    )


def _is_in_degrees(header: Any, keys: dict[int, int], wkt: str) -> bool:
    if re.search(r"GEOG(?:CS|CRS|RAPHICCRS)|CS\[\s*ELLIPSOIDAL", wkt):
        return True
    if _MODEL_TYPE in keys or _PROJECTED_SYSTEM in keys:
        return keys.get(_MODEL_TYPE) == _GEOGRAPHIC
    # Undeclared degrees show in steps like 1e-7 beside the 0.01 of the heights.
    steps = np.abs(header.scales)
    is_on_earth = (np.abs([header.mins[:2], header.maxs[:2]]) <= (360, 90)).all()
    return _GEOGRAPHIC_SYSTEM in keys or bool(is_on_earth and 9999 * steps[:2].max() < steps[2])


def _wkt_metres(system: str) -> float | None:
    """The last unit of a system is that of its axes."""
    if not (units := _WKT_UNIT.findall(system)):
        return None
    name, metres = units[-1][0], float(units[-1][1])
    # Some writers give every unit of height the length 1.
    if metres == 1 and re.search("FOOT|FEET", name):
        return _GEOTIFF_METRES[9003 if "US" in name else 9002]
    return metres


def _apply_units(scan: Geometry, across: float | None, up: float | None) -> None:
    if across is None:
        return
    if not across > 0:
        raise damaged("its unit of length is zero")
    scan.units = "foot" if abs(across - METRES["foot"]) < 1e-3 else "meter"
    factors = np.array([across, across, up or across]) / METRES[scan.units]
    if (factors != 1).any():
        scan.vertices *= factors
        scan.notes.append(f"Its coordinates were converted to one unit, the international {scan.units}.")
