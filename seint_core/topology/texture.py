"""A texture's completed local binary patterns (Guo, Zhang and Zhang 2010), and their diagrams."""

from typing import Any

import numpy as np

from seint_core.backend import host_floats
from seint_core.errors import ShapeError, check_choice
from seint_core.topology.availability import import_gudhi
from seint_core.topology.diagram import Diagram

COMPONENTS = ("sign", "magnitude")
_RING = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
_DIAGONAL = 0.5**0.5
# A difference this small beside the image's contrast is rounding, and counts as none.
_TIE = 1e-9


def clbp_codes(image: Any, component: str = "sign") -> np.ndarray:
    """(h − 2, w − 2) codes from 0 to 9, from eight neighbours on a circle of one pixel's radius.

    A neighbour is marked if it is at least as bright as the centre ("sign", CLBP-S), or differs from it
    by at least the image's mean difference ("magnitude", CLBP-M). The code is the number of marks if they
    form one arc, and 9 otherwise, so it ignores quarter turns, brightness and contrast.
    """
    check_choice("component", component, COMPONENTS)
    grey = _checked(image)
    height, width = grey.shape

    def step(down: int, right: int) -> np.ndarray:
        return grey[1 + down : height - 1 + down, 1 + right : width - 1 + right] - grey[1:-1, 1:-1]

    def difference(down: int, right: int) -> np.ndarray:
        if not (down and right):
            return step(down, right)
        return step(down, right) / 2 + _DIAGONAL * (1 - _DIAGONAL) * (step(down, 0) + step(0, right))

    differences = np.stack([difference(*offset) for offset in _RING])
    if component == "magnitude":
        differences = np.abs(differences) - np.abs(differences).mean()
    marks = differences >= -_TIE * np.ptp(grey)
    changes = (marks != np.roll(marks, 1, axis=0)).sum(axis=0)
    return np.where(changes <= 2, marks.sum(axis=0), len(_RING) + 1)


def texture_diagram(image: Any, component: str = "sign") -> Diagram:
    """The pieces and loops of the pixels whose `clbp_codes` lie below a rising level."""
    codes = clbp_codes(image, component).astype(np.float64)
    cubes = import_gudhi().CubicalComplex(top_dimensional_cells=codes)
    cubes.compute_persistence(homology_coeff_field=2)
    parts = []
    for dimension in 0, 1:
        pairs = np.reshape(cubes.persistence_intervals_in_dimension(dimension), (-1, 2))
        dimensions, nowhere = np.full(len(pairs), dimension), np.full(pairs.shape, -1)
        parts.append(Diagram(np.minimum(pairs, codes.max()), dimensions, np.isinf(pairs[:, 1]), nowhere))
    return Diagram.joined(*parts)


def _checked(image: Any) -> np.ndarray:
    grey = host_floats(image, "The texture", "Give (h, w) grey levels.")
    if grey.ndim != 2 or min(grey.shape) < 3:
        raise ShapeError(f"The texture has shape {grey.shape}. Give (h, w) grey levels, at least 3 by 3.")
    if not np.isfinite(grey).all():
        raise ShapeError("The texture has NaN or infinite pixels. Fill them first.")
    return grey
