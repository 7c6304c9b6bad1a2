"""Units of length that a file may declare, and how a length is written."""

from collections.abc import Iterable, Sequence

from seint_core.errors import ShapeError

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


def quantity(value: float, unit: str = "", digits: int = 3) -> str:
    """`value` to about `digits` significant ones, with its unit if there is one."""
    rounded = float(f"{value:.{digits}g}")
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(rounded) < 1e12 else f"{rounded:,.{digits}g}"
    text = text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return f"{text} {unit}".strip()


def box_size(sides: Sequence[float], units: str | None) -> str:
    """Such as "7 × 5 × 1.5 mm"."""
    shown = [quantity(side, digits=4) for side in sides[:6]] + ["…"] * (len(sides) > 6)
    return f"{' × '.join(shown)} {symbol(units)}".rstrip()


def conversion(source: str | None, target: str | None) -> float:
    """The factor from `source` to `target`; 1 unless both are declared."""
    return METRES[source] / METRES[target] if source and target else 1.0


def common_unit(units: Iterable[str | None]) -> str | None:
    """The first unit that some shapes declare, which those that declare none are taken to be in.

    Raises:
        ShapeError: If there are several that they could be in.
    """
    found = dict.fromkeys(units)
    declared = [unit for unit in found if unit]
    if len(declared) > 1 and None in found:
        raise ShapeError(
            f"The shapes declare different units ({', '.join(declared)}) and some declare none, "
            "so their sizes cannot be compared. Ignore size, or measure the two kinds apart."
        )
    return declared[0] if declared else None
