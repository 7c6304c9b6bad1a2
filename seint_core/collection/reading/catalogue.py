"""What a collection holds, by name and in order. Nothing is read until it is asked for."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from seint_core.errors import ShapeError
from seint_core.formats.faults import naming
from seint_core.formats.records import Columns, File, extension_of
from seint_core.formats.registry import check_extension
from seint_core.formats.sources import Bundle, Bytes, choose_shape_files, gather, is_accessory, read_path
from seint_core.inputs import as_shape
from seint_core.shapes import Shape

# A folder, a ZIP, a file, a sequence of paths or shapes, {name: bytes or shape}, or a Catalogue.
Shapes: TypeAlias = Any

INDEX_SUFFIX = ".seint"

_LABELS = re.compile(r"(^|/)labels\.[ct]sv$", re.I)
_DIGITS = re.compile(r"([0-9]+)")


@dataclass(frozen=True, slots=True)
class Member:
    """A file, which may hold several shapes, or a shape in memory. `path` is set for a file on disk."""

    name: str
    open: Callable[[str, Columns], File | Shape]
    path: str | None = None


@dataclass(eq=False)
class Catalogue:
    """The members of a collection, its label tables by name, and notes on the files passed over."""

    members: list[Member] = field(default_factory=list)
    labels: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    label_paths: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def catalogue(source: Shapes) -> Catalogue:
    """A sequence keeps its order. Folders, ZIPs and uploads are put in natural order.

    Raises:
        ShapeError: If `source` cannot be opened or holds no shape file.
    """
    if isinstance(source, Catalogue):
        return source
    found = Catalogue()
    if isinstance(source, str | os.PathLike):
        _add_path(found, os.fspath(source), _text(Path(source).name), "")
    elif isinstance(source, Mapping):
        _add_mapping(found, {str(name): item for name, item in source.items()})
    elif isinstance(source, Iterable) and not isinstance(source, Bytes) and getattr(source, "ndim", 3) > 2:
        _add_sequence(found, source if isinstance(source, Sequence) else list(source))
    else:
        raise ShapeError(
            f"One {type(source).__name__} is not a collection. Give a folder, a ZIP or a list of shapes."
        )
    if not found.members:
        raise ShapeError("The collection is empty. Give at least one shape.")
    found.members = list(_named_apart(found.members))
    return found


def file_of_frame(name: str) -> str:
    """The file of a frame called "file #2"; empty for any other name."""
    file, _, frame = name.rpartition(" #")
    return file if frame.isdigit() else ""


def natural_key(name: str) -> tuple[str, str]:
    """Sorts frame2 before frame10, whatever the letter case, and keeps a folder's files together."""
    padded = _DIGITS.sub(lambda run: f"{len(run[0].lstrip('0')):03}{run[0].lstrip('0')}", name)
    return padded.casefold().replace("/", "\0"), name


def _add_path(found: Catalogue, path: str, name: str, prefix: str) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (false, not an error, for a name that the system rejects)
        _add_folder(found, path, prefix)
    elif extension_of(path) == "zip":
        _add_bundle(found, gather(path, None), prefix)
    elif not os.path.lexists(path):
        raise ShapeError(f"{path}: there is no such file or folder. Check the path.")
    elif _LABELS.search(name):
        found.labels[name] = partial(read_path, Path(path))
        found.label_paths.append(path)
    else:
        found.members.append(_on_disk(name, path))


def _add_folder(found: Catalogue, root: str, prefix: str) -> None:
    paths, locked = {}, {}
    waiting = [(root, "", frozenset[str]())]
    while waiting:
        folder, within, above = waiting.pop()
        if (real := os.path.realpath(folder)) in above:
            continue  # A link back to a folder that contains it.
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.startswith(".") or entry.name.endswith(INDEX_SUFFIX):
                        continue
                    if os.path.isdir(entry):  # noqa: PTH112 (as above)
                        waiting.append((entry.path, f"{within}{_text(entry.name)}/", above | {real}))
                    else:
                        paths[within + _text(entry.name)] = entry.path
        except OSError as error:
            cause = f"this folder cannot be opened ({error.strerror}). Check its permissions."
            if not within:
                raise ShapeError(f"{root}: {cause}") from error
            locked[within] = cause
    for name in filter(_is_labels, list(paths)):
        found.labels[prefix + name] = partial(read_path, Path(paths[name]))
        found.label_paths.append(paths.pop(name))
    chosen, notes = choose_shape_files(root, paths)
    found.notes += notes
    found.members += [
        _refused(prefix + name, locked[name]) if name in locked else _on_disk(prefix + name, paths[name])
        for name in sorted([*chosen, *locked], key=natural_key)
    ]


