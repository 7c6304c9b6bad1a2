import io

import numpy as np
import pytest

from seint_core.polar import reference_files
from tests.browser import (
    chosen,
    download,
    drag,
    figure,
    free_port,
    pixel,
    reading,
    server,
    trace,
    until,
    upload,
)

# Stands in for a sleeping laptop: all sockets close, and Streamlit's session is not found again.
SLEEP = """{
    const sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(url, protocols) {
            const known = protocols.length > 3;
            super(url, known ? protocols.toSpliced(2, 1) : protocols);
            sockets.push(this);
        }
    };
    window.sleep = () => sockets.splice(0).forEach((socket) => socket.close());
}"""


def cloud_file(rng):
    np.save(file := io.BytesIO(), rng.normal(size=(40, 2)))
    return file.getvalue()


def open_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    tab.wait_for_selector(".st-key-link-done", state="attached")
    return tab


def test_work_comes_back_to_its_own_browser_and_two_tabs_go_their_own_ways(visit, address, rng):
    page = visit("/learn?step=7")
    page.get_by_text("Save and load").click()
    upload(page, "references", "mine.json", reference_files.dumps([(0.5,), (0.2, 1.5)]).encode())
    until(page, lambda: len(trace(page, "distance-by-reference", 0, "y")) == 2)
    first = [trace(page, "lesson-1", -2, axis)[0] for axis in "xy"]
    drag(page, pixel(page, "lesson-1", *first), pixel(page, "lesson-1", 55, 55))
    page.get_by_role("button", name="Reset the outline", disabled=False).wait_for()
    page.get_by_text("3-D", exact=True).click()
    upload(page, "a", "first.npy", cloud_file(rng))
    until(page, lambda: chosen(page, "a") == "first.npy" and "space=3-D" in page.url)
    link = page.url.replace("step=7", "step=8")
    assert page.evaluate("localStorage['seint-browser']") not in link

    stranger = visit(link.removeprefix(address))
    assert "examples stand in" in stranger.locator(".notice").inner_text()
    assert chosen(stranger, "a") == "Chair" and len(trace(stranger, "distance-by-reference", 0, "y")) == 32

    twin = open_tab(page, link)
    assert chosen(twin, "a") == "first.npy"
    upload(twin, "a", "second.npy", cloud_file(rng))
    until(twin, lambda: chosen(twin, "a") == "second.npy" and twin.url != link)

    page.reload()
    assert chosen(page, "a") == "first.npy" and len(trace(page, "distance-by-reference", 0, "y")) == 2
    page.get_by_text("2-D", exact=True).click()
    until(page, lambda: trace(page, "lesson-1", -2, "x")[:1] == pytest.approx([55], abs=2))
    assert not page.locator(".notice.error").count() and not page.get_by_text("examples stand in").count()


def test_a_half_read_folder_goes_on_after_its_tab_is_closed(visit, rng):
    first = visit("/hilbert")
    page = open_tab(first, first.url.replace("hilbert", "collection"))
    np.save(many := io.BytesIO(), rng.normal(size=(1500, 2100, 2)).astype(np.float16))
    upload(page, "files", "many.npy", many.getvalue())
    page.locator(".st-key-collection-stopped-stop button").click()
    before = int(page.get_by_role("button", name="read so far").inner_text().split()[2])
    link = until(page, lambda: "own=" in page.url and page.url)
    page.close()

    first.goto(link)
    first.get_by_role("button", name="Go on").click()
    first.locator(".st-key-collection-stopped-stop button").click()
    first.get_by_role("button", name="read so far").click()
    first.get_by_text("Only the first").wait_for()
    assert before < reading(first, "Shapes") < 1500
    assert first.url == link  # The same store, not a copy that starts again.


def test_a_new_session_after_a_sleep_finds_all_as_it_was_left(visit, rng):
    page = visit("/?a=mug&b=chair", script=SLEEP)
    upload(page, "a", "mine.npy", cloud_file(rng))
    until(page, lambda: chosen(page, "a") == "mine.npy")
    page.get_by_role("textbox", name="Atoms of reference").fill("0.3, 0.9")
    page.get_by_role("button", name="Reset").click()
    link = until(page, lambda: "turn=0,0,0" in page.url and ":0.3,0.9" in page.url and page.url)
    widget = page.locator("[class*=st-key-change-widget]")
    before = widget.get_attribute("class")

    page.evaluate("sleep()")
    until(page, lambda: widget.first.get_attribute("class") != before)  # A new session makes new widgets.
    assert (chosen(page, "a"), page.url) == ("mine.npy", link)
    page.get_by_text("Stretch", exact=True).click()
    until(page, lambda: page.url.replace("&change=stretch", "") == link != page.url)


def test_a_restart_keeps_the_address_as_it_now_is_and_the_buttons_work(visit):
    port = free_port()
    with server(port=port) as (address, _):
        page = visit("/compare?a=gear&b=gear&samples=512", address)
        page.get_by_text("Overlaid", exact=True).click()
        until(page, lambda: "view=Overlaid" in page.url)
        widget = page.locator("[class*=st-key-view-widget]")
        before = widget.get_attribute("class")
    with server(port=port):
        until(page, lambda: widget.first.get_attribute("class") != before, seconds=90)
        assert b"<html" in download(page, "Report")
        figure(page, "both-shapes")
        assert "view=Overlaid" in page.url
