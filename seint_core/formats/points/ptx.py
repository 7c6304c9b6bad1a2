"""Leica's PTX: scans in text, each a grid of points under the matrix that registers it."""

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged
from seint_core.formats.records import File, Geometry, counted
from seint_core.formats.text import Words, word_blocks
from seint_core.limits import check_count

# The values on each line: columns, rows, the scanner's position and axes, and a matrix for row vectors.
_HEADER = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4]
_ROTATION, _TRANSLATION = slice(6, 9), 9


def read(file: File) -> Geometry:
    rows, widths = _lines(file)
    scans: list[np.ndarray] = []
    start = missing = 0
    while start < len(rows):
        first = start + len(_HEADER)
        if scans:
            check_present(len(_HEADER), len(rows) - start, "more lines of header")
        count = _grid_size(rows[start:], widths[start:], len(scans))
        check_present(count, len(rows) - first, "points")
        if (widths[first : first + count] < 3).any():
            raise damaged(f"its scan {len(scans) + 1:,} has fewer points than its columns and rows make")
        header, grid = rows[start:first], rows[first : first + count]
        # A ray that met nothing is written as the scanner's own position.
        points = grid[grid.any(axis=1)]
        scans.append(points @ header[_ROTATION] + header[_TRANSLATION])
        start, missing = first + count, missing + count - len(points)
    cloud = Geometry(np.concatenate(scans), format="PTX")
    if len(scans) > 1:
        cloud.notes.append(f"Joined {len(scans):,} scans.")
    if missing:
        cloud.notes.append(f"Left out {counted(missing, 'ray')} without a return.")
    return cloud


def _lines(file: File) -> tuple[np.ndarray, np.ndarray]:
    """(lines, 3) the first numbers of each line, and how many it has."""
    blocks, done = [], 0
    for words in word_blocks(file.data):
        _check_last_line(words)
        places = words.firsts[:, None] + np.minimum(np.arange(3), words.counts[:, None] - 1)
        blocks.append((numbers := words.numbers(places), words.counts))
        if not done:
            check_count(file.name, _grid_size(numbers, words.counts, 0), "points")
        done += len(words.counts)
        check_count(file.name, done - len(_HEADER), "points")
    rows, widths = zip(*blocks, strict=True)
    return np.concatenate(rows), np.concatenate(widths)


def _check_last_line(words: Words) -> None:
    if words.ends_mid_line and len(words.counts) > len(_HEADER):
        words.check_length(np.array([len(words.counts) - 1]), min(words.counts[-2], 4))


def _grid_size(rows: np.ndarray, widths: np.ndarray, scans_before: int) -> int:
    sides = rows[:2, 0]
    if widths[: len(_HEADER)].tolist() == _HEADER and ((sides >= 0) & (sides % 1 == 0)).all():
        return int(sides[0]) * int(sides[1])
    if scans_before:
        raise damaged(f"its scan {scans_before:,} has more points than its columns and rows make")
    raise UnreadableError(
        "it does not start with a PTX header: columns, rows, four lines on the scanner and a 4 × 4 matrix. "
        "Export it again."
    )
