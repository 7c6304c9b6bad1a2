"""Decides how far to search, and which of the poses found to believe."""

from collections.abc import Callable
from functools import cache

import numpy as np

from seint_core.comparison.deviation import worst_first
from seint_core.comparison.placement import Placement
from seint_core.comparison.poses.refining import Match, penalties
from seint_core.comparison.poses.search import NEAR, Fit, Kind, Search
from seint_core.comparison.strays import find_strays
from seint_core.comparison.surfaces import Cloud, Surface
from seint_core.comparison.surfaces.base import farthest_first
from seint_core.comparison.tolerance import LEAST, Tolerance, Tolerances

Progress = Callable[[float, str], object]

# Shares of the surfaces that lie together: enough to trust a fit, and to look for no other scale.
ENOUGH_OVERLAP = 0.5
_AMPLE_OVERLAP = 0.7


class Aligner:
    """Searches no further than it must: a plain copy is settled by the first few poses."""

    def __init__(self, a: Surface, b: Surface, factor: float) -> None:
        self.search = Search(a, b, factor)
        self.place = cache(lambda fit: Placement(a, b, fit))
        self._tolerances = Tolerances(a, b)

    @property
    def fits(self) -> list[Fit]:
        """The best of each kind, simplest first."""
        return sorted(self.search.fits.values(), key=lambda fit: fit.kind)

    def run(self, report: Progress) -> None:
        search = self.search
        scalings = (False, True) if search.may_be_rigid else (True,)
        for scaled in scalings:
            if not self._is_included():
                search.try_likely(scaled=scaled)
        if not any(self._seems_to_match(fit) for fit in self.fits if not fit.kind.mirrored):
            report(0.4, "Trying every way round")
            for scaled in scalings:
                self._search_widely(scaled)
                if self.overlap(search.best) > _AMPLE_OVERLAP:
                    break
        if search.best.kind.scaled or not (self._is_included() or self._is_edited_copy()):
            search.try_other_scaling()
        report(0.6, "Measuring the deviation")
        self._settle_details()

    def tolerance(self) -> Tolerance:
        best = self.search.best
        strict = self._tolerances.of(best)
        is_mirror_image = best.kind.mirrored and best.distances.max() <= strict.amount
        # A symmetric part's mirror image is that part with other triangles, and a coarse ball is a smaller one.
        # But a copy that fits exactly at another size has that size.
        resized = best.kind.scaled and best.distances.max() < LEAST / 10
        for plain in self.fits:
            if plain.kind < best.kind and (plain.kind.scaled or not resized):
                generous = self._tolerances.of(plain, is_mirror_image and not plain.kind.mirrored)
                if plain.distances.max() <= generous.amount:
                    return generous
        return strict

    def overlap(self, fit: Fit) -> float:
        return float((fit.distances < np.clip(self.tolerance().amount, 0.01, 0.04)).mean())

    def likeliest(self) -> Fit:
        """The simplest fit that no other beats clearly."""
        chosen, *others = self.fits
        for fit in others:
            gain = chosen.cost - fit.cost
            # A free scale fits anything a little better, and so may the mirror image of an unrelated shape.
            clear = fit.kind.scaled == chosen.kind.scaled or gain > 1 or fit.cost < 0.4 * chosen.cost
            if gain > 0.02 + 0.05 * fit.cost and clear and self.overlap(fit) >= ENOUGH_OVERLAP:
                chosen = fit
        return chosen

    def without_strays(self) -> list[Surface]:
        """The surfaces; a new one for a scan whose strays are not just the points that it had set aside."""
        placement, tolerance = self.place(self.likeliest()), self.tolerance().amount * self.search.a.radius
        surfaces = []
        for gauge, field in zip(placement.gauges, placement.deviation.sides, strict=True):
            own = gauge.own
            if isinstance(own, Cloud) and own.sampled:
                distances = np.zeros(len(own.places))
                distances[~own.aside] = np.abs(field.values)
                if own.aside.any():
                    distances[own.aside] = gauge.distances(own.into_frame(own.places[own.aside]))
                # The margin is for the next search, which shifts the pose and the tolerance a little.
                strays = find_strays(own, distances > 0.9 * tolerance)
                own = own.without(strays).as_samples() if (strays != own.aside).any() else own
            surfaces.append(own)
        return surfaces

    def _search_widely(self, scaled: bool) -> None:
        search = self.search
        if not (search.fits and (self._seems_to_match(search.best) or self._is_edited_copy())):
            search.try_all_round(scaled=scaled)
        search.try_variants(scaled=search.best.kind.scaled or scaled)
        if self.overlap(search.best) > ENOUGH_OVERLAP and not self._seems_to_match(search.best):
            search.try_sliding()

    def _is_included(self) -> bool:
        """Whether one shape lies wholly on the other, as far as the sample shows."""
        return bool(self.search.fits) and self.search.best.inclusion <= self.tolerance().amount

    def _is_edited_copy(self) -> bool:
        """Whether nine tenths lie together exactly. Only a symmetry of that pose could then do better."""
        return bool(np.quantile(self.search.best.distances, 0.9) < LEAST / 10)

    def _seems_to_match(self, fit: Fit) -> bool:
        return bool(fit.distances.max() <= self.tolerance().amount)

    def _matches(self, fit: Fit) -> bool:
        return self.place(fit).is_within(self.tolerance().amount * self.search.a.radius)

    def _settle_details(self) -> None:
        """Measures in full. Where nearly everything fits, looks for a pose that makes the rest fit too."""
        tried = None
        for fit in self.fits:
            if self._matches_once_evened(fit):
                return
            nearly = (fit.distances > self.tolerance().amount).mean() < 0.05
            if nearly and (tried is None or fit.cost < 0.4 * tried.cost - 0.01):
                tried = fit
                self._match_features(fit.kind)
                if self._matches(self.search.fits[fit.kind]):
                    return
        if not any(map(self._matches, self.fits)):
            self.place(self.likeliest()).deviation  # noqa: B018 (measured now, while progress is shown)

    def _matches_once_evened(self, fit: Fit) -> bool:
        """Polishing lays a coarse facet flat on the other shape, and so lifts those opposite too far."""
        a, b, tolerance = self.search.a, self.search.b, self.tolerance().amount
        if tolerance < NEAR or self._matches(fit) or not self.place(fit).is_within(2 * tolerance * a.radius):
            return False
        # Sparse scans of unlike shapes could be squeezed in, so for them this only simplifies a match.
        if (a.sampled or b.sampled) and not any(map(self._matches, self.fits)):
            return False
        if matches := self._matches(evened := self.search.evened(fit, tolerance)):
            self.search.fits[fit.kind] = evened
        return matches

    def _match_features(self, kind: Kind) -> None:
        fits = self.search.fits
        fit = fits[kind]
        for _ in range(3):
            if self._matches(fits[kind]):
                return
            features = self._features(fit)
            match = Match(self.search.a, self.search.b, *features)
            improved = []
            for found in sorted(self.search.try_features(fit, *features), key=lambda found: found.kind):
                before, after = match.distances(np.array([fit.pose, found.pose])).mean(axis=1)
                promising = found.cost < 1.1 * fit.cost + 0.05 and after < 0.7 * before
                if (
                    promising
                    and not self._matches(fits[kind])
                    and self._is_better(found, fits.get(found.kind, fit))
                ):
                    fits[found.kind] = found
                    improved.append(found)
            if not improved:
                return
            fit = improved[0]

    def _features(self, fit: Fit) -> list[np.ndarray]:
        """On each shape, in its frame, points spread over where it deviates most."""
        placement = self.place(fit)
        features = []
        for gauge, field in zip(placement.gauges, placement.deviation.sides, strict=True):
            worst = worst_first(field.values, 4096)
            points = gauge.back(field.points[worst[np.abs(field.values[worst]) >= 0.4 * field.max]])
            features.append(points[farthest_first(points, 64)])
        return features

    def _is_better(self, fit: Fit, rival: Fit) -> bool:
        if rival.cost > 2 * fit.cost + 0.3:
            return True
        new, old = self.place(fit).deviation, self.place(rival).deviation
        near = NEAR * self.search.a.radius
        costs = [
            sum(side.shares @ penalties(np.abs(side.values), near) for side in d.sides) for d in (new, old)
        ]
        return bool(new.max < 0.6 * old.max or costs[0] < 0.9 * costs[1])
