"""One route from a path, bytes or an upload to a Shape."""

import io
import os
from pathlib import Path, PurePath

from seint_core.errors import ShapeError
from seint_core.formats.trimesh_objects import from_trimesh
from seint_core.limits import check_file_size
from seint_core.shapes import Shape

EXTENSIONS = ("stl", "obj", "ply", "off", "glb")


def load(source: str | os.PathLike[str] | bytes, *, name: str | None = None) -> Shape:
    """Reads a shape from a path, or from a file's bytes and its `name`.

    Raises:
        ShapeError: Naming the file, the cause and the remedy.
    """
    if isinstance(source, bytes):
        if name is None:
            raise ShapeError("Bytes need a file name to tell their format: load(data, name='part.stl').")
        check_file_size(name, len(source))
        return _parse(source, name)
    path = Path(source)
    try:
        check_file_size(path.name, path.stat().st_size)
        return _parse(path.read_bytes(), name or path.name)
    except OSError as error:
        raise ShapeError(f"{path}: {error.strerror}. Check the path.") from error


def _parse(data: bytes, name: str) -> Shape:
    extension = PurePath(name).suffix[1:].lower()
    if extension not in EXTENSIONS:
        raise ShapeError(f"{name}: this format is not supported. Export it as {', '.join(EXTENSIONS)}.")
    if not data:
        raise ShapeError(f"{name}: the file is empty. Export or copy it again.")
    import trimesh

    try:
        # A nameless stream and an empty resolver keep the file from opening any other.
        scene = trimesh.load_scene(
            io.BytesIO(data), file_type=extension, resolver={}, skip_materials=True, process=False
        )
    except Exception as error:
        raise ShapeError(
            f"{name}: this is not a readable {extension.upper()} file. Export it again."
        ) from error
    return from_trimesh(scene, name)
