"""Goes through a collection a few shapes at a time, so that its size does not matter."""

import functools
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from seint_core.collection.reading.catalogue import Member, Shapes, catalogue, file_of_frame
from seint_core.collection.reading.pool import local_workers
from seint_core.collection.reading.workers import CrashError, Workers, in_order
from seint_core.errors import SeintError, ShapeError
from seint_core.formats.faults import excerpt, naming
from seint_core.formats.records import Columns, File, Frames
from seint_core.formats.registry import read
from seint_core.parallel import Progress
from seint_core.shapes import Shape

# A file with more frames than this is shared out among the workers.
_FEW_FRAMES = 4
# What one shape can cause. Any other error is a fault in the program, and ends the survey.
_FAULTS = (ValueError, ArithmeticError, MemoryError)
_CRASHED = "the worker that had it crashed, perhaps for lack of memory. Try again, or simplify it."


@dataclass(frozen=True, eq=False)
class Outcome:
    """What became of one shape.

    Attributes:
        name: Its path within the collection, with forward slashes. Frames are "file #1", "file #2"...
        value: What the function returned, or None after an error.
        error: The cause and the remedy, without the name; or None.
    """

    name: str
    value: Any = None
    error: str | None = None


def survey(
    source: Shapes,
    function: Callable[[Shape], Any],
    *,
    scheduler: str | None = None,
    columns: Columns = None,
    progress: Progress | None = None,
) -> Generator[Outcome, None, None]:
    """`function` of every shape of a collection, in order. Closing the iterator stops the work.

    Args:
        source: A folder, a ZIP, a file, {name: bytes}, {name: shape}, or a sequence of paths or shapes.
            A sequence keeps its order; files are in natural order.
        function: Called on several threads at once and, if it is picklable, perhaps in other processes.
            For Dask it must be.
        scheduler: The address of a Dask scheduler, or None for this machine's cores.
        columns: The coordinates of tables, as in `load`.
        progress: Called with (done, total) in the caller's thread. The total grows as frames are found.

    Raises:
        ShapeError: At once, if the source cannot be opened or holds no shape file.
        OptionError: If the Dask cluster cannot be used.
    """
    members = catalogue(source).members
    found = examine(members, function, scheduler=scheduler, columns=columns, progress=progress)

    def outcomes() -> Generator[Outcome, None, None]:
        try:
            yield from (outcome for _, outcome, *_ in found)
        finally:
            found.close()

    return outcomes()


def find_labels(source: Shapes) -> dict[str, bytes]:
    """The bytes of each labels.csv or labels.tsv in the collection, by name."""
    return {name: fetch() for name, fetch in catalogue(source).labels.items()}


def reopen(source: Shapes, *, columns: Columns = None) -> Callable[[str], Shape]:
    """A function that reads one shape of the collection again, given its `Outcome.name`."""
    members = {member.name: member for member in catalogue(source).members}

    @functools.lru_cache(maxsize=1)
    def shapes_of(name: str) -> dict[str, Callable[[], Shape]]:
        return dict(_shapes(name, members[name].open(name, columns)))

    def find(name: str) -> Shape:
        file = name if name in members else file_of_frame(name)
        if file not in members or name not in (shapes := shapes_of(file)):
            raise ShapeError(f"{name}: the collection has no shape of this name. Read it again.")
        return shapes[name]()

    return find


def examine(
    members: Sequence[Member],
    function: Callable[[Shape], Any],
    *,
    scheduler: str | None,
    columns: Columns,
    progress: Progress | None,
    known: Callable[[Member], Container[str]] = lambda _: (),
) -> Generator[tuple[Member, Outcome, int, bool], None, None]:
    """(member, outcome, its place in the member, whether it is the member's last).

    Frames whose names are `known` may be left out.
    """
    done, total = 0, len(members)
    report = progress or (lambda *_: None)
    report(done, total)
    if not members:
        return
    with _workers(scheduler, functools.partial(_work, function)) as workers:
        for (member, content), result in in_order(workers, (_job(member, columns) for member in members)):
            count, outcomes = _outcomes(workers, member.name, content, result, known(member))
            total += count - 1
            end = done + count
            for place, outcome in outcomes:
                done += 1
                yield member, outcome, place, done == end
                report(done, total)
            if not count:
                report(done, total)


