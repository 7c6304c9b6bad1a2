"""Two specimens under one set of options: everything that SEINT computes for them."""

from dataclasses import dataclass, replace

import numpy as np

from seint_core.comparison.scoring import Score, score_draws
from seint_core.explore.recipe import MOST_EDITABLE, Atoms
from seint_core.explore.specimen import Specimen
from seint_core.parallel import cached_property
from seint_core.polar import Features, Options
from seint_core.polar.features import measure_features
from seint_core.polar.metric import measures
from seint_core.polar.telling import most_telling
from seint_core.shapes import Measure

# Less than this may be rounding.
_LEAST_GAIN = 1e-4


@dataclass(frozen=True, eq=False)
class Pair:
    """B must already be in A's unit. Each result is computed when first asked for."""

    a: Specimen
    b: Specimen
    options: Options

    @cached_property
    def draws(self) -> tuple[list[Measure], list[Measure]]:
        """For A and for B, the measure and then any resampled one."""
        clouds = [[cloud for cloud in (s.cloud, s.resampled) if cloud is not None] for s in (self.a, self.b)]
        found = measures(clouds[0] + clouds[1], replace(self.options, samples=None))
        return found[: len(clouds[0])], found[len(clouds[0]) :]

    @cached_property
    def score(self) -> Score:
        return score_draws(*self.draws, self.options, self.a.cloud.units, self.b.cloud.units)

    @cached_property
    def features(self) -> tuple[Features, Features]:
        a, b = (measure_features(side[0], self.options).on(np) for side in self.draws)
        return a, b

    @property
    def least_favourable(self) -> int | None:
        """The reference that sets the shapes furthest apart; None where only noise would choose it."""
        return int(self.score.by_reference.argmax()) if self.score.distinct else None

    def more_telling(self, start: Atoms) -> tuple[Atoms, float] | None:
        """A reference short enough to edit, searched for from `start`, and the share by which it beats them all."""
        if len(start) > MOST_EDITABLE:
            start = tuple(np.quantile(start, (np.arange(8) + 0.5) / 8))
        atoms, distance = most_telling(self.draws[0][0], self.draws[1][0], self.options, start)
        gain = distance / float(self.score.by_reference.max()) - 1
        return (tuple(atoms), gain) if gain > _LEAST_GAIN else None
