"""The direct channel: whom it admits, what it bounds, and what happens without it."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from pages.live.channel import MAX_MESSAGE_LENGTH
from tests.browser import drag, figure, middle, reading, until

# Notes the channel's token and what it sends. With `window.slow`, its answers wait for `window.answer()`.
SPY = """window.gestures = [];
window.held = [];
window.answer = () => ((window.slow = false), held.forEach((deliver) => deliver()));
window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(url, protocols);
        if (!String(url).endsWith("/channel")) return;
        window.token = protocols[1];
        this.addEventListener("open", () => (window.channel = this));
        this.addEventListener("message", (event) => {
            if (!window.slow) return;
            event.stopImmediatePropagation();
            held.push(() => this.onmessage(event));
        });
    }
    send(text) {
        if (typeof text === "string" && JSON.parse(text).gesture) gestures.push(JSON.parse(text).gesture);
        super.send(text);
    }
}"""
BLOCKED = """window.WebSocket = class extends WebSocket {
    constructor(url, protocols) { super(String(url).replace("/channel", "/nowhere"), protocols); }
}"""


def test_positions_that_are_out_of_date_are_dropped_for_keys_too(visit):
    page = visit("/learn?angle=100", script=SPY)
    page.wait_for_function("window.channel")
    page.evaluate("window.slow = true")
    for _ in range(60):
        page.get_by_label("Turn the orange copy").press("ArrowRight")
    page.evaluate("answer()")
    until(page, lambda: page.url.endswith("angle=160"))
    sent = [gesture["index"] for gesture in page.evaluate("gestures")]
    assert sent in ([101, 160], [101, 102, 160])  # Two may be on their way at once.


def test_without_the_channel_values_arrive_on_release(visit):
    page = visit("/?turn=0,0,0&change=stretch", script=BLOCKED)
    chamfer, seint = reading(page, "Chamfer"), reading(page, "SEINT")
    x, y = middle(figure(page, "shape-b"))
    drag(page, (x, y), (x + 110, y + 60), release=False)
    assert reading(page, "Chamfer") == chamfer
    page.mouse.up()
    page.get_by_label("Amount").fill("100")
    until(page, lambda: reading(page, "SEINT") > 1.5 * seint and "amount=100" in page.url)
    assert "turn=0,0,0" not in page.url


def test_it_takes_a_token_and_an_allowed_origin_and_bounds_its_messages(visit, address):
    page = visit("/learn", script=SPY)
    token = page.wait_for_function("window.token").json_value()
    assert token not in page.url

    def opened(token=token, origin=address):
        url = address.replace("http", "ws") + "/studio/channel"
        return connect(url, origin=origin, subprotocols=["seint", token], proxy=None)

    for wrong in {"token": "0" * 48}, {"origin": "https://elsewhere.example"}:
        with pytest.raises(InvalidStatus, match="403"), opened(**wrong):
            pass
    assert page.request.post(f"{address}/studio/upload/references?bytes=1", data="x").status == 403

    slide = {"key": "slider-angle", "kind": "slide", "index": 90, "number": 1}
    with opened() as socket:
        socket.send(json.dumps({"gesture": slide, "shown": {"text-lesson": ""}}))
        answer = json.loads(socket.recv(30))
        assert (
            answer["address"] == "?angle=90" and "Wasserstein" in answer["panels"]["text-lesson"]["content"]
        )
        socket.send(json.dumps({"gesture": slide | {"index": 5}, "shown": {}}))
        assert json.loads(socket.recv(30))["address"] == "?angle=90"  # That number has been heard.

    not_a_number = json.dumps({"gesture": slide | {"kind": "move", "place": [float("nan"), 0]}, "shown": {}})
    for message, code in (" " * (MAX_MESSAGE_LENGTH + 1), 1009), ("[", 1007), (not_a_number, 1007):
        with opened() as socket, pytest.raises(ConnectionClosed, match=str(code)):
            socket.send(message)
            socket.recv(30)
