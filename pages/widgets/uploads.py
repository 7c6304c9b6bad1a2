"""Files that a user drops on a shape picker. They stay in that user's session."""

from dataclasses import dataclass, field

import streamlit as st

from pages.widgets import text
from seint_core import SeintError, Shape, load
from seint_core.formats import EXTENSIONS, AmbiguousColumnsError


@dataclass
class Inbox:
    """One side's uploads. A file that cannot be read leaves the last good shape in place."""

    side: str
    shape: Shape | None = None
    _files: dict[str, bytes] = field(default_factory=dict)
    _unread: bool = False
    _offered: tuple[str, ...] = ()
    _columns: list[str] | None = None
    _problem: str = ""
    _received: int = 0

    def _key(self, widget: str) -> str:
        """It changes with each upload, which leaves an empty uploader ready for the next."""
        return f"{widget}-{self.side}-{self._received}"

    def uploader(self) -> None:
        st.file_uploader(
            f"Upload shape {self.side.upper()}: {', '.join(EXTENSIONS)}",
            accept_multiple_files=True,  # A glTF file comes with its buffer.
            key=self._key("file"),
            on_change=self._receive,
            label_visibility="collapsed",
            width=120,
        )

    def _receive(self) -> None:
        if files := st.session_state.get(self._key("file")):
            self.dismiss()
            self._files, self._unread = {file.name: file.getvalue() for file in files}, True
            self._received += 1

    def _use_columns(self) -> None:
        self._columns, self._unread = st.session_state[self._key("columns")], True

    def read(self) -> bool:
        """Reads what is waiting, and says whether that gave a new shape."""
        if not self._unread:
            return False
        try:
            with st.spinner("Reading the file…"):
                self.shape = load(self._files, columns=self._columns)
        except SeintError as error:
            self._problem, self._unread = str(error), False
            if isinstance(error, AmbiguousColumnsError):
                self._offered = error.columns
            if not self._offered:
                self._files = {}
            return False
        self.dismiss()
        return True

    def dismiss(self) -> None:
        self._files, self._unread, self._offered, self._columns, self._problem = {}, False, (), None, ""

    def show_problem(self) -> None:
        if self._problem:
            text.notice(self._problem, "error")
        if self._offered:
            columns = st.multiselect(
                "Which columns are the coordinates?", self._offered, key=self._key("columns")
            )
            st.button(
                "Use these columns", key=self._key("use"), on_click=self._use_columns, disabled=not columns
            )
