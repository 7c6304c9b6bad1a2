"""Whatever a caller passes for a measure -> weighted points. Unlike a shape, one point is enough."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np

from seint_core.backend import Array, Namespace, move, namespace, real_array
from seint_core.errors import ShapeError
from seint_core.hilbert.options import Options
from seint_core.inputs import as_shape
from seint_core.limits import MAX_COORDINATE, check_memory
from seint_core.shapes import Shape, point_count, sample
from seint_core.shapes.units import common_unit, conversion

MeasureLike: TypeAlias = Any  # whatever stands for a shape, or a tuple (points, weights)

# Lighter points are below the rounding of the total mass, and products with them are slow denormals.
_LIGHTEST = 1e-18


@dataclass(frozen=True, eq=False)
class Atoms:
    """Points with weights above zero that sum to 1.

    Attributes:
        points: (n, p) float64.
        weights: (n,).
        kept: Which of the caller's points these are, or None for all of them.
        units: The unit that their shape declared, if any.
    """

    points: Array
    weights: Array
    kept: Array | None = None
    units: str | None = None

    @classmethod
    def of(cls, points: Array, weights: Array | None, units: str | None = None) -> "Atoms":
        """From weights that already sum to 1, or None for equal ones."""
        if weights is None:
            return cls(points, namespace(points).full(len(points), 1 / len(points)), None, units)
        kept = weights > 0
        return (
            cls(points, weights, None, units) if kept.all() else cls(points[kept], weights[kept], kept, units)
        )

    def __len__(self) -> int:
        return len(self.points)

    def on(self, xp: Namespace) -> "Atoms":
        if namespace(self.points) is xp:
            return self
        kept = None if self.kept is None else move(self.kept, xp)
        return Atoms(move(self.points, xp), move(self.weights, xp), kept, self.units)

    def equals(self, other: "Atoms") -> bool:
        same = len(self) == len(other) and (self.points == other.points).all()
        return bool(same and (self.weights == other.weights).all())


def as_atoms_or_mesh(source: MeasureLike, name: str) -> Atoms | Shape:
    """Clouds are used whole. A mesh is sampled later, once its job is known to be within the limits."""
    if isinstance(source, tuple) and len(source) == 2 and _is_table(source[0]):
        points = as_points(source[0], name)
        if source[1] is None:
            return Atoms.of(points, None)
        weights = move(_numbers(source[1], name, "weights"), namespace(points))
        if weights.shape != (len(points),):
            raise ShapeError(
                f"{name}: its weights have shape {weights.shape}. Give one for each of its points."
            )
        return Atoms.of(points, _normalised(weights[None], name)[0])
    if isinstance(source, list | tuple) or hasattr(source, "ndim"):
        return Atoms.of(as_points(source, name), None)
    shape = as_shape(source, name)
    if shape.faces is not None:
        return shape
    weights = None if shape.weights is None else _normalised(shape.weights[None], name)[0]
    return Atoms.of(shape.vertices, weights, shape.units)


def atom_count(measure: Atoms | Shape, samples: int | None) -> int:
    return len(measure) if isinstance(measure, Atoms) else point_count(measure, samples)


def as_atoms(measure: Atoms | Shape, samples: int | None, seed: int) -> Atoms:
    if isinstance(measure, Atoms):
        return measure
    sampled = sample(measure, samples, seed)
    return Atoms.of(sampled.points, sampled.weights, measure.units)


def each_as_atoms(sources: Iterable[MeasureLike], name: str, options: Options) -> list[Atoms]:
    if isinstance(sources, str | os.PathLike | Shape) or not isinstance(sources, Iterable):
        raise ShapeError(f"{name} is a single {type(sources).__name__}. Give a list of measures.")
    if getattr(sources, "ndim", 0) == 2:
        raise ShapeError(
            f"{name} is one table. Give a list of measures, or support= if its rows are weights."
        )
    atoms = []
    for index, source in enumerate(sources):
        measure = as_atoms_or_mesh(source, f"{name}[{index}]")
        if isinstance(measure, Shape):
            count = atom_count(measure, options.samples)
            options.check_size(count, count, [measure.vertices])
            # This mesh stands for those still to come. Each is held twice.
            held = max(length_hint(sources) - index, 1) * count * (measure.dimension + 1)
            check_memory(16 * held, "Use fewer samples or fewer measures.")
        atoms.append(as_atoms(measure, options.samples, options.seed))
    if not atoms:
        raise ShapeError(f"{name} is empty. Give at least one measure.")
    return atoms


def in_one_space(measures: Sequence[Atoms]) -> list[Atoms]:
    """In the first unit that any of them declares."""
    if len(dimensions := {atoms.points.shape[1] for atoms in measures}) > 1:
        raise ShapeError(
            f"The measures have points in {min(dimensions)}-D and in {max(dimensions)}-D. The divergence needs "
            "one space: add zero coordinates, or use `distance`, which takes any dimensions."
        )
    units = common_unit(atoms.units for atoms in measures)
    return [
        atoms
        if atoms.units in (None, units)
        else replace(atoms, points=atoms.points * conversion(atoms.units, units), units=units)
        for atoms in measures
    ]


def as_points(values: Any, name: str) -> Array:
    points = _numbers(values.vertices if isinstance(values, Shape) else values, name, "coordinates")
    if points.size == 0:
        raise ShapeError(f"{name}: it is empty: there are no points.")
    if points.ndim != 2:
        raise ShapeError(
            f"{name}: its coordinates have shape {points.shape}. Give one row per point: (n, p)."
        )
    if not namespace(points).abs(points).max() < MAX_COORDINATE:
        raise ShapeError(
            f"{name}: some coordinates are NaN, infinite or above {MAX_COORDINATE:g}. Remove those points."
        )
    return points


def as_weight_rows(values: Any, name: str, support: Array) -> Array:
    """(N, n), each row summing to 1."""
    rows = _numbers(values, name, "weights")
    if rows.ndim != 2 or rows.shape[1] != len(support) or not len(rows):
        raise ShapeError(
            f"{name} has shape {rows.shape}. With a support of {len(support):,} points, give a row of "
            f"weights for each measure: (N, {len(support)})."
        )
    return _normalised(rows, name + "[{}]")


def padded(measures: Sequence[Atoms]) -> tuple[Array, Array]:
    """(N, n, p) points and (N, n) weights. Short measures repeat their first point, with no weight."""
    xp = namespace(measures[0].points)
    longest = max(map(len, measures))
    points = xp.stack([atoms.points[:1] for atoms in measures]).repeat(longest, axis=1)
    weights = xp.zeros((len(measures), longest))
    for row, atoms in enumerate(measures):
        points[row, : len(atoms)], weights[row, : len(atoms)] = atoms.points, atoms.weights
    return points, weights


def _is_table(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return not values or hasattr(values[0], "__len__")
    return getattr(values, "ndim", 0) == 2


def _numbers(values: Any, name: str, what: str) -> Array:
    return real_array(values, f"{name}: its {what}").astype(np.float64, copy=False)


def _normalised(rows: Array, name: str) -> Array:
    """`name` may hold {} for the number of the row at fault."""
    least, most = rows.min(axis=1), rows.max(axis=1)
    usable = (least >= 0) & (most > 0) & (most < np.inf)
    if not usable.all():
        row = int(usable.argmin())
        fault = (
            "all its weights are zero"
            if least[row] == most[row] == 0
            else "a weight is negative, NaN or infinite"
        )
        raise ShapeError(
            f"{name.format(row)}: {fault}. Give finite weights, zero or more, and one above zero."
        )
    rows = rows / most[:, None]
    rows /= rows.sum(axis=1, keepdims=True)
    rows *= rows > _LIGHTEST
    return rows
