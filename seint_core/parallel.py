"""Spreads array work over the CPU's cores. NumPy releases the GIL, so threads are enough."""

import atexit
import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np

from seint_core.backend import Namespace

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress: TypeAlias = Callable[[int, int], object]  # Hears the steps done and the steps in all.

# Python's share of the work holds the GIL, so more threads than this only queue up.
_MOST_THREADS = 8
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# About a millisecond: several times what starting a thread costs.
_OPERATIONS_PER_THREAD = 2e7


class _Budget(threading.local):
    """How many cores this thread may spread over: inside `thread_map`, only its share."""

    cores = min(CORES, _MOST_THREADS)


_budget = _Budget()


class cached_property(functools.cached_property[Result]):  # noqa: TID251
    """Python 3.11's has one lock for all instances, so that one user's long job would hold up everyone's."""

    lock = property(lambda _: contextlib.nullcontext(), lambda *_: None)


def thread_count(operations: float, xp: Namespace = np) -> int:
    """How many threads a job gains from. A GPU gets one: its device and stream belong to the caller."""
    return max(1, min(_budget.cores, int(operations / _OPERATIONS_PER_THREAD))) if xp is np else 1


def thread_map(function: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """`function` of each item, in order. The caller works too, so nested calls cannot deadlock."""
    threads = min(threads, len(items))
    if threads < 2:
        return [function(item) for item in items]
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(items)
    share = max(1, _budget.cores // threads)

    def work() -> None:
        whole, _budget.cores = _budget.cores, share
        try:
            while (task := _next(waiting)) is not None:
                results[task[0]] = function(task[1])
        finally:
            waiting.clear()  # After an error or an interrupt, the other threads stop too.
            _budget.cores = whole

    with _blas.single_threaded():
        helpers: list[Future] = []
        with contextlib.suppress(RuntimeError):  # The pool closes when the main thread ends.
            helpers.extend(_pool(os.getpid()).submit(work) for _ in range(threads - 1))
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return results


def on_one_core(function: Callable[[Item], Result], item: Item) -> Result:
    """For a worker among many: whole shapes keep the cores busier than any split within one."""
    whole, _budget.cores = _budget.cores, 1
    try:
        with _blas.single_threaded():
            return function(item)
    finally:
        _budget.cores = whole


def _next(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="seint")


class _Blas:
    """Keeps BLAS from starting threads under ours. The setting is process-wide, so users are counted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    @contextlib.contextmanager
    def single_threaded(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1)
                self._hand_over()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()
                    self._hand_over()

    def _hand_over(self) -> None:
        """threadpoolctl 3.8 heeds only the first thread to set a limit, until that one leaves a `with`."""
        with self._controller.limit():
            pass


_blas = _Blas()
# For work made of many small products, between which BLAS's idle threads would spin and starve the rest.
single_threaded_blas = _blas.single_threaded


@functools.cache
def keep_blas_single_threaded() -> None:
    """For a server: after each product BLAS's idle threads spin, and take a core from everything else."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # For SciPy's own copy, which is loaded later.
    stack = contextlib.ExitStack()
    stack.enter_context(_blas.single_threaded())
    atexit.register(stack.close)  # Any later, and threadpoolctl would already be taken apart.
