"""A hierarchy of placed parts -> one mesh or cloud."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

import numpy as np

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.formats.records import Geometry, check_indices
from seint_core.limits import check_count, check_memory


@dataclass
class Node:
    """`children` pairs another node's key with the (k, 4, 4) placements of its k instances."""

    parts: list[Geometry] = field(default_factory=list)
    children: list[tuple[Hashable, np.ndarray]] = field(default_factory=list)


def flatten(name: str, nodes: Mapping[Hashable, Node], root: Hashable) -> Geometry:
    """Instances are counted before any is made: a few nested ones can stand for billions of faces."""
    graph = {key: [child for child, _ in node.children] for key, node in nodes.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())[::-1]
    except CycleError:
        raise damaged("one of its parts contains itself") from None
    _check_size(name, nodes, root, order)
    arriving = defaultdict(list, {root: [np.eye(4)[None]]})
    placed = []
    for key in order:
        if key in arriving:
            placements = np.concatenate(arriving.pop(key))
            placed += [(part, placements) for part in nodes[key].parts if len(part.vertices)]
            for child, local in nodes[key].children:
                arriving[child].append((placements[:, None] @ local).reshape(-1, 4, 4))
    meshes = [(part, placements) for part, placements in placed if part.faces is not None]
    if not placed:
        raise UnreadableError("it holds no triangles and no points. Export it as a mesh.")
    vertices, faces, count = [], [], 0
    for part, placements in meshes or placed:
        vertices.append(_moved(part.vertices, placements))
        if part.faces is not None:
            faces.append(_repeated(part.faces, len(part.vertices), placements, count))
        count += len(vertices[-1])
    notes = ["Loose points or lines beside the mesh were left out."] if 0 < len(meshes) < len(placed) else []
    return Geometry(_joined(vertices), _joined(faces) if faces else None, notes=notes)


def _check_size(name: str, nodes: Mapping[Hashable, Node], root: Hashable, order: list[Hashable]) -> None:
    copies = defaultdict(int, {root: 1})
    points = faces = 0
    for key in filter(copies.get, order):
        check_count(name, copies[key], "placed parts")
        for part in nodes[key].parts:
            points += copies[key] * len(part.vertices)
            faces += 0 if part.faces is None else copies[key] * len(part.faces)
        for child, local in nodes[key].children:
            copies[child] += copies[key] * len(local)
    check_count(name, faces, "faces")
    check_count(name, points, "points")
    check_count(name, sum(copies.values()), "placed parts")
    check_memory(256 * sum(copies.values()) + 72 * points + 150 * faces, "Simplify it first.")


def _moved(vertices: np.ndarray, placements: np.ndarray) -> np.ndarray:
    if len(placements) == 1 and (placements == np.eye(4)).all():
        return vertices
    return (vertices @ placements[:, :3, :3].mT + placements[:, None, :3, 3]).reshape(-1, 3)


def _repeated(faces: np.ndarray, vertex_count: int, placements: np.ndarray, first: int) -> np.ndarray:
    check_indices(faces, vertex_count)
    copies = faces + (first + vertex_count * np.arange(len(placements)))[:, None, None]
    mirrored = np.linalg.det(placements[:, :3, :3]) < 0
    copies[mirrored] = copies[mirrored, :, ::-1]
    return copies.reshape(-1, 3)


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
