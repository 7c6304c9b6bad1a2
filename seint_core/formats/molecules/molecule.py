"""A shape whose points are atoms."""

from dataclasses import dataclass

import numpy as np

from seint_core.shapes import Shape


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Molecule(Shape):
    """`elements` holds the symbol of each atom, such as "Cl", or "X" where its file names none."""

    elements: np.ndarray

    @property
    def composition(self) -> dict[str, int]:
        """How many atoms of each element, in Hill's order: alphabetical, but with any carbon, C and H first."""
        symbols, counts = np.unique(self.elements, return_counts=True)
        counted = dict(zip(symbols.tolist(), counts.tolist(), strict=True))
        leading = [symbol for symbol in "CH" if symbol in counted and "C" in counted]
        return {symbol: counted[symbol] for symbol in leading} | counted
