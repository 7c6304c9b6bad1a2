"""Brings a stored index up to date with its collection, keeping all that has been measured."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from seint_core.collection.reading.catalogue import Member, Shapes, catalogue
from seint_core.collection.reading.survey import Outcome, examine
from seint_core.collection.search.changes import Fingerprint, confirmed, watched
from seint_core.collection.search.likeness import find_projection, load_projection, vector
from seint_core.collection.search.store import VECTOR, IndexFileError, Store, stored_projection
from seint_core.errors import OptionError
from seint_core.formats.records import Columns, extension_of
from seint_core.formats.registry import READERS
from seint_core.parallel import Progress
from seint_core.shapes import Shape

_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class Update:
    """What an update did.

    Attributes:
        shapes: How many the index now holds.
        measured: How many of those are new or have changed.
        removed: How many files have gone from the collection.
        failures: The cause for each shape that could not be measured. Every update tries these again.
        notes: On the files that were passed over.
    """

    shapes: int
    measured: int
    removed: int
    failures: dict[str, str]
    notes: tuple[str, ...]


def update(
    store: Store, source: Shapes, *, scheduler: str | None, columns: Columns, progress: Progress | None
) -> Update:
    listing = catalogue(source)
    members = listing.members
    with store.transaction():
        # Asked again under the lock, since another run may be starting too.
        if not store.rows("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            store.create(load_projection())
        settings = store.settings()
        projection = stored_projection(store.name, settings)
    unchanged = _unchanged(store, members)
    origin = os.path.realpath(source) if isinstance(source, str | os.PathLike) else None
    with store.transaction():
        _check_same_collection(store, origin, len(unchanged))
        writer = store.claim()
        if columns is not None and (columns := _plain(columns)) != store.settings().get("columns"):
            unchanged = {name: found for name, found in unchanged.items() if not _takes_columns(name)}
            store.set(columns=columns)
        columns = store.settings().get("columns")
        removed, finished = _clear_out(store, members, unchanged)
        store.set(source=origin, complete=False)
        kept = _count(store)

    def known(member: Member) -> set[str]:
        return {name for (name,) in store.rows("SELECT name FROM shapes WHERE file = ?", member.name)}

    recorder = _Recorder(store, writer, {member.name: place for place, member in enumerate(members)})
    waiting = [watched(member, recorder.fingerprints) for member in members if member.name not in finished]
    measure = partial(_measure, projection.name, projection.digest)
    found = examine(waiting, measure, scheduler=scheduler, columns=columns, progress=progress, known=known)
    with closing(found):
        recorder.record(found)
    with store.transaction(writer):
        store.set(complete=True)
        store.release()
        return Update(
            _count(store), _count(store) - kept, removed, dict(store.listed("error")), tuple(listing.notes)
        )


def _count(store: Store) -> int:
    return store.rows("SELECT count(vector) FROM shapes").fetchone()[0]


def _takes_columns(name: str) -> bool:
    return not READERS.get(extension_of(name), "").startswith("meshes")


def _plain(columns: Any) -> list[str | int]:
    """As JSON gives them back."""
    try:
        return json.loads(json.dumps(columns, default=lambda value: value.tolist()))
    except AttributeError:
        raise OptionError(f"columns must be a list of names or numbers, not {columns!r}.") from None


def _measure(projection: str, digest: str, shape: Shape) -> bytes:
    """On a worker, which may have another version installed."""
    if find_projection(projection, digest) is None:
        raise RuntimeError(f"a worker lacks the projection {projection}")
    return vector(shape, projection=projection).astype(VECTOR).tobytes()


def _unchanged(store: Store, members: list[Member]) -> dict[str, Fingerprint]:
    """This may read every file, so no lock is held meanwhile."""
    found = {}
    for member in members:
        rows = store.rows("SELECT stamp, digest, companions FROM files WHERE name = ?", member.name)
        for stamp, digest, companions in rows.fetchall():
            with store.checking():
                stored = Fingerprint(stamp, digest, dict(json.loads(companions)))
            if fingerprint := confirmed(member, stored):
                found[member.name] = fingerprint
    return found


def _check_same_collection(store: Store, origin: str | None, unchanged: int) -> None:
    """A slip in a path must not wipe out hours of work. A collection that has moved shows by its files."""
    before = store.settings().get("source")
    (stored,) = store.rows("SELECT count(DISTINCT file) FROM shapes WHERE vector IS NOT NULL").fetchone()
    if (origin is None or origin != before) and 2 * unchanged < stored:
        raise IndexFileError(
            f"{store.name}: this index is of another collection{f', {before}' if before else ''}. "
            "Give the new index another path, or delete this one."
        )


def _clear_out(
    store: Store, members: list[Member], unchanged: dict[str, Fingerprint]
) -> tuple[int, set[str]]:
    """Drops failures, and files that changed or went. Returns how many went, and the finished files."""
    positions = {member.name: position for position, member in enumerate(members)}
    removed, finished = 0, set()
    # What is in a folder that cannot be opened just now has not gone.
    locked = tuple(name for name in positions if name.endswith("/"))
    store.rows("DELETE FROM shapes WHERE error IS NOT NULL")
    files = store.rows("SELECT name, position, stamp, digest, finished FROM files").fetchall()
    for name, position, stamp, digest, is_finished in files:
        if name.startswith(locked) and name not in positions:
            continue
        # Another run may have stored something else under this name since it was compared.
        if (now := unchanged.get(name)) is None or now.digest != digest:
            removed += name not in positions
            store.rows("DELETE FROM shapes WHERE file = ?", name)
            store.rows("DELETE FROM files WHERE name = ?", name)
            continue
        if (position, stamp) != (positions[name], now.stamp):
            store.rows(
                "UPDATE files SET position = ?, stamp = ? WHERE name = ?", positions[name], now.stamp, name
            )
        if is_finished:
            finished.add(name)
    return removed, finished


class _Recorder:
    """Stores outcomes as they come, a few at a time: a commit costs as much as a shape."""

    def __init__(self, store: Store, writer: str, positions: dict[str, int]) -> None:
        self._store, self._writer, self._positions = store, writer, positions
        self._pending: list[tuple[str, Fingerprint, Outcome, int, bool]] = []
        self.fingerprints: dict[str, Fingerprint] = {}

    def record(self, found: Iterator[tuple[Member, Outcome, int, bool]]) -> None:
        committed = time.monotonic()
        try:
            for member, outcome, place, last in found:
                take = self.fingerprints.pop if last else self.fingerprints.get
                self._pending.append((member.name, take(member.name, Fingerprint()), outcome, place, last))
                if time.monotonic() - committed >= _COMMIT_SECONDS:
                    self._commit()
                    committed = time.monotonic()
        finally:
            self._commit()  # Also after Ctrl+C or the loss of a cluster.

    def _commit(self) -> None:
        pending, self._pending = self._pending, []
        if not pending:
            return
        with self._store.transaction(self._writer):
            for file, fingerprint, outcome, place, last in pending:
                # A file that changed in mid-update keeps its first digest, and so is measured again next time.
                self._store.rows(
                    "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?, 0)",
                    *(file, self._positions[file], fingerprint.stamp, fingerprint.digest),
                    json.dumps(fingerprint.companions),
                )
                error = outcome.error and outcome.error.encode(errors="backslashreplace").decode()
                row = file, place, outcome.name, outcome.value, error
                self._store.rows("REPLACE INTO shapes VALUES (?, ?, ?, ?, ?)", *row)
                if last:
                    self._store.rows(
                        "UPDATE files SET finished = (SELECT count(error) = 0 FROM shapes WHERE file = ?) "
                        "WHERE name = ?",
                        file,
                        file,
                    )
