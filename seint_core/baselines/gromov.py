"""Gromov-Wasserstein and its approximations, solved by POT.

Each solver looks for a plan that keeps distances. All are scored alike, by the root mean square change
of distance under the plan found: a length, and an upper bound on the true GW distance.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.baselines.cloud import Cloud
from seint_core.baselines.pose_bound import MOST_PIVOTS
from seint_core.baselines.profiles import distance_quantiles
from seint_core.errors import SeintError
from seint_core.parallel import cached_property

# In squared diameters.
EPSILON = 0.01
RANK = 50
BLOCKS = 32
_OUTLOOK_LEVELS = 16
_LOW_RANK_RADIUS = 0.2
_LOW_RANK_STEPS = 30


@dataclass(frozen=True, eq=False)
class Space:
    """A centred cloud, the (n, n) distances within it, and the seed for solvers that draw."""

    cloud: Cloud
    gaps: np.ndarray
    seed: int

    @classmethod
    def of(cls, cloud: Cloud, seed: int) -> "Space":
        return cls(cloud.centred(), cloud.gaps(cloud), seed)

    @cached_property
    def outlooks(self) -> np.ndarray:
        """Quantiles of each point's distances to the rest."""
        return distance_quantiles(self.cloud, _OUTLOOK_LEVELS)


def distortion(a: Space, b: Space, plan: np.ndarray) -> float:
    if not (np.isfinite(plan).all() and abs(plan.sum() - 1) < 1e-2):
        raise SeintError("The solver broke down on these shapes. Use the baseline 'gromov-wasserstein'.")
    p, q = plan.sum(axis=1), plan.sum(axis=0)
    square = p @ a.gaps**2 @ p + q @ b.gaps**2 @ q - 2 * np.vdot(a.gaps @ plan, plan @ b.gaps)
    return math.sqrt(max(square, 0))


def exact(a: Space, b: Space) -> float:
    """Conditional gradient, to a local minimum (Mémoli 2011; Peyré et al. 2016)."""
    import ot

    # POT's own start is the independent plan. The other matches points that have a like outlook.
    # Each ends far higher than the other on some poses of a horse.
    costs = Cloud(a.outlooks).gaps(Cloud(b.outlooks), "sqeuclidean") / _diameter(a, b) ** 2
    plans = (
        ot.gromov.gromov_wasserstein(*_problem(a, b), symmetric=True, G0=start, numItermaxEmd=MOST_PIVOTS)
        for start in (None, ot.emd(a.cloud.masses, b.cloud.masses, costs, numItermax=MOST_PIVOTS))
    )
    return min(distortion(a, b, plan) for plan in plans)


def entropic(a: Space, b: Space) -> float:
    import ot

    # POT's tolerances are on a plan's 2-norm, which shrinks as the plan grows.
    tolerance = 1e-2 / math.sqrt(len(a.cloud) * len(b.cloud))
    plan = ot.gromov.entropic_gromov_wasserstein(
        *_problem(a, b),
        epsilon=EPSILON,
        symmetric=True,
        max_iter=100,
        tol=tolerance,
        stopThr=1e-5,
        warn=False,
    )
    return distortion(a, b, plan)


def low_rank(a: Space, b: Space) -> float:
    """A plan of low rank, fitted to squared distances, which factorise (Scetbon et al. 2022)."""
    import ot

    # Sizes do not change the best plan, but they set POT's step, and its own rescaling depends on the pose.
    x, y = (
        c.points * (_LOW_RANK_RADIUS / math.sqrt(c.masses @ (c.points**2).sum(axis=1)))
        for c in (a.cloud, b.cloud)
    )
    left, right, inner = ot.gromov.lowrank_gromov_wasserstein_samples(
        x,
        y,
        a.cloud.masses,
        b.cloud.masses,
        rank=min(RANK, len(a.cloud), len(b.cloud)),
        rescale_cost=False,
        stopThr=0,  # The default is met at the random start, which is no better than no matching.
        numItermax=_LOW_RANK_STEPS,
        seed_init=a.seed % 2**32,
        warn=False,
    )
    return distortion(a, b, left / inner @ right.T)


def pointwise(a: Space, b: Space) -> float:
    """Matches all points by their distance from one matched pair, drawn anew (Kerdoncuff et al. 2021)."""
    import ot

    plan = ot.gromov.pointwise_gromov_wasserstein(
        *_problem(a, b), lambda x, y: (x - y) ** 2, random_state=a.seed % 2**32
    )
    return distortion(a, b, plan.toarray())


@dataclass(frozen=True, eq=False)
class Partition:
    """A space cut into blocks: the points nearest to each of a few that lie far apart."""

    space: Space
    centres: list[int]
    blocks: list[np.ndarray]

    @classmethod
    def of(cls, cloud: Cloud, seed: int) -> "Partition":
        space = Space.of(cloud, seed)
        centres = [int((space.gaps @ cloud.masses).argmax())]
        while len(centres) < BLOCKS and (left := space.gaps[centres].min(axis=0)).any():
            centres.append(int(left.argmax()))
        nearest = space.gaps[centres].argmin(axis=0)
        return cls(space, centres, [np.flatnonzero(nearest == block) for block in range(len(centres))])

    def parts(self, unit: float) -> tuple[Any, Any, Any]:
        """Distances between the centres; then, for each block, its points' radii and their masses."""
        gaps, masses = self.space.gaps[self.centres] / unit, self.space.cloud.masses
        radii = [row[block] for row, block in zip(gaps, self.blocks, strict=True)]
        return gaps[:, self.centres], radii, [masses[block] for block in self.blocks]


def quantized(a: Partition, b: Partition) -> float:
    """GW between the blocks, then matching by radius within them (Chowdhury et al. 2021)."""
    import ot

    unit = _diameter(a.space, b.space)
    parts = [part for pair in zip(a.parts(unit), b.parts(unit), strict=True) for part in pair]
    by_block = ot.gromov.quantized_fused_gromov_wasserstein_partitioned(*parts, build_OT=True)[2]
    plan = np.empty_like(by_block)
    plan[np.ix_(np.concatenate(a.blocks), np.concatenate(b.blocks))] = by_block
    return distortion(a.space, b.space, plan)


def _diameter(a: Space, b: Space) -> float:
    return max(a.gaps.max(), b.gaps.max())


def _problem(a: Space, b: Space) -> tuple[np.ndarray, ...]:
    """In diameters, as the solvers' tolerances are absolute."""
    unit = _diameter(a, b)
    return a.gaps / unit, b.gaps / unit, a.cloud.masses, b.cloud.masses
