"""Long work on a page: it shows its progress, and can be stopped."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.collection.state import CollectionState
from pages.session.digests import digest
from pages.widgets import text

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.15


class Work:
    """A place for a progress bar and a Stop button, which appear only if the work takes a while.

    Any click makes Streamlit interrupt the script at the next report. Stop also keeps it from starting again.

    Args:
        task: What is being worked out. A stop lasts until this changes, or the user goes on.
    """

    def __init__(self, state: CollectionState, name: str, *task: object) -> None:
        self._state, self._key, self._task = state, f"{name}-stopped", digest(name, task)
        self._slot = st.empty()
        self._bar: st.delta_generator.DeltaGenerator | None = None
        self._next = time.monotonic() + _QUIET_SECONDS

    @property
    def stopped(self) -> bool:
        return self._state.stopped == self._task

    def _go_on(self, first: Callable[[], None] | None = None) -> None:
        if first:
            first()
        self._state.stopped = None

    def offer(self, words: str, other: tuple[str, Callable[[], None]] | None = None) -> None:
        """After a stop: a button to go on, and perhaps one that does something else first."""
        with self._slot.container(horizontal=True, vertical_alignment="center"):
            st.text(words)
            st.button("Go on", key=f"{self._key}-go", type="primary", on_click=self._go_on)
            if other:
                st.button(other[0], key=f"{self._key}-other", on_click=self._go_on, args=other[1:])

    def progress(self, stage: str) -> Callable[[int, int], None]:
        return partial(self._report, stage)

    def finish(self) -> None:
        if self._bar is not None:
            self._slot.empty()

    def fail(self, message: str) -> None:
        with self._slot:
            text.notice(message, "error")

    def _report(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._next:
            return
        if self._bar is None:
            with self._slot.container(horizontal=True, vertical_alignment="bottom"):
                self._bar = st.empty()
                st.button(
                    "Stop",
                    key=f"{self._key}-stop",
                    on_click=setattr,
                    args=(self._state, "stopped", self._task),
                )
        share = done / max(total, done, 1)
        self._bar.progress(share, f"{stage}: {text.percent(round(share, 2))}")
        self._next = time.monotonic() + _REDRAW_SECONDS
