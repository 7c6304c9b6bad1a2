"""Turns the triangles of a closed mesh to face out of the material, however the file had them."""

import numpy as np


def facing_outward(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The same triangles, some reversed. The wall of a cavity faces into the cavity."""
    import igl

    faces = _consistent(faces)
    bodies = _bodies(faces)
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


def _bodies(faces: np.ndarray) -> np.ndarray:
    """(m,) a label shared by the triangles that hang together. libigl's takes three times as long."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = faces[:, 0].repeat(2), faces[:, 1:].ravel()
    graph = coo_array((np.ones(2 * len(faces), dtype=bool), links), shape=(faces.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][faces[:, 0]]


def _consistent(faces: np.ndarray) -> np.ndarray:
    """Neighbours wound alike: in each patch, as most of its triangles were."""
    import igl

    ends = np.roll(faces, 1, axis=1)
    # Where all is well, each edge is run once each way, and any antisymmetric sum over them cancels.
    left, right = np.random.default_rng(0).integers(2**62, size=(2, faces.max() + 1))
    if not (left[faces] * right[ends] - left[ends] * right[faces]).sum():
        return faces
    wound, patches = igl.bfs_orient(faces)
    turned = (wound != faces).any(axis=1)
    return _reversed(wound, (np.bincount(patches, turned) > np.bincount(patches) / 2)[patches])


def _reversed(faces: np.ndarray, which: np.ndarray) -> np.ndarray:
    return np.where(which[:, None], faces[:, ::-1], faces)
