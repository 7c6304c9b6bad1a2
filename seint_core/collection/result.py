"""A folder of shapes, measured."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from seint_core.collection import neighbours
from seint_core.collection.distances import DISTANCES
from seint_core.collection.mapping import Map, embed
from seint_core.collection.matrix import check_matrix_memory
from seint_core.collection.reading.catalogue import Shapes, catalogue, file_of_frame
from seint_core.collection.reading.labels import folder_labels, labels_of
from seint_core.collection.reading.survey import find_labels
from seint_core.collection.reading.sweep import Sweep
from seint_core.collection.tables import Table
from seint_core.comparison.scoring import distance_unit
from seint_core.errors import OptionError, check_choice, check_integer
from seint_core.formats.records import Columns
from seint_core.formats.sources import read_path
from seint_core.limits import explained_memory
from seint_core.parallel import Progress, cached_property
from seint_core.polar import Options
from seint_core.shapes import Shape
from seint_core.shapes.units import common_unit, conversion


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """The distances between the shapes of a collection.

    Attributes:
        names: Of the shapes that could be measured, in the order of the matrix.
        labels: One for each name; empty where a shape has none.
        failures: The cause, for each shape that could not be.
        distance: Its key in `DISTANCES`.
        units: The first unit that a shape declares, which all lengths are in; or None.
    """

    names: tuple[str, ...]
    labels: tuple[str, ...]
    failures: Mapping[str, str]
    distance: str
    options: Options
    units: str | None
    table: Table
    _sweep: Callable[[Callable[[Shape], Any]], Sweep] = field(kw_only=True)
    _all_declare: bool = field(kw_only=True)

    @classmethod
    def of(
        cls,
        described: Sweep,
        distance: str,
        options: Options,
        sweep: Callable[[Callable[[Shape], Any]], Sweep],
        progress: Progress | None = None,
    ) -> "Collection":
        """From a finished sweep of `describer`, and a way to sweep the same shapes again."""
        names = tuple(described.values)
        descriptions, units = zip(*described.values.values(), strict=True)
        if distance != "likeness":
            check_matrix_memory(len(names))
        common = common_unit(units) if DISTANCES[distance].sees_size(options) else None
        table = DISTANCES[distance].table(descriptions, units, options, progress)
        return cls(
            names,
            folder_labels(names),
            described.failures,
            distance,
            options,
            common,
            table,
            _sweep=sweep,
            _all_declare=all(units),
        )

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} shapes by {self.title}, {len(self.failures):,} left out>"

    @property
    def title(self) -> str:
        return DISTANCES[self.distance].title.replace("SEINT", self.options.name)

    @property
    def sees_size(self) -> bool:
        return DISTANCES[self.distance].sees_size(self.options)

    @property
    def unit(self) -> str:
        """The symbol of the distances' unit; empty where they have none, or some file declares none."""
        power = DISTANCES[self.distance].power(self.options)
        return (
            distance_unit(self.units if self._all_declare else None, power, self.options.size)
            if power
            else ""
        )

    @cached_property
    def matrix(self) -> np.ndarray:
        """(N, N) float64."""
        return self.table.whole()

    @cached_property
    def is_sequence(self) -> bool:
        """Whether the shapes are the frames of one file."""
        files = set(map(file_of_frame, self.names))
        return len(files) == 1 and "" not in files

    @cached_property
    def is_loop(self) -> bool:
        """Whether they are frames, and the last is about as near the first as any is to the next."""
        if not self.is_sequence or len(self) < 4:
            return False
        return self.between(len(self) - 1, 0) <= 1.25 * max(
            self.between(i - 1, i) for i in range(1, len(self))
        )

    def between(self, first: int, second: int) -> float:
        """One entry of the matrix, without making the rest."""
        return float(self.table.between(np.array([first]), np.array([second]))[0, 0])

    def map(self, dimensions: int = 2, *, refine: bool = False, like: Map | None = None) -> Map:
        """See `mapping.embed`."""
        return embed(self.table, dimensions, refine=refine, like=like)

    def nearest(self, name: str, count: int = 5) -> list[tuple[str, float]]:
        """The shapes closest to one of the collection's, with their distances."""
        check_integer("count", count, 1)
        if name not in self.names:
            raise OptionError(f"The collection has no shape called {name!r}. See its names.")
        found = neighbours.nearest(self.table, self.names.index(name), count)
        return [(self.names[index], float(distance)) for index, distance in zip(*found, strict=True)]

    def odd_ones(self, count: int = 5) -> list[tuple[str, float]]:
        """The shapes that are furthest from their nearest neighbour, with that distance."""
        check_integer("count", count, 1)
        gaps = self._closest[1][: len(self) * (len(self) > 1)]
        return [(self.names[index], float(gaps[index])) for index in np.argsort(-gaps, kind="stable")[:count]]

    @property
    def agreement(self) -> float | None:
        """The share of labelled shapes whose nearest neighbour has their label; None without two labels."""
        labels = np.array(self.labels, dtype=object)
        if len(set(self.labels) - {""}) < 2:
            return None
        return float((labels == labels[self._closest[0]])[labels != ""].mean())

    def duplicates(self, progress: Progress | None = None) -> list[tuple[str, ...]]:
        """Groups of shapes that the distance cannot tell apart: under twice their noise floor from each other.

        This reads every shape again, to find its noise floor.
        """
        found = self._floors.finish(progress).values
        power = DISTANCES[self.distance].power(self.options) * (self.options.size == "keep")
        floors = (found.get(name, (0.0, None)) for name in self.names)
        converted = np.array([floor * conversion(unit, self.units) ** power for floor, unit in floors])
        return [
            tuple(self.names[i] for i in group)
            for group in neighbours.duplicate_groups(self.table, converted)
        ]

    @cached_property
    def _closest(self) -> tuple[np.ndarray, np.ndarray]:
        return neighbours.closest(self.table)

    @cached_property
    def _floors(self) -> Sweep:
        return self._sweep(partial(neighbours.noise_floor, self.distance, self.options))


