"""Files that a user drops on a page. No other user can reach them."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.widgets import text
from seint_core import SeintError, Shape, load
from seint_core.formats import EXTENSIONS, AmbiguousColumnsError

_ENDING = re.compile(r"(\.\w+)?(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Dropzone:
    """An Upload button that hands over {name: bytes}, and is then empty and ready for the next."""

    name: str
    receive: Callable[[dict[str, bytes]], None]
    several: bool = True

    def show(self, label: str, *, folder: bool = False, disabled: bool = False, width: int = 96) -> None:
        count = st.session_state.setdefault(f"uploads {self.name}", 0)
        st.file_uploader(
            label,
            accept_multiple_files="directory" if folder else self.several,
            key=f"file-{self.name}-{count}",
            on_change=self._hand_over,
            args=(count,),
            label_visibility="collapsed",
            disabled=disabled,
            width=width,
        )

    def _hand_over(self, count: int) -> None:
        given = st.session_state.get(f"file-{self.name}-{count}")
        # Until a run ends, the browser goes on sending the uploader that has been emptied.
        if not given or count != st.session_state[f"uploads {self.name}"]:
            return
        files: dict[str, bytes] = {}
        for file in given if isinstance(given, list) else [given]:
            # Files from two folders may share a name.
            name, numbers = file.name, itertools.count(2)
            while name in files:
                name = _ENDING.sub(rf" ({next(numbers)})\g<0>", file.name, count=1)
            files[name] = file.getvalue()
            # Streamlit would keep its own copy until the session ends.
            if context := get_script_run_ctx():
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        st.session_state[f"uploads {self.name}"] = count + 1
        self.receive(files)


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

    def __bool__(self) -> bool:
        return self.shape is not None or bool(self._files)

    def _key(self, widget: str) -> str:
        """It changes with each upload, so that one file's columns are not offered for the next."""
        return f"{widget}-{self.side}-{self._received}"

    def uploader(self) -> None:
        # A glTF file comes with its buffer.
        Dropzone(self.side, self._receive).show(
            f"Upload shape {self.side.upper()}: {', '.join(EXTENSIONS)}", width=120
        )

    def _receive(self, files: dict[str, bytes]) -> None:
        self.dismiss()
        self._files, self._unread = files, True
        self._received += 1

    def _use_columns(self) -> None:
        self._columns, self._unread = st.session_state[self._key("columns")], True

    def read(self) -> bool:
        """Reads what is waiting, and says whether that gave a new shape."""
        if not self._unread:
            return False
        try:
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
