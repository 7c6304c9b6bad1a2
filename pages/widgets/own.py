"""Seats each session at a desk. A cookie tells whose the desk is, and the address which of theirs."""

import secrets
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.widgets.desks import Desk, Desks
from pages.widgets.routes import asks_for_page

PARAMETER = "own"
_COOKIE = "seint-browser"
_desks = Desks()


def with_cookie(app: ASGIApp) -> ASGIApp:
    """Middleware that gives a browser its secret with the page, before the session starts."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Under Strict, a link from another site would arrive without it, and so replace it.
                cookie = f"{_COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        # Never with a script or a picture, which a proxy might keep and hand to the next browser.
        new = asks_for_page(scope) and _COOKIE not in Request(scope).cookies
        await app(scope, receive, send_with_cookie if new else send)

    return serve


@st.cache_resource(scope="session", on_release=_desks.vacate, show_spinner=False)
def _occupied() -> Desk:
    """Streamlit releases it when the connection ends, and calls this again if the same session comes back."""
    browser = st.context.cookies.get(_COOKIE) or secrets.token_urlsafe()
    known = st.session_state.get("desk") or _desks.find(browser, st.query_params.get(PARAMETER, ""))
    return _desks.occupy(known or Desk(browser))


def take_desk() -> Desk:
    st.session_state["desk"] = desk = _occupied()
    return desk


def things() -> dict[str, Any]:
    """The user's uploads and drawings. Unlike the rest of the session, they come back after a reload."""
    return st.session_state["desk"].things


def forget(*slots: str) -> None:
    for slot in slots:
        things().pop(slot, None)


def undo_button(label: str, *slots: str) -> None:
    unchanged = things().keys().isdisjoint(slots)
    st.button(label, key=f"undo-{slots[0]}", on_click=forget, args=slots, disabled=unchanged, type="tertiary")
