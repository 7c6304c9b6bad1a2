"""A shape made ready for closest-point queries: welded, in 3-D, centred and of RMS radius 1."""

import numpy as np

from seint_core.comparison.surfaces.base import Nearest, Probes, Surface, Target
from seint_core.comparison.surfaces.cloud import Cloud
from seint_core.comparison.surfaces.mesh import Mesh
from seint_core.shapes import Shape

__all__ = ["Cloud", "Mesh", "Nearest", "Probes", "Surface", "Target", "surface_of"]


def surface_of(shape: Shape, seed: int) -> Surface:
    return (Cloud if shape.faces is None else Mesh)(shape.on(np), seed)
