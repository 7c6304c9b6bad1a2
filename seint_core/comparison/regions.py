"""Groups the places that are out of tolerance into the changes a person would count."""

from dataclasses import dataclass

import numpy as np

from seint_core.comparison.deviation import Deviation, boxes
from seint_core.comparison.surfaces.base import lengths

MOST_REGIONS = 50
# The side of the boxes that join places into one region, in RMS radii.
_BOX = 0.03


@dataclass(frozen=True)
class Region:
    """One connected change, in A's coordinates. A hole's wall on B and its two lids on A are one region.

    Attributes:
        centre, radius: A ball that holds it.
        peak: Its largest deviation; positive where `shape` lies outside the other, if that is closed.
        shape: "a" or "b": the one that the peak lies on.
        area: How much of that shape is out of tolerance here; None on a cloud.
        share: The same, as a share of that shape's area or points.
    """

    centre: tuple[float, ...]
    radius: float
    peak: float
    shape: str
    area: float | None
    share: float


def find_regions(deviation: Deviation, tolerance: float, rms_radius: float) -> tuple[tuple[Region, ...], int]:
    """The regions that deviate most, worst first, and how many there are in all."""
    fields = deviation.sides
    beyond = [np.abs(field.values) > tolerance for field in fields]
    points, values, shares = (
        np.concatenate([getattr(field, name)[out] for field, out in zip(fields, beyond, strict=True)])
        for name in ("points", "values", "shares")
    )
    if not len(points):
        return (), 0
    sides = np.repeat([0, 1], [out.sum() for out in beyond])
    side = rms_radius * max(_BOX, 3 * np.sqrt(shares.max()))
    labels = _connect((points - points[0]) / side)
    peaks = np.zeros(labels.max() + 1)
    np.maximum.at(peaks, labels, np.abs(values))
    regions = []
    for label in np.argsort(-peaks)[:MOST_REGIONS]:
        members = np.flatnonzero(labels == label)
        worst = members[np.abs(values[members]).argmax()]
        centre = (points[members].min(axis=0) + points[members].max(axis=0)) / 2
        share, area = float(shares[members] @ (sides[members] == sides[worst])), fields[sides[worst]].area
        regions.append(
            Region(
                centre=tuple(centre.tolist()),
                radius=max(float(lengths(points[members] - centre).max()), _BOX * rms_radius / 2),
                peak=float(values[worst]),
                shape="ab"[sides[worst]],
                area=None if area is None else share * area,
                share=share,
            )
        )
    return tuple(regions), len(peaks)


def _connect(points: np.ndarray) -> np.ndarray:
    """A label for each point, shared by those whose unit boxes touch."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    first, box = boxes(points)
    pairs = KDTree(np.floor(points[first])).query_pairs(1.8, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(first),) * 2)
    return connected_components(graph, directed=False)[1][box]
