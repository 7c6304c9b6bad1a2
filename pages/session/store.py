"""All that one tab has chosen, uploaded and drawn. It outlasts Streamlit's session, and so a lost connection."""

import copy
import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar
from urllib.parse import urlencode

from pages.session.state import Snapshot, State

OneState = TypeVar("OneState", bound=State)

MINUTES_KEPT = 30
OWN_PARAMETER = "own"
_MAX_NOTICES = 3
_GONE = (
    "The uploads or drawings of this view are not here, so examples stand in for them. They never travel in a "
    f"link, and the server forgets them at most {MINUTES_KEPT} minutes after their tab is closed."
)


@dataclass(frozen=True, eq=False)
class Notice:
    """A message that stays in view until it is dismissed. A later one on the same `topic` replaces it."""

    words: str
    kind: Literal["note", "error"] = "note"
    topic: str = ""
    snapshots: tuple[Snapshot, ...] = ()
    undone: bool = False
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass(eq=False)
class Visit:
    """One loading of the page in a tab, and what that page may ask of the server.

    Attributes:
        id: Chosen by the browser, which gives it again when it reconnects.
        query: The address that it opened with, until that has been read.
        token: The secret of its direct channel and its uploads.
        heard: The number of the last gesture that was applied.
        panels, receivers: What the last run showed, and its Upload buttons, by key.
        wanted_file, download: The download button that was pressed; then its ticket, file name and bytes.
    """

    id: str = ""
    query: Mapping[str, str] | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(24))
    heard: int = 0
    panels: dict[str, Any] = field(default_factory=dict)
    receivers: dict[str, Callable[[dict[str, bytes]], None]] = field(default_factory=dict)
    wanted_file: str | None = None
    download: tuple[str, str, bytes] | None = None


@dataclass(eq=False)
class SessionStore:
    """`store[kind]` is its state of that kind. To find a store takes both `browser`, a secret, and `name`."""

    browser: str = field(default_factory=secrets.token_hex)
    visit: Visit = field(default_factory=Visit)
    name: str = field(default_factory=lambda: secrets.token_hex(4))
    states: dict[type[State], State] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    lock: threading.RLock = field(default_factory=threading.RLock)

    def __getitem__(self, kind: type[OneState]) -> OneState:
        return self.states.get(kind) or self.states.setdefault(kind, kind())  # type: ignore[return-value]

    def fork(self) -> "SessionStore":
        """For a second tab, which goes its own way."""
        return SessionStore(self.browser, states={k: copy.copy(s) for k, s in dict(self.states).items()})

    @property
    def has_own(self) -> bool:
        return any(state.private_fields() for state in list(self.states.values()))

    def own_things(self) -> list[object]:
        """Its uploads and drawings, and whatever an undo would bring back."""
        held = [
            getattr(state, name) for state in list(self.states.values()) for name in state.private_fields()
        ]
        return held + [snapshot.values for notice in self.notices for snapshot in notice.snapshots]

    def address(self) -> str:
        """The query that brings this view back."""
        query = {k: v for state in list(self.states.values()) for k, v in state.parameters().items()}
        if self.has_own:
            query[OWN_PARAMETER] = self.name
        return "?" * bool(query) + urlencode(query, safe=",:~")

    def read_address(self, query: Mapping[str, str], kinds: Sequence[type[State]]) -> None:
        """Old messages go, but not an offer to undo."""
        self.notices = tuple(notice for notice in self.notices if notice.snapshots)
        if rejected := [f"{name}={query[name][:40]}" for kind in kinds for name in self[kind].read(query)]:
            self.tell(f"This link has {', '.join(rejected)}, which is not allowed, so the default is used.")
        if OWN_PARAMETER in query and not self.has_own:
            self.tell(_GONE)

    def tell(self, words: str, topic: str = "") -> None:
        self._post(Notice(words, "note", topic))

    def refuse(self, words: str, topic: str = "") -> None:
        self._post(Notice(words, "error", topic))

    def offer_undo(self, words: str, *snapshots: Snapshot) -> None:
        """Call before a step that destroys something."""
        self._post(Notice(words, snapshots=snapshots))

    def undo(self, notice: Notice) -> None:
        """A second call redoes the step."""
        if notice in self.notices:
            snapshots = tuple(snapshot.restore() for snapshot in notice.snapshots)
            swapped = replace(notice, snapshots=snapshots, undone=not notice.undone)
            self.notices = tuple(swapped if one is notice else one for one in self.notices)

    def dismiss(self, which: Notice | str) -> None:
        """One notice, or that on a topic."""
        self.notices = tuple(one for one in self.notices if which not in (one, one.topic))

    def _post(self, notice: Notice) -> None:
        if notice.topic:
            self.dismiss(notice.topic)
        if len(self.notices) == _MAX_NOTICES:
            # A plain message gives way before an offer to undo.
            self.dismiss(min(self.notices, key=lambda one: bool(one.snapshots)))
        self.notices += (notice,)
