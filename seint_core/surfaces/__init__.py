"""One shape made ready for closest-point queries: welded, in 3-D, centred and of RMS radius 1.

A `Mesh` has triangles. A cloud is a `PointSet` if each point counts, or a `ScanCloud` if it samples a surface.
Nothing here looks at a second shape.
"""

from seint_core.surfaces.base import BASE_RESOLUTION, Nearest, Probes, Surface, Target
from seint_core.surfaces.cloud import PointSet, ScanCloud
from seint_core.surfaces.mesh import Mesh
from seint_core.surfaces.points import DistinctPoints

__all__ = [
    "BASE_RESOLUTION",
    "DistinctPoints",
    "Mesh",
    "Nearest",
    "PointSet",
    "Probes",
    "ScanCloud",
    "Surface",
    "Target",
]
