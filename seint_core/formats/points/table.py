"""Points in text: CSV, TSV, TXT, PTS and XYZ."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from seint_core.formats.faults import UnreadableError, check_present, damaged, malformed, truncated
from seint_core.formats.points.columns import Table, choose_columns, unit_of
from seint_core.formats.points.layout import COMMENT, COUNT, Layout, find_layout
from seint_core.formats.points.numerals import check_points, parse_column, with_decimal_points
from seint_core.formats.records import File, Geometry, counted
from seint_core.formats.text import decode, line_at, word_blocks
from seint_core.limits import MAX_ELEMENTS, check_count
from seint_core.shapes.units import conversion

_SUMMARY = re.compile(
    rb'[\s,;"]*(?:(?:grand |sub)?totals?|sum|mean|average|avg|median|std|stdev|min|max|count)[\s,;|":]', re.I
)
# The chosen columns as strings, and how many rows the count lines among them promise.
_Cells = tuple[list[pa.ChunkedArray], int]


def read(file: File) -> Geometry:
    return read_text(file, decode(file.data))


def read_text(file: File, text: bytes) -> Geometry:
    text, summaries = _without_summaries(text)
    layout = find_layout(file.name, text)
    table = Table(layout.names, layout.sample, layout.numeric, file.extension in ("xyz", "pts"))
    chosen, notes = choose_columns(file.name, table, file.columns)
    columns, remarks = _read_columns(file, text, layout, chosen)
    notes += remarks
    if not layout.promised and _ends_in_sums(columns):
        columns, summaries = [column[:-1] for column in columns], summaries + 1
    cloud = Geometry(np.column_stack(columns), format=file.extension.upper(), notes=notes)
    _apply_units(cloud, [layout.names[index] for index in chosen])
    if summaries:
        notes.append(f"Left out {counted(summaries, 'row')} of totals or averages below the table.")
    if layout.skipped:
        notes.append(f"Skipped {counted(layout.skipped, 'line')} above the table.")
    return cloud


def _read_columns(
    file: File, text: bytes, layout: Layout, chosen: list[int]
) -> tuple[list[np.ndarray], list[str]]:
    check_points(layout, chosen)
    if (lines := text.count(b"\n", layout.start)) > MAX_ELEMENTS:
        check_count(file.name, lines - text.count(b"\n\n", layout.start), "points")
    body = text[layout.start :].rstrip(b"\x1a")
    if any(mark in body for mark in (b"#", b"/", b"%", b"`")):
        body = re.sub(rb"\n" + COMMENT.encode() + rb"[^\n]*", b"\n", body)
    split = _split_at_blanks if layout.separator is None else _split_at_separator
    lines_before = text.count(b"\n", 0, layout.start)
    cells, promised = split(body, layout, chosen, lines_before)
    if promised and file.extension != "pts":
        raise UnreadableError(
            "it has several counted blocks of points. Split it, or name it .pts to join them."
        )
    check_present(layout.promised + promised, len(cells[0]), "points")
    notes: list[str] = []
    if b"," in body and (layout.separator != "," or b'"' in body):
        cells, notes = with_decimal_points(cells, layout.separator)
    return [parse_column(column, body, lines_before) for column in cells], notes


def _apply_units(cloud: Geometry, names: list[str]) -> None:
    units = list(map(unit_of, names))
    if any(units) and not all(units) and all(re.search(r"[(\[]", name) for name in names):
        raise UnreadableError("its columns have different units, not all of them known. Convert them to one.")
    if all(units):
        cloud.units = units[0]
        if len(set(units)) > 1:
            cloud.vertices *= [conversion(unit, cloud.units) for unit in units]
            cloud.notes.append("Its columns have different units; all were converted to the first one's.")


def _ends_in_sums(columns: list[np.ndarray]) -> bool:
    """Whether the last row adds up the others, and lies too far beyond them to be a point that happens to."""
    if len(columns[0]) < 6:
        return False
    last = np.array([column[-1] for column in columns])
    sums = np.array([np.nansum(column[:-1]) for column in columns])
    # A spreadsheet adds its numbers before it rounds them.
    if np.count_nonzero(last) < 2 or not np.linalg.norm(last - sums) < 1e-3 * np.linalg.norm(last):
        return False
    return bool(np.abs(last).max() > 2 * max(np.abs(np.nan_to_num(column[:-1])).max() for column in columns))


def _without_summaries(text: bytes) -> tuple[bytes, int]:
    """The text up to a spreadsheet's closing rows, which would pass for labelled points, and their count."""
    start = max(len(text) - 4096, 0)
    lines = text[start:].rstrip(b"\n\t ,;").split(b"\n")
    count = 0
    while len(lines) > 1 and (_SUMMARY.match(lines[-1]) or not lines[-1].strip(b"\t ,;")):
        count += bool(_SUMMARY.match(lines.pop()))
    return (text[:start] + b"\n".join(lines) + b"\n" if count else text), count


def _ragged(place: str, found: int, width: int, is_last: bool) -> UnreadableError:
    if is_last and found < width:
        return truncated(f"it ends in {place}, which has {found} of a row's {width} values")
    return damaged(f"{place} has {counted(found, 'value')} where the other rows have {width}")


def _split_at_blanks(body: bytes, layout: Layout, chosen: list[int], lines_before: int) -> _Cells:
    width = len(layout.names)
    blocks, promised = [], 0
    for words in word_blocks(body, lines_before):
        for line in np.flatnonzero(words.counts != width):
            cells = words.line(int(line))
            # A PTS file gives the count of each further scan on a line of its own.
            if not (layout.promised and len(cells) == 1 and re.fullmatch(COUNT, cells[0])):
                is_last = words.ends_mid_line and line == len(words.firsts) - 1
                raise _ragged(words.place(words.firsts[line]), len(cells), width, is_last)
            promised += int(cells[0])
        blocks.append([words.cells(words.firsts[words.counts == width] + index) for index in chosen])
    return [pa.chunked_array(column) for column in zip(*blocks, strict=True)], promised


def _split_at_separator(body: bytes, layout: Layout, chosen: list[int], lines_before: int) -> _Cells:
    separator, width = str(layout.separator), len(layout.names)
    promises, ragged, skipped = [], [], []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        content = row.text.strip(f" \t{separator}")
        if layout.promised and re.fullmatch(COUNT, content):
            promises.append(int(content))
        elif content:
            ragged.append(row)
        skipped.append(row.number)
        return "error" if ragged else "skip"

    if b' "' in body:
        body = body.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    names = [str(index) for index in range(width)]
    with malformed("table"):
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(body),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
                pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=judge),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), include_columns=[names[i] for i in chosen]
                ),
            )
        except pa.ArrowInvalid:
            if not ragged:
                raise
            line = b"\n" + ragged[0].text.encode() + b"\n"
            position = (b"\n" + body + b"\n").find(line)
            is_last = not body[position + len(line) - 2 :].strip()
            raise _ragged(
                line_at(body, position, lines_before), ragged[0].actual_columns, width, is_last
            ) from None
    if b'"' in body and table.num_rows + len(skipped) < sum(map(bool, body.split(b"\n"))):
        raise damaged("a quotation mark is left open at the end of a line")
    columns = [pc.utf8_trim_whitespace(column) for column in table.columns]
    lengths = np.array([np.from_dlpack(pc.binary_length(column).combine_chunks()) for column in columns])
    if not lengths.all():
        if not body.endswith(b"\n") and lengths[:, -1].any() and not lengths[:, -1].all():
            raise truncated("its last row is incomplete")
        columns = [column.filter(lengths.any(axis=0)) for column in columns]
    return columns, sum(promises)
