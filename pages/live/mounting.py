"""Puts our browser widgets on a page, and keeps the page's link to its store up to date."""

import functools
import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import streamlit as st

from pages.live.answers import Panel, hear, stamp_of
from pages.live.assets import FOLDER
from pages.live.gestures import Listener
from pages.session.connection import current_store
from pages.session.store import SessionStore

# Streamlit resends a component's script with every update, so this one only points at the real one.
_SCRIPT = """
export default function (component) {
  const loading = import(new URL(%s, document.baseURI));
  loading.then((module) => module.mount(component));
  return () => loading.then((module) => module.unmount(component.parentElement));
}"""


@functools.cache
def _component() -> Callable[..., Any]:
    script = _SCRIPT % json.dumps(f"./{FOLDER}/js/mount.js")
    return st.components.v2.component("studio", js=script, isolate_styles=False)


def mount(
    kind: str,
    name: str,
    listener: Listener | None = None,
    /,
    *,
    content: str = "",
    refresh: Callable[[], str] | None = None,
    height: int | None = None,
    width: int | None = None,
    **data: Any,
) -> None:
    """Shows a browser widget. Its place has the class `st-key-<kind>-<name>`, and its size, before its script runs.

    Args:
        listener: Hears each of its gestures once. It may be called outside any run, as may `refresh`.
        refresh: Gives the `content` afresh, after any gesture on the page.
    """
    key = f"{kind}-{name}"
    data |= {"kind": kind, "key": key, "content": content, "stamp": stamp_of(content) if refresh else None}
    _component()(key=key, data=data, height=height or "content", width=width or "stretch")
    current_store().visit.panels[key] = Panel(refresh, listener)
    st.session_state["mounted"].add(key)


@contextmanager
def linked_run(store: SessionStore) -> Iterator[None]:
    """Around a page. It first applies any gestures that the direct channel could not carry."""
    visit = store.visit
    data = {"kind": "link", "key": "link-start", "token": visit.token}
    request = _component()(key="link-start", data=data, on_request_change=lambda: None).get("request")
    if request:
        with store.lock:
            for gesture in request["gestures"]:
                with suppress(ValueError):
                    hear(store, gesture)
            visit.heard = max(visit.heard, request["settled"])
    heard, st.session_state["mounted"] = visit.heard, (mounted := set[str]())
    run = secrets.token_hex(4)
    mount("link", "begun", run=run, heard=heard, address=store.address())  # A reload may come before the end.
    yield
    ticket = visit.download and visit.download[0]
    mount("link", "done", run=run, heard=heard, address=store.address(), ticket=ticket, done=True)
    # Those of an earlier page would keep its shapes alive.
    visit.panels = {key: panel for key, panel in dict(visit.panels).items() if key in mounted}
