"""NumPy's NPZ: the array of points, with faces and weights if they are there."""

import re

import numpy as np

from seint_core.formats.archive import Archive
from seint_core.formats.faults import AmbiguousColumnsError, UnreadableError, damaged, listed
from seint_core.formats.meshes.polygons import polygon_mesh
from seint_core.formats.points.columns import resolve
from seint_core.formats.points.npy import array_frames, check_header, parse_array, parse_header
from seint_core.formats.records import COLUMNS_FLAG, File, Frames, Geometry

_POINTS = re.compile(
    r"(points?|pts|xyz|vertices|verts|v|pos|positions?|coords?|coordinates|cloud|point_?cloud)"
)
_FACES = re.compile(r"faces?|f|triangles|tris?")
_OTHER = re.compile(r".*(normal|colou?r|rgb|label|feature|veloc|force|edge|uv|indices).*|n|vn")


def read(file: File) -> Frames:
    archive = Archive(file.name, file.data, file.unpacked)
    members = {member[:-4]: member for member in archive.sizes if member.endswith(".npy")}
    headers = {
        key: parse_header(next(archive.blocks(member, 2**16), b""))[:2] for key, member in members.items()
    }
    shapes = {key: shape for key, (shape, _) in headers.items()}

    def fetch(key: str) -> np.ndarray:
        check_header(file.name, *headers[key])
        return parse_array(file.name, archive.read(members[key]))

    def named(pattern: re.Pattern[str] | str) -> list[str]:
        return [key for key in shapes if re.fullmatch(pattern, key.lower())]

    tables = [key for key, (shape, dtype) in headers.items() if len(shape) >= 2 or dtype.names]
    vectors = [key for key in shapes if key not in tables and len(shapes[key]) == 1]
    faces = [key for key in named(_FACES) if len(shapes[key]) == 2 and all(shapes[key])]
    columns = file.columns
    asked = [str(column).partition("[")[0] for column in ([] if columns is None else columns)]
    if asked and asked[0] in tables:
        keys, columns = asked[:1], None if len(asked) == 1 else columns
    elif set(asked).intersection(vectors) or not tables or len(set(named("[xyz]")) & set(vectors)) >= 2:
        keys = []
    else:
        plain = [key for key in tables if key not in faces + named(_OTHER)]
        keys = [key for key in named(_POINTS) if key in tables] or plain
        if len(keys) != 1:
            raise AmbiguousColumnsError(
                f"{file.name}: it does not say which array holds the points. "
                f"Choose one of {listed(tables, 20)} ({COLUMNS_FLAG}).",
                tables,
            )
    if keys:
        frames = array_frames(file.name, fetch(keys[0]), columns, "NPZ", keys[0])
    else:
        keys = _vector_keys(file, vectors, shapes)
        stacked = np.column_stack([fetch(key) for key in keys])
        frames = Frames(1, lambda _: Geometry(stacked, format="NPZ"))
    count = len(frames.read(0).vertices)
    if any(
        len(shapes[key]) == 1 and shapes[key][0] > 1 and fetch(key).sum() == count
        for key in named(".*counts")
    ):
        raise UnreadableError("it holds several shapes end to end. Save each as a file of its own.")
    weights = [key for key in named("weights?") if shapes[key] == (count,)][:1]
    used = keys + faces[:1] + weights
    others = [key for key in shapes if key not in used]
    notes = [f"Read the array {listed(used)}. Left out: {listed(others)}."] if others else []
    polygons = fetch(faces[0]) if faces else None
    masses = fetch(weights[0]).copy() if weights else None

    def read_frame(index: int) -> Geometry:
        geometry = frames.read(index)
        if polygons is not None:
            _add_faces(file.name, geometry, polygons)
        geometry.weights, geometry.notes = masses, geometry.notes + notes
        return geometry

    return Frames(frames.count, read_frame)


def _vector_keys(file: File, vectors: list[str], shapes: dict[str, tuple]) -> list[str]:
    if file.columns is not None:
        keys = [vectors[index] for index in resolve(file.name, vectors, file.columns)]
    else:
        keys = sorted((key for key in vectors if key.lower() in ("x", "y", "z")), key=str.lower)
    if len(keys) < 2 or len({shapes[key] for key in keys}) > 1:
        cause = "it has no (n, 3) array of points, nor arrays x, y and z of one length. Save one, unpickled."
        raise (
            AmbiguousColumnsError(f"{file.name}: {cause}", vectors)
            if len(vectors) > 1
            else UnreadableError(cause)
        )
    return keys


def _add_faces(name: str, geometry: Geometry, polygons: np.ndarray) -> None:
    if polygons.dtype.names or (polygons % 1).any() or geometry.vertices.shape[1] not in (2, 3):
        raise damaged("its faces are not rows of vertex indices in 2-D or 3-D")
    corners = (polygons.T if len(polygons) == 3 and polygons.shape[1] > 4 else polygons).astype(np.int64)
    # VTK and PyVista start each row with its number of corners.
    if corners.shape[1] > 3 and len(corners) > 2 and (corners[:, 0] == corners.shape[1] - 1).all():
        corners = corners[:, 1:]
        geometry.notes.append("Each of its faces starts with its number of corners.")
    if corners.min() == 1 and corners.max() == len(geometry.vertices):
        corners -= 1
        geometry.notes.append("Its faces count vertices from 1.")
    sizes = np.full(len(corners), corners.shape[1])
    mesh = polygon_mesh(name, geometry.vertices, sizes, corners.ravel(), "NPZ")
    geometry.faces, geometry.notes = mesh.faces, geometry.notes + mesh.notes
