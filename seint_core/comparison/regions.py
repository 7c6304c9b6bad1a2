"""Groups the places that are out of tolerance into the changes that a person would count."""

import math
from dataclasses import dataclass

import numpy as np

from seint_core.deviation import Deviation, Measurement
from seint_core.surfaces.arrays import connected, group_maxima, lengths, voxels

MAX_REGIONS = 50
# In RMS radii: the side of the boxes that join places into one region, unless the points are sparser.
_BOX = 0.03
# Deviations this near the peak are part of it, as on a face that was moved.
_PLATEAU = 0.98


@dataclass(frozen=True)
class Region:
    """One connected change, in A's coordinates. A hole's wall on B and its two lids on A are one region.

    Attributes:
        position: Where its peak is.
        centre, radius: A ball that holds it.
        peak: Its largest deviation; positive where `shape` lies outside the other, if that is closed.
        shape: "a" or "b": the one that the peak lies on.
        area: How much of that shape is out of tolerance here; None on a cloud.
        share: The same, as a share of that shape's area or points.
    """

    position: tuple[float, ...]
    centre: tuple[float, ...]
    radius: float
    peak: float
    shape: str
    area: float | None
    share: float

    @property
    def reach(self) -> float:
        """The radius of a ball round `position` that holds it."""
        return self.radius + math.dist(self.position, self.centre)


def box_side(measurement: Measurement) -> float:
    """In A's unit: wide enough that neighbouring probes of either shape fall in boxes that touch."""
    return max(
        side.distance.size * max(_BOX, 3 * np.sqrt(side.probes.shares.max()), side.distance.own.gap / 2)
        for side in measurement.sides
    )


def find_regions(measurement: Measurement, deviation: Deviation) -> tuple[tuple[Region, ...], int]:
    """The regions that deviate most, worst first, and how many there are in all.

    A change is joined up through all of its surface that stands off, so its count does not depend on
    how much of it the tolerance shows.
    """
    side, level = box_side(measurement), min(deviation.tolerance, measurement.tolerance.amount)
    linked = [
        samples.beyond | _stands_off(samples.points, samples.values, level, side)
        for samples in deviation.sides
    ]
    points, values, shares, beyond = (
        np.concatenate(
            [getattr(samples, name)[links] for samples, links in zip(deviation.sides, linked, strict=True)]
        )
        for name in ("points", "values", "shares", "beyond")
    )
    if not beyond.any():
        return (), 0
    owners = np.repeat([0, 1], [links.sum() for links in linked])
    labels = connected(points - points[0], side)
    points, values, shares, owners, labels = (
        column[beyond] for column in (points, values, shares, owners, labels)
    )
    peaks = group_maxima(np.abs(values), labels, labels.max() + 1)
    regions = []
    for label in np.argsort(-peaks)[: min(MAX_REGIONS, np.count_nonzero(peaks))]:
        members = np.flatnonzero(labels == label)
        worst = members[np.abs(values[members]).argmax()]
        own, samples = members[owners[members] == owners[worst]], deviation.sides[owners[worst]]
        share = float(shares[own].sum()) * samples.extent
        centre, radius = ball_round(points[members])
        regions.append(
            Region(
                position=_middle(points[own[values[own] / values[worst] >= _PLATEAU]]),
                centre=centre,
                radius=max(radius, _BOX * measurement.sides[0].distance.size / 2),
                peak=float(values[worst]),
                shape="ab"[owners[worst]],
                area=None if samples.area is None else share * samples.area,
                share=share,
            )
        )
    return tuple(regions), int(np.count_nonzero(peaks))


def largest_excused(deviation: Deviation, regions: tuple[Region, ...]) -> float:
    """The largest deviation that coarseness explains. Within a region, it is part of that change."""
    largest = 0.0
    for side in deviation.sides:
        excused = (np.abs(side.values) > deviation.tolerance) & ~side.beyond & np.isfinite(side.tolerances)
        points, values = side.points[excused], side.values[excused]
        for region in regions:
            outside = lengths(points - region.centre) > region.radius + abs(region.peak)
            points, values = points[outside], values[outside]
        largest = max(largest, float(np.abs(values).max(initial=0)))
    return largest


def _stands_off(points: np.ndarray, values: np.ndarray, level: float, side: float) -> np.ndarray:
    """Which points are beyond `level`, or beyond a third of it with most of their box, which noise never is."""
    is_raised = np.abs(values) > level / 3
    if not is_raised.any():
        return is_raised
    box = voxels(points - points[0], side)[1]
    return (np.abs(values) > level) | (is_raised & (np.bincount(box, is_raised - 0.5) > 1)[box])


def _middle(points: np.ndarray) -> tuple[float, ...]:
    """The one nearest their mean along every axis, so that a section through it cuts through the rest."""
    return tuple(points[np.abs(points - points.mean(axis=0)).max(axis=1).argmin()].tolist())


def ball_round(points: np.ndarray) -> tuple[tuple[float, ...], float]:
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return tuple(centre.tolist()), float(lengths(points - centre).max())
