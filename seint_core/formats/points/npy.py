"""NumPy's NPY. Only plain numbers are read; nothing is unpickled."""

import io
import math
import warnings
from tokenize import TokenError

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, malformed
from seint_core.formats.points.columns import Table, choose_columns
from seint_core.formats.records import Columns, File, Frames, Geometry
from seint_core.limits import check_columns, check_count

# A position, a normal, a colour and a little more.
_FEW_COLUMNS = 12
_SAMPLE_ROWS = 300

warnings.filterwarnings("ignore", r"Reading `\.npy` or `\.npz` file required additional header parsing")


def read(file: File) -> Frames:
    return array_frames(file.name, parse_array(file.name, file.data), file.columns, "NPY")


def parse_header(data: bytes) -> tuple[tuple[int, ...], np.dtype, bool, int]:
    stream = io.BytesIO(data)
    with malformed("NPY header", SyntaxError, TokenError, RecursionError):
        major, _ = np.lib.format.read_magic(stream)
        read_header = (
            np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        )
        shape, is_fortran, dtype = read_header(stream)
    return shape, dtype, is_fortran, stream.tell()


def check_header(name: str, shape: tuple[int, ...], dtype: np.dtype) -> None:
    if dtype.hasobject:
        raise UnreadableError(
            "it holds pickled Python objects, which could run code. Save an array of floats."
        )
    if dtype.kind not in "iuf" and not dtype.names:
        raise UnreadableError(f"it holds {dtype.name}, not coordinates. Save an (n, 3) array of floats.")
    if min(shape, default=1) <= 0:
        raise UnreadableError("it is empty: there are no points. Save it again.")
    check_count(name, max(shape, default=1), "points")


def parse_array(name: str, data: bytes) -> np.ndarray:
    shape, dtype, is_fortran, start = parse_header(data)
    check_header(name, shape, dtype)
    check_present(math.prod(shape) * dtype.itemsize, len(data) - start, "bytes of numbers")
    with malformed("NPY header"):
        return np.ndarray(shape, dtype, data, start, order="F" if is_fortran else "C")


def array_frames(name: str, array: np.ndarray, columns: Columns, format: str, key: str = "") -> Frames:
    names: list[str] = []
    if array.dtype.names:
        names = [field for field in array.dtype.names if array.dtype[field].kind in "iuf"]
        if names:
            array = np.stack([array[field] for field in names], axis=-1, dtype=np.float64)
    if array.dtype.names or not (
        array.ndim == 2 or (array.ndim == 3 and min(array.shape[1:]) <= _FEW_COLUMNS)
    ):
        raise UnreadableError(
            f"its array of shape {array.shape} is not a list of points. Save one point to a row: (n, 3)."
        )
    stack = array.reshape(-1, *array.shape[-2:])
    rows, width = stack.shape[1:]
    notes = []
    if not names and ((rows in (2, 3) and width > 3) or 1 < rows <= _FEW_COLUMNS < width):
        stack, width = stack.mT, rows
        notes.append(f"Its array has shape {array.shape}, so each column was taken as a point.")
    check_columns(name, width)
    names = names or [f"{key}[{index}]" if key else "" for index in range(width)]
    steps = np.arange(min(stack.shape[1], _SAMPLE_ROWS))
    sample = stack[0, np.union1d(steps, steps * (stack.shape[1] // len(steps)))]
    chosen, remarks = choose_columns(name, Table(names, sample.astype(np.float64), range(width)), columns)
    selection = slice(None) if chosen == list(range(width)) else chosen
    return Frames(
        len(stack), lambda index: Geometry(stack[index][:, selection], format=format, notes=notes + remarks)
    )