@explained_memory()
def compare_all(
    source: Shapes,
    *,
    distance: str = "seint",
    labels: str | os.PathLike[str] | None = None,
    columns: Columns = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    pair_progress: Progress | None = None,
    **options: Any,
) -> Collection:
    """Measures every two shapes of a collection. A bad file is left out, and listed in `failures`.

    Args:
        source: A folder, a ZIP, a file of several frames, {name: bytes or shape}, or a list of paths or shapes.
        distance: A key of `DISTANCES`: "seint", "likeness", a baseline and so on.
        labels: A table of names and labels. By default the collection's labels.csv, or else its subfolders.
        columns: The coordinates of tables, as in `load`.
        scheduler: The address of a Dask scheduler for the work on each shape, or None for this machine.
        progress, pair_progress: Called with (done, total), for the shapes and then for the pairs.
        options: Those of `distance` that bear on this one.

    Raises:
        ShapeError: If the source or the labels cannot be read, or no shape can be used.
        OptionError: If an option is not allowed, or has no bearing on this distance.
    """
    check_choice("distance", distance, DISTANCES)
    settings = Options.of(**options)
    _check_bearing(distance, settings)
    found = catalogue(source)
    tables = find_labels(found) if labels is None else {Path(labels).name: read_path(Path(labels))}
    if distance != "likeness":
        check_matrix_memory(len(found.members))
    sweep = partial(Sweep, found, columns=columns, scheduler=scheduler)
    described = sweep(describer(distance, settings)).finish(progress)
    given = labels_of(tuple(described.values), tables)
    collection = Collection.of(described, distance, settings, sweep, pair_progress)
    return replace(collection, labels=given)


def describer(distance: str, options: Options) -> Callable[[Shape], tuple[Any, str | None]]:
    """What to sweep a collection with."""
    return partial(_described, distance, options)


def _described(distance: str, options: Options, shape: Shape) -> tuple[Any, str | None]:
    return DISTANCES[distance].describe(shape, options), shape.units


def _check_bearing(distance: str, options: Options) -> None:
    for name in sorted(
        {option.name for option in fields(Options)} - DISTANCES[distance].options - {"backend"}
    ):
        if getattr(options, name) != getattr(Options, name):
            raise OptionError(f"The option {name} has no bearing on the distance {distance!r}. Leave it out.")
