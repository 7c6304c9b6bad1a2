"""The steps that go on from the best pose so far, to poses that refining would not reach."""

import numpy as np

from seint_core.registration import shifts, turns
from seint_core.registration.choice import MIN_COINCIDENCE, MOSTLY, is_more_natural, lead
from seint_core.registration.doubt import slack
from seint_core.registration.fits import NEAR, Fit, Kind, Origin, fits_of, rough_scores
from seint_core.registration.funnel import FINALISTS, FINE, POLISH, ROUGH, WHOLE_SIZE_RATIO, Funnel, sifted
from seint_core.registration.transforms import apart, confined, scales

# A gap is even if it is nowhere this many times its median.
_EVEN = 4
# A pose must bring the details to this share of their distance.
_NEARER = 0.7


def try_symmetries(funnel: Funnel, scaled: bool) -> None:
    start = funnel.nearest_miss()
    scaled = scaled or start.kind.scaled
    poses = funnel.prepared(turns.about_axes(funnel.a, funnel.b, start.pose), scaled)
    poses = funnel.icp(32, rough=True).refine(poses, np.array([ROUGH, NEAR]), scaling=False)
    funnel.narrow(poses, scaled, NEAR)


def try_slides(funnel: Funnel, scaled: bool) -> None:
    """Along a thread or a rail, only the ends tell where B belongs."""
    a, b, start = funnel.a, funnel.b, funnel.nearest_miss()
    pose, scaled = start.pose, start.kind.scaled
    if start.nearness < 0.5 or not len(motions := slack(funnel.icp(512), start)):
        return
    if not len(poses := confined(turns.slides(motions) @ pose, a.shape.dimension)):
        return
    stops = turns.stops(a, motions), turns.stops(b, np.linalg.inv(pose) @ motions @ pose)
    poses = funnel.icp(48, rough=True).refine(poses, np.full(2, NEAR), scaling=False)
    poses = funnel.distinct(poses, rough_scores(funnel.icp(24, stops, 32), poses, NEAR), FINALISTS)
    ends = funnel.icp(64, stops)
    poses = ends.refine(poses, np.geomspace(ROUGH, FINE, 7), scaling=scaled)
    own, *scores = rough_scores(ends, np.array([pose, *poses]), NEAR / 2)
    if max(scores) > own + 1 / len(ends.a_points):
        funnel.offer(funnel.scored(funnel.polished(poses[np.argmax(scores)], scaled, stops), scaled))


def try_shifts(funnel: Funnel) -> None:
    """For each fit that is in the running, so that other faces meet, and then other corners."""
    simplest, nearest = funnel.fits[0], max(fit.nearness for fit in funnel.fits)
    for fit in funnel.fits:
        if fit.score > MOSTLY * funnel.leader.score or (fit is simplest and fit.nearness >= nearest):
            # Each round puts the faces of at least one of three directions right.
            for _ in range(3):
                if not _shift(funnel, fit.kind, Origin.SEARCH):
                    break
            _shift(funnel, fit.kind, Origin.CORNERS)


