"""Joins the bodies of a closed mesh where they overlap or touch, so that no face is left inside the solid."""

from typing import Any

import numpy as np

from seint_core.surfaces.arrays import components, unit
from seint_core.surfaces.solids import border_sums, cone_volumes

# Of the shape's extent. Faces this close touch: once a file is turned, rounding parts them a little.
_TOUCHING = 1e-5
# Joining hides at least this share of the area, or the mesh is left as it is.
_MIN_HIDDEN = 10 * _TOUCHING


def united(
    vertices: np.ndarray, faces: np.ndarray, across: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The union of the bodies of a mesh that faces outward, or None if that is the mesh itself."""
    own, corner = np.nonzero(across > np.arange(len(faces))[:, None])
    sheets = components(own, across[own, corner], len(faces))
    if not sheets.any():
        return None
    import igl

    centre, extent = vertices.mean(axis=0), np.ptp(vertices, axis=0).max()
    points = (vertices - centre) / extent
    bodies = _bodies(points, faces, sheets)
    swollen = points + _TOUCHING * np.nan_to_num(igl.per_vertex_normals(points, np.concatenate(bodies)))
    whole, hidden = _union(swollen, bodies)
    if whole.is_empty() or (hidden < _MIN_HIDDEN and sum(map(len, bodies)) == len(faces)):
        return None
    exact, hidden_exactly = _union(points, bodies)
    mesh = (exact if hidden_exactly > hidden - _MIN_HIDDEN else whole).to_mesh64()
    return np.asarray(mesh.vert_properties) * extent + centre, np.asarray(mesh.tri_verts, dtype=np.int64)


def _bodies(points: np.ndarray, faces: np.ndarray, sheets: np.ndarray) -> list[np.ndarray]:
    """The triangles of each body. A sheet that is closed is one; where bodies share edges, the rest is another."""
    borders = np.zeros(sheets.max() + 1, dtype=np.int64)
    np.add.at(borders, sheets, border_sums(faces))
    is_open = (borders != 0)[sheets]
    closed = np.flatnonzero(~is_open)
    closed = closed[np.argsort(sheets[closed], kind="stable")]
    bodies = np.split(faces[closed], np.flatnonzero(np.diff(sheets[closed])) + 1)
    if is_open.any():
        bodies.append(_without_partitions(points, faces[is_open], sheets[is_open]))
    return [body for body in bodies if len(body)]


def _without_partitions(points: np.ndarray, faces: np.ndarray, sheets: np.ndarray) -> np.ndarray:
    """Less the repeats of a body that is listed twice, and the sheets that have material in front of them."""
    import igl

    from_least = np.take_along_axis(faces, (faces.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    once = np.unique(from_least, axis=0, return_index=True)[1]
    if not border_sums(faces[once]).sum():
        faces, sheets = faces[once], sheets[once]
    _, first, sheet = np.unique(sheets, return_index=True, return_inverse=True)
    corners = points[faces[first]]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    is_outer = igl.fast_winding_number(points, faces, corners.mean(axis=1) + 10 * _TOUCHING * normals) < 0.5
    outer = faces[is_outer[sheet]]
    return outer if len(outer) and not border_sums(outer).sum() else faces


def _union(points: np.ndarray, bodies: list[np.ndarray]) -> tuple[Any, float]:
    """A Manifold, empty if some body is not one; and the share of the bodies' area that it hides."""
    from manifold3d import Manifold, ManifoldError, Mesh64, OpType

    volumes, solids = np.array([cone_volumes(points, faces).sum() for faces in bodies]), []
    for faces, volume in zip(bodies, volumes, strict=True):
        used, renumbered = np.unique(faces[:, ::-1] if volume < 0 else faces, return_inverse=True)
        try:
            solids.append(Manifold(Mesh64(points[used], renumbered.reshape(-1, 3).astype(np.uint64))))
        except ManifoldError:
            return Manifold(), 0.0
    whole = Manifold.batch_boolean(_with_cavities(solids, volumes), OpType.Add)
    return whole, 1 - whole.surface_area() / sum(solid.surface_area() for solid in solids)


def _with_cavities(bodies: list[Any], volumes: np.ndarray) -> list[Any]:
    """The bodies of positive volume, each less the others that it is the smallest to hold."""
    lows, highs = np.hsplit(np.array([body.bounding_box() for body in bodies]), 2)
    solids = {index: bodies[index] for index in np.flatnonzero(volumes > 0)}
    for cavity in np.flatnonzero(volumes < 0):
        holds = (lows <= lows[cavity]).all(axis=1) & (highs >= highs[cavity]).all(axis=1)
        holds &= volumes > -volumes[cavity]
        if holds.any():
            solids[np.where(holds, volumes, np.inf).argmin()] -= bodies[cavity]
    return list(solids.values())
