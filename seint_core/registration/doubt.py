"""Whether a pose can be trusted. A small overlap alone is no reason for doubt."""

from collections.abc import Sequence

import numpy as np

from seint_core.registration.choice import MIN_COINCIDENCE, MIN_VIEW_OVERLAP, is_clearly_better, is_supported
from seint_core.registration.fits import NEAR, Fit, Origin, fits_of
from seint_core.registration.icp import Icp
from seint_core.registration.transforms import apart, scales, transform_points
from seint_core.registration.turns import exponential
from seint_core.surfaces import BASE_RESOLUTION, Surface
from seint_core.surfaces.arrays import dots

# The share of an overlap that must lie off its three largest planes. Any two boxes meet in a corner.
_MIN_RELIEF = 0.05
# In RMS radii: a rival nearer than this is the same pose, and this is how far a pose is slid to test it.
_RIVAL = 0.3
_SLIDE = 0.15
# A motion that keeps this share of a surface in place is a symmetry of it, or leaves an overlap unfixed.
_UNMOVED = 0.97
# A point that a slide lifts far off counts for up to this many, so that one boss fixes a plate.
_MAX_LIFT = 10
# The mean squared lift per unit of motion. A ball has 0 for turning, and 1/3 for moving.
_SLACK = 0.03
_FEW = 512
# A pose is looked at as a rival if it has this share of the score.
_CLOSE = 0.85
_MAX_RIVALS = 2


def rivals_of(b: Surface, fit: Fit, tried: Sequence[Fit]) -> np.ndarray:
    """(k, 4, 4) the other poses of its kind that were tried."""
    poses = np.reshape([other.pose for other in tried if other.kind == fit.kind], (-1, 4, 4))
    return poses[apart(b, poses, fit.pose) > _RIVAL]


def is_doubtful(icp: Icp, fit: Fit, tried: np.ndarray) -> bool:
    """Whether the overlap does not fix the pose, or a rival among those `tried` scores as well and is no symmetry."""
    a, b = icp.a, icp.b
    if fit.between_views:
        # Scans that coincide all over have their outlines to show.
        is_featureless = fit.coincides.mean() < 0.9 and relief(icp, fit) < _MIN_RELIEF
        if is_featureless or not is_supported(fit):
            return True
    elif fit.overlap < MIN_COINCIDENCE:
        return fit.nearness < 0.5
    others = [] if fit.origin is Origin.FILES else _rivals(icp, fit, tried)
    if a.is_partial or b.is_partial:
        few = Icp.on(a, b, _FEW, faceted=True)
        others += _free_slides(few, *fits_of(few, fit.pose[None], fit.kind.scaled))
    inverse = np.linalg.inv(fit.pose)
    return not all(_is_symmetry(a, pose @ inverse) or _is_symmetry(b, inverse @ pose) for pose in others)


def _rivals(icp: Icp, fit: Fit, tried: np.ndarray) -> list[np.ndarray]:
    """The poses that tie with it, once the most promising have been polished."""
    if not len(tried):
        return []
    few, scaled = Icp.on(icp.a, icp.b, _FEW // 4, faceted=icp.coarseness is not None), fit.kind.scaled
    own, *others = fits_of(few, np.array([fit.pose, *tried]), scaled, NEAR / 4)
    best = sorted(
        (other for other in others if other.score > _CLOSE * own.score), key=lambda other: -other.score
    )
    poses = np.reshape([other.pose for other in best[:_MAX_RIVALS]], (-1, 4, 4))
    poses = few.refine(poses, np.geomspace(NEAR / 4, BASE_RESOLUTION / 10, 6), scaling=scaled)
    return [rival.pose for rival in fits_of(icp, poses, scaled) if not is_clearly_better(fit, rival)]


def slack(icp: Icp, fit: Fit) -> np.ndarray:
    """(k, 4, 4) generators of the motions that hardly lift B off A, such as a screw's, at unit speed."""
    scaling, pairs = fit.kind.scaled, icp.correspondences(fit.pose[None])
    reach = max(np.median(fit.resolutions), np.quantile(pairs.distances, MIN_VIEW_OVERLAP))
    slopes = pairs.slopes(True)[pairs.distances <= reach][:, : 6 + scaling]
    stiffness, motions = np.linalg.eigh(slopes.T @ slopes / len(slopes))
    motions = np.pad(motions.T[stiffness < _SLACK][:2], [(0, 0), (0, 1 - scaling)])
    turns, shifts, growths = motions[:, None, :3], motions[:, 3:6], motions[:, 6, None, None]
    generators = np.zeros((len(motions), 4, 4))
    generators[:, :3, :3], generators[:, :3, 3] = np.cross(np.eye(3), turns) + growths * np.eye(3), shifts
    return generators


def _free_slides(icp: Icp, fit: Fit) -> list[np.ndarray]:
    """The poses a short slide away in which all that coincided still does, unless it has left the view."""
    free = []
    for motion in slack(icp, fit):
        speed = np.sqrt(
            (transform_points(motion, transform_points(fit.pose, icp.b_points)) ** 2).sum(1).mean()
        )
        step = motion * min(1.0, _SLIDE * min(1.0, float(scales(fit.pose))) / speed)
        for way in step, -step:
            # The shorter slide keeps a small feature in view, and the longer shows a gentle curve.
            near, far = fits_of(icp, exponential(np.array([way / 3, way])) @ fit.pose, fit.kind.scaled)
            if _stays_together(fit, near) and _stays_together(fit, far):
                free.append(far.pose)
    return free


def _stays_together(fit: Fit, slid: Fit) -> bool:
    in_view = fit.coincides & ~slid.unseen
    # Noise alone takes some points out of the resolution, whichever way they move, but not far.
    lifts = (slid.distances[in_view] / slid.resolutions[in_view] - 2).clip(0, _MAX_LIFT)
    return bool(lifts.sum() <= (1 - _UNMOVED) * len(lifts))


def _is_symmetry(surface: Surface, motion: np.ndarray) -> bool:
    icp = Icp.on(surface, surface, _FEW, faceted=True)
    polished = icp.refine(motion[None], np.geomspace(NEAR, BASE_RESOLUTION, 4), scaling=False)
    (fit,) = fits_of(icp, polished, False)
    return bool((fit.distances <= 2 * fit.resolutions + surface.gap / 4).mean() >= _UNMOVED)


def relief(icp: Icp, fit: Fit) -> float:
    """The share of the overlap that lies off its three largest planes."""
    coincides = fit.coincides[: min(fit.split, 2 * _FEW)]
    points, normals = icp.b.points(len(coincides))[coincides], icp.b.normals_at(len(coincides))[coincides]
    count, within = len(points), 2 * np.median(fit.resolutions) / scales(fit.pose)
    for _ in range(3):
        if not len(points):
            return 0.0
        on_plane = np.abs(dots(points - points[:32, None], normals[:32, None])) < within
        on_plane &= np.abs(normals[:32] @ normals.T) > 0.7
        rest = ~on_plane[on_plane.sum(axis=1).argmax()]
        points, normals = points[rest], normals[rest]
    return len(points) / count
