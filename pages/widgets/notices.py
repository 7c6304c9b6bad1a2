"""The tray of messages and offers to undo. It floats over the page, so that it is always in view."""

import streamlit as st

from pages.session.state import Snapshot, State
from pages.session.store import SessionStore
from pages.widgets import text


def show_notices(store: SessionStore) -> None:
    for notice in store.notices:
        with st.container(
            horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall", key=f"notice-{notice.key}"
        ):
            text.notice(f"Undone: {notice.words}" if notice.undone else notice.words, notice.kind)
            if notice.snapshots:
                label = "Redo" if notice.undone else "Undo"
                st.button(label, key=f"undo-{notice.key}", on_click=store.undo, args=(notice,))
            st.button(
                "Dismiss",
                key=f"dismiss-{notice.key}",
                on_click=store.dismiss,
                args=(notice,),
                type="tertiary",
            )


def discard(store: SessionStore, words: str, state: State, *fields: str) -> None:
    """Empties fields of the user's own, with an offer to undo."""
    if any(getattr(state, name) is not None for name in fields):
        store.offer_undo(words, Snapshot.of(state, *fields))
        vars(state).update(dict.fromkeys(fields))


def discard_button(store: SessionStore, label: str, words: str, state: State, *fields: str) -> None:
    st.button(
        label,
        key=f"discard-{fields[0]}",
        on_click=discard,
        args=(store, words, state, *fields),
        disabled=all(getattr(state, name) is None for name in fields),
        type="tertiary",
    )
