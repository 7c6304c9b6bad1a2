"""Where each tab's uploads and drawings lie, in memory alone, so that they outlast a reload."""

import copy
import gc
import secrets
import sys
import threading
from dataclasses import dataclass, field
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

MINUTES_KEPT = 30


@dataclass(eq=False)
class Desk:
    """Finding one takes both its `browser`, a secret, and its `name`, which may stand in an address.

    Attributes:
        things: The user's own. `copy.copy` of one must share nothing that changes.
        settings: The choices that make no sense without them.
    """

    browser: str
    things: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    name: str = field(default_factory=lambda: secrets.token_hex(4))
    occupied: bool = False

    @property
    def bare(self) -> bool:
        return not any(list(self.things.values()))


@dataclass
class Desks:
    """A vacant desk is kept for `seconds`. Past `most_bytes` or `most_vacant` of them, the oldest goes."""

    seconds: float = 60 * MINUTES_KEPT
    most_bytes: int = 2**31
    most_vacant: int = 256
    _all: dict[tuple[str, str], Desk] = field(default_factory=dict)
    _vacant: dict[Desk, tuple[int, threading.Timer]] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def find(self, browser: str, name: str) -> Desk | None:
        return self._all.get((browser, name))

    def occupy(self, desk: Desk) -> Desk:
        """That desk, or a copy under another name if a tab is at it already."""
        with self._lock:
            if desk.occupied:
                things = {slot: copy.copy(thing) for slot, thing in dict(desk.things).items()}
                desk = Desk(desk.browser, things, desk.settings)
            self._drop(desk)
            desk.occupied, self._all[desk.browser, desk.name] = True, desk
        return desk

    def vacate(self, desk: Desk) -> None:
        size = footprint(desk.things)
        with self._lock:
            desk.occupied = False
            if desk.bare or size > self.most_bytes:
                self._drop(desk)
                return
            timer = threading.Timer(self.seconds, self._expire, [desk])
            self._vacant[desk], timer.daemon = (size, timer), True
            timer.start()
            while (
                len(self._vacant) > self.most_vacant
                or sum(size for size, _ in self._vacant.values()) > self.most_bytes
            ):
                self._drop(next(iter(self._vacant)))

    def _expire(self, desk: Desk) -> None:
        with self._lock:
            if desk in self._vacant:
                self._drop(desk)
        gc.collect()  # Its old session is a cycle, and an idle server would never look for one.

    def _drop(self, desk: Desk) -> None:
        self._all.pop((desk.browser, desk.name), None)
        if desk in self._vacant:
            self._vacant.pop(desk)[1].cancel()


def footprint(root: object) -> int:
    """The bytes of all the data that an object keeps alive."""
    seen: dict[int, object] = {}
    waiting = [root]
    while waiting:
        one = waiting.pop()
        if id(one) in seen or isinstance(one, type | ModuleType | FrameType):
            continue
        seen[id(one)] = one
        if isinstance(one, FunctionType):
            waiting.append(one.__closure__)
        else:
            waiting += [one.base] if isinstance(one, np.ndarray) else gc.get_referents(one)
    return sum(map(sys.getsizeof, seen.values()))
