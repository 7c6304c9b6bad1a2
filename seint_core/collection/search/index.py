"""Search by shape."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from seint_core.collection.reading.catalogue import Shapes
from seint_core.collection.search.likeness import vector
from seint_core.collection.search.store import VECTOR, PathLike, Store, in_memory, on_disk, stored_projection
from seint_core.collection.search.updating import Update, update
from seint_core.collection.tables import VectorTable
from seint_core.errors import ShapeError, check_integer
from seint_core.formats.records import Columns, counted
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import check_memory
from seint_core.parallel import Progress

_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Match:
    """A shape that a search found. `distance` is its likeness, 0 for a copy; `position` is in `Index.names`."""

    name: str
    distance: float
    position: int


class Index:
    """The likeness vectors of a collection. It holds no geometry.

    Args:
        shapes: A folder, a ZIP, a file of several frames, a list of paths or shapes, or a dict of either
            bytes or shapes by name.
        scheduler: The address of a Dask scheduler, or None for this machine's cores.
        columns: The coordinates of tables, as in `load`.
        progress: Called with (done, total).

    Attributes:
        names: Of the shapes that were measured, in the collection's order.
        vectors: (N, 64) float32, read-only.
        failures: The cause for each shape that was not.
        settings: What it was made with. "complete" is False if it was stored by a run that has not ended.

    Raises:
        ShapeError: If not one shape can be measured.
    """

    def __init__(
        self,
        shapes: Shapes,
        *,
        scheduler: str | None = None,
        columns: Columns = None,
        progress: Progress | None = None,
    ) -> None:
        store = in_memory("The index")
        _usable(update(store, shapes, scheduler=scheduler, columns=columns, progress=progress))
        self._load(store)

    @classmethod
    def open(cls, path: PathLike) -> "Index":
        """Reads a stored index whole. Later changes to the file do not affect it."""
        index = cls.__new__(cls)
        with on_disk(path, create=False) as stored:
            check_memory(2 * Path(path).stat().st_size, "Open this index on a larger machine.")
            stored.copy_to(copy := in_memory(stored.name))
            index._load(copy)
        return index

    @staticmethod
    def update(
        path: PathLike,
        shapes: Shapes,
        *,
        scheduler: str | None = None,
        columns: Columns = None,
        progress: Progress | None = None,
    ) -> Update:
        """Makes or updates the index at `path`, measuring only what is new or has changed.

        It stores as it goes, so a run that is stopped is resumed by the next. `columns=None` keeps the stored ones.
        """
        with on_disk(path, create=True) as store:
            return _usable(update(store, shapes, scheduler=scheduler, columns=columns, progress=progress))

    def save(self, path: PathLike) -> None:
        """Writes all of it or nothing. It replaces an index at `path`, but no other kind of file."""
        with on_disk(path, create=True) as stored:
            self._store.copy_to(stored)

    def search(self, shape: ShapeLike, count: int = 10) -> list[Match]:
        """The `count` shapes most like `shape`, nearest first, whatever their pose and size."""
        check_integer("count", count, 1)
        projection = stored_projection(self._store.name, self._settings)
        return self.nearest(vector(as_shape(shape, "the query"), projection=projection.name), count)

    def nearest(self, query: np.ndarray, count: int = 10) -> list[Match]:
        """As `search`, for a vector such as a row of `vectors`. Ties are in the collection's order."""
        check_integer("count", count, 1)
        query = np.asarray(query)
        if (
            query.shape != self.vectors.shape[1:]
            or query.dtype.kind not in "iuf"
            or not np.isfinite(query).all()
        ):
            raise ShapeError(
                f"The query must be {self.vectors.shape[1]} finite numbers. For a shape, use search."
            )
        squares = np.empty(len(self))
        for start in range(0, len(self), _BLOCK_ROWS):
            gaps = self.vectors[start : start + _BLOCK_ROWS] - query
            squares[start : start + _BLOCK_ROWS] = np.vecdot(gaps, gaps)
        limit = np.partition(squares, count - 1)[count - 1] if count < len(self) else np.inf
        near = np.flatnonzero(squares <= limit)
        best = near[squares[near].argsort(kind="stable")[:count]].tolist()
        return [Match(self.names[row], float(np.sqrt(squares[row])), row) for row in best]

    def matrix(self) -> np.ndarray:
        """(N, N) the likeness of every pair, in the order of `names`."""
        return VectorTable(self.vectors).whole()

    @property
    def vectors(self) -> np.ndarray:
        return np.frombuffer(memoryview(self._vectors).toreadonly(), VECTOR).reshape(
            len(self), self._settings["dimensions"]
        )

    @property
    def settings(self) -> Mapping[str, Any]:
        return MappingProxyType(self._settings)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        failed = f", {counted(len(self.failures), 'failure')}" if self.failures else ""
        return f"<Index of {counted(len(self), 'shape')}{failed}>"

    def _load(self, store: Store) -> None:
        store.release()
        # Saving copies the store, so that the files' stamps and digests travel along.
        self._store, self._settings = store, store.settings()
        with store.checking():
            names, vectors = [], bytearray()
            for name, stored in store.listed("vector"):
                names.append(name)
                vectors += stored
            self.names: tuple[str, ...] = tuple(names)
            self._vectors = vectors
            if not np.isfinite(self.vectors).all():
                raise ValueError("a vector is not finite")
        self.failures: dict[str, str] = dict(store.listed("error"))


def _usable(done: Update) -> Update:
    if not done.shapes:
        name, cause = next(iter(done.failures.items()), ("the collection", "it holds no shape."))
        raise ShapeError(f"No shape could be indexed. The first failure is {name}: {cause}")
    return done
