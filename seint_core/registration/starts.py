"""The steps that look for a pose from nothing. Each passes its poses to the stage of the funnel that suits them."""

import numpy as np

from seint_core.parallel import thread_count, thread_map
from seint_core.registration import copies, features, turns
from seint_core.registration.choice import MIN_COINCIDENCE, MOSTLY
from seint_core.registration.fits import NEAR, Origin, rough_scores
from seint_core.registration.funnel import FAR, FINALISTS, FINE, ROUGH, Funnel, sifted

# Tried for a partial scan of unknown scale, as multiples of the ratio of the RMS radii.
_VIEW_SCALES = np.geomspace(0.6, 1 / 0.6, 13)
_FEATURE_POSES = 48
_DESCRIBING_OPERATIONS = 1e8


def try_as_filed(funnel: Funnel) -> None:
    pose = copies.as_filed(funnel.a, funnel.b, funnel.scale)
    if rough_scores(funnel.icp(64), pose[None], FINE) > MIN_COINCIDENCE / 8:
        funnel.offer(funnel.scored(pose, False, Origin.FILES))


def try_copies(funnel: Funnel, scaled: bool) -> None:
    a, b, scale = funnel.a, funnel.b, 1.0 if scaled else funnel.scale
    are_other_clouds = a.faces is b.faces is None and len(a.vertices) != len(b.vertices)
    if are_other_clouds and a.is_partial and b.is_partial:
        return  # Two views of one thing have no whole-shape cue in common.
    generators = [copies.by_order, copies.by_triangles, copies.by_axes, copies.by_extremes]
    found = [] if scaled else [copies.as_filed(a, b, scale)[None]]
    found += [generator(a, b, scale) for generator in generators]
    poses = funnel.prepared(np.concatenate(found), scaled)
    poses = sifted(funnel.icp(3), poses, ROUGH, 32 + len(poses) // 4)
    poses = sifted(funnel.icp(12), poses, ROUGH, 24)
    scores = rough_scores(funnel.icp(48), poses, NEAR)
    promising = scores > MIN_COINCIDENCE
    funnel.finish(funnel.distinct(poses[promising], scores[promising], 3, FINE), scaled, NEAR / 2)


def try_features(funnel: Funnel, scaled: bool, size: float) -> None:
    """`size` is that of the voxels, in RMS radii of the smaller shape."""
    if not funnel.has_view or funnel.a.shape.dimension < 3:
        return
    scale = 1.0 if scaled else funnel.scale
    voxel = features.voxel_for(size, scale)
    sides = [(funnel.a, voxel), (funnel.b, voxel / scale)]
    on_a, on_b = thread_map(
        lambda side: features.keypoints(*side), sides, thread_count(_DESCRIBING_OPERATIONS)
    )
    poses = features.by_features(on_a, on_b, voxel, _VIEW_SCALES if scaled else np.array([scale]))
    poses = poses[:_FEATURE_POSES]
    poses = funnel.distinct(poses, np.ones(len(poses)), FINALISTS, 2 * voxel)
    poses = funnel.icp(48).refine(poses, np.geomspace(voxel, voxel / 3, 3), scaling=scaled)
    scores = rough_scores(funnel.icp(128), poses, voxel / 3)
    funnel.finish(funnel.distinct(poses, scores, 3), scaled, voxel / 3)


def try_all_round(funnel: Funnel, scaled: bool) -> None:
    if funnel.fits and funnel.leader.overlap > MOSTLY and not funnel.has_view:
        return
    poses = np.concatenate(
        [copies.by_axes(funnel.a, funnel.b, 1.0), turns.all_round(funnel.a.shape.dimension)]
    )
    poses = funnel.prepared(poses, scaled)
    funnel.narrow(funnel.icp(24, rough=True).refine(poses, np.full(4, FAR), scaling=False), scaled, 2 * ROUGH)
