"""One pass over a collection that can be interrupted and taken up again."""

import itertools
import pickle
import threading
from collections.abc import Callable
from typing import Any

from seint_core.collection.reading.catalogue import Shapes
from seint_core.collection.reading.survey import survey
from seint_core.errors import ShapeError
from seint_core.limits import check_memory
from seint_core.parallel import Progress
from seint_core.shapes import Shape

_CHECK_EVERY = 256


class Sweep:
    """Gathers `function` of each shape, or of the first `limit`. The other arguments are those of `survey`.

    Attributes:
        values: The results so far, by name and in order.
        failures: The cause, for each shape that gave none.
    """

    def __init__(
        self, source: Shapes, function: Callable[[Shape], Any], *, limit: int | None = None, **arguments: Any
    ) -> None:
        self.values: dict[str, Any] = {}
        self.failures: dict[str, str] = {}
        self.limit = limit
        # Not a method: a cycle would keep the workers of an abandoned sweep until the collector runs.
        self._counts = counts = {"total": 0}
        self._outcomes = survey(
            source, function, progress=lambda _, total: counts.update(total=total), **arguments
        )
        self._lock = threading.Lock()
        self._error: Exception | None = None

    @property
    def done(self) -> int:
        return len(self.values) + len(self.failures)

    def finish(self, progress: Progress | None = None) -> "Sweep":
        """Goes on from where it was. `progress` may raise, and nothing is lost.

        Raises:
            ShapeError: If no shape gave a result.
        """
        while self._step():
            if progress:
                progress(self.done, max(self.done, self.limit or self._counts["total"]))
        if not self.values:
            name, cause = next(iter(self.failures.items()), ("The collection", "it holds no shape."))
            raise ShapeError(
                f"None of the {self.done:,} files could be used. " * (self.done > 1) + f"{name}: {cause}"
            )
        return self

    def _step(self) -> bool:
        with self._lock:
            if self._error is not None:
                raise self._error  # The generator has ended, and would pass for finished.
            if self.limit is not None and self.done >= self.limit:
                self._outcomes.close()
            try:
                for outcome in itertools.islice(self._outcomes, 1):
                    if outcome.error is not None:
                        self.failures[outcome.name] = outcome.error
                        return True
                    if len(self.values) % _CHECK_EVERY == 0:
                        self._check_room(outcome.value)
                    self.values[outcome.name] = outcome.value
                    return True
            except Exception as error:
                self._error = error
                self._outcomes.close()
                raise
            return False

    def _check_room(self, typical: Any) -> None:
        left = (self.limit or self._counts["total"]) - self.done
        check_memory(
            left * len(pickle.dumps(typical)), "Measure by likeness, or use fewer samples or shapes."
        )
