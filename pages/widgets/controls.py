"""Streamlit's widgets, tied to typed state. The state is the truth, and a widget only shows it.

A widget's place has a class that starts with `st-key-<name of its tie>-widget`.
"""

import secrets
from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from pages.session.state import Tie


def _arguments(tied: Tie) -> dict[str, Any]:
    """A value that the user did not set in this widget gets a new widget.

    Until a run reaches it, the browser goes on sending the old value, which Streamlit would take for a choice.
    """
    shown = st.session_state.setdefault("widgets shown", {})
    key, value = shown.get(tied.name, (None, None))
    if key is None or value != tied.value:
        if key:  # Streamlit would show the old one beside it until the run ends.
            st.html(f"<style>.st-key-{key} {{ display: none; }}</style>")
        key = f"{tied.name}-widget-{secrets.token_hex(3)}"
    shown[tied.name] = key, tied.value

    def adopt() -> None:
        shown[tied.name] = key, st.session_state[key]
        tied.choose(st.session_state[key])

    return {"key": key, "on_change": adopt}


def switch(label: str, choices: Iterable[Any], tied: Tie, *, labelled: bool = True, **look: Any) -> Any:
    look |= {"required": True, "label_visibility": "visible" if labelled else "collapsed"}
    st.segmented_control(label, list(choices), default=tied.value, **look, **_arguments(tied))
    return tied.value


def pills(label: str, choices: Iterable[Any], tied: Tie, **look: Any) -> None:
    """One choice, or None."""
    st.pills(label, list(choices), default=tied.value, **look, **_arguments(tied))


def menu(label: str, choices: Iterable[Any], tied: Tie, *, labelled: bool = True, **look: Any) -> None:
    options = list(choices)
    look |= {"index": options.index(tied.value), "label_visibility": "visible" if labelled else "collapsed"}
    st.selectbox(label, options, **look, **_arguments(tied))


def field(widget: Callable[..., Any], label: str, tied: Tie, **look: Any) -> None:
    """Any widget that takes a `value`, such as `st.toggle`, `st.slider` or `st.text_input`."""
    widget(label, value=tied.value, **look, **_arguments(tied))
