"""The quick, last stage of a comparison, and the three stages in one call."""

from typing import Any

from seint_core.comparison.alignment import Alignment, align
from seint_core.comparison.congruence import find_congruence
from seint_core.comparison.regions import Region, find_regions
from seint_core.comparison.result import Comparison
from seint_core.comparison.scoring import Score, score
from seint_core.errors import check_positive
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import explained_memory
from seint_core.polar import Options


@explained_memory()
def compare(a: ShapeLike, b: ShapeLike, *, tolerance: float | None = None, **options: Any) -> Comparison:
    """Whether two shapes are the same, whatever their pose, and if not, where they differ.

    Args:
        a, b: A Shape, a path, an (n, p) array or a trimesh object. B is laid onto A.
        tolerance: The largest deviation that counts as none, in A's unit. By default it follows the
            size and the resolution of the shapes.
        options: Those of `distance`. Only `seed` bears on the alignment and the verdict.

    Raises:
        ShapeError: If a shape cannot be read or used.
        OptionError: If an option is not allowed.
    """
    settings = Options.of(**options)
    if tolerance is not None:
        check_positive("tolerance", tolerance)
    a, b = as_shape(a, "the first shape"), as_shape(b, "the second shape")
    return judge(score(a, b, settings), align(a, b, seed=settings.seed), tolerance)


def judge(score: Score, alignment: Alignment, tolerance: float | None = None) -> Comparison:
    """The verdict of the simplest pose that leaves no deviation above the tolerance, either way."""
    reason = alignment.tolerance_reason if tolerance is None else ""
    if tolerance is not None:
        check_positive("tolerance", tolerance)
    limit = float(tolerance or alignment.tolerance or 0)
    match = next((placement for placement in alignment.placements if placement.is_within(limit)), None)
    placement, verdict = match or alignment.likeliest, "different"
    regions: tuple[Region, ...] = ()
    count, copy = 0, None
    if match:
        verdict = "mirrored" if match.mirrored else "scaled" if match.fit.kind.scaled else "same"
    elif placement:
        regions, count = find_regions(placement.deviation, limit, placement.gauges[0].own.radius)
    elif alignment.a.dimension == alignment.b.dimension:
        copy, exhaustive = find_congruence(alignment.a, alignment.b, tolerance)
        if copy:
            verdict = "mirrored" if copy.mirrored else "same" if copy.scale == 1 else "scaled"
        # Other vertices may well make the same surface, so only the distance can set meshes apart.
        elif not (exhaustive and (score.distinct or alignment.a.faces is alignment.b.faces is None)):
            verdict = "undecided"
    return Comparison(
        a=alignment.a,
        b=alignment.b,
        score=score,
        verdict=verdict,
        tolerance=limit if placement else None,
        tolerance_reason=reason,
        doubtful=verdict == "different" and alignment.doubtful,
        regions=regions,
        region_count=count,
        statistics=alignment.statistics,
        placement=placement,
        congruence=copy,
    )
