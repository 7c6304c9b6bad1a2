"""Which flat facets stand for a curved surface, and how far that surface may stand off them."""

from typing import NamedTuple

import numpy as np

from seint_core.surfaces.arrays import components, dots, group_maxima, lengths, unit
from seint_core.surfaces.edges import FLAT_FOLD, edge_ends, fold_angles

# A sharper fold is an edge of the design. A 12-sided prism is a coarse cylinder; an octagon is itself.
_GENTLE = np.radians(32)
# A facet this many times as wide as its neighbour is a flat face, which a fillet runs into.
_MAX_WIDTH_RATIO = 4
# In RMS radii: a sliver whose fold lifts it by less than this is flat but for the rounding of its file.
_FLAT_LIFT = 1e-5
# An arc's height over its chord is width × fold / 8, the sag. Uneven facets need some more, and those of
# a surface that curves two ways need more again.
_SAGS_ONE_WAY = 2.0
_SAGS_TWO_WAYS = 2.5
# An arc leaves its chord at half the fold where facets are even, and at no more than the whole fold.
_SLOPE_PER_FOLD = 0.75
# A patch is free-form if this share of it folds both ways.
_FREE_FORM = 0.25
# In RMS radii. A mesh that is coarser than this is another shape.
MAX_ALLOWANCE = 0.03


class _Hinges(NamedTuple):
    """Gentle folds between two facets, each listed once for either facet."""

    facets: np.ndarray
    others: np.ndarray
    angles: np.ndarray
    widths: np.ndarray
    lines: np.ndarray  # (k, 4): a point x is line · (x, 1) into the facet.


