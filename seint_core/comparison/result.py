"""What a comparison found."""

import math
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from seint_core.comparison import wording
from seint_core.comparison.congruence import Congruence
from seint_core.comparison.deviation import Deviation, Field
from seint_core.comparison.display import Painted
from seint_core.comparison.placement import Placement
from seint_core.comparison.regions import Region
from seint_core.comparison.scoring import Score
from seint_core.comparison.sections import AXES, Section, outline
from seint_core.comparison.statistics import Statistics
from seint_core.comparison.viewpoints import viewpoint
from seint_core.errors import OptionError, SeintError, check_choice
from seint_core.shapes import Shape
from seint_core.shapes.units import quantity, symbol


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Lengths and places are in A's coordinates.

    Attributes:
        score: The SEINT distance and its noise floor.
        verdict: "same", "mirrored", "scaled" or "different". A rescaled mirror image is "mirrored".
            Beyond three dimensions it can also be "undecided".
        tolerance: The largest deviation that counts as none. None if the shapes cannot be aligned.
        tolerance_reason: What the default tolerance mostly allows for; empty if one was given.
        doubtful: Whether no pose lays most of the surfaces together, so that the deviation means little.
        regions: Where the deviation exceeds the tolerance: the worst 50 of `region_count`.
        statistics: Of A and of B, each as its file has it.
        placement: The pose that was judged; None if the shapes cannot be aligned.
        congruence: Stands in for it where B is a copy of A in more than three dimensions.
    """

    a: Shape
    b: Shape
    score: Score
    verdict: str
    tolerance: float | None
    tolerance_reason: str
    doubtful: bool
    regions: tuple[Region, ...]
    region_count: int
    statistics: tuple[Statistics, Statistics]
    placement: Placement | None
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
    def deviation(self) -> Deviation | None:
        return self.placement.deviation if self.placement else None

    @property
    def aligned(self) -> Shape | None:
        """B, carried onto A."""
        return self.placement.aligned if self.placement else None

    @property
    def painted(self) -> tuple[Painted, Painted] | None:
        """A and the aligned B for drawing: at most 40,000 triangles or points each, with their deviation."""
        return self.placement.painted if self.placement else None

    @property
    def strays(self) -> tuple[np.ndarray, np.ndarray]:
        """(k, 3) for A and for B: a scan's stray points, which the deviation and the verdict leave out."""
        return self.placement.strays if self.placement else (np.zeros((0, 3)), np.zeros((0, 3)))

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
        # A cloud's measured points are all of it but its strays.
        shapes = (
            Shape(field.points) if shape.faces is None else shape
            for shape, field in zip((self.a, placement.aligned), placement.deviation.sides, strict=True)
        )
        return Section(axis, float(position), *(outline(shape, axis, float(position)) for shape in shapes))

    def viewpoint(self, region: Region) -> np.ndarray:
        """(3,) the unit direction from the region's centre to a camera that can see it."""
        return viewpoint(self.placed(), region)

    def placed(self) -> Placement:
        """The placement, for what cannot be done without one."""
        if self.placement is None:
            raise SeintError("These shapes were not aligned: that needs both in 3-D, or both in 2-D.")
        return self.placement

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
            "regions": [asdict(region) for region in self.regions],
            "stray_counts": dict(zip("ab", map(len, self.strays), strict=True)),
            "statistics": dict(zip("ab", map(asdict, self.statistics), strict=True)),
        }


def _summary(deviation: Deviation | Field) -> dict[str, Any]:
    return {"rms": deviation.rms, "p95": deviation.p95, "max": deviation.max}
