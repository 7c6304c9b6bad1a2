"""What a reader is given, and what it gives back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import TypeAlias

import numpy as np

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.formats.molecules.molecule import Molecule
from seint_core.limits import check_unpacked_size
from seint_core.shapes import Shape

Columns: TypeAlias = Sequence[str | int] | None
COLUMNS_FLAG = "--columns, or columns= in Python"


def extension_of(name: str) -> str:
    """That of "part.ply.gz" is "ply"."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix[1:]


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


@dataclass
class Unpacked:
    """How many bytes a file has unpacked to so far. Archives within an archive share one."""

    size: int = 0

    def add(self, name: str, size: int) -> None:
        check_unpacked_size(name, self.size + size)
        self.size += size


@dataclass(frozen=True)
class File:
    """`companion` gives the bytes of a file that came with this one, or None; nothing else is opened."""

    name: str
    data: bytes = field(repr=False)
    columns: Columns
    companion: Callable[[str], bytes | None]
    unpacked: Unpacked

    @property
    def extension(self) -> str:
        return extension_of(self.name)


@dataclass
class Geometry:
    """A shape as read, not yet tidied or checked."""

    vertices: np.ndarray
    faces: np.ndarray | None = None
    weights: np.ndarray | None = None
    _: KW_ONLY
    format: str = ""
    units: str | None = None
    notes: list[str] = field(default_factory=list)
    elements: np.ndarray | None = None

    def to_shape(self, name: str, more_notes: Sequence[str] = ()) -> Shape:
        """Without the vertices that no face uses, or the points that have no position."""
        vertices, faces, weights, notes = self.vertices, self.faces, self.weights, list(self.notes)
        kept = np.ones(len(vertices), bool)
        if faces is not None and len(faces):
            check_indices(faces, len(vertices))
            kept = np.zeros(len(vertices), bool)
            kept[faces] = True
            if not kept.all():
                faces = (kept.cumsum() - 1)[faces]
                notes.append(f"Left out {counted(int((~kept).sum()), 'unused vertex', 'unused vertices')}.")
        elif not np.isfinite(vertices).all():
            kept = np.isfinite(vertices).all(axis=1)
            if not kept.any():
                raise UnreadableError("every point has a missing or infinite coordinate. Export it again.")
            notes.append(f"Dropped {counted(int((~kept).sum()), 'point')} with a missing or infinite value.")
        if not kept.all():
            vertices, weights = vertices[kept], None if weights is None else weights[kept]
        kind = Shape if self.elements is None else partial(Molecule, elements=self.elements[kept])
        return kind(
            np.require(vertices, np.float64, ("C", "A", "W")),
            None if faces is None else np.require(faces, np.int64, ("C", "A", "W")),
            weights,
            name=name,
            units=self.units,
            notes=(*notes, *more_notes),
            format=self.format,
        )


@dataclass(frozen=True)
class Frames:
    """The shapes of a file that may hold several, each read when asked for."""

    count: int
    read: Callable[[int], Geometry]


def check_indices(indices: np.ndarray, vertex_count: int) -> None:
    for index in (int(indices.min()), int(indices.max())) if indices.size else ():
        if not 0 <= index < vertex_count:
            raise damaged(
                f"the face index {index} (counted from 0) is not among its {vertex_count:,} vertices"
            )


def runs(starts: np.ndarray, lengths: np.ndarray, step: int = 1) -> np.ndarray:
    """The ranges of `lengths` indices from each of `starts`, end to end."""
    before = lengths.cumsum() - lengths
    return (starts - before * step).repeat(lengths) + np.arange(0, lengths.sum() * step, step)


def parse_columns(text: str) -> list[str] | None:
    """Columns as people type them: "east, north", or "0-49" for a run of numbers."""
    columns: list[str] = []
    for word in filter(None, map(str.strip, text.split(","))):
        run = re.fullmatch(r"([0-9]{1,4})-([0-9]{1,4})", word)
        columns += (run and list(map(str, range(int(run[1]), int(run[2]) + 1)))) or [word]
    return columns or None
