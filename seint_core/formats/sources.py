"""A path, bytes, an upload, a ZIP or several files -> the named files to read."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

from seint_core.errors import ShapeError
from seint_core.formats.faults import UnreadableError, listed, naming
from seint_core.formats.records import Columns, File, Unpacked, counted, extension_of
from seint_core.formats.registry import COMPANIONS, READERS, check_extension
from seint_core.formats.signatures import checked_content
from seint_core.limits import MAX_FILE_BYTES, check_file_size

Bytes: TypeAlias = bytes | bytearray | memoryview
Source: TypeAlias = str | os.PathLike[str] | Bytes | IO[bytes] | Mapping[str, bytes]

_SYSTEM_FILE = re.compile(r"(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$)")
_PAPERWORK = re.compile(r"(^|/)(read[ _-]?me|licen[cs]e|copying|attribution|credits)[^/]*\.txt(\.gz)?$", re.I)


@dataclass
class Bundle:
    """Files that arrived together, each fetched when needed. Only a path brings a `folder` with it."""

    name: str
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    folder: Path | None = None
    unpacked: dict[str, Unpacked] = field(default_factory=dict)

    def add(self, name: str, data: Bytes, prefix: str = "") -> None:
        """A ZIP adds its members, under `prefix`."""
        if not isinstance(data, Bytes):
            raise ShapeError(f"{name}: it was given as {type(data).__name__}. Give the file's bytes.")
        check_file_size(name, len(data))
        if extension_of(name) != "zip":
            self.files[name] = partial(bytes, data)
            return
        from seint_core.formats.archive import Archive

        def unpack(member: str) -> bytes:
            check_file_size(prefix + member, archive.sizes[member])
            with naming(name):
                return archive.read(member)

        with naming(name):
            shared = Unpacked()
            archive = Archive(name, checked_content(name, bytes(data), shared), shared)
        self.unpacked |= {prefix + member: shared for member in archive.sizes}
        self.files |= {prefix + member: partial(unpack, member) for member in archive.sizes}

    def shape_files(self) -> tuple[list[str], list[str]]:
        """The names of the files that hold shapes, and a note on any that were passed over."""
        if list(self.files) == [self.name]:
            with naming(self.name):
                check_extension(self.name)
            return [self.name], []
        return choose_shape_files(self.name, self.files)

    def open(self, name: str, columns: Columns) -> File:
        unpacked = self.unpacked.get(name, Unpacked())
        return File(name, self.files[name](), columns, partial(self._companion, name), unpacked)

    def _companion(self, beside: str, reference: str) -> bytes | None:
        reference = reference.replace("\\", "/")
        if self.folder is not None:
            return _read_within(self.folder, reference)
        wanted = posixpath.normpath(posixpath.join(posixpath.dirname(beside), reference))
        if wanted in self.files:
            return self.files[wanted]()
        # A browser's file picker drops the folders, and Windows ignores case.
        bare = posixpath.basename(wanted).lower()
        matches = [name for name in self.files if name.lower() in (wanted.lower(), bare)]
        return self.files[matches[0]]() if len(matches) == 1 else None


def is_accessory(name: str) -> bool:
    """Whether a file belongs to the operating system or to another file."""
    return bool(_SYSTEM_FILE.search(name)) or extension_of(name) in COMPANIONS


def choose_shape_files(whole: str, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """Of the files in `whole`, those that hold shapes, and a note on any that were passed over."""
    names = [name for name in names if not _SYSTEM_FILE.search(name)]
    readers = {name: READERS.get(extension_of(name)) for name in names if not _PAPERWORK.search(name)}
    # Pictures beside a mesh are its textures or previews.
    has_mesh = any(reader and reader.startswith("meshes") for reader in set(readers.values()))
    unwanted = (None, "points.picture") if has_mesh else (None,)
    chosen = [name for name, reader in readers.items() if reader not in unwanted]
    if not chosen:
        raise ShapeError(
            f"{whole}: no shape file is among its {counted(len(names), 'file')}. "
            f"Unpack any inner archive, or give one of: {', '.join(READERS)}."
        )
    passed = sorted(name for name in set(names) - set(chosen) if not is_accessory(name))
    return chosen, [f"Not read as shapes: {listed(passed)}."] if passed else []


def gather(source: Source, name: str | None) -> Bundle:
    if isinstance(source, Mapping):
        bundle = Bundle(name or listed(list(map(str, source))) or "the upload")
        for member, data in source.items():
            bundle.add(str(member), data, prefix=f"{member}/" if len(source) > 1 else "")
        return bundle
    folder = None
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        name, data = name or path.name, read_path(path)
        folder = None if extension_of(name) == "zip" else path.parent
    elif not (isinstance(source, Bytes) or hasattr(source, "read")):
        raise ShapeError(
            f"A {type(source).__name__} is not a file. Give a path, bytes, an open file or {{name: bytes}}."
        )
    else:
        name = name or PurePosixPath(str(getattr(source, "name", "")).replace("\\", "/")).name
        if not name:
            raise ShapeError("Bytes need a file name to tell their format: load(data, name='part.stl').")
        data = source if isinstance(source, Bytes) else _read_stream(source, name)  # type: ignore[assignment]
    bundle = Bundle(name, folder=folder)
    bundle.add(name, data)
    return bundle


def read_path(path: Path) -> bytes:
    if "\0" in str(path):
        raise ShapeError(f"{str(path)!r}: no file can have this name. Check the path.")
    try:
        with path.open("rb") as stream:
            return _read_stream(stream, path.name)
    except OSError as error:
        raise ShapeError(f"{path}: {error.strerror}. Check the path.") from error


def _read_stream(stream: IO[bytes], name: str) -> bytes:
    """From the start, since Streamlit hands over the same upload on every rerun."""
    with naming(name):
        try:
            size = MAX_FILE_BYTES
            if hasattr(stream, "seekable") and stream.seekable():
                size = stream.seek(0, os.SEEK_END)
                check_file_size(name, size)
                stream.seek(0)
            return stream.read(size + 1)
        except ShapeError:
            raise
        except (OSError, ValueError) as error:
            raise UnreadableError(f"it cannot be read ({error}). Open it again, in binary mode.") from error


def _read_within(folder: Path, reference: str) -> bytes | None:
    relative = Path(os.path.normpath(reference))
    inside = not relative.anchor and ".." not in relative.parts
    # Unlike Path.is_file, this is false for any name that the system rejects.
    return read_path(folder / relative) if inside and os.path.isfile(folder / relative) else None  # noqa: PTH113
