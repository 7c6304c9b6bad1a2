"""The stored index: an SQLite file, whose transactions survive a kill and a full disk.

docs/search.md describes the format. A change to it takes a new FORMAT, and the old ones must still open.
"""

import json
import os
import sqlite3
import uuid
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import Any, Literal, TypeAlias
from urllib.parse import quote

from seint_core.collection.search.likeness import Projection, find_projection
from seint_core.errors import SeintError
from seint_core.formats.faults import excerpt

PathLike: TypeAlias = str | os.PathLike[str]

FORMAT = 1
VECTOR = "<f4"
_APPLICATION = int.from_bytes(b"SEIN")
_LOCK_SECONDS = 60
_LOCKED = "another program keeps it locked. Close that, and run this again."
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE files (
        name TEXT PRIMARY KEY, position INTEGER NOT NULL, stamp TEXT, digest TEXT,
        companions TEXT NOT NULL, finished INTEGER NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE shapes (
        file TEXT NOT NULL, place INTEGER NOT NULL, name TEXT NOT NULL, vector BLOB, error TEXT,
        PRIMARY KEY (file, place))""",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class IndexFileError(SeintError):
    """A stored index that cannot be read or written."""


@dataclass(frozen=True)
class Store:
    """An open index. `name` is for messages."""

    connection: sqlite3.Connection
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return in_memory, (self.name, self.connection.serialize())

    def rows(self, query: str, *values: Any) -> sqlite3.Cursor:
        return self.connection.execute(query, values)

    def settings(self) -> dict[str, Any]:
        with self.checking():
            return {name: json.loads(value) for name, value in self.rows("SELECT name, value FROM settings")}

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            self.rows("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def listed(self, column: Literal["vector", "error"]) -> sqlite3.Cursor:
        """The name and that column of the shapes that have it, in the collection's order."""
        return self.rows(
            f"SELECT shapes.name, {column} FROM files JOIN shapes ON file = files.name "
            f"WHERE {column} IS NOT NULL ORDER BY position, place"
        )

    def is_blank(self, file: Path) -> bool:
        """Whether nothing is stored yet. Refuses whatever is neither that nor an index of a known format."""
        application, version = self.rows(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION:
            # SQLite would take a file of one byte for an empty one.
            if file.stat().st_size:
                raise _not_an_index(self.name)
            return True
        if version > FORMAT:
            raise IndexFileError(
                f"{self.name}: this index has format {version}, and this version reads up to {FORMAT}. "
                "Update SEINT Studio."
            )
        # SQLite would fill a last page that is cut short with zeros.
        if file.stat().st_size % self.rows("PRAGMA page_size").fetchone()[0]:
            raise _damaged(self.name, "it ends within a page")
        return False

    def claim(self) -> str:
        """Makes this the one writer. The newest always wins, so a killed one leaves no lock behind."""
        self.set(writer=(writer := uuid.uuid4().hex))
        return writer

    def release(self) -> None:
        self.rows("DELETE FROM settings WHERE name = 'writer'")

    def copy_to(self, other: "Store") -> None:
        """Replaces all of `other`, in one transaction."""

        def give_up_if_locked(status: int, *_: int) -> None:
            if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):  # Python would retry for ever.
                raise IndexFileError(f"{other.name}: {_LOCKED}")

        self.connection.backup(other.connection, progress=give_up_if_locked)

    @contextmanager
    def transaction(self, writer: str | None = None) -> Iterator[None]:
        """All of the block's changes or none. A `writer` must still hold its claim."""
        self.rows("BEGIN IMMEDIATE")
        with self.connection:
            if writer is not None and self.settings().get("writer") != writer:
                raise IndexFileError(
                    f"{self.name}: another run has taken over this index, so this one has stopped. "
                    "Let that one finish."
                )
            yield

    def create(self, projection: Projection) -> None:
        for statement in _SCHEMA:
            self.rows(statement)
        self.set(
            projection=projection.name,
            projection_sha256=projection.digest,
            recipe=asdict(projection.recipe),
            dimensions=projection.axes.shape[1],
            columns=None,
            source=None,
            complete=False,
        )

    @contextmanager
    def checking(self) -> Iterator[None]:
        """For a block that interprets stored values, which SQLite itself does not check."""
        try:
            yield
        except SeintError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise _damaged(self.name, error) from error


def stored_projection(name: str, settings: dict[str, Any]) -> Projection:
    """The projection that an index was made with, whichever is the present default."""
    if projection := find_projection(str(settings.get("projection")), str(settings.get("projection_sha256"))):
        return projection
    raise IndexFileError(
        f"{name}: this index was made with the projection {excerpt(settings.get('projection'))!r}, which "
        "this version lacks or has in another form. Update SEINT Studio, or make a new index."
    )


def in_memory(name: str, image: bytes | None = None) -> Store:
    """A store that lives as long as it is referred to. Once filled, any thread may read it."""
    store = Store(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False), name)
    weakref.finalize(store, store.connection.close)
    if image is not None:
        store.connection.deserialize(image)
    return store


@contextmanager
def on_disk(path: PathLike, *, create: bool) -> Iterator[Store]:
    """An index, or with `create` also a new or empty file."""
    if not isinstance(path, str | os.PathLike) or not (name := os.fspath(path)) or "\0" in name:
        raise IndexFileError(f"An index needs the path of a file, not {path!r}.")
    file = Path(os.path.realpath(name))
    new = not os.path.lexists(file)
    if new and not create:
        raise IndexFileError(f"{name}: there is no such index. Make one with `seint index FOLDER`.")
    if not new and not file.is_file():
        raise _not_an_index(name)
    # Readers ask for write access too, to roll back what a killed writer left. They manage without it.
    address = f"{sqlite_uri(file)}?mode={'rwc' if create else 'rw'}"
    try:
        with (
            _explained(name),
            closing(
                sqlite3.connect(address, timeout=_LOCK_SECONDS, isolation_level=None, uri=True)
            ) as connection,
        ):
            store = Store(connection, name)
            store.rows("PRAGMA trusted_schema = OFF")
            with connection:
                store.rows("BEGIN")
                if store.is_blank(file) and not create:
                    raise _not_an_index(name)
            yield store
    finally:
        with suppress(OSError):
            if new and not file.stat().st_size:
                file.unlink()


def sqlite_uri(file: PurePath) -> str:
    """`as_uri` would make a network path's server the authority, which SQLite wants empty."""
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{path}" if path.startswith("/") else f"file:///{path}"


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            raise _not_an_index(name) from error
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cause = "the disk is full or failing. What was stored is safe: make room, and run this again."
        elif code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            cause = (
                "it cannot be opened or written. Check that its folder exists and that you may write there."
            )
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            cause = _LOCKED
        else:
            raise _damaged(name, error) from error
        raise IndexFileError(f"{name}: {cause}") from error


def _not_an_index(name: str) -> IndexFileError:
    return IndexFileError(f"{name}: this is not a SEINT index, and was left as it is. Give another path.")


def _damaged(name: str, error: object) -> IndexFileError:
    return IndexFileError(
        f"{name}: the index is damaged or truncated ({excerpt(error)}). Restore it, or make a new one."
    )
