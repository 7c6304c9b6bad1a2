"""Open3D's usual global registration: FPFH features, RANSAC, then point-to-plane ICP."""

import numpy as np
import open3d as o3d

registration = o3d.pipelines.registration

# In RMS radii of A.
VOXEL = 0.08


def register(a, b):
    """The 4 x 4 transform from B to A. It is rigid: Open3D's features know neither scale nor mirrors."""
    o3d.utility.random.seed(0)
    o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
    fixed, moving = _cloud(a), _cloud(b)
    voxel = VOXEL * np.sqrt(np.asarray(fixed.points).var(axis=0).sum())
    (fixed_few, fixed_features), (moving_few, moving_features) = (
        _described(fixed, voxel),
        _described(moving, voxel),
    )
    rough = registration.registration_ransac_based_on_feature_matching(
        moving_few,
        fixed_few,
        moving_features,
        fixed_features,
        mutual_filter=True,
        max_correspondence_distance=1.5 * voxel,
        checkers=[
            registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            registration.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
        ],
        criteria=registration.RANSACConvergenceCriteria(100_000, 0.999),
    )
    if not fixed.has_normals():
        fixed.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(12))
    to_plane = registration.TransformationEstimationPointToPlane()
    return np.array(
        registration.registration_icp(
            moving, fixed, 0.4 * voxel, rough.transformation, to_plane
        ).transformation
    )


def _cloud(shape):
    vertices = o3d.utility.Vector3dVector(shape.vertices)
    if shape.faces is None:
        return o3d.geometry.PointCloud(vertices)
    mesh = o3d.geometry.TriangleMesh(vertices, o3d.utility.Vector3iVector(shape.faces.astype(np.int32)))
    return mesh.sample_points_uniformly(10_000, use_triangle_normal=True)


def _described(cloud, voxel):
    few = cloud.voxel_down_sample(voxel)
    few.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(2 * voxel, 30))
    if not cloud.has_normals():
        # Features need normals that point the same way as the mesh's: outward.
        few.orient_normals_consistent_tangent_plane(10)
        points, normals = np.asarray(few.points), np.asarray(few.normals)
        normals *= np.sign(((points - points.mean(axis=0)) * normals).sum())
    return few, registration.compute_fpfh_feature(few, o3d.geometry.KDTreeSearchParamHybrid(5 * voxel, 100))
