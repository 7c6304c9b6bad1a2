"""A cloud: either points that each count, or samples of a surface that runs on between them."""

import copy
from typing import TYPE_CHECKING

import numpy as np

from seint_core.comparison.surfaces.base import Nearest, Probes, Surface, thinned, welded
from seint_core.comparison.surfaces.discs import DiscGrid, Discs
from seint_core.parallel import cached_property
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded

if TYPE_CHECKING:
    from scipy.spatial import KDTree

# Fewer points than this are landmarks or atoms, however they lie.
_FEWEST_SAMPLES = {1: np.inf, 2: 64, 3: 256}
_NEIGHBOURS = 11
# In disc radii. Random samples seldom leave a wider one, even at a sharp corner.
_GAP = 1.5
# Thickness over width. Of points that fill a space, about one group in seven is flatter.
_FLAT = 0.3
_BLOCK = 65_536


class Cloud(Surface):
    """Bare points, until `as_samples` spreads a disc round each.

    Attributes:
        places: (n, 3) its distinct points, in the shape's coordinates.
        aside: (n,) which of them are left out of `vertices`, and so of everything else.
    """

    def __init__(self, shape: Shape, seed: int, aside: np.ndarray | None = None) -> None:
        super().__init__(shape, seed)
        counted = np.arange(len(shape.vertices)) if shape.weights is None else np.flatnonzero(shape.weights)
        self.places = welded(padded(shape.vertices), counted)[0]
        self.aside = np.zeros(len(self.places), dtype=bool) if aside is None else aside
        self._normalise(self.places[~self.aside])
        self._tree = tree_of(self.vertices)
        count = len(self.vertices)
        self._discs = Discs(self.vertices, np.zeros((count, 3)), np.zeros(count))

    def without(self, aside: np.ndarray) -> "Cloud":
        """Bare points again, with other places set aside."""
        return Cloud(self.shape, self.seed, aside) if self.sampled or (aside != self.aside).any() else self

    def _moments(self, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return vertices.mean(axis=0), vertices.T @ vertices / len(vertices)

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.vertices, np.full(len(self.vertices), 1 / len(self.vertices)), None)

    def nearest(self, points: np.ndarray) -> Nearest:
        return self._discs.nearest(points, self._neighbours(points, 1)[1])

    def covering(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the points lie in the gaps that sampling leaves, and the sample nearest each of those."""
        distances, samples = self._neighbours(points, 1)
        covered = distances <= np.maximum(_GAP * self._discs.radii[samples], self.gap)
        return covered, self.vertices[samples[covered]]

    def sketch(self) -> DiscGrid:
        return DiscGrid(self.vertices[self.sample], self._discs.normals[self.sample])

    @property
    def gap(self) -> float:
        """The widest gap that sampling alone would leave."""
        return _GAP * float(np.median(self._discs.radii[self.sample]))

    def reach(self, rank: int) -> float:
        """The median distance from a point to its neighbour of that rank."""
        return float(np.median(self._neighbours(self.points(256), [rank + 1])[0]))

    @property
    def is_dense(self) -> bool:
        return len(self.vertices) >= _FEWEST_SAMPLES[self.shape.dimension]

    @property
    def is_thin(self) -> bool:
        """Whether the points lie along a surface or an outline, rather than fill a space."""
        # Four times the neighbours reach 4^(1/d) times as far in d dimensions. Noise blurs the near ones.
        ranks = (
            [2] * (self.shape.dimension == 2)
            + [8, 32]
            + [rank for rank in (128, 512) if 50 * rank <= len(self.vertices)]
        )
        if self._is_crystal(ranks[-1]):
            return False
        reaches = np.array([self.reach(rank) for rank in ranks])
        if (reaches[1:] / reaches[:-1]).max() > 4 ** (1 / (self.shape.dimension - 0.4)):
            return True
        # On a chunky part, a sparse scan's faces are too close for that, but six neighbours often lie flat.
        thickness, width, _ = spreads(self.vertices[self._neighbours(self.points(1024), 6)[1]]).T
        return self.shape.dimension == 3 and bool((thickness < _FLAT * width).mean() > 0.25)

    def _is_crystal(self, rank: int) -> bool:
        """Whether the points fill a space at one spacing. Their shells of neighbours mislead any count."""
        distances, indices = self._neighbours(self.points(256), rank)
        short, long = np.quantile(distances[:, 1], [0.1, 0.9])
        thickness, width, _ = spreads(self.vertices[indices]).T
        return bool(short > 0.8 * long and np.median(thickness - 0.65 * width) > 0)

    @property
    def is_bonded(self) -> bool:
        """Whether the points hang together as a molecule's do: by a few bent links of much the same length.

        Random samples lie at all distances, even ones have more neighbours, and a scanner's lines run straight.
        """
        points = self.points(1024)
        distances, indices = self._neighbours(points, [2, 3, 5])
        short, usual = np.quantile(distances[:, 0], [0.1, 0.5])
        links = (self.vertices[indices] - points[:, None]) / distances[..., None]
        bent = np.median(np.vecdot(links[:, 0], links[:, 1])) > -0.8
        few = np.median(distances[:, 2]) > 1.5 * usual
        return self.shape.dimension == 3 and bool(short > 0.8 * usual and few and bent)

    def as_samples(self) -> "Cloud":
        """The same cloud, with distances taken to a disc fitted to each point's neighbours."""
        dimension = self.shape.dimension
        count = _NEIGHBOURS if dimension == 3 else _NEIGHBOURS // 2
        normals, radii = np.zeros_like(self.vertices), np.zeros(len(self.vertices))
        for start in range(0, len(radii), _BLOCK):
            block = slice(start, start + _BLOCK)
            distances, indices = self._neighbours(self.vertices[block], count)
            around = self.vertices[indices, :dimension]
            around -= around.mean(axis=1, keepdims=True)
            normals[block, :dimension] = np.linalg.eigh(around.swapaxes(1, 2) @ around)[1][:, :, 0]
            radii[block] = distances[:, -1]
        cloud = copy.copy(self)
        # A stray point's neighbours are far away, and its disc must not cover the gap.
        cloud._discs = Discs(self.vertices, normals, np.minimum(radii, 3 * np.median(radii)))
        cloud.sampled = True
        return cloud

    @cached_property
    def scatter(self) -> np.ndarray:
        """How far points lie from their nearest neighbour's disc: noise and coarseness together."""
        points = thinned(self.vertices, _BLOCK)
        return self._discs.nearest(points, self._neighbours(points, [2])[1][:, 0]).distances

    def _neighbours(self, points: np.ndarray, ranks: int | list[int]) -> tuple[np.ndarray, np.ndarray]:
        return neighbours(self._tree, points, ranks)


def spreads(groups: np.ndarray) -> np.ndarray:
    """(n, p) how far each of (n, k, p) groups spreads along its own axes, least first."""
    return np.linalg.svd(groups - groups.mean(axis=1, keepdims=True), compute_uv=False)[:, ::-1]


def tree_of(points: np.ndarray) -> "KDTree":
    from scipy.spatial import KDTree

    return KDTree(points, compact_nodes=False)


def neighbours(tree: "KDTree", points: np.ndarray, ranks: int | list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Distances and indices. Threads cost more than they save on a short list."""
    return tree.query(points, ranks, workers=-1 if len(points) > 20_000 else 1)
