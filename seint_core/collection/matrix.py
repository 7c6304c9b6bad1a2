"""The SEINT distance between every two shapes of a collection, from one signature each."""

import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.backend import Namespace, choose, namespace, to_host
from seint_core.collection import slices
from seint_core.errors import ShapeError
from seint_core.inputs import ShapeLike, as_space
from seint_core.limits import check_memory, explained_memory
from seint_core.parallel import Progress, thread_count, thread_map
from seint_core.polar.metric import reduce_references, size_factor
from seint_core.polar.options import Options
from seint_core.polar.signature import Signatures, batches, sign
from seint_core.shapes import MetricSpace, Shape, point_count
from seint_core.shapes.units import common_unit, conversion
from seint_core.transport.line import monotone_plan, squared_wasserstein
from seint_core.transport.products import Rows, all_pairs

_MERGES_AT_ONCE = 256
_FEWER = "Use fewer shapes, samples or references, or search the shapes with an Index."


@explained_memory()
def distance_matrix(shapes: Sequence[ShapeLike | MetricSpace], **options: Any) -> np.ndarray:
    """(N, N) float64: `distance` between every two shapes, with its options.

    With the defaults it is a length in the shapes' own unit: the first that any of them declares.
    For a folder, for progress, or to go on past a bad file, use `compare_all`.

    Args:
        shapes: What `distance` takes, in a list; or an (N, n, p) array.

    Raises:
        ShapeError: If a shape cannot be read or used.
        OptionError: If an option is not allowed, or the GPU asked for is missing.
    """
    settings = Options.of(**options)
    listed = isinstance(shapes, Iterable) and not isinstance(shapes, str | bytes | dict)
    if not listed or getattr(shapes, "ndim", 3) < 3:
        raise ShapeError(
            f"One {type(shapes).__name__} is not a list of shapes. For a folder or a file, use compare_all."
        )
    shapes = list(shapes)
    check_matrix_memory(len(shapes))
    # A file is read where it is signed, so that a long list of them is never in memory at once.
    spaces = [
        shape if isinstance(shape, str | os.PathLike) else as_space(shape, f"shape {number}")
        for number, shape in enumerate(shapes, 1)
    ]
    placed = [shape for shape in spaces if isinstance(shape, Shape)]
    xp = settings.choose_backend(placed)
    points = sum(point_count(shape, settings.points) for shape in placed)
    points += (len(spaces) - len(placed)) * (settings.points or 0)
    check_memory(2 * np.dtype(settings.dtype).itemsize * settings.references.count * points, _FEWER, xp)

    def signed(batch: list[Any]) -> tuple[Signatures, list[str | None]]:
        batch = [as_space(shape) for shape in batch]
        return sign(batch, settings, xp), [shape.units for shape in batch]

    found = thread_map(signed, list(batches(spaces, settings, xp)), thread_count(1e7 * len(shapes), xp))
    return signature_matrix([part for part, _ in found], [u for _, units in found for u in units], settings)


def check_matrix_memory(count: int) -> None:
    check_memory(24 * count**2, _FEWER)


@dataclass(frozen=True, eq=False)
class _Group:
    """Shapes on one grid: their signatures, their places in the collection, and their size factors."""

    signatures: Signatures
    places: np.ndarray
    factors: np.ndarray


