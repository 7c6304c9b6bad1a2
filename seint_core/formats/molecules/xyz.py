"""XYZ, which is two formats: frames of atoms under a count and a title, or a bare table of points."""

import re

import numpy as np

from seint_core.formats.faults import check_present, damaged
from seint_core.formats.molecules.elements import HEAVIEST, symbols
from seint_core.formats.points.columns import names_axes
from seint_core.formats.points.table import read_text
from seint_core.formats.records import File, Frames, Geometry, counted
from seint_core.formats.text import Words, decode, line_at, word_blocks
from seint_core.limits import check_count

_COUNT = re.compile(rb"\s*+(\d{1,18})[ \t]*\n([^\n]*)\n")
_ATOM = re.compile(rb"[ \t]*([A-Za-z]\S*|\d{1,3})(?:[ \t]+[-+.\d]\S*){3}")


def read(file: File) -> Frames | Geometry:
    text = decode(file.data)
    if not _is_molecule(text):
        return read_text(file, text)
    text = text.replace(b"*^", b"e")  # Mathematica's exponent, common in QM9.
    breaks = np.flatnonzero(np.frombuffer(text.rstrip() + b"\n", np.uint8) == ord("\n"))
    frames, position = [], 0
    while header := _COUNT.match(text, position):
        count, first = int(header[1]), int(breaks.searchsorted(header.end()))
        check_count(file.name, count, "atoms")
        check_present(count, len(breaks) - first, "atoms")
        position = int(breaks[first + count - 1]) + 1 if count else header.end()
        frames.append((header, position, first, count))
    rest = text[position:].strip()
    if rest and (rest.split(maxsplit=1)[0].isdigit() or _ATOM.match(rest)):
        raise damaged(f"{line_at(text, position)} is beyond the atoms that it counts, or truncated")
    notes = [f"Ignored {counted(len(rest.splitlines()), 'line')} after the atoms."] if rest else []

    def read_frame(index: int) -> Geometry:
        header, end, first, count = frames[index]
        blocks = word_blocks(memoryview(text)[header.end() : end], first)
        atoms, elements = map(
            np.concatenate, zip(*(_atoms(words, header[2]) for words in blocks), strict=True)
        )
        check_present(count, len(atoms), "atoms")
        return Geometry(atoms, format="XYZ molecule", units="angstrom", notes=notes, elements=elements)

    return Frames(len(frames), read_frame)


def _is_molecule(text: bytes) -> bool:
    if not (header := _COUNT.match(text)):
        return False
    if b"Properties=" in header[2]:
        return True
    count, title = int(header[1]), header[2].decode()
    atoms = [
        _ATOM.match(line) for line in text[header.end() : header.end() + 4096].splitlines()[: min(count, 10)]
    ]
    labels = [atom[1] for atom in atoms if atom]
    if not labels or not atoms[0] or (len(title.split()) >= 4 and names_axes(title.split())):
        return False
    # A cloud under a count has no title: its second line is the first of its rows.
    if _ATOM.match(header[2]) and text.strip().count(b"\n") == count:
        return False
    numbers = [int(label) for label in labels if label.isdigit()]
    is_counter = len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1))
    are_elements = len(labels) == len(atoms) and all(0 < number <= HEAVIEST for number in numbers)
    return not numbers or (are_elements and not is_counter)


def _atoms(words: Words, title: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Their positions and elements."""
    position, label = _column(title, rb"pos:R:3", 1), _column(title, rb"(?:species:S|Z:I):1", 0)
    lines = np.arange(len(words.firsts))
    words.check_length(lines, label + 1)
    labels = words.cells(words.firsts + label).dictionary_encode()
    distinct = np.array([text.encode() for text in labels.dictionary.to_pylist()], "S8")
    elements = symbols(distinct).take(np.from_dlpack(labels.indices).astype(np.intp))
    return words.table(lines, range(position, position + 3)), elements


def _column(title: bytes, wanted: bytes, usual: int) -> int:
    """Extended XYZ lists its columns as name:type:width."""
    if not (listing := re.search(rb'Properties="?((?:\w+:[SRIL]:\d{1,3}:)*?)' + wanted, title)):
        return usual
    return sum(map(int, listing[1].split(b":")[2::3]))
