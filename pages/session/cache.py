"""The one cache. Keys are digests of content, so a result reaches only a tab that holds what it was made from."""

import functools
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

import psutil

from pages.session.digests import digest, identified
from pages.session.footprint import sizes

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

# Results share their meshes. Anything this large is counted once, however many hold it.
_SHARED_BYTES = 2**14
_passing: ContextVar[dict[str, Any] | None] = ContextVar("passing", default=None)


@dataclass
class _Entry:
    value: Any
    small_bytes: int
    large: dict[int, int]
    used: float


class _Turn:
    """A lock that lasts as long as someone waits for it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()


class Cache:
    """Past `max_bytes`, what has gone unused for longest is dropped."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.bytes = 0
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._holders: Counter[int] = Counter()
        self._turns: WeakValueDictionary[str, _Turn] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: str, compute: Callable[[], Value]) -> Value:
        if entry := self._found(key):
            return entry.value
        if (scratch := _passing.get()) is not None:
            if key not in scratch:
                scratch[key] = identified(compute(), key)
            return scratch[key]
        with self._lock:
            turn = self._turns.setdefault(key, _Turn())
        with turn.lock:  # A class that opens a page together waits for one result.
            if entry := self._found(key):
                return entry.value
            value = identified(compute(), key)
            self._add(key, value)
        return value

    def drop_unused(self, seconds: float) -> None:
        with self._lock:
            while self._entries and next(iter(self._entries.values())).used <= time.monotonic() - seconds:
                self._drop_oldest()

    def _found(self, key: str) -> _Entry | None:
        with self._lock:
            if entry := self._entries.get(key):
                entry.used = time.monotonic()
                self._entries.move_to_end(key)
        return entry

    def _add(self, key: str, value: object) -> None:
        parts = sizes(value)
        if (total := sum(parts.values())) > self.max_bytes:
            return
        large = {identity: size for identity, size in parts.items() if size >= _SHARED_BYTES}
        with self._lock:
            self._entries[key] = entry = _Entry(value, total - sum(large.values()), large, time.monotonic())
            self.bytes += entry.small_bytes + sum(n for part, n in large.items() if part not in self._holders)
            self._holders.update(large.keys())
            while self.bytes > self.max_bytes and self._entries:
                self._drop_oldest()

    def _drop_oldest(self) -> None:
        _, entry = self._entries.popitem(last=False)
        self.bytes -= entry.small_bytes
        for part, size in entry.large.items():
            self._holders[part] -= 1
            if not self._holders[part]:
                del self._holders[part]
                self.bytes -= size


CACHE = Cache(min(2**31, psutil.virtual_memory().total // 4))


def remember(key: tuple, compute: Callable[[], Value]) -> Value:
    """`key` must name the job, and hold everything that the result depends on."""
    return CACHE.get(digest(*key), compute)


def cached(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """For a function of its arguments alone, whose result nobody changes."""

    @functools.wraps(function)
    def recall(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        return remember((function, arguments, keywords), lambda: function(*arguments, **keywords))

    return recall


@contextmanager
def passing() -> Iterator[None]:
    """New results are kept only until the block ends: a drag's would soon push out everything else."""
    token = _passing.set({})
    try:
        yield
    finally:
        _passing.reset(token)
