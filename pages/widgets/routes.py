"""Serves our style sheet, our JavaScript and Plotly's from this server, so that a page loads nothing from elsewhere."""

import functools
import zlib
from pathlib import Path

import streamlit as st
from plotly.offline import get_plotlyjs
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seint_core import plots

_SCRIPTS = Path(__file__).parent / "js"
_STYLE = Path(__file__).parents[2] / "assets" / "style.css"
_CONTENTS = {
    "plotly.min.js": (get_plotlyjs().encode(), "text/javascript"),
    "viewpoint.js": (Path(plots.__file__).with_name("viewpoint.js").read_bytes(), "text/javascript"),
    _STYLE.name: (_STYLE.read_bytes(), "text/css"),
}


@functools.cache
def prefix() -> str:
    """It changes with the files, so that after an upgrade no browser runs the ones it has cached."""
    scripts = map(Path.read_bytes, sorted(_SCRIPTS.glob("*.js")))
    stamp = zlib.crc32(b"".join([*scripts, *(content for content, _ in _CONTENTS.values())]))
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), f"studio-{stamp:x}"])


def routes() -> list[BaseRoute]:
    return [*map(_route, _CONTENTS), Mount(f"{prefix()}/js", StaticFiles(directory=_SCRIPTS))]


def _route(name: str) -> Route:
    content, media_type = _CONTENTS[name]
    headers = {"Cache-Control": "max-age=86400"}
    return Route(f"{prefix()}/{name}", lambda _: Response(content, media_type=media_type, headers=headers))


def asks_for_page(scope: Scope) -> bool:
    """Whether a browser is opening the app, rather than fetching a file such as a report."""
    return (
        scope["type"] == "http"
        and "text/html" in Headers(scope=scope).get("accept", "")
        and not Path(scope["path"]).suffix
    )


def with_style(app: ASGIApp) -> ASGIApp:
    """Middleware that links the style sheet from the page. Sent by `st.html`, it would come after the content."""
    # In the body, so that it follows the rules that Streamlit adds to the head, and wins a tie.
    link = f'<link rel="stylesheet" href="{prefix()}/style.css"></body>'.encode()

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_link(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            elif message["type"] == "http.response.body":
                message["body"] = message.get("body", b"").replace(b"</body>", link)
            await send(message)

        if page := asks_for_page(scope):
            # The page must pass through here as plain text, and the browser's copy may have an older link.
            for header in ("accept-encoding", "if-none-match", "if-modified-since"):
                del MutableHeaders(scope=scope)[header]
        await app(scope, receive, send_with_link if page else send)

    return serve
