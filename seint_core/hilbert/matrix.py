"""The Hilbert Sinkhorn divergence of every pair."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from seint_core.backend import Array, Namespace, move
from seint_core.hilbert.bandwidth import kernel_of, median_on_support
from seint_core.hilbert.divergence import divergence, is_doubtful
from seint_core.hilbert.kernels import Kernel
from seint_core.hilbert.measures import (
    Atoms,
    MeasureLike,
    as_points,
    as_weight_rows,
    each_as_atoms,
    in_one_space,
)
from seint_core.hilbert.options import OPERATIONS_AN_ENTRY, Options
from seint_core.hilbert.pairs import Batches, Group, OwnPoints, SharedPoints
from seint_core.hilbert.results import REMEDY, ConvergenceError
from seint_core.limits import check_memory, explained_memory
from seint_core.parallel import Progress, thread_count, thread_map
from seint_core.transport.sinkhorn import SharedSolver

_LARGEST_SHARED = 4096
# Past this many epsilons of cost, most pairs need their potential absorbed, which a shared matrix cannot do.
_SHARPEST_SHARED = 5000
# Past this many points, one pair keeps every core busy, and two at once would double the memory.
_LARGEST_THREADED = 2048


@explained_memory()
def hilbert_sinkhorn_matrix(
    measures: Iterable[MeasureLike],
    others: Iterable[MeasureLike] | None = None,
    *,
    support: Array = None,
    progress: Progress | None = None,
    **options: Any,
) -> np.ndarray:
    """The divergence of each measure from each of `others`, or from each other, as a NumPy array.

    Args:
        measures, others: Lists of what `hilbert_sinkhorn` takes; with `support`, (N, n) rows of weights.
        support: (n, p) points that all the measures share, such as pixels. This is much the fastest form.
        progress: Called in the caller's thread with the pairs done and the pairs in all.
        options: Those of `hilbert_sinkhorn`. One bandwidth serves all pairs. Its default comes from `others`
            alone if they are given, so that a test set's matrix agrees with that of its training set.

    Raises:
        ConvergenceError: If any pair stops short of the tolerance. It holds the matrix and each pair's error.
        ShapeError: If a measure cannot be read or used.
        OptionError: If an option is not allowed, or the GPU asked for is missing.
    """
    settings = Options.of(**options)
    lists = {"measures": measures} if others is None else {"measures": measures, "others": others}
    job = _from_measures(lists, settings) if support is None else _from_support(lists, support, settings)
    values, errors = job.run(progress or (lambda done, total: None))
    if not errors.max() <= settings.tolerance:
        failed = ~(errors <= settings.tolerance)
        row, column = np.unravel_index(errors.argmax(), errors.shape)
        raise ConvergenceError(
            f"{failed.sum():,} of the matrix's {failed.size:,} entries did not converge. The worst is "
            f"[{row}, {column}], with a marginal error of {errors.max():.2g} against a tolerance of "
            f"{settings.tolerance:g}. {REMEDY}",
            values,
            errors,
        )
    return values


class _Job:
    """Measures are numbered through both lists: the rows first, then any others."""

    def __init__(
        self,
        batches: Batches,
        kernel: Kernel,
        options: Options,
        counts: list[int],
        xp: Namespace,
        threads: int,
    ) -> None:
        self._batches, self._kernel, self._xp, self._threads = batches, kernel, xp, threads
        self._goal, self._debias = options.goal, options.debias
        self._square = len(counts) == 1
        self._rows, self._columns = range(counts[0]), range(sum(counts) - counts[-1], sum(counts))
        check_memory(18.0 * counts[0] * counts[-1], "Compute the matrix in parts, by passing `others`.")
        self._values, self._errors = np.zeros((counts[0], counts[-1])), np.zeros((counts[0], counts[-1]))
        self._own_values, self._own_errors = np.zeros(sum(counts)), np.zeros(sum(counts))

    def run(self, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        count = len(self._rows)
        done, total = 0, count * (count - 1) // 2 if self._square else self._values.size
        progress(done, total)
        rows = self._batches.groups(self._rows)
        columns = [] if self._square else self._batches.groups(self._columns)
        if self._goal.epsilon and (self._debias or self._square):
            thread_map(self._solve_own, rows + columns, self._threads)
        if self._square:
            np.fill_diagonal(self._values, 0 if self._debias else self._own_values)
            np.fill_diagonal(self._errors, self._own_errors)
        caller, lock = threading.get_ident(), threading.Lock()

        def work(tile: tuple[Group, Group]) -> None:
            nonlocal done
            solved = self._solve_tile(*tile)
            with lock:
                done += solved
            if threading.get_ident() == caller:
                progress(done, total)

        tiles = [(row, column) for index, row in enumerate(rows) for column in columns or rows[index:]]
        thread_map(work, tiles, self._threads)
        progress(total, total)
        return self._values, self._errors

    def _solve_own(self, group: Group) -> None:
        solution = self._batches.own(group)
        self._own_values[group.members], self._own_errors[group.members] = solution.values, solution.errors

    def _solve_tile(self, rows: Group, columns: Group) -> int:
        height, width = len(rows.members), len(columns.members)
        left, right = (
            np.triu_indices(height, 1) if rows is columns else np.divmod(np.arange(height * width), width)
        )
        if not len(left):
            return 0
        first, second = rows.members[left], columns.members[right]
        values, errors = np.zeros(len(left)), np.full(len(left), np.inf)
        if self._goal.epsilon:
            solution = self._batches.cross(rows, self._xp.asarray(left), columns, self._xp.asarray(right))
            values, errors = solution.values, solution.errors
            if self._debias:
                values = values - (self._own_values[first] + self._own_values[second]) / 2
                errors = np.maximum(errors, np.maximum(self._own_errors[first], self._own_errors[second]))
            errors[is_doubtful(values, solution, self._goal)] = np.inf
        # What a batch cannot do well is done alone: exact transport, doubtful values, and costs that were capped.
        for pair in np.flatnonzero(errors == np.inf):
            a, b = self._batches.atoms(int(first[pair])), self._batches.atoms(int(second[pair]))
            alone = divergence(a, b, self._kernel, self._goal, self._debias)
            values[pair], errors[pair] = alone.value, alone.marginal_error
        second = second - self._columns.start
        self._values[first, second], self._errors[first, second] = values, errors
        if self._square:
            self._values[second, first], self._errors[second, first] = values, errors
        return len(left)


def _from_measures(lists: dict[str, Any], options: Options) -> _Job:
    read = [each_as_atoms(sources, name, options) for name, sources in lists.items()]
    counts = [len(part) for part in read]
    # The unit is that of the last list, like the bandwidth.
    atoms = in_one_space([atoms for part in read[::-1] for atoms in part])
    kernel = kernel_of(options, atoms[: counts[-1]])
    atoms = atoms[counts[-1] :] + atoms[: counts[-1]]
    entries = sum(map(len, read[0])) * sum(map(len, read[-1]))
    arrays, longest = [each.points for each in atoms], max(map(len, atoms))
    if options.epsilon:  # Exact transport checks each pair, and sets no measure against itself.
        sides = [longest if options.debias else max(map(len, part)) for part in read]
        options.check_size(sides[0], sides[-1], arrays)
    xp, threads = _place(options, arrays, entries, longest)
    batches = OwnPoints([each.on(xp) for each in atoms], kernel, options.goal)
    return _Job(batches, kernel, options, counts, xp, threads)


def _from_support(lists: dict[str, Any], support: Array, options: Options) -> _Job:
    support = as_points(support, "support")
    read = [as_weight_rows(rows, name, support) for name, rows in lists.items()]
    counts = [len(part) for part in read]
    if options.has_bandwidth and options.bandwidth is None:
        options = replace(options, bandwidth=median_on_support(support, read[-1]))
    kernel, goal = kernel_of(options, []), options.goal
    xp, threads = _place(options, [support, *read], counts[0] * counts[-1] * len(support) ** 2, len(support))
    support, rows = move(support, xp), xp.concatenate([move(part, xp) for part in read])
    used = rows.any(axis=0)
    support, rows = support[used], xp.ascontiguousarray(rows[:, used])
    longest = int((rows > 0).sum(axis=1).max())
    options.check_size(longest, longest, [support])
    costs = kernel.costs(support[None], support[None])
    batches: Batches
    suits_sharing = costs.reach <= _SHARPEST_SHARED * goal.epsilon and not goal.is_blurred(costs.reach)
    if goal.epsilon and len(support) <= _LARGEST_SHARED and suits_sharing:
        batches = SharedPoints(support, rows, SharedSolver(costs, goal))
    else:
        batches = OwnPoints([Atoms.of(support, row) for row in rows], kernel, goal)
    return _Job(batches, kernel, options, counts, xp, threads)


def _place(options: Options, arrays: list[Array], entries: float, largest: int) -> tuple[Namespace, int]:
    """The backend and the number of threads for cost matrices of `entries` entries in all."""
    xp = options.choose_backend(arrays, entries)
    return xp, thread_count(OPERATIONS_AN_ENTRY * entries, xp) if largest <= _LARGEST_THREADED else 1
