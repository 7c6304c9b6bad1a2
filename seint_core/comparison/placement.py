"""B laid onto A in one pose, and what is measured there. Each thing is worked out once, when asked for."""

from seint_core.deviation import Deviation, Measurement, SurfaceDistance
from seint_core.parallel import cached_property
from seint_core.registration import Fit, PoseSearch
from seint_core.registration.transforms import poses_of, scales, transform_points
from seint_core.shapes import Shape
from seint_core.shapes.units import conversion
from seint_core.surfaces.curves import MAX_ALLOWANCE

# Strays aside, this much of a scan lies on a shape that it agrees with.
_MOSTLY = 0.8


class Placement:
    """A fit, in the shapes' own coordinates.

    Args:
        cut_alike: Whether the pose lays each triangle on its own copy.

    Attributes:
        mirrored: Whether B was mirrored.
        scale: B's size over A's, once declared units are converted; exactly 1 unless B was rescaled.
        transform: (4, 4) from B's coordinates to A's.
        units: Those of A's coordinates, if either file tells.
    """

    def __init__(self, search: PoseSearch, fit: Fit, cut_alike: bool) -> None:
        a, b = search.a, search.b
        self.fit, self._search, self.cut_alike = fit, search, cut_alike
        self.surfaces = a, b
        self.distances = SurfaceDistance.both(a, b, fit.pose)
        linear = fit.pose[:3, :3] * (a.radius / b.radius)
        self.transform = poses_of(linear, a.centre + a.radius * fit.pose[:3, 3] - linear @ b.centre)
        factor = conversion(b.shape.units, a.shape.units)
        self.mirrored = fit.kind.mirrored
        self.scale = float(factor / scales(self.transform)) if fit.kind.scaled else 1.0
        self.units = a.shape.units or (None if fit.kind.scaled else b.shape.units)

    @cached_property
    def doubtful(self) -> bool:
        return self._search.is_doubtful(self.fit)

    @cached_property
    def measurement(self) -> Measurement:
        trusted = not (any(surface.is_scan for surface in self.surfaces) and self.doubtful)
        return Measurement(*self.surfaces, self.fit.pose, cut_alike=self.cut_alike, trusted=trusted)

    def deviation(self, tolerance: float | None = None) -> Deviation:
        return self.measurement.deviation(tolerance) if tolerance else self._default_deviation

    @cached_property
    def _default_deviation(self) -> Deviation:
        return self.measurement.deviation()

    def could_agree(self, tolerance: float | None = None) -> bool:
        """The sample rules most poses out without the full measurement."""
        fit, (a, b) = self.fit, self.surfaces
        allowed = 3 * fit.resolutions + (tolerance or 0) / a.radius
        if not (a.is_scan or b.is_scan):
            return bool((fit.distances <= allowed + (0 if self.cut_alike else MAX_ALLOWANCE)).all())
        allowed += self.gap / a.radius / 4
        return fit.share(fit.distances <= allowed) >= _MOSTLY or (fit.between_views and not self.doubtful)

    def agrees(self, tolerance: float | None = None) -> bool:
        """Whether every point is within the tolerance, wherever both have surface."""
        return self.could_agree(tolerance) and self.deviation(tolerance).is_within_tolerance

    @property
    def gap(self) -> float:
        """How large a detail could hide between a scan's points; zero if neither shape is a scan."""
        return max(distance.own.gap * distance.size for distance in self.distances)

    @cached_property
    def aligned(self) -> Shape:
        """B in A's coordinates. A mirrored mesh has its triangles reversed, so they face as before."""
        distance = self.distances[1]
        b = distance.own.shape
        vertices = transform_points(distance.out, distance.own.into_frame(b.vertices))[:, : b.dimension]
        faces = b.faces[:, ::-1] if self.mirrored and b.faces is not None else b.faces
        return Shape(vertices, faces, b.weights, name=b.name, units=self.units, notes=b.notes)
