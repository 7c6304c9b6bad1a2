"""The distributions on the line that a shape's radii are transported to."""

import math
from collections.abc import Sequence

import numpy as np

from seint_core.backend import Array, Namespace, to_host
from seint_core.errors import OptionError, check_integer, check_positive
from seint_core.limits import check_memory

_FARTHEST_ATOM = 1e6
_MOST_COMMON_ATOMS = 2**22


class References:
    """`count` distributions on the line, each of `atoms` equal atoms, in RMS radii. Immutable.

    Args:
        support: (count, atoms) positions, in any order within a row.
    """

    __slots__ = ("_copies", "_support")

    def __init__(self, support: Array) -> None:
        try:
            array = to_host(support).astype(np.float64, order="C", casting="same_kind")
        except (TypeError, ValueError):
            raise OptionError("references must be a rectangular array of real numbers.") from None
        if array.ndim != 2 or array.size == 0:
            raise OptionError(
                f"references need a row of atoms each, shape (count, atoms), not {array.shape}."
            )
        if not (array.min() >= -_FARTHEST_ATOM and array.max() <= _FARTHEST_ATOM):
            raise OptionError(
                f"references must be finite, not NaN, and within ±{_FARTHEST_ATOM:,.0f} RMS radii."
            )
        array.sort(axis=1)
        array.flags.writeable = False
        self._support = array
        self._copies: dict[tuple, Array] = {}

    @classmethod
    def spheres(cls, count: int = 32, reach: float = 2.0) -> "References":
        """One atom each, evenly spaced up to `reach`: PTD is then a point's gap to a sphere."""
        _check_recipe(count, 1, reach)
        return cls((np.arange(count)[:, None] + 0.5) * (reach / count))

    @classmethod
    def random(cls, count: int = 50, atoms: int = 8, reach: float = 1.25, seed: int = 0) -> "References":
        """Atoms drawn uniformly from [0, reach], as in appendix C.1 of the SEINT paper."""
        _check_recipe(count, atoms, reach)
        check_integer("seed", seed, 0)
        return cls(np.random.default_rng(seed).uniform(0, reach, (count, atoms)))

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[float]]) -> "References":
        """From references with different numbers of atoms. Repeating a row's atoms leaves it the same."""
        try:
            common = math.lcm(*(len(row) for row in rows))
        except TypeError:
            common = 0
        if not common or any(isinstance(row, str | dict) for row in rows):
            raise OptionError("references must be a list of lists, each with at least one atom.")
        if common * len(rows) > _MOST_COMMON_ATOMS:
            raise OptionError(
                "references this varied in length are too slow to use. Give more of them one length."
            )
        return cls([list(row) * (common // len(row)) for row in rows])

    @property
    def support(self) -> np.ndarray:
        """(count, atoms) float64, read-only, ascending along each row."""
        return self._support.view()

    @property
    def count(self) -> int:
        return self._support.shape[0]

    @property
    def atoms(self) -> int:
        return self._support.shape[1]

    def on(self, xp: Namespace, dtype: str) -> Array:
        """The support as the arithmetic needs it, converted once."""
        # A copy to the GPU is not waited for, so only the stream that made it may rely on it.
        key = (dtype,) if xp is np else (dtype, xp.cuda.runtime.getDevice(), xp.cuda.get_current_stream().ptr)
        if key not in self._copies:
            self._copies[key] = xp.asarray(self._support, dtype=dtype)
        return self._copies[key]

    def __len__(self) -> int:
        return self.count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, References) and np.array_equal(self._support, other._support)

    def __hash__(self) -> int:
        return hash((self._support.shape, tuple(self._support[:, 0].tolist())))

    def __reduce__(self) -> tuple[type, tuple[np.ndarray]]:
        return References, (self._support,)

    def __repr__(self) -> str:
        return f"<References: {self.count} of {self.atoms} atom{'s' * (self.atoms > 1)} each>"


def _check_recipe(count: int, atoms: int, reach: float) -> None:
    check_integer("count", count, 1)
    check_integer("atoms", atoms, 1)
    check_positive("reach", reach)
    check_memory(16 * int(count) * int(atoms), "Use fewer references or fewer atoms.")
