"""Real scans and real revisions to compare, and plain measurements to check the results against."""

import itertools
from typing import NamedTuple

import igl
import numpy as np
import trimesh
from scipy.spatial import KDTree

import seint_core as sc
from benchmarks.comparison_cases import with_bump
from benchmarks.harness import stacked_meshes

# In metres: a bunny's scan reaches what lies this near one of its points.
_REACHED = 0.002
# In millimetres: revisions coincide where they are this close.
_COINCIDES = 0.02


class RangeScans(NamedTuple):
    """Each scan in its scanner's frame, the poses that carry them onto the mesh, and that mesh."""

    scans: list[np.ndarray]
    poses: np.ndarray
    mesh: sc.Shape

    @classmethod
    def read(cls, data):
        with np.load(data / "range_scans.npz") as file:
            scans = np.split(file["points"].astype(float), file["point_counts"].cumsum()[:-1])
            return cls(
                scans, file["poses"], sc.Shape(file["vertices"].astype(float), file["faces"].astype(int))
            )

    def pose(self, a, b):
        """From scan `b` to scan `a`."""
        return np.linalg.inv(self.poses[a]) @ self.poses[b]

    def overlap(self, a, b):
        """The smaller of the two shares that the other scan reaches."""
        both = self.scans[a], trimesh.transform_points(self.scans[b], self.pose(a, b))
        apart = (
            KDTree(other).query(own, distance_upper_bound=_REACHED)[0] for own, other in (both, both[::-1])
        )
        return min(np.isfinite(distances).mean() for distances in apart)

    def pairs(self):
        """Those that overlap by a fifth or more, and the rest."""
        pairs = list(itertools.combinations(range(len(self.scans)), 2))
        wide = [pair for pair in pairs if self.overlap(*pair) >= 0.2]
        return wide, [pair for pair in pairs if pair not in wide]

    def bumped(self, index, rng):
        """A scan with a bump 3 mm high where it is smooth and faces the scanner, and the bump's top on the mesh."""
        points = self.scans[index]
        tree = KDTree(points)
        while True:
            spot = points[rng.integers(len(points))]
            around = points[tree.query_ball_point(spot, 0.008)]
            _, spreads, axes = np.linalg.svd(around - around.mean(axis=0), full_matrices=False)
            is_inner = np.linalg.norm(around.mean(axis=0) - spot) < 0.001
            if is_inner and spreads[2] < 0.15 * spreads[1] and abs(axes[2, 2]) > 0.6:
                normal = axes[2] * np.sign(axes[2, 2])
                top = trimesh.transform_points([spot + 0.003 * normal], self.poses[index])[0]
                return with_bump(points, spot, normal, 0.003, 0.008), top


def pose_error(points, found, true):
    """The RMS distance between the points under the two poses, in their RMS radii."""
    apart = trimesh.transform_points(points, found) - trimesh.transform_points(points, true)
    return float(np.sqrt((apart**2).sum(axis=1).mean() / points.var(axis=0).sum()))


def revisions(data):
    """For each two revisions in a row: a name, and both meshes as their files lie."""
    meshes = [trimesh.Trimesh(*mesh, process=False) for mesh in stacked_meshes(data / "revisions.npz")]
    with np.load(data / "revisions.npz") as file:
        parts, dates = file["parts"], file["dates"]
    for index in np.flatnonzero(parts[1:] == parts[:-1]):
        yield f"{parts[index]} {dates[index]} {dates[index + 1]}", meshes[index], meshes[index + 1]


class Parting(NamedTuple):
    """Of two meshes in one pose: the share of the smaller that coincides, and how far they part at most."""

    together: float
    largest: float

    @classmethod
    def of(cls, a, b):
        shares, largest = [], 0.0
        for own, other in (a, b), (b, a):
            points = np.vstack([trimesh.sample.sample_surface(own, 20_000, seed=0)[0], own.vertices])
            apart = np.sqrt(igl.point_mesh_squared_distance(points, other.vertices, other.faces)[0])
            shares.append((apart[:20_000] < _COINCIDES).mean())
            largest = max(largest, apart.max())
        return cls(float(max(shares)), float(largest))