class Curves:
    """Triangles in one plane are merged into a facet. A run of three or more gentle folds is a curve.

    Attributes:
        facets: (m,) each triangle's facet. The arrays below have a row for each facet.
        above, below: How far the true surface may lie on the side that it faces, and on the other.
        patches: A label shared by the facets of one smooth surface.
    """

    def __init__(
        self,
        vertices: np.ndarray,
        faces: np.ndarray,
        normals: np.ndarray,
        areas: np.ndarray,
        across: np.ndarray,
    ) -> None:
        edges = np.flatnonzero(across.ravel() >= 0)
        own, other = edges // 3, across.ravel()[edges]
        starts, ends = (vertices.take(end, axis=0) for end in edge_ends(faces, edges))
        angles = fold_angles(ends - starts, normals.take(own, axis=0), normals.take(other, axis=0))
        spans = lengths(ends - starts)
        lifts = np.abs(angles) * 2 * np.minimum(areas[own], areas[other]) / spans
        gentle = (np.abs(angles) < _GENTLE) & (areas[own] > 0) & (areas[other] > 0)
        flat = gentle & ((np.abs(angles) < FLAT_FOLD) | (lifts < _FLAT_LIFT))
        self.facets = components(own[flat], other[flat], len(faces))
        count = self.facets.max() + 1

        # Two facets may meet along several edges; the longest stands for them.
        bent = np.flatnonzero(gentle & (self.facets[own] != self.facets[other]))
        bent = bent[np.argsort(-spans[bent])]
        pairs, first = np.unique(self.facets[own[bent]] * count + self.facets[other[bent]], return_index=True)
        bent, (facets, others) = bent[first], np.divmod(pairs, count)
        inward = unit(np.cross(normals[own[bent]], ends[bent] - starts[bent]))
        lines = np.column_stack([inward, -dots(inward, starts[bent])])
        # A strip's centre is half its width from the hinge, and a lone triangle's is a third.
        centres = self._centres(vertices, faces, areas)[facets]
        is_lone = np.bincount(self.facets)[facets] == 1
        widths = np.abs(dots(lines[:, :3], centres) + lines[:, 3]) * np.where(is_lone, 3, 2)
        narrow = widths < _MAX_WIDTH_RATIO * widths[np.searchsorted(pairs, others * count + facets)]
        columns = facets, others, angles[bent], widths, lines
        hinges, flanks = (_Hinges(*(column[chosen] for column in columns)) for chosen in (narrow, ~narrow))

        self.patches = components(hinges.facets, hinges.others, count)
        self.above, self.below, is_strip = _heights(hinges, count)
        usual = self._free_form_heights(np.bincount(self.facets, areas) * ~is_strip) * ~is_strip
        self.above, self.below = np.maximum([self.above, self.below], usual)
        self._lines, self._slopes = _tapers(hinges, is_strip)
        tilts = _tangent_offsets(flanks, hinges, self.above, self.below, is_strip)
        self.above, self.below = np.maximum([self.above, self.below], tilts)
        self._slopes[tilts.any(axis=0)] = 1

    def _free_form_heights(self, areas: np.ndarray) -> np.ndarray:
        """For each facet, the mean height of its patch if that folds both ways, as a figure does and a ball does not.

        A simplifier spreads its error evenly over such a patch, on both sides and whatever the size of a facet.
        """
        whole = np.bincount(self.patches, areas) + 1e-300
        both_ways = np.bincount(self.patches, areas * (self.above > 0) * (self.below > 0)) / whole
        heights = np.bincount(self.patches, areas * np.maximum(self.above, self.below)) / whole
        return (heights * (both_ways > _FREE_FORM))[self.patches]

    def _centres(self, vertices: np.ndarray, faces: np.ndarray, areas: np.ndarray) -> np.ndarray:
        sums = [np.bincount(self.facets, column[faces].sum(axis=1) * areas) for column in vertices.T]
        return np.column_stack(sums) / (3 * np.bincount(self.facets, areas)[:, None] + 1e-300)

    def largest(self, faces: np.ndarray) -> np.ndarray:
        """How far the surface may stand off each of these triangles, at most."""
        facets = self.facets[faces]
        return np.maximum(self.above[facets], self.below[facets])

    def heights(self, faces: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`above` and `below` at places on these triangles. On a strip they fall to zero at its edges."""
        facets = self.facets[faces]
        lines = self._lines[facets]
        inside = (dots(lines[..., :3], places[:, None]) + lines[..., 3]).min(axis=1).clip(0)
        limit = inside * self._slopes[facets]
        return np.minimum(self.above[facets], limit), np.minimum(self.below[facets], limit)


def _heights(hinges: _Hinges, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each facet, `above` and `below`, and whether it curves one way only, as on a cylinder or a cone."""
    facets, others = hinges.facets, hinges.others

    def beside(values: np.ndarray) -> np.ndarray:
        return group_maxima(values[others], facets, count)

    sags = np.abs(hinges.angles) * hinges.widths / 8
    is_strip = np.bincount(facets, minlength=count) < 3
    heights = []
    for side in hinges.angles > 0, hinges.angles < 0:
        folds = np.bincount(facets, side, count)
        # Two neighbours with two like folds each make a run of three. A lone crease or two is by design.
        between = (folds == 2) | ~is_strip
        in_run = between & (beside(between) > 0)
        one_way = _SAGS_ONE_WAY * group_maxima(sags * side, facets, count)
        two_ways = _SAGS_TWO_WAYS * np.bincount(facets, sags * side, count)
        height = np.where(is_strip, one_way, two_ways) * in_run
        # The facet that ends a run may be cut short, and a free-form one's vertices may be off the surface.
        heights.append(np.where(is_strip & in_run, height, np.maximum(height, beside(height))))
    above, below = np.minimum(heights, MAX_ALLOWANCE)
    return above, below, is_strip & (beside(~is_strip) == 0)


def _tangent_offsets(
    flanks: _Hinges, hinges: _Hinges, above: np.ndarray, below: np.ndarray, is_strip: np.ndarray
) -> np.ndarray:
    """(2, facets) how far above and below a flat face the true one may lie, where it runs into an arc.

    A face that meets the arc at half the arc's fold is its tangent. Any other ends at the nearest vertex instead.
    """
    count = len(is_strip)
    folds = group_maxima(np.abs(hinges.angles), hinges.facets, count)[flanks.others]
    radii = group_maxima(hinges.widths, hinges.facets, count)[flanks.others] / folds.clip(FLAT_FOLD)
    offsets = _SAGS_ONE_WAY * radii * (np.abs(flanks.angles) - folds / 2) ** 2 / 2 * is_strip[flanks.others]
    sides = (above, flanks.angles > 0), (below, flanks.angles < 0)
    return np.array(
        [
            group_maxima(np.minimum(offsets, arc[flanks.others]) * side, flanks.facets, count)
            for arc, side in sides
        ]
    )


def _tapers(hinges: _Hinges, is_strip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each facet, (2, 4) the lines of its hinges, and the slope at which the arc may leave them."""
    # In place of a hinge that a facet lacks stands a line that everything is far from.
    lines = np.tile([0.0, 0, 0, 1], (len(is_strip), 2, 1))
    folds = group_maxima(np.abs(hinges.angles), hinges.facets, len(is_strip))
    # A much smaller fold is where another face cuts the facet short. The arc does not pass through it.
    own = is_strip[hinges.facets] & (np.abs(hinges.angles) > folds[hinges.facets] / 3)
    facets = hinges.facets[own]
    lines[facets, (np.diff(facets, prepend=-1) == 0).astype(int)] = hinges.lines[own]
    return lines, np.where(is_strip, _SLOPE_PER_FOLD * folds, 1.0)
