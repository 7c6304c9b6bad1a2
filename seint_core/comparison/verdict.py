"""The quick, last stage of a comparison, and the three stages in one call."""

from typing import Any

from seint_core.comparison.alignment import Alignment, align
from seint_core.comparison.congruence import Congruence, find_congruence
from seint_core.comparison.given_pose import PoseLike
from seint_core.comparison.placement import Placement
from seint_core.comparison.result import Comparison
from seint_core.comparison.scoring import Score, score
from seint_core.errors import check_positive
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import explained_memory
from seint_core.polar import Options
from seint_core.registration import lead


@explained_memory()
def compare(
    a: ShapeLike,
    b: ShapeLike,
    *,
    tolerance: float | None = None,
    pose: PoseLike = "auto",
    refine: bool = False,
    scans: str = "auto",
    **options: Any,
) -> Comparison:
    """Whether two shapes are the same, whatever their pose, and if not, where they differ.

    Args:
        a, b: A Shape, a path, an (n, p) array or a trimesh object. B is laid onto A.
        tolerance: The largest deviation that counts as none, in A's unit, everywhere. By default it
            follows the size of the shapes and their resolution from place to place.
        pose: "auto" searches for it. "keep" leaves the files as they lie, and a 4 x 4 matrix that
            carries B onto A is used as given.
        refine: Polishes "keep" or a matrix, without looking elsewhere.
        scans: Which shapes are scans, and so say nothing of surface that they lack: "a", "b", "both",
            "none", or "auto" to guess. A cloud that is not a scan is a set of points.
        options: Those of `distance`. Only `seed` bears on the alignment and the verdict.

    Raises:
        ShapeError: If a shape cannot be read or used.
        OptionError: If an option is not allowed.
    """
    settings = Options.of(**options)
    if tolerance is not None:
        check_positive("tolerance", tolerance)
    a, b = as_shape(a, "the first shape"), as_shape(b, "the second shape")
    scored = score(a, b, settings)
    return judge(scored, align(a, b, pose=pose, refine=refine, scans=scans, seed=settings.seed), tolerance)


def judge(score: Score, alignment: Alignment, tolerance: float | None = None) -> Comparison:
    """The verdict of the simplest pose that leaves no deviation above the tolerance, where both have surface."""
    if tolerance is not None:
        check_positive("tolerance", tolerance)
        tolerance = float(tolerance)
    match = _simplest_match(alignment, tolerance)
    placement, congruence = match or alignment.likeliest, None
    if placement:
        verdict = _of_match(match) if match else "different"
    else:
        verdict, congruence = _unaligned(score, alignment, tolerance)
    return Comparison(
        a=alignment.a,
        b=alignment.b,
        score=score,
        verdict=verdict,
        statistics=alignment.statistics,
        given_tolerance=tolerance,
        placement=placement,
        deviation=placement.deviation(tolerance) if placement else None,
        congruence=congruence,
    )


def _simplest_match(alignment: Alignment, tolerance: float | None) -> Placement | None:
    """The simplest placement that agrees, unless another shows that what it took for noise is a misfit."""
    match = None
    for one in alignment.placements:
        if match and (tolerance or lead(one.fit, match.fit) <= 0):
            continue
        is_hopeful = one is alignment.likeliest or one.could_agree(tolerance)
        if not (is_hopeful and one.deviation(tolerance).is_within_tolerance):
            continue
        if match is None or one.deviation().tolerance < match.deviation().tolerance / 2:
            match = one
    return match


def _of_match(match: Placement) -> str:
    if match.mirrored:
        return "mirrored"
    if match.fit.kind.scaled:
        return "scaled"
    return "partial" if match.measurement.has_unseen else "same"


def _unaligned(score: Score, alignment: Alignment, tolerance: float | None) -> tuple[str, Congruence | None]:
    a, b = alignment.a, alignment.b
    if a.dimension != b.dimension:
        return "different", None
    copy, is_exhaustive = find_congruence(a, b, tolerance)
    if copy:
        return "mirrored" if copy.mirrored else "same" if copy.scale == 1 else "scaled", copy
    # Other vertices may well make the same surface, so only the distance can set meshes apart.
    is_shown = is_exhaustive and (score.distinct or a.faces is b.faces is None)
    return "different" if is_shown else "undecided", None
