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
_MODEL_TYPE, _GEOGRAPHIC, _LINEAR_UNIT, _VERTICAL_UNIT = 1024, 2, 3076, 4099
_GEOTIFF_METRES = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_SHORTEST_HEADER, _RECORD_HEADER = 227, 54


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
        header = laspy.LasHeader.read_from(io.BytesIO(file.data))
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
        _apply_units(scan, *_metres_per_unit(header.vlrs))
    return scan


def _metres_per_unit(records: Any) -> tuple[float | None, float | None]:
    """Horizontally and vertically, where the coordinate system says."""
    keys = {
        key.id: key.value_offset for record in records.get("GeoKeyDirectoryVlr") for key in record.geo_keys
    }
    text = "".join(record.string for record in records.get("WktCoordinateSystemVlr"))
    plan, _, height = text.partition("VERT")
    is_projected = "PROJC" in plan
    if keys.get(_MODEL_TYPE) == _GEOGRAPHIC or ("GEOGC" in plan and not is_projected):
        raise UnreadableError("its x and y are degrees, not lengths. Project it first, for instance to UTM.")
    # In WKT the last unit of a system is that of its axes.
    pattern = r'(?<!ANGLE)(?<!SCALE)UNIT\["[^"]*",\s*([\d.]+)'
    written = re.findall(pattern, plan if is_projected else ""), re.findall(pattern, height)
    across, up = (
        float(found[-1]) if found else _GEOTIFF_METRES.get(keys.get(key, 0))
        for found, key in zip(written, (_LINEAR_UNIT, _VERTICAL_UNIT), strict=True)
    )
    return across, up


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
