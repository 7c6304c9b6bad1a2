"""Text -> words -> numbers, a block of lines at a time, so that only the numbers pile up."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import webencodings

from seint_core.formats.faults import UnreadableError, damaged, excerpt, truncated
from seint_core.limits import check_memory

_BLOCK = 2**20
# A line that ends in a backslash stays with the next, which may continue it.
_WHOLE_LINES = re.compile(rb".*[^\\ \t][ \t]*+\n(?=.)", re.DOTALL)
_REMEDY = "Export it coarser, or in a binary format."


def decode(data: bytes) -> bytes:
    """UTF-8 with plain line ends. A stray byte can only spoil a comment or a label, never a number."""
    text = io.BytesIO()
    text.writelines(_decoded_pieces(data))
    return text.getvalue()


def line_blocks(data: bytes | memoryview, lines_before: int = 0) -> Iterator[tuple[bytes, int]]:
    """The decoded text in one or more blocks of whole lines, each with the number of lines before it."""
    held: list[bytes] = []
    for piece in _decoded_pieces(data):
        if held and (lines := _WHOLE_LINES.match(piece)):
            block = b"".join([*held, lines[0]])
            yield block, lines_before
            lines_before += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            held, piece = [], piece[lines.end() :]
        held.append(piece)
    yield b"".join(held), lines_before


def _decoded_pieces(data: bytes | memoryview) -> Iterator[bytes]:
    # For the numbers that a text stands for, and the copies on their way to a shape.
    check_memory(5 * len(data), _REMEDY)
    raw = (bytes(data[start : start + _BLOCK]) for start in range(0, len(data), _BLOCK))
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    for text in chain(webencodings.iter_decode(raw, "utf-8")[0], [""]):
        if "\0" in text:
            raise UnreadableError(
                "it holds binary data where text should be. Export it again, as UTF-8 text."
            )
        yield line_ends.decode(text, final=not text).encode()


def without_comments(text: bytes) -> bytes:
    return re.sub(rb"#[^\n]*", b"", text) if b"#" in text else text


def line_at(text: bytes, position: int, lines_before: int = 0) -> str:
    number = lines_before + text.count(b"\n", 0, position) + 1
    return f"line {number:,}"


def to_numbers(cells: pa.Array, place: Callable[[int], str]) -> np.ndarray:
    """Strings -> float64. `place` words where a cell is, such as "line 7", if it is no number."""
    try:
        return np.from_dlpack(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        pass
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            cells[low:middle].cast(pa.float64())
            low = middle
        except pa.ArrowInvalid:
            high = middle
    raise damaged(f"{place(low)} has {excerpt(cells[low].as_py())!r} where a number should be")


class Words:
    """The blank-separated words of a text, numbered through the file. Empty lines do not count as lines.

    Attributes:
        firsts: The number of each line's first word.
        counts: How many words each line has.
        ends_mid_line: Whether the last line has no line end, as in a file that was cut.
    """

    def __init__(self, text: bytes, lines_before: int = 0) -> None:
        check_memory(len(text) * 50, _REMEDY)
        self.ends_mid_line = not text.endswith(b"\n")
        self._text = text
        self._lines_before = lines_before
        self._codes = np.frombuffer(text, np.uint8)
        solid = np.zeros(len(text) + 2, bool)
        np.greater(self._codes, ord(" "), out=solid[1:-1])
        self._edges = np.flatnonzero(solid[1:] != solid[:-1]).astype(np.int32)
        self._starts = self._edges[::2]
        breaks = np.flatnonzero(self._codes == ord("\n")).astype(np.int32)
        bounds = np.concatenate([[0], self._starts.searchsorted(breaks), [len(self)]])
        counts = np.diff(bounds)
        self.firsts, self.counts = bounds[:-1][counts > 0], counts[counts > 0]

    def __len__(self) -> int:
        return len(self._starts)

    def line(self, index: int) -> list[str]:
        start = self._starts[self.firsts[index]]
        end = self._edges[2 * (self.firsts[index] + self.counts[index]) - 1]
        return re.findall(r"[^\0- ]+", self._text[start:end].decode(errors="replace"))

    def place(self, word: int) -> str:
        return line_at(self._text, self._starts[word], self._lines_before)

    def initials(self, words: np.ndarray) -> np.ndarray:
        return self._codes[self._starts[words]]

    def lines_of(self, keyword: str) -> np.ndarray:
        """The lines whose first word is `keyword`, in any letter case."""
        lines = np.flatnonzero(self.initials(self.firsts) | 32 == ord(keyword[0]))
        starts, ends = self._edges.reshape(-1, 2).take(self.firsts[lines], axis=0).T
        matching = ends - starts == len(keyword)
        for offset, letter in enumerate(keyword[1:], 1):
            matching &= self._codes.take(starts + offset, mode="clip") | 32 == ord(letter)
        return lines[matching]

    def cells(self, words: np.ndarray, until: bytes = b"") -> pa.Array:
        """The words as strings, each cut at the first `until` within it."""
        # Words and gaps alternate in one array that borrows the text. Unlike pa.array, this loads no pandas.
        chosen = pa.Array.from_buffers(
            pa.int64(), len(words), [None, pa.py_buffer(2 * words.astype(np.int64))]
        )
        edges = self._edges if len(self) else np.zeros(1, np.int32)

        def cut_at(edges: np.ndarray) -> pa.Array:
            whole = pa.StringArray.from_buffers(len(edges) - 1, pa.py_buffer(edges), pa.py_buffer(self._text))
            return whole.take(chosen)

        if not (until and until in self._text):
            return cut_at(edges)
        lengths = np.from_dlpack(pc.find_substring(cut_at(edges), until))
        edges = edges.copy()
        edges[2 * words[lengths > 0] + 1] = (self._starts[words] + lengths)[lengths > 0]
        return cut_at(edges)

    def numbers(self, words: np.ndarray, until: bytes = b"") -> np.ndarray:
        flat = words.ravel()
        cells = self.cells(flat, until)
        if b"," in self._text:
            # Between blanks, a comma can only be the decimal mark of the writer's locale.
            cells = pc.replace_substring(cells, ",", ".")
        return to_numbers(cells, lambda index: self.place(flat[index])).reshape(words.shape)

    def integers(self, words: np.ndarray, until: bytes = b"") -> np.ndarray:
        values = self.numbers(words, until)
        integers = values.astype(np.int64)
        if len(wrong := np.flatnonzero(integers != values)):
            raise damaged(
                f"{self.place(words[wrong[0]])} has {values[wrong[0]]:g} where a whole number should be"
            )
        return integers

    def table(self, lines: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """(lines, columns) numbers."""
        self.check_length(lines, max(columns) + 1)
        return self.numbers(self.firsts[lines, None] + np.array(columns))

    def check_length(self, lines: np.ndarray, least: int | np.ndarray) -> None:
        if len(short := lines[self.counts[lines] < least]):
            place = self.place(self.firsts[short[0]])
            if short[0] == len(self.firsts) - 1 and self.ends_mid_line:
                raise truncated(f"it ends in the middle of {place}")
            raise damaged(f"{place} has too few values")


def word_blocks(data: bytes | memoryview, lines_before: int = 0) -> Iterator[Words]:
    return (Words(*block) for block in line_blocks(data, lines_before))


def read_rows(data: bytes | memoryview, lines_before: int, columns: Sequence[int], width: int) -> np.ndarray:
    """The chosen columns of every line, each of which must have `width` words or more."""
    rows = []
    for words in word_blocks(data, lines_before):
        lines = np.arange(len(words.firsts))
        words.check_length(lines, width)
        rows.append(words.table(lines, columns))
    return np.concatenate(rows)
