"""How files spell units, in lower case, or measure them."""

import math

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


def unit_of_length(metres: float) -> tuple[str, float]:
    """Our name for a unit of that length and the factor 1; failing that, the metre and the factor to it."""
    # Files often hold the length in float32.
    known = [unit for unit, length in METRES.items() if math.isclose(length, metres, rel_tol=1e-6)]
    return (known[0], 1.0) if known else ("meter", metres)
