"""Files that a user drops on a shape picker. They stay in that user's session."""

from dataclasses import dataclass, field

import streamlit as st

from pages.widgets import text
from seint_core import SeintError, Shape, load
from seint_core.formats import EXTENSIONS


@dataclass
class Inbox:
    """One side's uploads. A file that cannot be read leaves the last good shape in place."""

    side: str
    shape: Shape | None = None
    _waiting: dict[str, bytes] = field(default_factory=dict)
    _problem: SeintError | None = None
    _received: int = 0

    @property
    def _key(self) -> str:
        return f"file-{self.side}-{self._received}"

    def uploader(self) -> None:
        label = f"Upload shape {self.side.upper()}: {', '.join(EXTENSIONS)}"
        st.file_uploader(
            label, key=self._key, on_change=self._receive, label_visibility="collapsed", width=120
        )

    def _receive(self) -> None:
        if file := st.session_state.get(self._key):
            self._waiting, self._problem = {file.name: file.getvalue()}, None
            self._received += 1  # A new key gives an empty uploader, ready for the next file.

    def read(self) -> bool:
        """Reads what is waiting, and says whether that gave a new shape."""
        if not self._waiting:
            return False
        try:
            with st.spinner("Reading the file…"):
                ((name, data),) = self._waiting.items()
                self.shape = load(data, name=name)
        except SeintError as error:
            self._problem = error
        self._waiting = {}
        return self._problem is None

    def dismiss(self) -> None:
        self._waiting, self._problem = {}, None

    def show_problem(self) -> None:
        if self._problem:
            text.notice(str(self._problem), "error")