def signature_matrix(
    signatures: Sequence[Signatures],
    units: Sequence[str | None],
    options: Options,
    progress: Progress | None = None,
) -> np.ndarray:
    """`distance_matrix` from the signatures of the shapes, in order, and each shape's unit."""
    common = common_unit(units) if options.size == "keep" else None
    sizes = [size for part in signatures for size in part.sizes]
    factors = np.array(
        [
            size_factor(size * conversion(unit, common), options.power) if options.size == "keep" else 1.0
            for size, unit in zip(sizes, units, strict=True)
        ]
    )
    numbers = sum(part.values.size for part in signatures)
    xp = choose(options.backend, (part.values for part in signatures), numbers * len(sizes) / 4)
    groups = _groups(signatures, factors, xp)
    total, done = len(sizes) * (len(sizes) - 1) // 2, 0

    def advance(pairs: int) -> None:
        nonlocal done
        # A block that is done exactly may hold pairs that slices had settled.
        done = min(total, done + pairs)
        if progress:
            progress(done, total)

    points = sum(part.values[:, 0].size for part in signatures)
    if options.dtype == "float32" and slices.saves_time(len(sizes), len(groups), points):
        matrix = slices.sliced_distances(signatures, factors, options.reduce, xp, advance)
    else:
        matrix = np.full((len(sizes), len(sizes)), np.nan)
        np.fill_diagonal(matrix, 0)
    _complete(matrix, groups, options.reduce, advance)
    return matrix


def _complete(matrix: np.ndarray, groups: list[_Group], reduce: str, advance: Callable[[int], None]) -> None:
    """Works out the entries that are NaN, exactly."""
    group_of = np.empty(len(matrix), int)
    for number, group in enumerate(groups):
        group_of[group.places] = number

    def merge(pair: tuple[_Group, int, _Group, int]) -> None:
        left, i, right, j = pair
        row, column = left.places[i], right.places[j]
        matrix[row, column] = matrix[column, row] = _merged(*pair, reduce)

    for left in groups:
        missing, singly = np.isnan(matrix[left.places]), []
        for right in (groups[number] for number in np.unique(group_of[missing.any(axis=0)])):
            wanted = missing[:, right.places]
            if right is left:
                rows = Rows(left.signatures.values, left.factors)
                block = all_pairs(rows, rows, reduce, advance)
            elif wanted.sum() > sum(wanted.shape):  # A product costs about a merge for each shape in it.
                block = all_pairs(*_on_one_grid(left, right), reduce, advance)
                matrix[np.ix_(right.places, left.places)] = block.T
            else:
                singly += [(left, i, right, j) for i, j in np.argwhere(wanted)]
                continue
            matrix[np.ix_(left.places, right.places)] = block
        # A small merge is mostly Python, which threads only slow down.
        threads = thread_count(5e3 * left.signatures.values[0].size, namespace(left.signatures.values))
        for start in range(0, len(singly), _MERGES_AT_ONCE):
            thread_map(merge, some := singly[start : start + _MERGES_AT_ONCE], threads)
            advance(len(some))


def _groups(signatures: Sequence[Signatures], factors: np.ndarray, xp: Namespace) -> list[_Group]:
    check_memory(sum(part.values.nbytes for part in signatures), _FEWER, xp)
    parts: dict[object, list[Signatures]] = defaultdict(list)
    places: dict[object, list[int]] = defaultdict(list)
    counter = itertools.count()
    for part in signatures:
        parts[part.grid].append(part.on(xp))
        places[part.grid] += itertools.islice(counter, len(part))
    return [_Group(Signatures.joined(parts[g]), np.array(places[g]), factors[places[g]]) for g in parts]


def _on_one_grid(left: _Group, right: _Group) -> tuple[Rows, Rows]:
    """Both on the steps that their two grids cut each other into, which is exact."""
    *positions, mass = monotone_plan(*(side.signatures.quantiles(0, 1).steps() for side in (left, right)))
    steps = namespace(mass).flatnonzero(mass[0])
    roots = (mass[0, steps] ** 0.5).astype(left.signatures.values.dtype)
    first, second = (
        Rows(side.signatures.values, side.factors, position[0, steps], roots)
        for side, position in zip((left, right), positions, strict=True)
    )
    return first, second


def _merged(left: _Group, i: int, right: _Group, j: int, reduce: str) -> float:
    unit = max(left.factors[i], right.factors[j])
    pair = (
        side.signatures.quantiles(k, float(side.factors[k] / unit)) for side, k in ((left, i), (right, j))
    )
    return reduce_references(np.sqrt(to_host(squared_wasserstein(*pair)), dtype=np.float64), reduce) * unit
