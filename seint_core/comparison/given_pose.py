"""Checks a pose that the user gives."""

from typing import Any, TypeAlias

import numpy as np

from seint_core.backend import to_host
from seint_core.errors import OptionError
from seint_core.registration.transforms import scales
from seint_core.shapes import Shape
from seint_core.shapes.units import conversion

PoseLike: TypeAlias = Any  # "auto", "keep", or a 4 x 4 matrix

# A matrix that was written with four decimals is a rotation to about this.
MATRIX_PRECISION = 1e-3


def given_transform(pose: PoseLike, refine: bool, a: Shape, b: Shape) -> np.ndarray | None:
    """(4, 4) from B's coordinates to A's, or None if the pose is to be searched for."""
    if not isinstance(refine, bool | np.bool_):
        raise OptionError(f"refine must be True or False, not {refine!r}.")
    if isinstance(pose, str) and pose == "auto":
        return None
    matrix = np.diag([conversion(b.units, a.units)] * 3 + [1.0]) if _is_keep(pose) else _checked(pose)
    if a.dimension != b.dimension or a.dimension > 3:
        raise OptionError(
            f"A pose needs both shapes in 3-D, or both in 2-D, but A is in {a.dimension}-D and B in "
            f"{b.dimension}-D. Leave the pose out."
        )
    flat = a.dimension
    if np.abs(matrix[flat:3, [*range(flat), 3]]).max(initial=0) > MATRIX_PRECISION * scales(matrix):
        raise OptionError("This pose lifts B out of the plane of these flat shapes. Turn it about z only.")
    return matrix


def _is_keep(pose: PoseLike) -> bool:
    return isinstance(pose, str) and pose == "keep"


def _checked(pose: PoseLike) -> np.ndarray:
    wanted = "pose must be 'auto', 'keep' or a 4 x 4 matrix of finite numbers"
    try:
        matrix = np.asarray(to_host(pose))
    except (TypeError, ValueError):
        raise OptionError(f"{wanted}, but its rows are uneven.") from None
    if matrix.shape != (4, 4) or matrix.dtype.kind not in "fiu" or not np.isfinite(matrix).all():
        raise OptionError(
            f"{wanted}, not {f'an array of shape {matrix.shape}' if matrix.ndim else repr(pose)}."
        )
    matrix = matrix.astype(float)
    if not np.allclose(matrix[3], [0, 0, 0, 1], rtol=0, atol=1e-9):
        raise OptionError(
            "The pose's last row must be 0 0 0 1, with the shift in its last column. "
            "If the shift is in that row, transpose the matrix."
        )
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    if not 1e-30 < stretches[0] < 1e30 or stretches[2] < (1 - MATRIX_PRECISION) * stretches[0]:
        raise OptionError(
            "The pose stretches or shears B. It may only turn, move, mirror and resize it evenly; "
            "if it was rounded, give it with more digits."
        )
    return matrix
