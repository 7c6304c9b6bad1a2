"""Joins each of Streamlit's connections to its tab's store. js/boot.js is the browser's half."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from pages.session.state import State
from pages.session.store import SessionStore, Visit
from pages.session.stores import STORES

_PROTOCOLS = "sec-websocket-protocol"
_GREETING = re.compile(r"(.*),\s*seint\.([0-9a-f]{48})\.([0-9a-f]{48})")
_TOKEN = "x-seint-token"


def with_store(app: ASGIApp) -> ASGIApp:
    """Middleware. The browser adds its secret to the socket's subprotocols, and its address to the URL.

    Neither can come through Streamlit, which resends the address that a tab opened with, and knows no secret but
    a cookie, which some hosts filter.
    """

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_stream = scope["type"] == "websocket" and scope["path"].endswith("/_stcore/stream")
        headers = MutableHeaders(scope=scope) if is_stream else MutableHeaders()
        if not (greeting := _GREETING.fullmatch(headers.get(_PROTOCOLS, ""))):
            return await app(scope, receive, send)
        protocols, browser, visit = greeting.groups()
        query = dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True))
        store = STORES.open(browser, visit, query)
        headers[_PROTOCOLS], headers[_TOKEN] = protocols, store.visit.token
        try:
            return await app(scope, receive, send)
        finally:
            await run_in_threadpool(STORES.close, store)

    return serve


def connect(kinds: Sequence[type[State]]) -> SessionStore:
    """At the start of a run. A client that did not greet us gets a store that ends with its session."""
    store = STORES.with_token(st.context.headers.get(_TOKEN, "")) or st.session_state.get("store")
    st.session_state["store"] = store = store or SessionStore(visit=Visit(query=st.query_params.to_dict()))
    with store.lock:
        if (query := store.visit.query) is not None:
            store.visit.query = None
            store.read_address(query, kinds)
    return store


def current_store() -> SessionStore:
    """That of the run in progress. The direct channel has no run, so what it calls must hold its store."""
    return st.session_state["store"]