def _add_bundle(found: Catalogue, bundle: Bundle, prefix: str) -> None:
    found.labels |= {prefix + name: fetch for name, fetch in bundle.files.items() if _is_labels(name)}
    names = [name for name in bundle.files if not _is_labels(name)]
    chosen, notes = choose_shape_files(bundle.name, names)
    found.notes += notes

    def open_member(member: str, name: str, columns: Columns) -> File:
        file = bundle.open(member, columns)
        # Members are unpacked one at a time and perhaps again, so they do not add up.
        return replace(file, name=name, unpacked=replace(file.unpacked))

    for name in sorted(chosen, key=natural_key):
        found.members.append(Member(prefix + name.replace("\\", "/"), partial(open_member, name)))


def _add_mapping(found: Catalogue, source: dict[str, Any]) -> None:
    if not any(isinstance(item, Bytes) for item in source.values()):
        found.members += [Member(name, partial(_open_item, source, name)) for name in source]
        return
    bundle, refused = Bundle(next(iter(source)) if len(source) == 1 else "The upload"), []
    for name, data in source.items():
        try:
            bundle.add(name, data, prefix=f"{name}/" if len(source) > 1 else "")
        except ShapeError as error:
            refused.append(_refused(name, str(error).removeprefix(f"{name}: ")))
    try:
        _add_bundle(found, bundle, "")
    except ShapeError:
        if not refused:
            raise
    found.members = sorted(found.members + refused, key=lambda member: natural_key(member.name))


def _add_sequence(found: Catalogue, items: Sequence[Any]) -> None:
    paths, names = {}, {}
    for index, item in enumerate(items):
        if isinstance(item, str | os.PathLike):
            paths[index] = Path(os.path.abspath(item))  # noqa: PTH100 (links keep their own names)
        elif isinstance(item, Shape) and item.name != Shape.name:
            names[index] = item.name
    try:
        root = os.path.commonpath([path.parent for path in paths.values()])
    except ValueError:  # There are no paths, or they lie on different drives.
        root = ""
    for index in range(len(items)):
        if (path := paths.get(index)) is None:
            name = names.get(index, f"shape {index + 1}")
            found.members.append(Member(name, partial(_open_item, items, index)))
        elif not is_accessory(name := _text((path.relative_to(root) if root else path).as_posix())):
            try:
                _add_path(found, str(path), name, f"{name}/" if len(items) > 1 else "")
            except ShapeError as error:
                found.members.append(_refused(name, str(error).removeprefix(f"{path}: ")))


def _named_apart(members: list[Member]) -> Iterator[Member]:
    taken, seen = {member.name for member in members}, Counter[str]()
    for member in members:
        seen[member.name] += 1
        if seen[member.name] == 1:
            yield member
            continue
        while (name := f"{member.name} ({seen[member.name]})") in taken:
            seen[member.name] += 1
        yield Member(name, partial(_open_copy, member), member.path)


def _open_copy(member: Member, _name: str, columns: Columns) -> File | Shape:
    """A file keeps its first name, whose extension tells the format."""
    return member.open(member.name, columns)


def _open_item(items: Any, key: str | int, name: str, _columns: Columns) -> Shape:
    return as_shape(items[key], name)


def _on_disk(name: str, path: str) -> Member:
    return Member(name, partial(_open_path, path), path)


def _open_path(path: str, name: str, columns: Columns) -> File:
    with naming(name):
        check_extension(name)
    if not os.path.isfile(path):  # noqa: PTH113 (as above); reading a pipe would wait for ever
        raise ShapeError(f"{name}: it is a broken link, a device or a file that has gone. Check the path.")
    return gather(path, name).open(name, columns)


def _refused(name: str, cause: str) -> Member:
    def refuse(name: str, _columns: Columns) -> NoReturn:
        raise ShapeError(f"{name}: {cause}")

    return Member(name, refuse)


def _is_labels(name: str) -> bool:
    return bool(_LABELS.search(name)) and not is_accessory(name)


def _text(name: str) -> str:
    """A file's name that is not valid Unicode can be neither printed nor stored as it is."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
