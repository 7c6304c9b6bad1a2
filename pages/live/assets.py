"""Our routes, and the page's links to them. A page loads nothing from elsewhere."""

import functools
import gzip
import zlib
from pathlib import Path

import streamlit as st
from plotly.offline import get_plotlyjs
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.live import channel, transfers
from seint_core import plots

_SCRIPTS = {f"js/{path.name}": path.read_bytes() for path in sorted(Path(__file__).parent.glob("js/*.js"))}
_FILES = _SCRIPTS | {
    "viewpoint.js": Path(plots.__file__).with_name("viewpoint.js").read_bytes(),
    "plotly.min.js": get_plotlyjs().encode(),
    "style.css": (Path(__file__).parents[2] / "assets" / "style.css").read_bytes(),
}
# It changes with the files, so that after an upgrade no browser runs the ones it has cached.
FOLDER = f"studio-{zlib.crc32(b''.join(_FILES.values())):x}"


def routes() -> list[BaseRoute]:
    base = "".join(f"/{part}" for part in st.get_option("server.baseUrlPath").split("/") if part)
    return [
        *(Route(f"{base}/{FOLDER}/{name}", functools.partial(_file, name)) for name in _FILES),
        WebSocketRoute(f"{base}/studio/channel", channel.serve),
        Route(f"{base}/studio/upload/{{zone}}", transfers.upload, methods=["GET", "POST"]),
        Route(f"{base}/studio/download/{{ticket}}", transfers.download),
    ]


def _file(name: str, request: Request) -> Response:
    headers = {"Cache-Control": "max-age=86400", "Vary": "Accept-Encoding"}
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(_FILES[name], media_type=media_type, headers=headers)
    return Response(_packed(name), media_type=media_type, headers=headers | {"Content-Encoding": "gzip"})


@functools.cache
def _packed(name: str) -> bytes:
    """Streamlit would compress Plotly's 5 MB again for every visitor."""
    return gzip.compress(_FILES[name], 6)


def _links() -> bytes:
    """Relative, like Streamlit's own, so that they hold behind a proxy that strips a prefix."""
    modules = [name for name in [*_SCRIPTS, "viewpoint.js"] if name != "js/boot.js"]
    return "".join(
        [
            f'<script src="./{FOLDER}/js/boot.js"></script>',
            *(f'<link rel="modulepreload" href="./{FOLDER}/{name}">' for name in modules),
            # In the body, so that it follows the rules that Streamlit adds to the head, and wins a tie.
            f'<link rel="stylesheet" href="./{FOLDER}/style.css"></body>',
        ]
    ).encode()


def _asks_for_page(scope: Scope) -> bool:
    """Whether a browser is opening the app, rather than fetching a file such as a report."""
    return (
        scope["type"] == "http"
        and "text/html" in Headers(scope=scope).get("accept", "")
        and not Path(scope["path"]).suffix
        and "/studio/download/" not in scope["path"]
    )


def with_links(app: ASGIApp) -> ASGIApp:
    """Middleware that puts our links into the page. Sent by a run, they would come after the content."""
    links = _links()

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_links(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            elif message["type"] == "http.response.body":
                message["body"] = message.get("body", b"").replace(b"</body>", links)
            await send(message)

        if page := _asks_for_page(scope):
            # The page must pass through here as plain text, and the browser's copy may have older links.
            for header in ("accept-encoding", "if-none-match", "if-modified-since"):
                del MutableHeaders(scope=scope)[header]
        await app(scope, receive, send_with_links if page else send)

    return serve
