"""Where a plane cuts a shape."""

from typing import NamedTuple

import numpy as np

from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.surfaces.arrays import thinned

AXES = ("x", "y", "z")
# A cloud has no outline, so the points of a slab this thick, as a share of its size, stand for one.
_SLAB = 0.02
_MOST_POINTS = 5000


class Section(NamedTuple):
    """Both outlines in one plane, in the two coordinates other than `axis`.

    A mesh gives (k, 2, 2) segments and a cloud (k, 1, 2) points.
    """

    axis: str
    position: float
    a: np.ndarray
    b: np.ndarray


def outline(shape: Shape, axis: str, position: float) -> np.ndarray:
    import igl

    vertices, along = padded(shape.vertices), AXES.index(axis)
    heights = vertices[:, along] - position
    if shape.faces is None:
        near = vertices[np.abs(heights) <= _SLAB / 2 * np.ptp(vertices, axis=0).max()]
        pieces = thinned(near, _MOST_POINTS)[:, None]
    else:
        # A face that lies in the plane would flicker with rounding, so the cut is made just inside it.
        middle, span = (heights.max() + heights.min()) / 2, np.ptp(heights)
        heights -= np.copysign(1e-5 * span, middle)
        above = (heights > 0)[shape.faces]
        crossed = shape.faces[above.any(axis=1) & ~above.all(axis=1)]
        pieces = np.zeros((0, 2, 3))
        if len(crossed):
            points, segments, _ = igl.isolines(vertices, crossed, heights, np.zeros(1))
            pieces = points[segments]
    return np.delete(pieces, along, axis=2)
