"""How files spell units, in lower case."""

from seint_core.shapes.units import METRES, SYMBOLS

UNIT_NAMES = (
    {
        spelling + plural: unit
        for unit in METRES
        for spelling in (unit, unit.replace("meter", "metre"))
        for plural in ("", "s")
    }
    | {symbol.lower(): unit for unit, symbol in SYMBOLS.items()}
    | {"inches": "inch", "feet": "foot"}
    | dict.fromkeys(["um", "μm", "micrometer", "micrometers", "micrometre", "micrometres"], "micron")
)
