"""A collection's distances: held as a matrix, or worked out from vectors when a matrix would be too large."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from seint_core.limits import check_memory
from seint_core.shapes.metric_space import checked_distances

_FEWER = "Use fewer shapes, or search among them."


@dataclass(frozen=True, eq=False)
class MatrixTable:
    matrix: np.ndarray

    def __len__(self) -> int:
        return len(self.matrix)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """A new (rows, columns) array."""
        return self.matrix[np.ix_(rows, columns)]

    def whole(self) -> np.ndarray:
        """A new (N, N) array."""
        check_memory(self.matrix.nbytes, _FEWER)
        return self.matrix.copy()


@dataclass(frozen=True, eq=False)
class VectorTable:
    """The Euclidean distances between the rows of `vectors`."""

    vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.vectors)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist

        return cdist(self.vectors[rows], self.vectors[columns])

    def whole(self) -> np.ndarray:
        check_memory(8 * len(self) ** 2, _FEWER)
        return self.between(np.arange(len(self)), np.arange(len(self)))


Table: TypeAlias = MatrixTable | VectorTable


def as_table(distances: np.ndarray | Table) -> Table:
    if isinstance(distances, MatrixTable | VectorTable):
        return distances
    return MatrixTable(checked_distances(distances, "distance matrix"))
