"""A comparison's results as files."""

import json

import numpy as np

from seint_core.comparison.display import DISPLAY_FACES, paint
from seint_core.comparison.result import Comparison
from seint_core.errors import OptionError, check_choice
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded
from seint_core.shapes.units import quantity
from seint_core.surfaces.arrays import lengths
from seint_core.surfaces.cloud import Cloud


def json_text(comparison: Comparison) -> str:
    return json.dumps(comparison.to_dict(), indent=2)


def transform_text(comparison: Comparison) -> str:
    """Four rows of four numbers, with every digit."""
    return "".join(" ".join(map(repr, row)) + "\n" for row in (comparison.placed().transform + 0.0).tolist())


def aligned_file(comparison: Comparison, format: str = "ply") -> bytes:
    """B in A's coordinates, as a binary "ply" in double precision, or a mesh as a binary "stl".

    Raises:
        OptionError: If an STL cannot hold it.
    """
    check_choice("format", format, ("ply", "stl"))
    shape = comparison.placed().aligned
    if format == "ply":
        return _ply(shape)
    if reason := why_not_stl(comparison):
        raise OptionError(f"{reason} Write a PLY file instead.")
    import trimesh

    return trimesh.exchange.stl.export_stl(
        trimesh.Trimesh(padded(shape.vertices), shape.faces, process=False)
    )


def why_not_stl(comparison: Comparison) -> str:
    """Why the aligned B cannot be written as an STL; empty if it can."""
    shape = comparison.placed().aligned
    if shape.faces is None:
        return "An STL file cannot hold a cloud of points."
    with np.errstate(over="ignore"):
        moved = float(lengths(shape.vertices.astype(np.float32) - shape.vertices).max())
    if moved <= comparison.measured().tolerance:
        return ""
    return (
        f"An STL file has single precision, which would move the aligned B by up to "
        f"{quantity(moved, comparison.unit, 2)}: more than the tolerance of {comparison.tolerance_text}."
    )


def deviation_ply(comparison: Comparison, shape: str = "b") -> bytes:
    """Shape "a" or the aligned "b" in full, with a `deviation` at each vertex, and whether it was `seen`.

    The deviation is NaN where it was not. A cloud keeps every point of its file, in order, each marked
    as a `stray` or not. A mesh's large triangles are split.
    """
    check_choice("shape", shape, ("a", "b"))
    placement, index = comparison.placed(), "ab".index(shape)
    measurement, own = placement.measurement, placement.surfaces[index]
    if not isinstance(own, Cloud):
        mesh, values = paint(
            measurement, comparison.measured(), index, len(np.asarray(own.faces)) + DISPLAY_FACES
        )
        return _ply(mesh, deviation=values, seen=~np.isnan(values))
    side, is_stray = measurement.sides[index], comparison.measured().sides[index].is_stray
    # A point without weight has the row -1, and takes what is appended.
    seen, is_stray = (np.append(flags, False)[own.rows] for flags in (measurement.judged(side), is_stray))
    values = np.where(seen | is_stray, side.values[own.rows], np.nan)
    return _ply((comparison.a, placement.aligned)[index], deviation=values, seen=seen, stray=is_stray)


def _ply(shape: Shape, **properties: np.ndarray) -> bytes:
    """trimesh writes PLY in single precision, which would move a shape that lies far from the origin."""
    columns = dict(zip("xyz", padded(shape.vertices).T, strict=True)) | properties
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(shape.vertices)}"]
    header += [
        f"property {'uchar' if column.dtype == bool else 'double'} {name}" for name, column in columns.items()
    ]
    types = [(name, "u1" if column.dtype == bool else "<f8") for name, column in columns.items()]
    body = np.rec.fromarrays(list(columns.values()), dtype=types).tobytes()
    if shape.faces is not None:
        header += [f"element face {len(shape.faces)}", "property list uchar int vertex_indices"]
        rows = np.empty(len(shape.faces), dtype=[("count", "u1"), ("corners", "<i4", 3)])
        rows["count"], rows["corners"] = 3, shape.faces
        body += rows.tobytes()
    return "\n".join([*header, "end_header\n"]).encode() + body
