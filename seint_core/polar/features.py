"""The per-point quantities behind the distance, for looking at."""

from dataclasses import dataclass
from typing import Any

from seint_core.backend import Array, Namespace, move, namespace, of_answer
from seint_core.inputs import ShapeLike, as_space
from seint_core.limits import check_memory, explained_memory
from seint_core.polar.grounds import field_of
from seint_core.polar.metric import measures, size_factor
from seint_core.polar.options import Options
from seint_core.shapes import Measure, MetricSpace, Shape


@dataclass(frozen=True, eq=False)
class Features:
    """One shape's points with their PTD and DcPTD under each of `a` references.

    Attributes:
        points: (n, p) in the shape's own coordinates. A cloud used whole keeps its order, less any
            points of zero weight.
        weights: (n,) summing to 1.
        radii: (n,) distances from `centre`, in RMS radii.
        ptd: (a, n) in RMS radii.
        dcptd: (a, n) in the shape's unit to the `power`, or in RMS radii if size is ignored.
        centre: (p,) the weighted mean.
        rms_radius: In the shape's unit.
    """

    points: Array
    weights: Array
    radii: Array
    ptd: Array
    dcptd: Array
    centre: Array
    rms_radius: float

    def on(self, xp: Namespace) -> "Features":
        """The same features with their arrays in NumPy or CuPy."""
        arrays = {name: move(value, xp) for name, value in vars(self).items() if name != "rms_radius"}
        return Features(**arrays, rms_radius=self.rms_radius)


@explained_memory()
def features(shape: ShapeLike | MetricSpace, **options: Any) -> Features:
    """The PTD (equation 9) and DcPTD (equation 3) of a shape. Takes the options of `distance`.

    The arrays are CuPy's if the shape's are or if `backend="cupy"`, and NumPy's otherwise.
    """
    settings, checked = Options.of(**options), as_space(shape)
    result = measure_features(measures([checked], settings)[0], settings)
    return result.on(of_answer(settings.backend, [checked.vertices] if isinstance(checked, Shape) else []))


def measure_features(measure: Measure, options: Options) -> Features:
    xp = namespace(measure.coordinates)
    check_memory(32 * len(measure) * options.references.count, "Use fewer samples or references.", xp)
    field = field_of(measure, options)
    rank = xp.empty_like(field.order)
    rank[field.order] = xp.arange(len(rank))
    dcptd = field.dcptd().take(rank, axis=1)
    if options.size == "keep":
        factor = size_factor(measure.rms_radius, options.power)
        dcptd = (dcptd if 1e-18 < factor < 1e18 else dcptd.astype(xp.float64)) * factor
    return Features(
        points=measure.points,
        weights=measure.masses,
        radii=field.radii[rank],
        ptd=field.ptd().take(rank, axis=1),
        dcptd=dcptd,
        centre=measure.centre,
        rms_radius=measure.rms_radius,
    )