def _shift(funnel: Funnel, kind: Kind, origin: Origin) -> bool:
    """Returns whether the best fit of this kind was bettered."""
    a, b, start = funnel.a, funnel.b, funnel.best[kind]
    resolution = float(start.resolutions.min())
    if origin is Origin.CORNERS:
        poses = shifts.by_corners(a, b, start.pose)
    else:
        poses = shifts.by_planes(a, b, start.pose, resolution)
    poses = confined(poses[apart(b, poses, start.pose) > resolution / 2], a.shape.dimension)
    if start.nearness < MIN_COINCIDENCE or not len(poses):
        return False
    # What is off now tells the poses apart, though it may be no more than a rim.
    off = funnel.misses(start)
    poses = sifted(funnel.icp(32, off, 32), poses, resolution, FINALISTS // 2)
    own, *scores = rough_scores(funnel.icp(256, off), np.array([start.pose, *poses]), resolution)
    if max(scores) > MOSTLY * own:
        pose = poses[np.argmax(scores)]
        if origin is not Origin.CORNERS:  # Vertices that meet are exact already.
            pose = funnel.polished(pose, kind.scaled, reaches=POLISH[-3:])
        funnel.offer(funnel.scored(pose, kind.scaled, origin))
    return funnel.best[kind] is not start


def try_other_scaling(funnel: Funnel) -> None:
    """Each rigid fit with its scale set free, and each scaled one with its scale taken back."""
    for fit in funnel.fits:
        scaled = not fit.kind.scaled
        is_plausible = scaled or 1 / WHOLE_SIZE_RATIO < scales(fit.pose) / funnel.scale < WHOLE_SIZE_RATIO
        if is_plausible and fit.nearness > funnel.nearest_miss().nearness / 2:
            funnel.finish(funnel.prepared(fit.pose[None], scaled), scaled, ROUGH)


def try_least_squares(funnel: Funnel, *, may_resize: bool = True) -> None:
    """For whole shapes that hardly coincide in any pose."""
    for best in funnel.fits:
        is_in_running = best.nearness >= funnel.leader.nearness / 2
        if is_in_running and best.overlap < MIN_COINCIDENCE and not best.between_views:
            even = _least_squares_fit(funnel, best.kind, best.kind.scaled and may_resize)
            if even.kind == best.kind and is_more_natural(even, best):
                funnel.best[best.kind] = even


def _least_squares_fit(funnel: Funnel, kind: Kind, scaling: bool) -> Fit:
    # Polishing draws such a pose to one side, so the other scaling's may be the better start.
    others = [fit.pose for fit in funnel.fits if fit.kind == Kind(not kind.scaled, kind.mirrored)]
    poses = funnel.prepared(np.array([funnel.nearest_miss(kind).pose, *others]), kind.scaled)
    few = funnel.icp(192)
    poses = sifted(few, few.refine(poses, np.zeros(10), scaling=scaling, least_squares=True), ROUGH, 1)
    fit = funnel.scored(poses, kind.scaled)
    if fit.largest >= _EVEN * np.median(fit.distances):
        return fit
    # In an even gap every point pulls, and only the whole sample pulls evenly.
    poses = funnel.icp(4096).refine(poses, np.zeros(5), scaling=scaling, least_squares=True)
    return funnel.scored(poses, kind.scaled)


def fits_onto_details(funnel: Funnel, fit: Fit, on_a: np.ndarray, on_b: np.ndarray) -> list[Fit]:
    """Poses as good as `fit` overall that bring these points much nearer, at most one of each hand.

    A sample misses a small hole, so on a symmetric part the hole may have been left anywhere.
    """
    details, scaled = (on_a, on_b), fit.kind.scaled
    rough, close = funnel.icp(32, rough=True), funnel.icp(128, details)
    poses = confined(turns.onto_details(funnel.a, fit.pose, on_a, on_b), funnel.a.shape.dimension)
    poses = np.concatenate([fit.pose[None], poses, rough.refine(poses, np.full(3, ROUGH), scaling=False)])
    scores = rough_scores(rough, poses, ROUGH)
    poses = poses[scores > MOSTLY * scores[0]]
    scores = rough_scores(funnel.icp(12, details, 12), poses, NEAR)
    poses = funnel.distinct(poses, scores, FINALISTS, NEAR)
    poses = close.refine(poses, np.geomspace(2 * ROUGH, FINE, 12), scaling=scaled)
    poses = funnel.distinct(poses, rough_scores(close, poses, FINE), 1)
    misses = funnel.icp(0, details).correspondences(np.array([fit.pose, *poses])).distances.mean(axis=1)
    polished = [funnel.polished(pose, scaled, details) for pose in poses[misses[1:] < _NEARER * misses[0]]]
    return [found for found in fits_of(funnel.scorer, np.array(polished), scaled) if lead(found, fit) >= 0]