def _workers(scheduler: str | None, work: Callable[[Any], Any]) -> AbstractContextManager[Workers]:
    if scheduler is None:
        return local_workers(work)
    from seint_core.collection.reading.cluster import dask_workers

    return dask_workers(scheduler, work)


def _job(member: Member, columns: Columns) -> tuple[tuple[Member, File | Shape | Outcome], Any, int]:
    try:
        content = member.open(member.name, columns)
    except _FAULTS as error:
        return (member, _failure(member.name, error)), None, 0
    if isinstance(content, Shape):
        return (member, content), (member.name, content), content.vertices.nbytes
    return (member, content), (member.name, replace(content, companion=_no_companion)), len(content.data)


def _outcomes(
    workers: Workers,
    name: str,
    content: File | Shape | Outcome,
    result: Callable[[], list[Outcome] | None],
    known: Container[str],
) -> tuple[int, Iterator[tuple[int, Outcome]]]:
    """How many outcomes a member has, and each with its place."""
    outcomes = [content] if isinstance(content, Outcome) else _awaited(name, result)
    if outcomes is None and not isinstance(content, Outcome):
        try:
            frames = [item for item in enumerate(_shapes(name, content)) if item[1][0] not in known]
        except _FAULTS as error:
            return 1, enumerate([_failure(name, error)])
        return len(frames), _shared_out(workers, frames)
    return len(outcomes or ()), enumerate(outcomes or ())


def _shared_out(
    workers: Workers, frames: list[tuple[int, tuple[str, Callable[[], Shape]]]]
) -> Iterator[tuple[int, Outcome]]:
    def jobs() -> Iterator[tuple[tuple[int, Outcome], Any, int]]:
        for place, (name, read_frame) in frames:
            try:
                shape = read_frame()
            except _FAULTS as error:
                yield (place, _failure(name, error)), None, 0
            else:
                yield (place, Outcome(name)), (name, shape), shape.vertices.nbytes

    for (place, so_far), result in in_order(workers, jobs()):
        yield place, (_awaited(so_far.name, result) or [so_far])[0]


def _awaited(name: str, result: Callable[[], list[Outcome] | None]) -> list[Outcome] | None:
    try:
        return result()
    except CrashError:
        return [Outcome(name, error=_CRASHED)]


class _CompanionNeededError(Exception):
    """A worker has only the one file."""


def _no_companion(_reference: str) -> NoReturn:
    raise _CompanionNeededError


def _work(function: Callable[[Shape], Any], job: tuple[str, File | Shape]) -> list[Outcome] | None:
    """On a worker. None hands the file back: it has many frames, or needs another file."""
    try:
        shapes = _shapes(*job)
    except _CompanionNeededError:
        return None
    except _FAULTS as error:
        return [_failure(job[0], error)]
    if len(shapes) > _FEW_FRAMES:
        return None
    outcomes = []
    for name, read_frame in shapes:
        try:
            outcomes.append(Outcome(name, function(read_frame())))
        except _FAULTS as error:
            outcomes.append(_failure(name, error))
    return outcomes


def _shapes(name: str, content: File | Shape) -> list[tuple[str, Callable[[], Shape]]]:
    """The name of each shape in `content`, with what reads it."""
    if isinstance(content, Shape):
        return [(name, lambda: content if content.name == name else replace(content, name=name))]
    with naming(name):
        frames = read(content)
    names = [name] if frames.count == 1 else [f"{name} #{index + 1}" for index in range(frames.count)]
    return [(label, functools.partial(_frame, frames, index, label)) for index, label in enumerate(names)]


def _frame(frames: Frames, index: int, name: str) -> Shape:
    with naming(name):
        return frames.read(index).to_shape(name)


def _failure(name: str, error: Exception) -> Outcome:
    if isinstance(error, SeintError):
        return Outcome(name, error=str(error).removeprefix(f"{name}: "))
    if isinstance(error, MemoryError):
        return Outcome(name, error="it does not fit in the free memory. Simplify or thin it first.")
    return Outcome(name, error=f"it could not be measured ({excerpt(error, 120)}). Check it in `seint info`.")
