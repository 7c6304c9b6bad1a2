"""Files on their way to and from a tab. js/upload.js and js/link.js are the browser's halves."""

import json
from urllib.parse import quote

from starlette import status
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from pages.live.channel import store_of
from pages.session.store import SessionStore
from pages.session.stores import STORES
from seint_core import SeintError
from seint_core.limits import check_memory

_UNCHANGED = "Nothing on the page has changed."


async def upload(request: Request) -> Response:
    """GET asks whether there is room for `?bytes=`, so that a refusal comes before the wait. POST brings them."""
    store, zone = store_of(request, request.headers.get("x-seint-token", "")), request.path_params["zone"]
    if store is None or (receive := store.visit.receivers.get(zone)) is None:
        return Response(status_code=status.HTTP_403_FORBIDDEN)
    try:
        size = int(request.query_params["bytes"])
        await run_in_threadpool(_check_room, size)
        if request.method == "POST":
            with STORES.receiving(size):
                body = await _body(request, size)
            await run_in_threadpool(lambda: receive(_files(body)))
    except SeintError as error:
        store.refuse(f"{error} {_UNCHANGED}", zone)
        return Response(status_code=status.HTTP_409_CONFLICT)
    except (ValueError, TypeError, KeyError, ClientDisconnect):
        return Response(status_code=status.HTTP_400_BAD_REQUEST)
    return Response(status_code=status.HTTP_204_NO_CONTENT, headers={"Cache-Control": "no-store"})


def explain_failure(store: SessionStore, zone: str, code: int) -> None:
    """For an upload that never reached us."""
    if code == status.HTTP_413_CONTENT_TOO_LARGE:
        cause = (
            "A proxy in front of this server refused an upload this large. Ask its owner to raise the limit."
        )
    else:
        cause = "The upload did not arrive: the connection broke, or a file could not be read. Try again."
    store.refuse(f"{cause} {_UNCHANGED}", zone)


def _check_room(size: int) -> None:
    if size < 0:
        raise ValueError(size)
    STORES.check_room(size)
    check_memory(2 * size, "Upload fewer or smaller files.")


async def _body(request: Request, size: int) -> bytearray:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > size:
            raise ValueError("The body is longer than was declared.")
    return body


def _files(body: bytearray) -> dict[str, bytes]:
    """The body is a line of JSON, [[name, size], ...], and then the files end to end. It is emptied."""
    start, files = body.index(b"\n") + 1, {}
    with memoryview(body) as view:
        for name, size in json.loads(body[:start]):
            files[str(name)] = bytes(view[start : start + size])
            start += size
    if start != len(body) or not files:
        raise ValueError("The body does not match its list of files.")
    body.clear()
    return files


def download(request: Request) -> Response:
    """Once only. The ticket is a secret of its own, since a link cannot carry the tab's token unseen."""
    ticket = request.path_params["ticket"]
    for store in STORES.all():
        if (waiting := store.visit.download) and waiting[0] == ticket:
            store.visit.download = None
            headers = {
                "Content-Disposition": f"attachment; filename={quote(waiting[1])}",
                "Cache-Control": "no-store",
            }
            return Response(waiting[2], media_type="application/octet-stream", headers=headers)
    return Response("This file has been fetched already. Press its button again.", status.HTTP_404_NOT_FOUND)
