"""Every baseline: what it is called, what it costs, and its two steps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from seint_core.baselines import gromov, pose_bound, profiles, sliced
from seint_core.baselines.cloud import Cloud


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """A distance to compare SEINT against.

    Attributes:
        title: What a figure or a menu calls it.
        about: What it measures, in one plain sentence.
        invariant: Whether turning or moving one shape leaves it the same.
        sized: Whether it is a length. Otherwise it ignores size, and has no unit.
        points: How many points stand for a shape, unless the caller says otherwise.
        seconds: Roughly what one pair in a matrix costs at that size, on one core.
        describe: The work done once a shape, from its cloud and a seed.
        compare: The distance between two descriptions.
        needs_table: Whether its memory grows with the square of the points.
        width: About how many numbers a description holds for each point, at that size.
        vector: Turns a description into a vector, if it can, so that many are compared at once.
        compare_vectors: The distances within a stack of those. It tells a function how many pairs each step finishes.
    """

    title: str
    about: str
    invariant: bool
    sized: bool = True
    points: int
    seconds: float
    describe: Callable[[Cloud, int], Any] = field(repr=False)
    compare: Callable[[Any, Any], float] = field(repr=False)
    needs_table: bool = field(default=False, repr=False)
    width: int = field(default=2, repr=False)
    vector: Callable[[Any], np.ndarray | None] = field(default=lambda _: None, repr=False)
    compare_vectors: Callable[..., np.ndarray] = field(default=sliced.wasserstein_matrix, repr=False)


BASELINES: dict[str, Baseline] = {
    "wasserstein": Baseline(
        title="Wasserstein",
        about="How far points must travel, at the least, to turn one shape into the other where they stand.",
        invariant=False,
        points=256,
        seconds=5e-3,
        needs_table=True,
        describe=lambda cloud, _: cloud,
        compare=pose_bound.wasserstein,
    ),
    "sliced-wasserstein": Baseline(
        title="Sliced Wasserstein",
        about="How far the shapes' shadows on 50 random lines are apart, where they stand.",
        invariant=False,
        points=512,
        seconds=3e-6,
        describe=sliced.shadows,
        compare=sliced.wasserstein,
        width=2 * sliced.DIRECTIONS,
        vector=sliced.as_vector,
    ),
    "chamfer": Baseline(
        title="Chamfer",
        about="The mean distance from a point to the nearest point of the other shape, where they stand.",
        invariant=False,
        points=1024,
        seconds=2e-3,
        describe=lambda cloud, _: pose_bound.Searchable.of(cloud),
        compare=pose_bound.chamfer,
    ),
    "hausdorff": Baseline(
        title="Hausdorff",
        about="The largest distance from a point to the nearest point of the other shape, where they stand.",
        invariant=False,
        points=1024,
        seconds=2e-3,
        describe=lambda cloud, _: pose_bound.Searchable.of(cloud),
        compare=pose_bound.hausdorff,
    ),
    "d2": Baseline(
        title="D2 histogram",
        about="How much the shapes' histograms of distances between two points differ, whatever their size.",
        invariant=True,
        points=1024,
        seconds=1e-7,
        needs_table=True,
        sized=False,
        describe=lambda cloud, _: profiles.d2_histogram(cloud),
        compare=profiles.d2,
        vector=lambda histogram: histogram,
        compare_vectors=profiles.d2_matrix,
    ),
    "gromov-wasserstein": Baseline(
        title="Gromov-Wasserstein",
        about="How much distances within the shapes change under the best matching of points that a search finds.",
        invariant=True,
        points=128,
        seconds=1.5e-2,
        needs_table=True,
        describe=gromov.Space.of,
        compare=gromov.exact,
        width=128,
    ),
    "entropic-gw": Baseline(
        title="Entropic GW",
        about="Gromov-Wasserstein with a blurred matching, which leaves even equal shapes apart.",
        invariant=True,
        points=128,
        seconds=4e-2,
        needs_table=True,
        describe=gromov.Space.of,
        compare=gromov.entropic,
        width=128,
    ),
    "sliced-gw": Baseline(
        title="Sliced GW",
        about="Gromov-Wasserstein between shadows on 50 random lines: blind to a shift, but not to a turn.",
        invariant=False,
        points=512,
        seconds=2e-4,
        describe=sliced.centred_shadows,
        compare=sliced.gromov_wasserstein,
        width=2 * sliced.DIRECTIONS,
    ),
    "risgw": Baseline(
        title="Rotation-invariant sliced GW",
        about="Sliced GW after the best turn of one shape that a search finds.",
        invariant=True,
        points=256,
        seconds=6e-3,
        describe=sliced.Turnable.of,
        compare=sliced.turned_gromov_wasserstein,
        width=2 * sliced.DIRECTIONS,
    ),
    "low-rank-gw": Baseline(
        title="Low-rank GW",
        about="Gromov-Wasserstein with a matching that passes through 50 hubs, which leaves equal shapes apart.",
        invariant=True,
        points=128,
        seconds=0.15,
        needs_table=True,
        describe=gromov.Space.of,
        compare=gromov.low_rank,
        width=128,
    ),
    "pointwise-gw": Baseline(
        title="Pointwise GW",
        about="Gromov-Wasserstein with points matched by their distance from one pair, tried at random.",
        invariant=True,
        points=128,
        seconds=0.15,
        needs_table=True,
        describe=gromov.Space.of,
        compare=gromov.pointwise,
        width=128,
    ),
    "quantized-gw": Baseline(
        title="Quantized GW",
        about="Gromov-Wasserstein between 32 patches of each shape, whose points are then matched patch by patch.",
        invariant=True,
        points=256,
        seconds=7e-3,
        needs_table=True,
        describe=gromov.Partition.of,
        compare=gromov.quantized,
        width=256,
    ),
    "anchor-energy": Baseline(
        title="Anchor energy",
        about="How differently the two shapes look from their own points, each seeing its distances to the rest.",
        invariant=True,
        points=128,
        seconds=5e-4,
        needs_table=True,
        describe=lambda cloud, _: profiles.Anchors.of(cloud),
        compare=profiles.anchor_energy,
        width=1024,
    ),
    "sliced-fused-gw": Baseline(
        title="Sliced fused GW",
        about="Sliced Wasserstein after each point is replaced by ten quantiles of its distances to the rest.",
        invariant=True,
        points=512,
        seconds=3e-6,
        needs_table=True,
        describe=profiles.fused_shadows,
        compare=sliced.wasserstein,
        width=2 * sliced.DIRECTIONS,
        vector=sliced.as_vector,
    ),
}
