"""The long stage of a comparison: lays B onto A and measures it. It needs no tolerance and no references."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from seint_core.comparison.given_pose import MATRIX_PRECISION, PoseLike, given_transform
from seint_core.comparison.placement import Placement
from seint_core.comparison.roles import SCANS, surfaces_of
from seint_core.comparison.statistics import Statistics, statistics_of
from seint_core.errors import check_choice, check_integer
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import check_memory
from seint_core.parallel import single_threaded_blas
from seint_core.registration import Fit, Kind, PoseSearch, are_cut_alike, is_better, likeliest
from seint_core.registration.improvements import fits_onto_details
from seint_core.registration.transforms import poses_of, scales
from seint_core.shapes import Shape
from seint_core.shapes.units import conversion
from seint_core.surfaces.arrays import farthest_first, smallest

Progress = Callable[[float, str], object]

_BYTES_PER_FACE = 700
_BYTES_PER_POINT = 300
# With less than this share out of tolerance, a symmetry of the pose may make the rest fit too.
_NEARLY = 0.05
_SYMMETRY_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Alignment:
    """What `judge` needs.

    Attributes:
        placements: The best pose of each kind, simplest first. Empty if the shapes cannot be aligned.
        likeliest: The one to show when none is within the tolerance.
    """

    a: Shape
    b: Shape
    statistics: tuple[Statistics, Statistics]
    placements: tuple[Placement, ...] = ()
    likeliest: Placement | None = None


def align(
    a: ShapeLike,
    b: ShapeLike,
    *,
    pose: PoseLike = "auto",
    refine: bool = False,
    scans: str = "auto",
    seed: int = 0,
    progress: Progress | None = None,
) -> Alignment:
    """Lays `b` onto `a`, mirrored or rescaled if need be, and measures the deviation.

    `pose`, `refine` and `scans` are as in `compare`. `progress(fraction, text)` is called from this
    thread as each step starts.
    """
    check_integer("seed", seed, 0)
    check_choice("scans", scans, SCANS)
    report = progress or (lambda fraction, text: None)
    a, b = as_shape(a, "the first shape").on(np), as_shape(b, "the second shape").on(np)
    transform = given_transform(pose, refine, a, b)
    if a.dimension != b.dimension or a.dimension > 3:
        return Alignment(a, b, (statistics_of(a), statistics_of(b)))
    check_memory(_bytes_for(a) + _bytes_for(b), "Simplify or thin the shapes first.")
    with single_threaded_blas():
        report(0.0, "Preparing the surfaces")
        search = PoseSearch(*surfaces_of(a, b, scans, seed), conversion(b.units, a.units))
        report(0.3, "Finding the pose")
        if transform is None:
            search.run()
        else:
            _start_from(search, transform, refine)
        report(0.6, "Measuring the deviation")
        placements = _placements(search)
        if transform is None:
            _settle_symmetries(search, placements)
        elif not refine:
            placements[search.fits[0].kind].transform = transform
        kinds = sorted(placements)
        shown = placements[likeliest([placements[kind].fit for kind in kinds]).kind]
        if not any(placements[kind].agrees() for kind in kinds):
            shown.deviation()  # Measured now, while progress is shown.
    statistics = statistics_of(a, search.a), statistics_of(b, search.b)
    report(1.0, "Done")
    return Alignment(a, b, statistics, tuple(placements[kind] for kind in kinds), shown)


def _bytes_for(shape: Shape) -> int:
    return (
        len(shape.vertices) * _BYTES_PER_POINT if shape.faces is None else len(shape.faces) * _BYTES_PER_FACE
    )


def _start_from(search: PoseSearch, transform: np.ndarray, refine: bool) -> None:
    a, b, linear = search.a, search.b, transform[:3, :3]
    pose = poses_of(
        linear * b.radius / a.radius, (linear @ b.centre + transform[:3, 3] - a.centre) / a.radius
    )
    search.keep(pose, bool(abs(scales(pose) / search.scale - 1) > MATRIX_PRECISION), refine=refine)


def _placements(search: PoseSearch) -> dict[Kind, Placement]:
    exact_mirrors = {fit.kind.scaled for fit in search.fits if fit.kind.mirrored and fit.coincides.all()}
    # A symmetric part's mirror image is that part with other triangles.
    return {
        fit.kind: Placement(
            search,
            fit,
            are_cut_alike(search.a, search.b) and (fit.kind.mirrored or fit.kind.scaled not in exact_mirrors),
        )
        for fit in search.fits
    }


def _settle_symmetries(search: PoseSearch, placements: dict[Kind, Placement]) -> None:
    """Where all but a little fits, looks for a pose that makes the rest fit too.

    That is how one small hole fixes the pose of a rod or a ball: only the full measurement shows the hole.
    """
    for kind in sorted(placements):
        for _ in range(_SYMMETRY_ROUNDS):
            if placements[kind].agrees():
                return
            if not _is_near_miss(placements[kind], placements) or not _turn_onto_details(
                search, kind, placements
            ):
                break
        if placements[kind].agrees():
            return


def _is_near_miss(placement: Placement, placements: dict[Kind, Placement]) -> bool:
    """A kind is passed over if a simpler one did as well: turning that one has tried its mirror image too."""
    fit = placement.fit
    if any(kind < fit.kind and other.fit.score > fit.score - _NEARLY for kind, other in placements.items()):
        return False
    is_near = fit.between_views or fit.overlap > 1 - 4 * _NEARLY or fit.nearness > 1 - _NEARLY
    return is_near and not placement.doubtful and placement.deviation().share_beyond < _NEARLY


def _turn_onto_details(search: PoseSearch, kind: Kind, placements: dict[Kind, Placement]) -> bool:
    """Whether a better pose of this kind was found. One of the other hand is kept too."""
    placement = before = placements[kind]
    details = []
    for distance, side in zip(placement.distances, placement.deviation().sides, strict=True):
        excess = np.abs(side.values) - np.where(np.isinf(side.tolerances), 0, side.tolerances)
        worst = smallest(-excess, 4096)
        points = distance.back(side.points[worst[excess[worst] >= min(excess.max(), 0.4 * excess.max())]])
        details.append(points[farthest_first(points, 64)])
    for fit in sorted(fits_onto_details(search.funnel, placement.fit, *details), key=lambda fit: fit.kind):
        rival = placements.get(fit.kind, placement)
        found = Placement(search, fit, rival.cut_alike)
        if not placements[kind].agrees() and is_better(_measured(found), _measured(rival)):
            placements[fit.kind] = found
    return placements[kind] is not before


def _measured(placement: Placement) -> Fit:
    """Its fit, with the largest deviation beyond the tolerance in place of what the sample showed."""
    sides = placement.deviation().sides
    largest = max(np.abs(side.values[side.beyond]).max(initial=0) for side in sides)
    largest /= placement.surfaces[0].radius
    return replace(placement.fit, largest=largest, worst=largest, views=(False, False))
