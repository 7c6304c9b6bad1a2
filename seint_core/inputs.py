"""Whatever a caller passes for a shape -> Shape."""

import os
import sys
from typing import Any, TypeAlias

import numpy as np

from seint_core.errors import ShapeError
from seint_core.formats import AmbiguousColumnsError, load
from seint_core.formats.points.columns import Table, choose_columns, names_axes
from seint_core.formats.trimesh_objects import from_trimesh
from seint_core.shapes import MetricSpace, Shape

ShapeLike: TypeAlias = Any  # a Shape, a path, an (n, p) NumPy or CuPy array, a data frame or a trimesh object


def as_space(source: ShapeLike | MetricSpace, name: str = "the shape") -> Shape | MetricSpace:
    """For the functions that need no coordinates."""
    return source if isinstance(source, MetricSpace) else as_shape(source, name)


def as_shape(source: ShapeLike, name: str = "the shape") -> Shape:
    """`name` is for messages about a source that has none of its own."""
    if isinstance(source, Shape):
        return source
    if isinstance(source, str | os.PathLike):
        return load(source)
    trimesh = sys.modules.get("trimesh")
    if trimesh is not None and isinstance(source, getattr(trimesh, "Geometry", ())):
        return from_trimesh(source, name)
    if not hasattr(source, "__len__") or isinstance(source, bytes | dict):
        raise ShapeError(
            f"{name} is a {type(source).__name__}. Give a Shape, a path, an (n, p) array or a trimesh object."
        )
    if names_axes(names := [str(column) for column in getattr(source, "columns", ())]):
        return _from_data_frame(source, names, name)
    return Shape(source, name=name)


def _from_data_frame(frame: Any, names: list[str], name: str) -> Shape:
    """Its columns named x, y and z, where an array would have a dimension for every column."""
    try:
        chosen, notes = choose_columns(name, Table(names, np.empty((0, len(names))), range(len(names))), None)
    except AmbiguousColumnsError:
        raise ShapeError(
            f"{name}: it does not say which columns are the coordinates. "
            "Give just those, as in frame[['x', 'y']].to_numpy()."
        ) from None
    return Shape(frame[[frame.columns[index] for index in chosen]], name=name, notes=tuple(notes))
