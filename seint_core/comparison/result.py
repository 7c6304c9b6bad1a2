"""What a comparison found."""

import math
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from seint_core.comparison import wording
from seint_core.comparison.congruence import Congruence
from seint_core.comparison.display import DISPLAY_FACES, Painted, paint
from seint_core.comparison.placement import Placement
from seint_core.comparison.regions import Region, find_regions
from seint_core.comparison.scoring import Score
from seint_core.comparison.sections import AXES, Section, outline
from seint_core.comparison.statistics import Statistics
from seint_core.comparison.unseen import UnseenPatch, enclosed_patches
from seint_core.comparison.viewpoints import viewpoint
from seint_core.deviation import Coverage, Deviation, DeviationSamples
from seint_core.errors import OptionError, SeintError, check_choice
from seint_core.parallel import cached_property
from seint_core.registration.transforms import transform_points
from seint_core.shapes import Shape
from seint_core.shapes.units import quantity, symbol
from seint_core.surfaces import ScanCloud

_NOT_ALIGNED = "These shapes were not aligned: that needs both in 3-D, or both in 2-D."


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Lengths and places are in A's coordinates.

    Attributes:
        score: The SEINT distance and its noise floor.
        verdict: "same", "partial", "mirrored", "scaled" or "different". A rescaled mirror image is
            "mirrored". Beyond three dimensions it can also be "undecided".
        statistics: Of A and of B, each as its file has it.
        given_tolerance: The user's own, if any.
        placement: The pose that was judged; None if the shapes cannot be aligned, as is `deviation`.
        deviation: Over the surface that both shapes have.
        congruence: Stands in for the placement where B is a copy of A in more than three dimensions.
    """

    a: Shape
    b: Shape
    score: Score
    verdict: str
    statistics: tuple[Statistics, Statistics]
    given_tolerance: float | None
    placement: Placement | None
    deviation: Deviation | None
    congruence: Congruence | None

    def __repr__(self) -> str:
        return f"<Comparison {self.verdict!r}: {self.sentence}>"

    @property
    def distance(self) -> float:
        return self.score.distance

    @property
    def noise_floor(self) -> float:
        return self.score.noise_floor

    @property
    def sentence(self) -> str:
        """The verdict in plain words. It calls the shapes A and B, and holds no text of the user's."""
        return wording.sentence(self)

    @property
    def mirrored(self) -> bool:
        return (pose := self.placement or self.congruence) is not None and pose.mirrored

    @property
    def scale(self) -> float:
        """B's size over A's, once declared units are converted. Exactly 1 unless B had to be resized."""
        return pose.scale if (pose := self.placement or self.congruence) else 1.0

    @property
    def unit(self) -> str:
        """The symbol of the unit of lengths; empty where the files declare none."""
        return symbol(self.placement.units if self.placement else self.a.units)

    @property
    def transform(self) -> np.ndarray | None:
        """(4, 4), carrying B's coordinates onto A's as a column (x, y, z, 1). Flat shapes have z = 0."""
        return self.placement.transform.copy() if self.placement else None

    @property
    def tolerance(self) -> float | None:
        """The largest deviation that counts as none. By default coarse facets are allowed more, where they are."""
        return self.deviation.tolerance if self.deviation else None

    @property
    def tolerance_reason(self) -> str:
        """What the default tolerance mostly allows for; empty if one was given."""
        return (
            self.placement.measurement.tolerance.reason if self.placement and not self.given_tolerance else ""
        )

    @property
    def tolerance_text(self) -> str:
        """With its unit: the user's own as it was typed, and the default to two digits."""
        if self.given_tolerance:
            return f"{np.format_float_positional(self.given_tolerance, trim='-')} {self.unit}".strip()
        return quantity(self.tolerance or 0, self.unit, 2)

    @property
    def doubtful(self) -> bool:
        """Whether the pose cannot be relied on, so that the deviation means little."""
        return self.verdict == "different" and (self.placement is None or self.placement.doubtful)

    @cached_property
    def coverage(self) -> Coverage | None:
        """`.a` and `.b`: the share of each shape that the other saw."""
        return self.placement.measurement.coverage if self.placement else None

    @property
    def has_unseen(self) -> bool:
        """Whether some surface was left out of the deviation, because a scan did not reach it."""
        return self.placement is not None and self.placement.measurement.has_unseen

    @property
    def scans(self) -> tuple[bool, bool]:
        """Whether A and B were taken as scans."""
        a, b = (surface.is_scan for surface in self.placement.surfaces) if self.placement else (False, False)
        return a, b

    @property
    def regions(self) -> tuple[Region, ...]:
        """Where the deviation exceeds the tolerance: the worst 50 of `region_count`."""
        return self._regions[0]

    @property
    def region_count(self) -> int:
        return self._regions[1]

    @cached_property
    def _regions(self) -> tuple[tuple[Region, ...], int]:
        if not self.placement or self.verdict != "different":
            return (), 0
        return find_regions(self.placement.measurement, self.measured())

    @cached_property
    def unseen_patches(self) -> tuple[UnseenPatch, ...]:
        """The patches that a scan missed though it saw all round them, widest first. Each may be a hole."""
        return enclosed_patches(self.placement.measurement) if self.placement and not self.doubtful else ()

    @property
    def aligned(self) -> Shape | None:
        """B, carried onto A."""
        return self.placement.aligned if self.placement else None

    @cached_property
    def painted(self) -> tuple[Painted, Painted] | None:
        """A and the aligned B for drawing: at most 40,000 triangles or points each, with their deviation."""
        if not self.placement:
            return None
        a, b = (paint(self.placement.measurement, self.measured(), side, DISPLAY_FACES) for side in (0, 1))
        return a, b

    @cached_property
    def strays(self) -> tuple[np.ndarray, np.ndarray]:
        """(k, 3) for A and for B: a scan's stray points, which the deviation and the verdict leave out."""
        if not self.placement:
            return np.zeros((0, 3)), np.zeros((0, 3))
        found = []
        for side, samples in zip(self.placement.measurement.sides, self.measured().sides, strict=True):
            own, strays = side.distance.own, np.flatnonzero(samples.is_stray)
            if isinstance(own, ScanCloud) and own.repeated.any():
                strays = own.rows[samples.is_stray[own.rows] & (own.rows >= 0)]
            found.append(transform_points(side.distance.out, side.probes.points[strays]))
        return found[0], found[1]

    def length(self, value: float) -> str:
        """A length with its unit. The rounding noise of a copy reads better as 0 than as 3e-14."""
        negligible = 1e-3 * min(self.tolerance or 0, 1e-3 * max(self.statistics[0].size))
        return quantity(value if abs(value) > negligible else 0, self.unit)

    def section(self, axis: str, position: float) -> Section:
        """The outlines of A and the aligned B in the plane where `axis` ("x", "y" or "z") is `position`."""
        check_choice("axis", axis, AXES)
        if not isinstance(position, Real) or not math.isfinite(position):
            raise OptionError(f"position must be a finite number, not {position!r}.")
        placement = self.placed()
        outlines = []
        for shape, side, samples in zip(
            (self.a, placement.aligned), placement.measurement.sides, self.measured().sides, strict=True
        ):
            if shape.faces is None:
                shape = Shape(transform_points(side.distance.out, side.probes.points[~samples.is_stray]))
            outlines.append(outline(shape, axis, float(position)))
        return Section(axis, float(position), *outlines)

    def viewpoint(self, region: Region) -> np.ndarray:
        """(3,) the unit direction from the region's peak to a camera that can see it."""
        return viewpoint(self.placed(), self.drawn(), region)

    # For what cannot be done with shapes that were not aligned.

    def placed(self) -> Placement:
        if self.placement is None:
            raise SeintError(_NOT_ALIGNED)
        return self.placement

    def measured(self) -> Deviation:
        if self.deviation is None:
            raise SeintError(_NOT_ALIGNED)
        return self.deviation

    def drawn(self) -> tuple[Painted, Painted]:
        if self.painted is None:
            raise SeintError(_NOT_ALIGNED)
        return self.painted

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        names = "verdict sentence distance noise_floor mirrored scale tolerance unit doubtful region_count"
        deviation, transform = self.deviation, self.transform
        return {name: getattr(self, name) for name in names.split()} | {
            "transform": None if transform is None else transform.tolist(),
            "deviation": deviation
            and _summary(deviation)
            | {
                name: _summary(field) | {"signed": field.signed}
                for name, field in (("a", deviation.a), ("b", deviation.b))
            },
            "coverage": self.coverage and self.coverage._asdict(),
            "scans": dict(zip("ab", self.scans, strict=True)),
            "unseen_patches": [asdict(patch) for patch in self.unseen_patches],
            "regions": [asdict(region) for region in self.regions],
            "stray_counts": dict(zip("ab", map(len, self.strays), strict=True)),
            "statistics": dict(zip("ab", map(asdict, self.statistics), strict=True)),
        }


def _summary(deviation: Deviation | DeviationSamples) -> dict[str, Any]:
    return {"rms": deviation.rms, "p95": deviation.p95, "max": deviation.max}
