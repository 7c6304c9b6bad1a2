"""A comparison in plain words."""

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from seint_core.comparison.regions import largest_excused
from seint_core.shapes.units import METRES, quantity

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
_PLURALS = {
    "millimeter": "millimetres",
    "inch": "inches",
    "centimeter": "centimetres",
    "meter": "metres",
    "foot": "feet",
    "micron": "microns",
    "nanometer": "nanometres",
    "angstrom": "ångströms",
}
# How near a scale must be to a ratio of two units to be named as one.
_RATIO_PRECISION = 2e-3


def coordinates(values: Iterable[float], size: float) -> str:
    """With the decimals that place a thing of this size, however far from the origin it is."""
    decimals = max(0, 2 - math.floor(math.log10(size)))
    return ", ".join(f"{value:z.{decimals}f}" for value in values)


def sentence(comparison: "Comparison") -> str:
    """The verdict, with the figures it rests on."""
    if comparison.placement is None:
        return _unaligned(comparison)
    parts = [_doubtful(comparison) if comparison.doubtful else _aligned(comparison), *_assumed(comparison)]
    return " ".join(filter(None, [*parts, _set_aside(*map(len, comparison.strays))]))


def percent(share: float) -> str:
    """Rounded down, so that it never claims all of a shape for nearly all."""
    return f"{math.floor(100 * share + 1e-9)} %" if share >= 0.01 else "less than 1 %"


def _set_aside(in_a: int, in_b: int) -> str:
    if in_a and in_b:
        return f"Stray points were set aside: {in_a:,} of A and {in_b:,} of B."
    count, name = in_a + in_b, "A" if in_a else "B"
    points = f"One stray point of {name} was" if count == 1 else f"{count:,} stray points of {name} were"
    return f"{points} set aside." if count else ""


def _aligned(comparison: "Comparison") -> str:
    deviation, relation = comparison.measured(), _relation(comparison)
    if comparison.verdict == "different":
        count, share = comparison.region_count, deviation.share_beyond
        places = "one place" if count == 1 else f"{count:,} places"
        surface = "the surface that both have" if _covered(comparison) else "their surface"
        where = f"over {share:.0%} of {surface}" if share > 0.25 else f"in {places}"
        largest = quantity(abs(comparison.regions[0].peak), comparison.unit)
        difference = f"differ {where}, by up to {largest} (the tolerance is {_within(comparison)})."
        words = f"B is {relation}. Beyond that, they {difference}" if relation else f"A and B {difference}"
        return f"{words} That is {_covered(comparison)}." if _covered(comparison) else words
    within = f"to within {_within(comparison)}"
    if covered := _covered(comparison):
        agreement = f"agrees with A {within}{',' if ',' in within else ''} {covered}."
        return f"B is {relation}. Otherwise it {agreement}" if relation else f"B {agreement}"
    if relation:
        return f"B is {relation}. Otherwise they are the same, {within}."
    return f"A and B are the same shape, {within}."


def _within(comparison: "Comparison") -> str:
    """The tolerance, and the most that was allowed beyond it."""
    largest = largest_excused(comparison.measured(), comparison.regions)
    excused = quantity(largest, comparison.unit, 2)
    if not largest or excused == comparison.tolerance_text:
        return comparison.tolerance_text
    has_facets = any(shape.faces is not None for shape in (comparison.a, comparison.b))
    where = "flat facets stand for a curve" if has_facets else "the points are too sparse for the detail"
    return f"{comparison.tolerance_text}, or {excused} where {where}"


def _covered(comparison: "Comparison") -> str:
    """Where they were compared; empty if that is everywhere."""
    of_a, of_b = comparison.placed().measurement.coverage
    if of_a < 1 and of_b < 0.99:
        return f"over the {percent(of_a)} of A and {percent(of_b)} of B that both cover"
    if of_a < 1:
        covers = "B covers" if comparison.verdict == "different" else "it covers"
        return f"over the {percent(of_a)} of A that {covers}"
    return f"over the {percent(of_b)} of B that A covers" if of_b < 1 else ""


def _doubtful(comparison: "Comparison") -> str:
    largest = quantity(comparison.measured().max, comparison.unit)
    resized = f" B was resized by {quantity(1 / comparison.scale)} for it." if comparison.scale != 1 else ""
    if any(surface.is_partial for surface in comparison.placed().surfaces):
        cause = "Nothing shows that A and B are one shape. What they have in common does not fix a pose"
    elif comparison.placed().fit.nearness < 0.5:
        cause = "A and B are different shapes. No pose lays most of one on the other"
    else:
        cause = "A and B are different shapes. Other poses fit them as well"
    return f"{cause}, so the alignment is doubtful; the best one found leaves them up to {largest} apart.{resized}"


def _assumed(comparison: "Comparison") -> Iterator[str]:
    placement = comparison.placed()
    if names := [name for name, is_scan in zip("AB", comparison.scans, strict=True) if is_scan]:
        scans = "Both are taken as scans" if len(names) == 2 else f"{names[0]} is taken as a scan"
        gap = quantity(placement.gap, comparison.unit, 2)
        yield f"{scans}: details under about {gap} could hide between the points."
    if patches := comparison.unseen_patches:
        size = quantity(patches[0].size, comparison.unit, 2)
        if len(patches) == 1:
            yield f"One unseen patch, {size} across, lies within seen surface and may be a hole."
        else:
            yield f"{len(patches)} unseen patches, up to {size} across, lie within seen surface and may be holes."
    if comparison.verdict != "different" and not (comparison.a.weights is comparison.b.weights is None):
        yield "Weights are not compared."


def _relation(comparison: "Comparison") -> str:
    mirrored, scale = comparison.mirrored, comparison.scale
    if scale == 1:
        return "the mirror image of A" if mirrored else ""
    # A scale close to 1 needs more digits before it says anything.
    digits = max(4, 2 - math.floor(math.log10(abs(scale - 1))))
    size = quantity(scale, digits=digits) if scale > 0.5 else f"1/{quantity(1 / scale, digits=4)}"
    resized = f"{size} {'times' if scale > 0.5 else 'of'} the size"
    cause = _unit_slip(scale, comparison.a.units, comparison.b.units)
    return (f"the mirror image of A at {resized}" if mirrored else f"{resized} of A") + cause


def _unit_slip(scale: float, a_units: str | None, b_units: str | None) -> str:
    """The mix-up of units that would explain the scale, if there is one."""
    if a_units and b_units:
        suspects = ("B", b_units, METRES[b_units] / scale), ("A", a_units, METRES[a_units] * scale)
        # Either file could be wrong; the likelier is the one whose numbers are then in the commoner unit.
        for unit, plural in _PLURALS.items():
            for name, declared, metres in suspects:
                if math.isclose(metres, METRES[unit], rel_tol=_RATIO_PRECISION):
                    return f": {name} declares {_PLURALS[declared]}, but its numbers look like {plural}"
        return ""
    for ratio, (small, large) in _RATIOS.items():
        for value, in_a, in_b in (scale, large, small), (1 / scale, small, large):
            if math.isclose(value, ratio, rel_tol=_RATIO_PRECISION):
                return f", as if A were in {in_a} and B in {in_b}"
    return ""


def _unaligned(comparison: "Comparison") -> str:
    first, second = comparison.a.dimension, comparison.b.dimension
    if first != second:
        return f"A is in {first}-D and B in {second}-D, so they cannot be aligned, and count as different."
    if comparison.congruence:
        relation = _relation(comparison)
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
