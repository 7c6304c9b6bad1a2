"""Every tab's store, in memory alone: who gets which, for how long, and how much they may hold together."""

import gc
import os
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pages.session.cache import CACHE
from pages.session.footprint import footprint
from pages.session.store import MINUTES_KEPT, OWN_PARAMETER, SessionStore, Visit
from seint_core import OptionError, SeintError

UPLOAD_LIMIT = "SEINT_UPLOADS_MB"


def _upload_limit() -> int:
    megabytes = os.environ.get(UPLOAD_LIMIT, "4096")
    if not megabytes.isdecimal():
        raise OptionError(f"{UPLOAD_LIMIT} must be a whole number of megabytes, not {megabytes!r}.")
    return int(megabytes) * 2**20


@dataclass
class Stores:
    """A closed tab's store is kept for `seconds`. Past `max_closed_bytes` or `max_closed`, the oldest goes."""

    seconds: float = 60 * MINUTES_KEPT
    max_closed_bytes: int = 2**31
    max_closed: int = 256
    max_open_bytes: int = field(default_factory=_upload_limit)
    _connections: Counter[SessionStore] = field(default_factory=Counter)
    _closed: dict[SessionStore, tuple[int, threading.Timer]] = field(default_factory=dict)
    _arriving: dict[object, int] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def with_token(self, token: str) -> SessionStore | None:
        return next((store for store in self.all() if store.visit.token == token), None)

    def open(self, browser: str, visit: str, query: Mapping[str, str]) -> SessionStore:
        """The store that this visit had; or the one that its address names; or a new one."""
        with self._lock:
            own = [store for store in self.all() if store.browser == browser]
            store = next((one for one in own if one.visit.id == visit), None)
            if store is None:
                named = (one for one in own if one.name == query.get(OWN_PARAMETER))
                store = next(named, None) or SessionStore(browser)
                if store in self._connections:
                    store = store.fork()
                store.visit = Visit(visit, query)
            self._forget(store)
            self._connections[store] += 1
        return store

    def close(self, store: SessionStore) -> None:
        size = footprint(store)
        if size > self.max_closed_bytes / 8:
            store.visit.panels = {}  # They hold results, which a run can work out again.
            size = footprint(store)
        with self._lock:
            self._connections -= Counter([store])
            if store in self._connections or size > self.max_closed_bytes:
                return
            timer = threading.Timer(self.seconds, self._expire, [store])
            self._closed[store], timer.daemon = (size, timer), True
            timer.start()
            while (
                len(self._closed) > self.max_closed
                or sum(size for size, _ in self._closed.values()) > self.max_closed_bytes
            ):
                # An address brings back all of a store that has nothing of its own, so those go first.
                self._forget(min(self._closed, key=lambda one: one.has_own))

    def check_room(self, size: int) -> None:
        """Raises SeintError unless the open tabs may hold `size` bytes more."""
        with self._lock:
            kept = [store.own_things() for store in self._connections]
            arriving = sum(self._arriving.values())
        if size > (free := max(self.max_open_bytes - footprint(*kept) - arriving, 0)):
            raise SeintError(
                f"This needs {size / 2**20:,.1f} MB, and the server has {free / 2**20:,.1f} MB left for the "
                "uploads of all its open tabs. Upload less, or close a tab that holds large files."
            )

    @contextmanager
    def receiving(self, size: int) -> Iterator[None]:
        """Counts an upload that is on its way, so that two at once cannot both take the last room."""
        with self._lock:
            self._arriving[ticket := object()] = size
        try:
            yield
        finally:
            with self._lock:
                del self._arriving[ticket]

    def all(self) -> list[SessionStore]:
        with self._lock:
            return [*self._connections, *self._closed]

    def _expire(self, store: SessionStore) -> None:
        with self._lock:
            self._forget(store)
        CACHE.drop_unused(self.seconds)  # What was worked out from its files goes with them.
        if store.has_own:
            gc.collect()  # Its old session is a cycle, and an idle server would never look for one.

    def _forget(self, store: SessionStore) -> None:
        if store in self._closed:
            self._closed.pop(store)[1].cancel()


STORES = Stores()
