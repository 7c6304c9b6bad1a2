"""The true surface of a closed mesh: facing out of the material, and without the faces that lie inside it."""

import numpy as np

from seint_core.surfaces.arrays import components


def facing_outward(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The same triangles, some reversed. The wall of a cavity faces into the cavity."""
    import igl

    faces = _consistent(faces)
    # libigl's own labelling takes three times as long.
    bodies = components(faces[:, 0].repeat(2), faces[:, 1:].ravel(), len(vertices))[faces[:, 0]]
    volumes = np.bincount(bodies, cone_volumes(vertices, faces))
    if volumes[np.abs(volumes).argmax()] < 0:
        faces, volumes = faces[:, ::-1], -volumes
    inverted = volumes < 0
    if inverted.any():
        # A body that is inside out is a cavity only if another one surrounds it.
        corners = np.zeros(len(volumes), dtype=np.int64)
        corners[bodies] = faces[:, 0]
        around = igl.fast_winding_number(vertices, faces[~inverted[bodies]], vertices[corners[inverted]])
        inverted[inverted] = around < 0.75
        faces = _reversed(faces, inverted[bodies])
    return np.ascontiguousarray(faces)


def cone_volumes(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(m,) the signed volume between each triangle and the origin."""
    first, second, third = (vertices.take(corner, axis=0) for corner in faces.T)
    return np.einsum("ij,ij->i", first, np.cross(second, third)) / 6


def border_sums(faces: np.ndarray) -> np.ndarray:
    """(m,) numbers that add up to zero over any triangles that run each of their edges once each way."""
    ends = np.roll(faces, 1, axis=1)
    left, right = np.random.default_rng(0).integers(2**62, size=(2, faces.max() + 1))
    return (left[faces] * right[ends] - left[ends] * right[faces]).sum(axis=1)


def _consistent(faces: np.ndarray) -> np.ndarray:
    """Neighbours wound alike: in each patch, as most of its triangles were."""
    import igl

    if not border_sums(faces).sum():
        return faces
    wound, patches = igl.bfs_orient(faces)
    turned = (wound != faces).any(axis=1)
    return _reversed(wound, (np.bincount(patches, turned) > np.bincount(patches) / 2)[patches])


def _reversed(faces: np.ndarray, which: np.ndarray) -> np.ndarray:
    return np.where(which[:, None], faces[:, ::-1], faces)
