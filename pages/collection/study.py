"""A collection that is measured again and again, each time redoing only what has changed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pages.session.cache import remember
from pages.session.digests import digest, identified
from seint_core.collection.distances import DISTANCES, cloud_of
from seint_core.collection.reading.catalogue import Catalogue
from seint_core.collection.reading.survey import reopen
from seint_core.collection.reading.sweep import Sweep
from seint_core.collection.result import Collection, describer
from seint_core.formats.records import Columns
from seint_core.parallel import Progress, cached_property
from seint_core.polar import Options
from seint_core.shapes import Shape

# Enough to see a distance and to go back to the last one at no cost.
_RESULTS_KEPT = 2


@dataclass(eq=False)
class Study:
    """Work that a progress callback interrupts goes on from there at the next call.

    Attributes:
        columns: The coordinates of tables, as in `load`.
        limit: How many shapes to read, if not all.
        key: The digest of the files, or the name of an example. The cache knows its results by that.
    """

    source: Catalogue
    columns: Columns = None
    limit: int | None = None
    key: str = ""
    _sweeps: dict[str, tuple[object, Sweep]] = field(default_factory=dict)
    _results: dict[object, Collection] = field(default_factory=dict)
    _reading: Sweep | None = None
    _latest: Sweep | None = None

    def shape(self, name: str) -> Shape:
        return remember(("member", self.key, self.columns, name), lambda: self.reopened(name))

    @cached_property
    def reopened(self) -> Callable[[str], Shape]:
        """Reads one shape again, by name."""
        return reopen(self.source, columns=self.columns)

    @property
    def read(self) -> int:
        """How many shapes are in hand, while the files are being read; otherwise 0."""
        return len(self._reading.values) if self._reading else 0

    @property
    def failures(self) -> dict[str, str]:
        """What the latest reading of the files could not use."""
        return self._latest.failures if self._latest else {}

    def fork(self) -> "Study":
        """Another study of the same shapes, which starts from this one's finished work."""
        return replace(self, _sweeps=dict(self._sweeps), _results=dict(self._results))

    def settle(self) -> None:
        """Makes do with the shapes that have been read."""
        if self._reading:
            self.limit = self._reading.limit = self._reading.done
            self._sweeps = {slot: kept for slot, kept in self._sweeps.items() if kept[1] is self._reading}
            self._results = {}

    def measured(self, distance: str, options: Options, progress: Callable[[str], Progress]) -> Collection:
        """`progress` gives a callback for each stage, by the stage's name."""
        chosen = DISTANCES[distance]
        options = Options(**{name: getattr(options, name) for name in chosen.options})
        if (key := (distance, options)) in self._results:
            return self._results[key]
        describe, described_by = describer(distance, options), (distance, replace(options, reduce="max"))
        if chosen.needs_surface or "samples" not in chosen.options:
            described, failures = self._read("described", described_by, describe, progress), {}
        else:
            clouds = self._read(
                "clouds", options.samples, partial(cloud_of, samples=options.samples), progress
            )
            described = self._sweep("described", described_by, lambda: Sweep(clouds.values, describe))
            described.finish(progress("Measuring the shapes"))
            failures = clouds.failures
        result = Collection.of(described, distance, options, self._start, progress("Comparing every pair"))
        result = replace(result, failures=failures | described.failures)
        identified(result, digest(self.key, self.columns, self.limit, distance, options))
        self._results = dict([*self._results.items(), (key, result)][-_RESULTS_KEPT:])
        return result

    def _start(self, function: Callable[[Shape], Any]) -> Sweep:
        return Sweep(self.source, function, limit=self.limit, columns=self.columns)

    def _read(
        self, slot: str, key: object, function: Callable[[Shape], Any], progress: Callable[[str], Progress]
    ) -> Sweep:
        self._reading = self._latest = sweep = self._sweep(slot, key, partial(self._start, function))
        sweep.finish(progress("Reading the shapes"))
        self._reading = None
        return sweep

    def _sweep(self, slot: str, key: object, start: Callable[[], Sweep]) -> Sweep:
        if slot not in self._sweeps or self._sweeps[slot][0] != key:
            self._sweeps.pop(slot, None)
            self._sweeps[slot] = key, start()
        return self._sweeps[slot][1]
