"""The long stage of a comparison: lays B onto A and measures it. It needs no tolerance and no references."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from seint_core.comparison.aligner import ENOUGH_OVERLAP, Aligner, Progress
from seint_core.comparison.placement import Placement
from seint_core.comparison.scans import as_scans
from seint_core.comparison.statistics import Statistics, statistics_of
from seint_core.comparison.surfaces import Surface, surface_of
from seint_core.errors import check_integer
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import check_memory
from seint_core.parallel import thread_count, thread_map
from seint_core.shapes import Shape
from seint_core.shapes.units import conversion

_BYTES_PER_ELEMENT = 700
_OPERATIONS_PER_ELEMENT = 2000


@dataclass(frozen=True, eq=False)
class Alignment:
    """What `judge` needs. It holds search trees, so it can be kept and shared but not pickled.

    Attributes:
        placements: The best pose of each kind, simplest first. Empty if the shapes cannot be aligned.
        likeliest: The one to show when none is within the tolerance.
        overlap: The share of both surfaces that lies together in that one.
        tolerance: The default, in A's unit, and `tolerance_reason`, what it mostly allows for.
    """

    a: Shape
    b: Shape
    statistics: tuple[Statistics, Statistics]
    placements: tuple[Placement, ...] = ()
    likeliest: Placement | None = None
    overlap: float = 0.0
    tolerance: float | None = None
    tolerance_reason: str = ""

    @property
    def doubtful(self) -> bool:
        return self.overlap < ENOUGH_OVERLAP


def align(a: ShapeLike, b: ShapeLike, *, seed: int = 0, progress: Progress | None = None) -> Alignment:
    """Lays `b` onto `a` from any pose, mirrored or rescaled if need be, and measures the deviation.

    `progress(fraction, text)` is called from this thread as each step starts.
    """
    check_integer("seed", seed, 0)
    report = progress or (lambda fraction, text: None)
    a, b = as_shape(a, "the first shape").on(np), as_shape(b, "the second shape").on(np)
    if a.dimension != b.dimension or a.dimension > 3:
        return Alignment(a, b, (statistics_of(a), statistics_of(b)))
    elements = sum(len(shape.vertices if shape.faces is None else shape.faces) for shape in (a, b))
    check_memory(elements * _BYTES_PER_ELEMENT, "Simplify or thin the shapes first.")
    report(0.0, "Preparing the surfaces")
    surfaces = thread_map(
        partial(_prepared, seed=seed), [a, b], thread_count(elements * _OPERATIONS_PER_ELEMENT)
    )
    report(0.3, "Finding the pose")
    aligner = _aligned(surfaces[0], surfaces[1], report)
    statistics = statistics_of(a, surfaces[0]), statistics_of(b, surfaces[1])
    likeliest = aligner.likeliest()
    amount, reason = aligner.tolerance()
    report(1.0, "Done")
    return Alignment(
        a,
        b,
        statistics,
        placements=tuple(map(aligner.place, aligner.fits)),
        likeliest=aligner.place(likeliest),
        overlap=aligner.overlap(likeliest),
        tolerance=amount * aligner.search.a.radius,
        tolerance_reason=reason,
    )


def _prepared(shape: Shape, seed: int) -> Surface:
    surface = surface_of(shape, seed)
    surface.sample  # noqa: B018 (drawn now, while each shape has a thread)
    return surface


def _aligned(a: Surface, b: Surface, report: Progress) -> Aligner:
    """Only a pose shows which of a scan's points are strays, and they must not bear on the pose."""
    factor = conversion(b.shape.units, a.shape.units)
    a, b = as_scans(a, b, factor)
    aligner = Aligner(a, b, factor)
    aligner.run(report)
    # Without the first strays the tolerance tightens, which may leave a few more beyond it.
    for fraction in 0.8, 0.9:
        if not (a.sampled or b.sampled) or (cleaned := aligner.without_strays()) == [a, b]:
            break
        report(fraction, "Setting stray points aside")
        a, b = cleaned
        aligner = Aligner(a, b, factor)
        aligner.run(lambda fraction, text: None)
    return aligner
