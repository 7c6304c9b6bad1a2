"""Persistence diagrams: when each feature of a function appears, and when it goes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.backend import host_floats
from seint_core.errors import ShapeError, check_integer, check_positive


@dataclass(frozen=True, eq=False)
class Diagram:
    """The features of a function, the most persistent first. There may be none.

    Attributes:
        pairs: (k, 2) birth and death, both finite, birth first.
        dimensions: (k,) 0 for a piece, 1 for a loop.
        essential: (k,) whether the feature never dies. Its death is then the function's largest value.
        vertices: (k, 2) where each birth and death happens, or -1 where that is not known.
    """

    pairs: np.ndarray
    dimensions: np.ndarray
    essential: np.ndarray
    vertices: np.ndarray

    @classmethod
    def of(cls, pairs: Any, dimension: int = 0, name: str = "the diagram") -> "Diagram":
        """From (k, 2) births and deaths. An infinite death becomes the largest finite value among them."""
        if isinstance(pairs, Diagram):
            return pairs
        pairs = host_floats(pairs, name, "Give (k, 2) births and deaths.").copy()
        if not pairs.size:
            pairs = pairs.reshape(0, 2)
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise ShapeError(f"{name} has shape {pairs.shape}. Give (k, 2) births and deaths.")
        if np.isnan(pairs).any() or np.isinf(pairs[:, 0]).any():
            raise ShapeError(f"{name} has NaN or an infinite birth. Remove those rows.")
        if (pairs[:, 1] < pairs[:, 0]).any():
            raise ShapeError(f"{name} has a death before its birth. Put births in the first column.")
        essential = np.isinf(pairs[:, 1])
        pairs[essential, 1] = pairs[np.isfinite(pairs)].max(initial=-np.inf)
        return cls(pairs, np.full(len(pairs), dimension), essential, np.full(pairs.shape, -1)).ranked()

    @classmethod
    def joined(cls, *parts: "Diagram") -> "Diagram":
        """The features of all the `parts`."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True))).ranked()

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def persistence(self) -> np.ndarray:
        """(k,) death minus birth."""
        return self.pairs[:, 1] - self.pairs[:, 0]

    def ranked(self) -> "Diagram":
        """In order of persistence. A feature that dies as it is born is none, unless it is essential."""
        order = np.lexsort((self.pairs[:, 0], -self.persistence))
        return self._rows(order[((self.persistence > 0) | self.essential)[order]])

    def select(
        self, *, dimension: int | None = None, essential: bool = True, most: int | None = None
    ) -> "Diagram":
        """Only one `dimension`, or without the essential features, or the `most` persistent few."""
        kept = np.full(len(self), True) if essential else ~self.essential
        if dimension is not None:
            check_integer("dimension", dimension, 0)
            kept &= self.dimensions == dimension
        if most is not None:
            check_integer("most", most, 1)
        return self._rows(np.flatnonzero(kept)[:most])

    def weights(self, *, scale: float = 1.0, power: float = 1.0) -> np.ndarray:
        """(k,) arctan((persistence / scale)^power): equation 21, whose C is scale^-power."""
        check_positive("scale", scale)
        check_positive("power", power)
        with np.errstate(over="ignore"):
            return np.arctan((self.persistence / scale) ** power)

    def measure(
        self, *, scale: float = 1.0, power: float = 1.0, empty: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Distinct points and their `weights`, brought to a sum of one so that they can be transported.

        A diagram with no weight is one point of the diagonal: at its first birth, or else at `empty`.
        """
        weights = self.weights(scale=scale, power=power)
        if not weights.any():
            return (self.pairs[:1] if len(self) else np.full((1, 2), float(empty))), np.ones(1)
        distinct, copy_of = np.unique(self.pairs[weights > 0] @ [1, 1j], return_inverse=True)
        masses = np.bincount(copy_of, weights[weights > 0])
        return np.column_stack([distinct.real, distinct.imag]), masses / masses.sum()

    def _rows(self, rows: np.ndarray) -> "Diagram":
        return Diagram(*(array[rows] for array in vars(self).values()))
