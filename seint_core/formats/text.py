"""Text -> words -> numbers, a whole file at a time."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import webencodings

from seint_core.formats.faults import UnreadableError, damaged, excerpt, truncated
from seint_core.limits import check_memory

_BLOCK = 2**20


def decode(data: bytes) -> bytes:
    """UTF-8 with plain line ends. A stray byte can only spoil a comment or a label, never a number."""
    text = webencodings.decode(data, "utf-8")[0].encode()
    if b"\0" in text:
        raise UnreadableError("it holds binary data where text should be. Export it again, as UTF-8 text.")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def without_comments(text: bytes) -> bytes:
    return re.sub(rb"#[^\n]*", b"", text) if b"#" in text else text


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


def to_integers(values: np.ndarray, place: Callable[[int], str]) -> np.ndarray:
    integers = values.astype(np.int64)
    if len(wrong := np.flatnonzero(integers != values)):
        raise damaged(f"{place(wrong[0])} has {values[wrong[0]]:g} where a whole number should be")
    return integers


class Words:
    """The blank-separated words of a text, numbered through the file. Empty lines do not count as lines.

    Attributes:
        firsts: The number of each line's first word.
        counts: How many words each line has.
    """

    def __init__(self, text: bytes, lines_before: int = 0) -> None:
        check_memory(len(text) * 10, "Export it coarser, or in a binary format.")
        self._text = text
        self._lines_before = lines_before
        self._codes = np.frombuffer(text, np.uint8)
        # In blocks, so that the masks stay in the cache.
        edges, breaks = [], []
        solid = np.zeros(_BLOCK + 1, bool)
        for start in range(0, len(text) + 1, _BLOCK):
            block = self._codes[start : start + _BLOCK]
            solid[0] = solid[-1]
            solid[1 : len(block) + 1] = block > ord(" ")
            solid[len(block) + 1 :] = False
            mask = solid[: len(block) + 2]
            edges.append(np.flatnonzero(mask[1:] != mask[:-1]).astype(np.int32) + start)
            breaks.append(np.flatnonzero(block == ord("\n")).astype(np.int32) + start)
        self._edges = np.concatenate(edges)
        self._starts = self._edges[::2]
        bounds = np.concatenate([[0], self._starts.searchsorted(np.concatenate(breaks)), [len(self)]])
        counts = np.diff(bounds)
        self.firsts, self.counts = bounds[:-1][counts > 0], counts[counts > 0]

    def __len__(self) -> int:
        return len(self._starts)

    def line(self, index: int) -> list[str]:
        start = self._starts[self.firsts[index]]
        end = self._edges[2 * (self.firsts[index] + self.counts[index]) - 1]
        return re.findall(r"[^\0- ]+", self._text[start:end].decode(errors="replace"))

    def line_number(self, word: int) -> int:
        return self._lines_before + self._text.count(b"\n", 0, self._starts[word]) + 1

    def place(self, word: int) -> str:
        return f"line {self.line_number(word):,}"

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
        return to_integers(self.numbers(words, until), lambda index: self.place(words[index]))

    def table(self, lines: np.ndarray, columns: np.ndarray | list[int] | range) -> np.ndarray:
        """(lines, columns) numbers."""
        self.check_length(lines, max(columns) + 1)
        return self.numbers(self.firsts[lines, None] + np.array(columns))

    def check_length(self, lines: np.ndarray, least: int | np.ndarray) -> None:
        if len(short := lines[self.counts[lines] < least]):
            place = self.place(self.firsts[short[0]])
            if short[0] == len(self.firsts) - 1:
                raise truncated(f"it ends in the middle of {place}")
            raise damaged(f"{place} has too few values")
