"""A comparison's results as files."""

import json

import numpy as np

from seint_core.comparison.display import paint
from seint_core.comparison.placement import DISPLAY_FACES
from seint_core.comparison.result import Comparison
from seint_core.errors import OptionError, check_choice
from seint_core.shapes import Shape
from seint_core.shapes.frames import padded


def json_text(comparison: Comparison) -> str:
    return json.dumps(comparison.to_dict(), indent=2)


def transform_text(comparison: Comparison) -> str:
    """Four rows of four numbers, with every digit."""
    return "".join(" ".join(map(repr, row)) + "\n" for row in (comparison.placed().transform + 0.0).tolist())


def aligned_file(comparison: Comparison, format: str = "ply") -> bytes:
    """B in A's coordinates, as a binary "ply" in double precision, or a mesh as a binary "stl"."""
    check_choice("format", format, ("ply", "stl"))
    shape = comparison.placed().aligned
    if format == "ply":
        return _ply(shape)
    if shape.faces is None:
        raise OptionError("An STL file cannot hold a cloud of points. Use format='ply'.")
    import trimesh

    return trimesh.exchange.stl.export_stl(
        trimesh.Trimesh(padded(shape.vertices), shape.faces, process=False)
    )


def deviation_ply(comparison: Comparison, shape: str = "b") -> bytes:
    """Shape "a" or the aligned "b" in full, with a `deviation` at each vertex. Large triangles are split."""
    check_choice("shape", shape, ("a", "b"))
    placement = comparison.placed()
    gauge = placement.gauges["ab".index(shape)]
    count = len(gauge.own.vertices if gauge.own.faces is None else gauge.own.faces)
    return _ply(*paint(gauge, getattr(placement.deviation, shape), count + DISPLAY_FACES))


def _ply(shape: Shape, deviation: np.ndarray | None = None) -> bytes:
    """trimesh writes PLY in single precision, which would move a shape that lies far from the origin."""
    columns = dict(zip("xyz", padded(shape.vertices).T, strict=True))
    if deviation is not None:
        columns["deviation"] = deviation
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(shape.vertices)}"]
    header += [f"property double {name}" for name in columns]
    body = np.column_stack(list(columns.values())).astype("<f8").tobytes()
    if shape.faces is not None:
        header += [f"element face {len(shape.faces)}", "property list uchar int vertex_indices"]
        rows = np.empty(len(shape.faces), dtype=[("count", "u1"), ("corners", "<i4", 3)])
        rows["count"], rows["corners"] = 3, shape.faces
        body += rows.tobytes()
    return "\n".join([*header, "end_header\n"]).encode() + body
