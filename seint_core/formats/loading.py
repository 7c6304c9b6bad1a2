"""One route from a path, bytes or an upload to a Shape."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from seint_core.errors import ShapeError
from seint_core.formats.faults import listed, naming
from seint_core.formats.records import Columns
from seint_core.formats.registry import read
from seint_core.formats.sources import Source, gather
from seint_core.limits import check_memory
from seint_core.shapes import Shape


def load(source: Source, *, name: str | None = None, columns: Columns = None) -> Shape:
    """Reads one shape. A file of several frames or records gives its first, with a note.

    Args:
        source: A path, bytes, a binary file object, or {file name: bytes} of files that belong together.
        name: The file's name, whose extension tells the format. Bytes need it.
        columns: The names or 0-based indices of a table's coordinates. Other formats ignore it.

    Raises:
        ShapeError: Naming the file, the cause and the remedy.
        AmbiguousColumnsError: If a table needs `columns`.
    """
    bundle = gather(source, name)
    names, notes = bundle.shape_files()
    if len(names) > 1:
        raise ShapeError(
            f"{bundle.name}: there are {len(names):,} shape files ({listed(names)}) where one is needed. "
            "Give just one, or open them as a collection."
        )
    with naming(names[0]):
        frames = read(bundle.open(names[0], columns))
        if frames.count > 1:
            notes.append(f"The file holds {frames.count:,} frames or records; this is the first.")
        return frames.read(0).to_shape(names[0], notes)


def load_all(
    source: Source,
    *,
    name: str | None = None,
    columns: Columns = None,
    on_error: Callable[[ShapeError], object] | None = None,
) -> list[Shape]:
    """Reads every shape of a file with several frames, of a ZIP, or of several files, in their order.

    The arguments are those of `load`. Frames are named "file #1", "file #2" and so on.
    A file or frame that is refused stops the reading, unless `on_error` is there to take its error.
    """
    bundle = gather(source, name)
    names, notes = bundle.shape_files()
    shapes = []
    held = 0
    for member in names:
        with _reported(on_error), naming(member):
            frames = read(bundle.open(member, columns))
            for index in range(frames.count):
                # Many small shapes add up, though none is large enough to be checked.
                check_memory(min(held, 2**30), "Open fewer shapes at once.")
                label = member if frames.count == 1 else f"{member} #{index + 1}"
                with _reported(on_error), naming(label):
                    shapes.append(frames.read(index).to_shape(label, notes))
                    held += shapes[-1].vertices.nbytes + 1000
    return shapes


@contextmanager
def _reported(on_error: Callable[[ShapeError], object] | None) -> Iterator[None]:
    try:
        yield
    except ShapeError as error:
        if on_error is None:
            raise
        on_error(error)
