"""Units of length that a file may declare."""

METRES = {
    "angstrom": 1e-10,
    "nanometer": 1e-9,
    "micron": 1e-6,
    "millimeter": 1e-3,
    "centimeter": 1e-2,
    "inch": 0.0254,
    "foot": 0.3048,
    "meter": 1.0,
}

SYMBOLS = dict(zip(METRES, ["Å", "nm", "µm", "mm", "cm", "in", "ft", "m"], strict=True))


def symbol(units: str | None) -> str:
    """Empty where no unit is declared."""
    return SYMBOLS[units] if units else ""


def conversion(source: str | None, target: str | None) -> float:
    """The factor from `source` to `target`; 1 unless both are declared."""
    return METRES[source] / METRES[target] if source and target else 1.0
