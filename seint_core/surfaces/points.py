"""A cloud's distinct points, and what their arrangement says of it: is it a scan, a molecule, a crystal?"""

import itertools

import numpy as np

from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.shapes.topology import weld
from seint_core.surfaces.arrays import dots, neighbours, spread, thinned, tree_of

# Fewer points than this are landmarks or atoms, however they lie.
_MIN_SURFACE_SAMPLES = 256
_MIN_OUTLINE_SAMPLES = 64
# Thickness over width. Of points that fill a space, about one group in seven is flatter.
_FLAT = 0.3
# Thickness over length, of a whole cloud that lies in a plane but for rounding.
_PLANAR = 1e-4
# A point with fewer neighbours than this within two patches is isolated. A patch holds ten.
_COMPANY = 4
# No scanner hits one spot this many times as often as the others.
_REPEATS = 10


class DistinctPoints:
    """A cloud without its repeats and its points of zero weight, in the shape's coordinates.

    Attributes:
        points: (n, 3). Neighbours in space are neighbours in memory, which halves the time of a shuffled file.
        rows: For each point of the shape, its index in `points`; -1 if it has no weight.
    """

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        counted = slice(None) if shape.weights is None else shape.weights > 0
        points, distinct = weld(padded(shape.vertices)[counted])
        self._tree = tree_of(points)
        self.points = points.take(self._tree.indices, axis=0)
        ranks = np.empty(len(points), dtype=np.int32)
        ranks[self._tree.indices] = np.arange(len(points))
        self.rows = np.full(len(shape.vertices), -1, dtype=np.int32)
        self.rows[counted] = ranks[distinct]

    @cached_property
    def repeated(self) -> np.ndarray:
        """(n,) which points the file lists far more often than the rest."""
        counts = np.bincount(self.rows[self.rows >= 0])
        return counts > _REPEATS * np.median(thinned(counts, 1024))

    @cached_property
    def isolated(self) -> np.ndarray:
        """(n,) which points are so far from the rest that a scan's size and pose are better found without them."""
        isolated = np.zeros(len(self.points), dtype=bool)
        if len(self.points) < _MIN_OUTLINE_SAMPLES:
            return isolated
        # Strays have the widest patches, and the sparse side of an uneven scan the next widest.
        far = 2 * np.quantile(self._neighbours(512, [11])[0], 0.8)
        # Most points have their company beside them in memory, and need no search.
        company = np.zeros(len(self.points), dtype=np.int8)
        for step in range(1, _COMPANY + 2):
            offsets = self.points[step:] - self.points[:-step]
            near = dots(offsets, offsets) <= far**2
            company[step:] += near
            company[:-step] += near
        unsure = company < _COMPANY
        isolated[unsure] = (
            neighbours(self._tree, self.points[unsure], [_COMPANY + 1], distance_upper_bound=far)[0][:, 0]
            > far
        )
        return isolated | self.repeated

    @cached_property
    def dimension(self) -> int:
        """That of the shape, or 2 if it lies in a plane in 3-D."""
        few = thinned(self.points, 1024)
        length, *_, thickness = np.linalg.svd(few - few.mean(axis=0), compute_uv=False)
        return min(self.shape.dimension, 2) if thickness < _PLANAR * length else self.shape.dimension

    @property
    def is_dense(self) -> bool:
        """Whether there are enough points to sample a surface or an outline."""
        if self.shape.dimension == 1 or len(self.points) < _MIN_OUTLINE_SAMPLES:
            return False
        return len(self.points) >= _MIN_SURFACE_SAMPLES or (self.dimension == 2 and self._is_thin_in(2))

    @property
    def is_thin(self) -> bool:
        """Whether the points lie along a surface or an outline, rather than fill their space."""
        return self._is_thin_in(self.shape.dimension)

    def _is_thin_in(self, dimension: int) -> bool:
        # Four times the neighbours reach 4^(1/d) times as far in d dimensions. Noise blurs the near ones.
        ranks = [2, 8, 32] if dimension == 2 else [8, 32]
        ranks += [rank for rank in (128, 512) if 50 * rank <= len(self.points)]
        is_thin = any(self._thins_out(near, far, dimension) for near, far in itertools.pairwise(ranks))
        if not is_thin and dimension == 3:
            # On a chunky part, a sparse scan's faces are too close for that, but six neighbours often lie flat.
            thickness, width, _ = spread(self._neighbours(1024, 6)[1]).deviations.T
            is_thin = (thickness < _FLAT * width).mean() > 0.25
        return bool(is_thin) and not self._is_crystal(ranks[-1])

    def _thins_out(self, near: int, far: int, dimension: int) -> bool:
        """Whether the reach grows from one rank to the next faster than it would in a filled space."""
        short, long = np.median(self._neighbours(max(128, 16_384 // far), [near + 1, far + 1])[0], axis=0)
        # Many points of a small cloud are at its edge, where the reach grows faster.
        return bool(long / short > 4 ** (1 / (dimension - 0.4)) * (1 + far / (3 * len(self.points))))

    def _is_crystal(self, rank: int) -> bool:
        """Whether the points fill a space at one spacing. Their shells of neighbours mislead any count."""
        short, long = np.quantile(self._neighbours(256, [2])[0], [0.1, 0.9])
        if short <= 0.8 * long:
            return False
        thickness, width, _ = spread(self._neighbours(256, rank)[1]).deviations.T
        return bool(np.median(thickness - 0.65 * width) > 0)

    @property
    def is_bonded(self) -> bool:
        """Whether the points hang together as a molecule's do: by a few bent links of much the same length.

        Random samples lie at all distances, even ones have more neighbours, and a scanner's lines run straight.
        """
        distances, around = self._neighbours(1024, [1, 2, 3, 5])
        short, usual = np.quantile(distances[:, 1], [0.1, 0.5])
        links = (around[:, 1:3] - around[:, :1]) / distances[:, 1:3, None]
        is_bent = np.median(dots(links[:, 0], links[:, 1])) > -0.8
        has_few = np.median(distances[:, 3]) > 1.5 * usual
        return self.shape.dimension == 3 and bool(short > 0.8 * usual and has_few and is_bent)

    def reach(self, rank: int) -> float:
        """The median distance from a point to its neighbour of that rank."""
        return float(np.median(self._neighbours(256, [rank + 1])[0]))

    def _neighbours(self, count: int, ranks: int | list[int]) -> tuple[np.ndarray, np.ndarray]:
        """For about `count` of the points, the distances to those neighbours, and their places."""
        distances, indices = neighbours(self._tree, thinned(self.points, count), ranks)
        return distances, self._tree.data[indices]

    def around(self, places: np.ndarray, count: int) -> np.ndarray:
        """(n, count, 3) the points nearest each place, from the nearest out."""
        return self._tree.data[neighbours(self._tree, places, count)[1]]
