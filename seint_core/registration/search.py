"""The order in which poses are looked for, cheapest first, and when to stop."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seint_core.registration import features, improvements, starts
from seint_core.registration.choice import MIN_COINCIDENCE, MIN_VIEW_OVERLAP, MOSTLY, lead
from seint_core.registration.copies import are_cut_alike
from seint_core.registration.doubt import is_doubtful, relief, rivals_of
from seint_core.registration.fits import Fit, Origin
from seint_core.registration.funnel import FAR, FINE, MAX_SIZE_RATIO, ROUGH, WHOLE_SIZE_RATIO, Funnel
from seint_core.surfaces import Surface

_STEPS: list[Callable[[Funnel, bool], None]] = [
    *(partial(starts.try_features, size=size) for size in features.VOXELS),
    starts.try_all_round,
    improvements.try_symmetries,
    improvements.try_slides,
]
# Two views are in their true pose if they agree over this much of where they meet, and this much is not flat.
_AGREED = 0.85
_CURVED = 0.5
# The share of a scan's points that its noise takes beyond twice the resolution.
_TAILS = 0.01


class PoseSearch:
    """Finds the best fit of each kind. `factor` converts B's unit to A's.

    Attributes:
        scale: The size of B's frame in A's, in a rigid pose.
    """

    def __init__(self, a: Surface, b: Surface, factor: float) -> None:
        self.a, self.b = a, b
        self.scale = factor * b.radius / a.radius
        self.funnel = Funnel(a, b, self.scale, faceted=not are_cut_alike(a, b))
        self._doubts: dict[tuple[Fit, int], bool] = {}
        self._is_given = False

    @property
    def fits(self) -> list[Fit]:
        """The best of each kind, simplest first."""
        return self.funnel.fits

    def run(self) -> None:
        """Searches no further than it must: a plain copy is settled by the first few poses."""
        funnel = self.funnel
        ratio = MAX_SIZE_RATIO if funnel.has_view else WHOLE_SIZE_RATIO
        may_be_rigid = 1 / ratio < self.scale < ratio
        scalings = (False, True) if may_be_rigid else (True,)
        starts.try_as_filed(funnel)
        for scaled in scalings:
            if not self._is_settled():
                starts.try_copies(funnel, scaled)
        for scaled in scalings:
            for step in _STEPS:
                if not self._is_settled():
                    step(funnel, scaled)
            if funnel.leader.nearness > MOSTLY:
                break
        # A scan on the wrong side of a thin wall misses only along the rim, which passes for noise.
        if not self._is_settled() or (funnel.has_view and relief(funnel.scorer, funnel.leader) < _CURVED):
            improvements.try_shifts(funnel)
        if funnel.leader.kind.scaled or not self._is_settled():
            leader = funnel.leader
            improvements.try_other_scaling(funnel)
            if funnel.leader is not leader and funnel.leader.kind.scaled:
                # A free scale may only have helped B out of a rut.
                improvements.try_other_scaling(funnel)
        improvements.try_least_squares(funnel)
        if not may_be_rigid and any(fit.kind.scaled for fit in self.fits):
            # Shapes of such different sizes meet at their own only by chance, unless much of one coincides.
            funnel.best = {
                fit.kind: fit for fit in self.fits if fit.kind.scaled or fit.overlap >= MIN_COINCIDENCE
            }

    def keep(self, pose: np.ndarray, scaled: bool, *, refine: bool) -> None:
        """In place of a search: the user's own pose, as it is or polished where it lies."""
        funnel, self._is_given = self.funnel, not refine
        funnel.offer(funnel.scored(pose, scaled, Origin.FILES))
        if refine:
            for reach in FAR, ROUGH / 4:
                (near,) = funnel.icp(512).refine(pose[None], np.geomspace(reach, FINE, 12), scaling=False)
                funnel.offer(funnel.scored(funnel.polished(near, scaling=False), scaled))
            improvements.try_least_squares(funnel, may_resize=False)

    def is_doubtful(self, fit: Fit) -> bool:
        if self._is_given:
            # The user vouches for the pose, but two scans that hardly meet in it show nothing.
            return fit.between_views and fit.nearness < MIN_VIEW_OVERLAP
        rivals = rivals_of(self.b, fit, self.funnel.tried)
        if (key := (fit, len(rivals))) not in self._doubts:
            self._doubts[key] = is_doubtful(self.funnel.scorer, fit, rivals)
        return self._doubts[key]

    def _is_settled(self) -> bool:
        """Whether some pose that is not a mirror image is so good that no other could be better."""
        for fit in self.fits:
            if fit.kind.mirrored or lead(fit, self.funnel.leader) < 0:
                continue
            if fit.between_views and self._is_unmistakable(fit):
                return True
            slip = _TAILS if self.a.is_scan or self.b.is_scan else 0
            # A mesh's roughness already overstates its noise.
            is_cloud = self.a.faces is None or self.b.faces is None
            on_other = fit.distances <= fit.resolutions * (2 if slip and is_cloud else 1)
            if on_other.mean() >= 1 - slip:
                return True
            if self.funnel.has_view and fit.share(on_other) >= 1 - slip and not self.is_doubtful(fit):
                return True
        return False

    def _is_unmistakable(self, fit: Fit) -> bool:
        """Flat faces meet in many poses, and curved ones in only one."""
        is_curved = fit.agreement > _AGREED and relief(self.funnel.scorer, fit) > _CURVED
        return is_curved and not self.is_doubtful(fit)
