"""A comparison in plain words."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from seint_core.shapes.units import quantity

if TYPE_CHECKING:
    from seint_core.comparison.result import Comparison

_RATIOS = {
    10: ("millimetres", "centimetres"),
    25.4: ("millimetres", "inches"),
    1000: ("millimetres", "metres"),
    100: ("centimetres", "metres"),
    2.54: ("centimetres", "inches"),
    12: ("inches", "feet"),
    304.8: ("millimetres", "feet"),
    1 / 0.0254: ("inches", "metres"),
    1 / 0.3048: ("feet", "metres"),
}


def coordinates(values: Iterable[float], size: float) -> str:
    """With the decimals that place a thing of this size, however far from the origin it is."""
    decimals = max(0, 2 - math.floor(math.log10(size)))
    return ", ".join(f"{value:z.{decimals}f}" for value in values)


def sentence(comparison: "Comparison") -> str:
    """The verdict, with the figures it rests on."""
    if comparison.placement is None:
        return _unaligned(comparison)
    return _aligned(comparison) + _set_aside(*map(len, comparison.strays))


def _set_aside(in_a: int, in_b: int) -> str:
    if in_a and in_b:
        return f" Stray points were set aside: {in_a:,} of A and {in_b:,} of B."
    count, name = in_a + in_b, "A" if in_a else "B"
    points = f"One stray point of {name} was" if count == 1 else f"{count:,} stray points of {name} were"
    return f" {points} set aside." if count else ""


def _aligned(comparison: "Comparison") -> str:
    deviation, unit, limit = comparison.placed().deviation, comparison.unit, comparison.tolerance or 0
    tolerance, largest = quantity(limit, unit, 2), quantity(deviation.max, unit)
    relation = _relation(comparison.mirrored, comparison.scale)
    gap = comparison.placed().gap
    unseen = f" Details under about {quantity(gap, unit, 2)} could hide between the points." if gap else ""
    if comparison.a.weights is not None or comparison.b.weights is not None:
        unseen += " Weights are not compared."
    if comparison.verdict == "same":
        return f"A and B are the same shape, to within {tolerance}.{unseen}"
    if comparison.verdict != "different":
        return f"B is {relation}. Otherwise they are the same, to within {tolerance}.{unseen}"
    if comparison.doubtful:
        resized = f" B was resized by {quantity(1 / comparison.scale)} for it." * (comparison.scale != 1)
        return (
            "A and B are different shapes. No pose lays most of one on the other, so the alignment is "
            f"doubtful; the best one found leaves them up to {largest} apart.{resized}"
        )
    count = comparison.region_count
    share = deviation.share_beyond(limit)
    places = "one place" if count == 1 else f"{count:,} places"
    where = f"over {share:.0%} of their surface" if share > 0.25 else f"in {places}"
    difference = f"differ {where}, by up to {largest} (the tolerance is {tolerance})."
    return f"B is {relation}. Beyond that, they {difference}" if relation else f"A and B {difference}"


def _relation(mirrored: bool, scale: float) -> str:
    if scale == 1:
        return "the mirror image of A" if mirrored else ""
    # A scale close to 1 needs more digits before it says anything.
    digits = max(4, 2 - math.floor(math.log10(abs(scale - 1))))
    size = quantity(scale, digits=digits) if scale > 0.5 else f"1/{quantity(1 / scale, digits=4)}"
    resized = f"{size} {'times' if scale > 0.5 else 'of'} the size"
    return (f"the mirror image of A at {resized}" if mirrored else f"{resized} of A") + _familiar(scale)


def _familiar(scale: float) -> str:
    for ratio, (small, large) in _RATIOS.items():
        for value, in_a, in_b in (scale, large, small), (1 / scale, small, large):
            if math.isclose(value, ratio, rel_tol=2e-3):
                return f", as if A were in {in_a} and B in {in_b}"
    return ""


def _unaligned(comparison: "Comparison") -> str:
    first, second = comparison.a.dimension, comparison.b.dimension
    if first != second:
        return f"A is in {first}-D and B in {second}-D, so they cannot be aligned, and count as different."
    if comparison.congruence:
        relation = _relation(comparison.mirrored, comparison.scale)
        return f"B is {relation}, point for point." if relation else "A and B are the same, point for point."
    if comparison.verdict == "undecided":
        return (
            "No match between A's and B's points was found, but nothing shows that they differ either. "
            f"Shapes in {first}-D are not aligned any further."
        )
    reason = (
        "by their distance" if comparison.score.distinct else "point for point, though not by their distance"
    )
    return f"A and B differ, {reason}. Shapes in {first}-D are not aligned, so no place is shown."
