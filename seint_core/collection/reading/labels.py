"""What kind each shape of a collection is, from its subfolder or from a table."""

import csv
import io
import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from seint_core.collection.reading.catalogue import file_of_frame
from seint_core.errors import ShapeError
from seint_core.formats.faults import excerpt, naming
from seint_core.formats.text import decode

_HEADINGS = ("label", "labels", "class", "category", "family", "group", "kind", "type")
_NAME_HEADINGS = ("file", "filename", "file name", "path", "name", "shape", "model", "id")


def folder_labels(names: Sequence[str]) -> tuple[str, ...]:
    """The first subfolder in which the names differ; empty for a shape that is in none."""
    folders = [name.split("/")[:-1] for name in names]
    shared = len(posixpath.commonprefix(folders))
    return tuple(folder[shared] if len(folder) > shared else "" for folder in folders)


def labels_of(names: Sequence[str], tables: Mapping[str, bytes]) -> tuple[str, ...]:
    """From tables by their names, or else from the subfolders. A table in a folder speaks for that folder first."""
    if not tables:
        return folder_labels(names)
    labels: dict[str, str] = {}
    for file in sorted(tables, key=lambda file: file.count("/")):
        folder = file[: file.rfind("/") + 1]
        within = [name for name in names if name.startswith(folder)] or (names if len(tables) == 1 else [])
        if within:
            found = zip(within, table_labels(within, tables[file], file), strict=True)
            labels |= {name: label for name, label in found if label}
    return tuple(labels.get(name, "") for name in names)


def table_labels(names: Sequence[str], data: bytes, file: str = "labels.csv") -> tuple[str, ...]:
    """From a table with a row a shape: its name in one column and its label in another. Others stay empty.

    A name may lack its folders or its extension, and be in any letter case, while that leaves it one file's.

    Raises:
        ShapeError: If no row names a shape, or a row or the label column is in doubt.
    """
    with naming(file):
        text = decode(data).decode()
    shapes = _by_short_name(names)
    whole = {_plain(name): shapes[name] for name in names}

    def named(cell: str) -> dict[str, list[int]]:
        parts = _plain(cell).split("/")
        # A table made elsewhere may have more of each path than the collection has.
        longer = (whole.get("/".join(parts[start:])) for start in range(1, len(parts)))
        return shapes.get(cell) or shapes.get(_plain(cell)) or next(filter(None, longer), {})

    try:
        tables = [_rows(text, separator) for separator in ",;\t|"]
    except csv.Error as error:
        raise ShapeError(f"{file}: it is not a table ({error}). Save it as CSV.") from error
    hits = [
        Counter(i for row in rows if len(row) > 1 for i, cell in enumerate(row) if named(cell))
        for rows in tables
    ]
    rows, counts = max(zip(tables, hits, strict=True), key=lambda found: max(found[1].values(), default=0))
    if not counts:
        raise ShapeError(f"{file}: no row names a shape. Write rows such as: {names[0]},its label")
    key = _name_column(
        file, rows, {i: {row[i] for row in rows if len(row) > i and named(row[i])} for i in counts}
    )
    first = next(n for n, row in enumerate(rows) if len(row) > key and named(row[key]))
    body = [row for row in rows[first:] if len(row) > key and named(row[key])]
    column = _label_column(file, rows[:first], body, key)
    labels = [""] * len(names)
    for row in body:
        label, files = row[column] if column < len(row) else "", named(row[key])
        if len(files) > 1:
            raise ShapeError(
                f"{file}: {excerpt(row[key])!r} could be {' or '.join(list(files)[:2])}. Give its folder too."
            )
        if "\ufffd" in label:
            raise ShapeError(
                f"{file}: the label {excerpt(label)!r} is not in UTF-8. Save the table as CSV UTF-8."
            )
        for index in next(iter(files.values())):
            if label and labels[index] not in ("", label):
                raise ShapeError(f"{file}: {names[index]} has two labels. Keep one row for it.")
            labels[index] = label or labels[index]
    return tuple(labels)


def _rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in reader if any(map(str.strip, row))]


def _plain(name: str) -> str:
    """An apostrophe is what keeps a name from being a formula in our own tables."""
    name = unicodedata.normalize("NFKC", name)
    return name.replace("\\", "/").removeprefix("'").removeprefix("./").casefold()


def _by_short_name(names: Sequence[str]) -> dict[str, dict[str, list[int]]]:
    """Each way to write a name -> the files it could mean -> their shapes."""
    found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, name in enumerate(names):
        file = file_of_frame(name) or name
        for whole in {name, file}:
            parts = _plain(whole).split("/")
            endings = {"/".join(parts[start:]) for start in range(len(parts))}
            endings |= {ending.removesuffix(".gz") for ending in endings}
            unpacked = (ending for ending in endings if not ending.endswith(".gz"))
            bare = {posixpath.splitext(ending)[0] for ending in unpacked if whole == file}
            # A spreadsheet drops the zeros from 007.
            for short in endings | bare | {str(int(stem)) for stem in bare if stem.isdecimal()}:
                found[short][whole].append(index)
    return dict(found) | {name: {name: [index]} for index, name in enumerate(names)}


def _name_column(file: str, rows: list[list[str]], named: dict[int, set[str]]) -> int:
    """Of the columns with cells that are names. Labels and row numbers can look like numbered files."""
    for headings in ([cell.casefold() for cell in row] for row in rows[:5]):
        for word in _NAME_HEADINGS:
            if word in headings and headings.index(word) in named:
                return headings.index(word)
        named = {
            i: cells for i, cells in named.items() if headings[i:][:1] not in ([word] for word in _HEADINGS)
        } or named
    merits = {i: (len(cells), not all(map(str.isdigit, cells))) for i, cells in named.items()}
    best, *equals = (i for i in merits if merits[i] == max(merits.values()))
    if equals:
        raise ShapeError(f"{file}: {1 + len(equals)} columns could be the names. Head the right one 'file'.")
    return best


def _label_column(file: str, above: list[list[str]], body: list[list[str]], key: int) -> int:
    filled = sorted({i for row in body for i, cell in enumerate(row) if cell and i != key})
    headings = [cell.casefold() for cell in above[-1]] if above else []
    headed = [headings.index(word) for word in _HEADINGS if word in headings and headings.index(word) != key]
    if headed or len(filled) == 1:
        return (headed or filled)[0]
    if not filled:
        raise ShapeError(f"{file}: its rows name shapes but have no labels. Add them in a second column.")
    raise ShapeError(f"{file}: {len(filled)} columns could be the labels. Head the right one 'label'.")
