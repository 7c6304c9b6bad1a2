"""B laid onto A in one pose, and what is measured there. Each thing is worked out once, when asked for."""

import numpy as np

from seint_core.comparison.deviation import Deviation, measure
from seint_core.comparison.display import Painted, paint
from seint_core.comparison.gauge import Gauge
from seint_core.comparison.matrices import carry, poses_of, scales
from seint_core.comparison.poses.search import Fit
from seint_core.comparison.surfaces import Cloud, Surface
from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.units import conversion

DISPLAY_FACES = 40_000


class Placement:
    """A fit, in the shapes' own coordinates.

    Attributes:
        mirrored: Whether B was mirrored.
        scale: B's size over A's, once declared units are converted; exactly 1 unless B was rescaled.
        transform: (4, 4) from B's coordinates to A's.
        units: Those of A's coordinates, if either file tells.
    """

    def __init__(self, a: Surface, b: Surface, fit: Fit) -> None:
        self.fit = fit
        self.gauges = Gauge.both(a, b, fit.pose)
        linear = fit.pose[:3, :3] * (a.radius / b.radius)
        self.transform = poses_of(linear, a.centre + a.radius * fit.pose[:3, 3] - linear @ b.centre)
        factor = conversion(b.shape.units, a.shape.units)
        self.mirrored = fit.kind.mirrored
        self.scale = float(factor / scales(self.transform)) if fit.kind.scaled else 1.0
        self.units = a.shape.units or (None if fit.kind.scaled else b.shape.units)

    @cached_property
    def deviation(self) -> Deviation:
        return Deviation(*map(measure, self.gauges))

    @property
    def gap(self) -> float:
        """How large a detail could hide between a scan's points; zero if neither shape is a scan."""
        return max((g.own.gap * g.size for g in self.gauges if isinstance(g.own, Cloud)), default=0.0)

    @cached_property
    def strays(self) -> tuple[np.ndarray, np.ndarray]:
        a, b = (
            carry(gauge.out, own.into_frame(own.places[own.aside]))
            if isinstance(own := gauge.own, Cloud)
            else np.zeros((0, 3))
            for gauge in self.gauges
        )
        return a, b

    def is_within(self, tolerance: float) -> bool:
        """The sample rules most poses out without the full measurement."""
        sampled = self.fit.distances.max() * self.gauges[0].own.radius
        return bool(sampled <= tolerance) and self.deviation.max <= tolerance

    @cached_property
    def aligned(self) -> Shape:
        """B in A's coordinates. A mirrored mesh has its triangles reversed, so they face as before."""
        gauge = self.gauges[1]
        b = gauge.own.shape
        vertices = carry(gauge.out, gauge.own.into_frame(b.vertices))[:, : b.dimension]
        faces = b.faces[:, ::-1] if self.mirrored and b.faces is not None else b.faces
        return Shape(vertices, faces, b.weights, name=b.name, units=self.units, notes=b.notes)

    @cached_property
    def painted(self) -> tuple[Painted, Painted]:
        a, b = (paint(*side, DISPLAY_FACES) for side in zip(self.gauges, self.deviation.sides, strict=True))
        return a, b
