"""Applies a gesture to a tab's state, and works out what the page must then show. It needs no run."""

import logging
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pages.live.gestures import Gesture, Listener
from pages.session.cache import passing
from pages.session.store import SessionStore
from seint_core import SeintError


@dataclass(frozen=True)
class Panel:
    """A widget of the last run. `content` works out its figure or text afresh; None if that is fixed."""

    content: Callable[[], str] | None
    listener: Listener | None


def stamp_of(content: str) -> str:
    return f"{len(content):x}-{zlib.crc32(content.encode()):x}"


def hear(store: SessionStore, sent: dict[str, Any]) -> None:
    """Once only, though a gesture may come both by the channel and with a run."""
    gesture, number = Gesture.of(sent), int(sent["number"])
    with store.lock:
        if number > store.visit.heard:
            store.visit.heard = number
            if (panel := store.visit.panels.get(sent["key"])) and panel.listener:
                panel.listener(gesture)


def changes(store: SessionStore, shown: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The new content of those panels in `shown` whose stamp is out of date."""
    found = {}
    with passing():
        for key, stamp in shown.items():
            if (panel := store.visit.panels.get(key)) and panel.content:
                try:
                    content = panel.content()
                except SeintError:
                    continue  # The run that follows the release meets it too, and says why.
                except Exception:
                    logging.getLogger(__name__).exception("The panel %s failed", key)
                    continue
                if (new := stamp_of(content)) != stamp:
                    found[key] = {"content": content, "stamp": new}
    return found
