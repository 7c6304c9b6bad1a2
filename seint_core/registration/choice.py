"""Which of two poses is better, and which kind of pose to believe."""

from collections.abc import Sequence

import numpy as np

from seint_core.registration.fits import Fit, Origin

# Whole shapes that coincide over less than this in every pose do so by chance, as two rods do along a line.
MIN_COINCIDENCE = 0.25
# With this share coinciding, only a symmetry of the pose or a shift of it could do better.
MOSTLY = 0.9
# Two views that meet by chance cross and part, so that only about half of what passes close coincides.
MIN_AGREEMENT = 0.75
MIN_VIEW_OVERLAP = 0.1
# In RMS radii: the gaps of a scan of a thousand points or so.
_SPARSE = 0.25
# A largest deviation is clearly lower at this share of another.
_CLEARLY_LOWER = 0.6
# It is no higher within this factor, since a sample may miss the very peak.
_NO_HIGHER = 1.1
# A smaller gain in the score is a symmetric twin of the rival.
_WORTH = 0.005


def lead(fit: Fit, rival: Fit) -> int:
    """1 if `fit` scores higher than sampling explains, -1 if `rival` does, and 0 for a tie."""
    gains = fit.votes - rival.votes
    # A view's own points come first. Which part of a whole shape it covers says little of the pose.
    own = {(True, False): gains[fit.split :], (False, True): gains[: fit.split]}.get(fit.views)
    # The files' pose is tried against many, one of which would gain two deviations by chance.
    sigmas = 4 if Origin.FILES in (fit.origin, rival.origin) else 2
    return (0 if own is None else _sign_of_mean(own, sigmas)) or _sign_of_mean(gains, sigmas)


def _sign_of_mean(gains: np.ndarray, sigmas: int) -> int:
    # Both poses are measured at the same points, so only those that they disagree on are in doubt.
    error = sigmas * gains.std() / np.sqrt(len(gains)) + 1 / len(gains)
    return int(gains.mean() > error) - int(gains.mean() < -error)


def is_better(fit: Fit, rival: Fit) -> bool:
    """Of two poses of one kind, the one that keeps more surface together.

    A tie goes to the one that is clearly nearer to a match, and then to the one that the files have.
    """
    if _is_within_gaps(fit) != _is_within_gaps(rival) and not fit.between_views:
        return _is_within_gaps(fit)
    if by_score := lead(fit, rival):
        return by_score > 0
    if _is_clearly_nearer(rival, fit):
        return False
    if _is_clearly_nearer(fit, rival):
        # One way round, a sample may miss a change by chance. That must not turn a part that lies in place.
        return rival.origin is not Origin.FILES or fit.worst < _CLEARLY_LOWER * rival.worst
    if fit.origin != rival.origin:
        return fit.origin > rival.origin
    return fit.score > rival.score + 1 / len(fit.votes)


def is_clearly_better(fit: Fit, rival: Fit) -> bool:
    by_score = lead(fit, rival)
    return by_score > 0 or (by_score == 0 and _is_clearly_nearer(fit, rival))


def is_more_natural(even: Fit, best: Fit) -> bool:
    """Whether a least-squares pose should replace one that coincides over little, as two rods do along a line."""
    if lead(best, even) <= 0:
        return best.origin is not Origin.FILES or _is_clearly_nearer(even, best)
    return best.origin is not Origin.FILES and _is_clearly_nearer(even, best)


def could_win(fit: Fit, rival: Fit) -> bool:
    """Whether a pose is worth polishing. That may gain it a tenth of what a polished rival leaves apart."""
    hope = rival.score * (1 - rival.score) / 10
    return fit.score + hope > rival.score + _WORTH or _is_clearly_nearer(fit, rival)


def _is_within_gaps(fit: Fit) -> bool:
    """Whether a scan's sampling could explain all that is left. If it is sparse, that says more than the score."""
    return bool(fit.worst < fit.gap / 2 and fit.gap > _SPARSE)


def _is_clearly_nearer(fit: Fit, rival: Fit) -> bool:
    is_apart = rival.largest > np.median(rival.resolutions) and not fit.between_views
    return bool(is_apart and fit.largest < _CLEARLY_LOWER * rival.largest)


def is_supported(fit: Fit) -> bool:
    """Whether two views share enough, and contradict each other little enough, to be of one thing."""
    return fit.overlap >= MIN_VIEW_OVERLAP and fit.agreement >= MIN_AGREEMENT


def likeliest(fits: Sequence[Fit]) -> Fit:
    """Of the best of each kind, simplest first, the one to show when none is a match.

    A mirror or a scale must keep clearly more together without raising the largest deviation. A thicker
    rod, shrunk, coincides over nine tenths, but its ends are then nine times as far off.
    """
    chosen, *others = fits
    for fit in others:
        if fit.between_views:
            # Neither lies wholly on the other, so what they contradict stands for the largest deviation.
            if is_supported(fit) and not is_supported(chosen):
                chosen = fit
            continue
        if max(fit.overlap, chosen.overlap) >= MIN_COINCIDENCE:
            keeps_more = fit.overlap - chosen.overlap > (1 - chosen.overlap) / 4
            # On coarse facets both may coincide everywhere, and only one exactly.
            keeps_more = lead(fit, chosen) > 0 and (keeps_more or _is_clearly_nearer(fit, chosen))
        else:
            # Lying near is weaker evidence than coinciding, so it takes more.
            keeps_more = fit.nearness - chosen.nearness > (1 - chosen.nearness) / 2
        if keeps_more and fit.largest <= _NO_HIGHER * chosen.largest:
            chosen = fit
    return chosen
