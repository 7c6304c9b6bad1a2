"""LAS and LAZ scans (the 'las' extra)."""

import io
import struct

import numpy as np

from seint_core.formats.faults import UnreadableError, check_extra, check_present, damaged, malformed
from seint_core.formats.native import convert
from seint_core.formats.records import File, Geometry, counted
from seint_core.limits import check_count, check_memory
from seint_core.shapes.units import METRES

_SHORTEST_HEADER, _RECORD_HEADER, _EXTENDED_RECORD_HEADER = 227, 54, 60


def read(file: File) -> Geometry:
    check_extra("las", "laspy", "lazrs", "pyproj")
    import laspy

    from seint_core.formats.points.las_units import metres_per_unit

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
        across, up = metres_per_unit(header)
        count, dtype = header.point_count, header.point_format.dtype()
        check_count(file.name, count, "points")
        if not count:
            raise UnreadableError("it is empty: there are no points. Export it again.")
        body = memoryview(file.data)[start:]
        if header.are_points_compressed:
            file.unpacked.add(file.name, count * dtype.itemsize)
            check_memory(3 * count * dtype.itemsize, "Thin it first.")
            body = convert("laz_to_records", file.data)["records"].data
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


def _apply_units(scan: Geometry, across: float | None, up: float | None) -> None:
    if across is None:
        return
    if not across > 0:
        raise damaged("its unit of length is zero")
    scan.units = "foot" if abs(across - METRES["foot"]) < 1e-3 else "meter"
    factors = np.array([across, across, up or across]) / METRES[scan.units]
    if (factors != 1).any():
        scan.vertices *= factors
        name = "international foot" if scan.units == "foot" else "metre"
        scan.notes.append(f"Its coordinates were converted to one unit, the {name}.")
