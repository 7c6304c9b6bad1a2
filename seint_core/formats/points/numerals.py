"""A table's cells -> numbers, however a spreadsheet's locale spelled them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seint_core.formats.faults import UnreadableError, excerpt
from seint_core.formats.points.layout import MISSING, Layout
from seint_core.formats.text import line_at, to_numbers

# A number whose thousands are parted by the first mark, and its decimals by the second.
_GROUPED = r"^[-+−]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"
_SPACES = "[ \u00a0\u202f'’]"


def with_decimal_points(
    columns: list[pa.ChunkedArray], separator: str | None
) -> tuple[list[pa.ChunkedArray], list[str]]:
    """The columns without commas, and a note on what those were taken for."""
    cells = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    with_comma, with_point = (cells.filter(pc.match_substring(cells, mark)) for mark in ",.")
    if not len(with_comma):
        return columns, []
    commas_group = _all_match(with_comma, _GROUPED % (",", r"\."))
    has_both = pc.any(pc.match_substring(with_comma, ".")).as_py()
    if has_both and commas_group:
        return _replaced(columns, ",", ""), ["Commas in its numbers were taken as thousands marks."]
    if has_both and _all_match(with_point, _GROUPED % (r"\.", ",")):
        columns = _replaced(columns, ".", "")
    elif len(with_point) or (commas_group and separator != ";" and len(with_comma) < len(cells)):
        raise _in_doubt("comma", with_comma[0].as_py())
    return _replaced(columns, ",", "."), ["Commas in its numbers were taken as decimal marks."]


def check_points(layout: Layout, chosen: list[int]) -> None:
    """Refuses a column with 548 above 1.934, where no number shows the point to be a decimal one."""
    columns = [[row[index] for row in layout.rows] for index in chosen]
    could_be_grouped = all(
        re.fullmatch(_GROUPED % (r"\.", "$"), cell)
        for column in columns
        for cell in column
        if re.search(r"\.|\d{4}", cell)
    )
    if layout.separator in (";", "\t") and could_be_grouped:
        for column in columns:
            with_point = [cell for cell in column if "." in cell]
            if with_point and any(re.fullmatch(r"-?\d{3}", cell) for cell in column):
                raise _in_doubt("point", with_point[0])


def parse_column(cells: pa.ChunkedArray, body: bytes, lines_before: int) -> np.ndarray:
    """NaN for a missing value. `body` is searched for the line of a cell that is no number."""

    def place(row: int) -> str:
        written = re.escape(cells[row].as_py().encode()).replace(rb"\.", b"[.,]")
        found = re.search(rb"(?<![\w.+-])" + written + rb"(?![\w.])", body)
        return line_at(body, found.start(), lines_before) if found else "a row"

    try:
        return np.from_dlpack(cells.cast(pa.float64()).combine_chunks())
    except pa.ArrowInvalid:
        is_grouped = pc.match_substring_regex(cells, _GROUPED % (_SPACES, r"\."))
        plain = pc.if_else(is_grouped, pc.replace_substring_regex(cells, _SPACES, ""), cells)
        plain = pc.if_else(pc.is_in(pc.utf8_lower(plain), pa.array(MISSING)), "nan", plain)
        return to_numbers(pc.replace_substring(plain, "−", "-").combine_chunks(), place)


def _all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern)).as_py()


def _replaced(columns: list[pa.ChunkedArray], old: str, new: str) -> list[pa.ChunkedArray]:
    return [pc.replace_substring(column, old, new) for column in columns]


def _in_doubt(mark: str, cell: str) -> UnreadableError:
    return UnreadableError(
        f"the {mark} in {excerpt(cell)!r} may mark decimals or thousands. "
        "Save it with decimal points and no thousands separator."
    )
