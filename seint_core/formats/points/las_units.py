"""The lengths of a LAS file's units, from its WKT, its GeoTIFF keys or an EPSG code."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyproj

from seint_core.formats.faults import UnreadableError

# GeoTIFF's keys, and two values of the first.
_MODEL_TYPE, _GEOGRAPHIC_SYSTEM, _PROJECTED_SYSTEM, _VERTICAL_SYSTEM = 1024, 2048, 3072, 4096
_LINEAR_UNIT, _LINEAR_UNIT_SIZE, _VERTICAL_UNIT = 3076, 3077, 4099
_GEOGRAPHIC, _GEOCENTRIC = 2, 3
_FOOT, _US_FOOT = 9002, 9003
# PROJ rejects much of the WKT that scanners' software writes.
_WKT_UNIT = re.compile(r'(?<!ANGLE)(?<!SCALE)UNIT\[\s*"([^"]*)",\s*([\d.]+(?:E[-+]?\d+)?)')
_WKT_CODE = re.compile(r'EPSG[":,\s]+(\d{4,5})(?:\+(\d{4,5}))?')
_DEGREES = "its x and y are degrees, not lengths. Project it first, for instance to UTM."


def metres_per_unit(header: Any) -> tuple[float | None, float | None]:
    """Horizontally and vertically. A stated unit overrides that of a code, as when a system is used in feet."""
    records = header.vlrs
    keys = {
        key.id: key.value_offset for record in records.get("GeoKeyDirectoryVlr") for key in record.geo_keys
    }
    text = "".join(record.string for record in records.get("WktCoordinateSystemVlr")).upper()
    plan, height = [*re.split(r"VERT(?:_CS|CS|CRS|ICALCRS)\s*\[", text, maxsplit=1), ""][:2]
    is_projected = re.search(r"PROJ(?:CS|CRS|ECTEDCRS)", plan) is not None
    if not is_projected and _is_in_degrees(header, keys, plan):
        raise UnreadableError(_DEGREES)
    across = _wkt_metres(plan) if is_projected else None
    if across is None:
        across = _unit_metres(keys.get(_LINEAR_UNIT)) or _own_unit_metres(records, keys)
    up = _wkt_metres(height) or _unit_metres(keys.get(_VERTICAL_UNIT))
    plan_codes = [keys.get(_GEOGRAPHIC_SYSTEM if keys.get(_MODEL_TYPE) == _GEOCENTRIC else _PROJECTED_SYSTEM)]
    plan_codes += _wkt_codes(plan)
    if across is None and (systems := _systems(plan_codes)):
        if not systems[0].is_geographic:
            across = systems[0].axis_info[0].unit_conversion_factor
        elif _is_on_earth(header):
            raise UnreadableError(_DEGREES)
    return across, up or _height_metres([keys.get(_VERTICAL_SYSTEM), *_wkt_codes(height), *plan_codes])


def _is_in_degrees(header: Any, keys: dict[int, int], wkt: str) -> bool:
    if re.search(r"GEOG(?:CS|CRS|RAPHICCRS)|CS\[\s*ELLIPSOIDAL", wkt):
        return True
    if _MODEL_TYPE in keys or _PROJECTED_SYSTEM in keys:
        return keys.get(_MODEL_TYPE) == _GEOGRAPHIC
    # Undeclared degrees show in steps like 1e-7 beside the 0.01 of the heights.
    steps = np.abs(header.scales)
    return _GEOGRAPHIC_SYSTEM in keys or bool(_is_on_earth(header) and 9999 * steps[:2].max() < steps[2])


def _is_on_earth(header: Any) -> bool:
    return bool((np.abs([header.mins[:2], header.maxs[:2]]) <= (360, 90)).all())


def _wkt_metres(system: str) -> float | None:
    """The last unit of a system is that of its axes."""
    if not (units := _WKT_UNIT.findall(system)):
        return None
    name, metres = units[-1][0], float(units[-1][1])
    # Some writers give every unit of height the length 1.
    if metres == 1 and re.search("FOOT|FEET", name):
        return _unit_metres(_US_FOOT if "US" in name else _FOOT)
    return metres


def _wkt_codes(system: str) -> list[int]:
    """The last code of a system is its own. Some writers put just "EPSG:2263+6360"."""
    return [int(code) for codes in _WKT_CODE.findall(system)[-1:] for code in codes if code]


def _own_unit_metres(records: Any, keys: dict[int, int]) -> float | None:
    if _LINEAR_UNIT_SIZE not in keys:
        return None
    return records.get("GeoDoubleParamsVlr")[0].doubles[keys[_LINEAR_UNIT_SIZE]].value


def _unit_metres(code: int | None) -> float | None:
    if not code:
        return None
    units = pyproj.database.get_units_map(auth_name="EPSG", category="linear").values()
    return next((unit.conv_factor for unit in units if unit.code == str(code)), None)


def _height_metres(codes: list[int | None]) -> float | None:
    """By the axis: the vertical codes of GeoTIFF 1.0 have since been given to map projections."""
    axes = [axis for system in _systems(codes) for axis in system.axis_info]
    return next((axis.unit_conversion_factor for axis in axes if axis.direction in ("up", "down")), None)


def _systems(codes: list[int | None]) -> list[Any]:
    """The coordinate systems of those codes that EPSG knows."""
    systems = []
    for code in filter(None, codes):
        with suppress(pyproj.exceptions.CRSError):
            systems.append(pyproj.CRS.from_epsg(code))
    return systems
