"""The direct channel: a WebSocket that answers gestures without a run. js/link.js is the browser's half."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette import status
from starlette.requests import HTTPConnection
from starlette.websockets import WebSocket, WebSocketDisconnect
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from pages.live.answers import changes, hear
from pages.session.store import SessionStore
from pages.session.stores import STORES
from seint_core.parallel import CORES

MAX_MESSAGE_LENGTH = 2**16
MAX_MESSAGES_A_SECOND = 120
# Answers take their turn, in order: with a thread each, a whole class would only fight over the GIL.
_workers = ThreadPoolExecutor(max(2, min(CORES, 4)), thread_name_prefix="answer")
_sockets: dict[str, WebSocket] = {}


def store_of(connection: HTTPConnection, token: str) -> SessionStore | None:
    """None unless the token is a tab's, and Streamlit would accept that origin and host."""
    allowed = _is_origin_allowed(connection.headers.get("origin"), connection.headers.get("host"))
    return STORES.with_token(token) if allowed else None


async def serve(socket: WebSocket) -> None:
    """The token comes as a subprotocol, which a proxy does not log as it does a URL."""
    token = (socket.scope["subprotocols"] or [""])[-1]
    if (store := store_of(socket, token)) is None:
        return await socket.close(status.WS_1008_POLICY_VIOLATION)
    await socket.accept("seint")
    _sockets[token] = socket  # A tab has one: the one before ends at its next message.
    try:
        with suppress(WebSocketDisconnect):
            await socket.close(await _converse(socket, store, token))
    finally:
        if _sockets.get(token) is socket:
            del _sockets[token]
    return None


async def _converse(socket: WebSocket, store: SessionStore, token: str) -> int:
    """Answers one message at a time, and returns the reason to stop."""
    while True:
        due = time.monotonic() + 1 / MAX_MESSAGES_A_SECOND
        message = await socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if _sockets.get(token) is not socket or store.visit.token != token:
            return status.WS_1001_GOING_AWAY
        if len(text := message.get("text") or "") > MAX_MESSAGE_LENGTH:
            return status.WS_1009_MESSAGE_TOO_BIG
        try:
            answer = await asyncio.wrap_future(_workers.submit(_answer, store, text))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            return status.WS_1007_INVALID_FRAME_PAYLOAD_DATA
        await socket.send_text(answer)
        await asyncio.sleep(max(0, due - time.monotonic()))


def _answer(store: SessionStore, text: str) -> str:
    request = dict(json.loads(text))
    if request.get("gesture"):
        hear(store, dict(request["gesture"]))
    return json.dumps({"panels": changes(store, dict(request["shown"])), "address": store.address()})
