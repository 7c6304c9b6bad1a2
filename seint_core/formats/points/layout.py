"""How a text table is laid out, judged from its first lines: separator, header, and where the rows begin."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.formats.points.columns import names_axes, unit_of
from seint_core.limits import check_columns

# "#N/A" and "#3" are cells, not comments.
COMMENT = r"[ \t]*(?://|%|```|#(?!\d|N/A|[A-Z/0]+[!?]))"
COUNT = r"[0-9]{1,18}"
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")

_NUMBER = re.compile(
    r"[-+]?(?:(?:\d{1,99}(?:[.,]\d{0,99})?|[.,]\d{1,99})(?:e[-+]?\d+)?(?<!,)|nan|inf)", re.I | re.A
)
# A column of these is meant as numbers, so it is refused rather than passed over as labels.
_NEARLY_NUMBER = re.compile(
    r"[(\[]?[-+−–]?[.,]?\d[\d.,'’\s]{0,99}(?:[de][-+]?\d+)?(?:[µcmn]?m|in|ft)?[)\],;]*", re.I
)
_MEANT_AS_NUMBER = re.compile(f"{_NUMBER.pattern}|{_NEARLY_NUMBER.pattern}", re.I)
_SAMPLE_LINES = 100
_SAMPLE_BYTES = 2**21


@dataclass(frozen=True)
class Layout:
    """What is known of a table before all its rows are read.

    Attributes:
        separator: None for runs of blanks.
        start: The byte at which the rows begin.
        rows: The first of them, and others from all through the file, as cells.
        names: One for each column; "" where it has none.
        numeric: The columns that hold numbers.
        promised: The count of rows that a line above them gives, or 0.
        skipped: How many other lines, comments aside, stand above the rows.
    """

    separator: str | None
    start: int
    rows: list[list[str]]
    names: list[str]
    numeric: list[int]
    promised: int
    skipped: int

    @property
    def sample(self) -> np.ndarray:
        return np.array(
            [[float(c.replace(",", ".")) if _is_number(c) else np.nan for c in row] for row in self.rows]
        )


def find_layout(name: str, text: bytes) -> Layout:
    lines, starts = _first_lines(text)
    content = [index for index, line in enumerate(lines) if not re.match(COMMENT, line)]
    separator = _find_separator([lines[index] for index in content])
    cells = {index: row for index in content if any(row := _split(lines[index], separator))}
    check_columns(name, max(map(len, cells.values()), default=0))
    plausible = [row for row in cells.values() if _count_numbers(row) >= 2]
    widths = Counter(map(len, plausible))
    if not widths:
        raise UnreadableError("it has no rows of two or more numbers. Save one point to a row: x, y, z.")
    width = widths.most_common(1)[0][0]
    full = {index: row for index, row in cells.items() if len(row) == width}
    later = [row for line in _later_lines(text, starts[-1]) if len(row := _split(line, separator)) == width]
    numeric = _numeric_columns([row for row in plausible if len(row) == width] + list(filter(any, later)))
    first = _first_row(full, numeric)
    promised, titles = 0, []
    for index in (index for index in cells if index < first):
        filled = list(filter(None, cells[index]))
        if len(filled) == 1 and re.fullmatch(COUNT, filled[0]):
            promised = int(filled[0])
        elif _count_numbers(filled) == len(filled) and index not in full:
            raise damaged(f"a line above its rows has {len(filled)} numbers where they have {width}")
        else:
            titles.append(index)
    above = [
        (lines[index], index in cells) for index in range(first) if index in titles or index not in content
    ]
    names = _find_names(above, separator, width)
    rows = [row for index, row in full.items() if index >= first] + later
    return Layout(separator, starts[first], rows, names, numeric, promised, max(len(titles) - any(names), 0))


def _first_lines(text: bytes) -> tuple[list[str], list[int]]:
    lines, starts, start, budget = [], [], 0, _SAMPLE_LINES
    for raw in io.BytesIO(text[:_SAMPLE_BYTES]):
        if (line := raw.decode(errors="replace").strip(" \n\x1a")).strip():
            lines.append(line)
            starts.append(start)
            budget -= not re.match(COMMENT, line)
        start += len(raw)
        if not budget or len(lines) > 10 * _SAMPLE_LINES:
            break
    return lines, starts


def _later_lines(text: bytes, after: int) -> list[str]:
    """Lines spread evenly over the rest: the first rows of a grid or a scan are not like the others."""
    marks = range(after, len(text), max(1, (len(text) - after) // _SAMPLE_LINES))
    starts = dict.fromkeys(text.find(b"\n", mark, mark + marks.step) + 1 for mark in marks)
    lines = (
        text[start : start + 4096].partition(b"\n")[0].decode(errors="replace") for start in starts if start
    )
    return [line for line in lines if not re.match(COMMENT, line)]


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return re.findall(r"[^\0- ]+", line)
    if '"' not in line or len(line) > csv.field_size_limit():
        return [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _count_numbers(row: list[str]) -> int:
    return len(list(filter(_MEANT_AS_NUMBER.fullmatch, row)))


def _find_separator(lines: list[str]) -> str | None:
    """The first mark that parts most rows into numbers. Commas come last, as they may be decimal marks."""
    lines = [line for line in lines if re.search(r"\d", line)][-40:]
    for separator in (mark for mark in ";|\t," if any(mark in line for line in lines)):
        rows = [row for line in lines if _count_numbers(row := _split(line, separator)) >= 2]
        if not rows or len(rows) * 2 < sum(
            _count_numbers(re.split(r"[\s;|,\"]+", line)) >= 2 for line in lines
        ):
            continue
        # "1,5 2,5" parted at its commas leaves the cell "5 2".
        mixed = sum(any(" " in cell.expandtabs() and _is_number_run(cell) for cell in row) for row in rows)
        padded = (
            len({len(row) for row in rows}) > 1
            and len({len(_split(line, None)) for line in lines[-len(rows) :]}) == 1
        )
        if separator in ";|" or not (mixed * 2 >= len(rows) or (separator == "\t" and padded)):
            return separator
    return None


def _is_number_run(cell: str) -> bool:
    return sum(map(_is_number, cell.split()[:2])) == 2


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    columns = [
        ["nan" if c.lower() in MISSING else c for c in column if c] for column in zip(*rows, strict=True)
    ]
    return [
        index for index, column in enumerate(columns) if column and _count_numbers(column) * 2 >= len(column)
    ]


def _first_row(full: dict[int, list[str]], numeric: list[int]) -> int:
    """The line after the last header or title. A row with one bad cell is a row, to be refused later."""
    indices = list(full)
    counts = [_count_numbers([full[index][column] for column in numeric]) for index in indices]
    first = counts.index(max(counts))
    while (
        first and counts[first - 1] * 2 >= max(len(numeric), 1) and not names_axes(full[indices[first - 1]])
    ):
        first -= 1
    if first + 1 < len(indices) and _numbers_the_columns(full[indices[first]], full[indices[first + 1]]):
        first += 1
    return indices[first]


def _numbers_the_columns(row: list[str], following: list[str]) -> bool:
    """pandas heads unnamed columns 0, 1, 2, and writes every float with a point."""
    names = row if row[0] else row[1:]
    is_count = names == [str(index) for index in range(len(names))]
    return is_count and (not row[0] or all(re.search("[.,]", cell) for cell in following))


def _find_names(above: list[tuple[str, bool]], separator: str | None, width: int) -> list[str]:
    """`above` pairs each line above the rows with whether it is more than a comment."""
    candidates, units = [], [""] * width
    for line, is_content in reversed(above):
        line = line if is_content else line.lstrip(" \t#/%`")
        cells = _split(line, separator)
        if separator is None or len(cells) == 1:
            cells = re.findall(r'[(\[][^)\]]{0,20}[)\]]|[^\s,;"]+(?: *[(\[][^)\]]{0,20}[)\]])?', line)
        if len(cells) == width - 1 and '"' in line:
            cells.insert(0, "")  # R leaves out the name of the row names.
        if len(cells) > width and not any(cells[width:]):
            cells = cells[:width]
        if len(cells) == width - 1 and separator and names_axes(cells):
            cells.append("")  # Each row ends in a separator.
        if len(cells) != width:
            if is_content and separator and names_axes(cells):
                raise damaged(f"its header has {len(cells)} names but its rows have {width} values")
        elif names_axes(cells):
            return [f"{cell} ({unit})" if unit else cell for cell, unit in zip(cells, units, strict=True)]
        elif sum(unit_of(cell) is not None and len(cell) < 13 for cell in cells) >= 2:
            units = [cell.strip("()[]") if unit_of(cell) else "" for cell in cells]
        elif is_content and sum(map(bool, cells)) >= 2:
            candidates.append(cells)
    return candidates[0] if candidates else [""] * width
