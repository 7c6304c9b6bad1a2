"""A real server on loopback and a real browser, for tests and benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def server(
    command=(sys.executable, "-m", "streamlit", "run", ROOT / "app.py"), folder=ROOT, port=None, **variables
):
    """Starts the app, with any environment `variables`, and gives its address and its process."""
    port = port or free_port()
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"} | variables
    process = subprocess.Popen(command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL)
    address = f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            with contextlib.suppress(OSError), direct.open(f"{address}/_stcore/health", timeout=5):
                break
            if process.poll() is not None:
                raise RuntimeError("the app stopped while starting")
            time.sleep(0.1)
        yield address, process
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def chromium():
    """The Chromium on PATH or in $CHROMIUM, or else the one from `playwright install chromium`."""
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        try:
            yield browser
        finally:
            browser.close()


def figure(page, name):
    """A figure on the page, once it has been drawn."""
    found = page.locator(f".figure[data-name='{name}']")
    found.locator(".main-svg").first.wait_for()
    return found


def reading(page, name):
    return float(page.locator(f".reading[data-name='{name}']").get_attribute("data-value"))


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def until(page, condition, seconds=30):
    """Waits for a condition on the page to hold, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the page never reached the expected state"
        page.wait_for_timeout(50)
    return value


def trace(page, name, index, key):
    """An array of a drawn trace."""
    script = "(element, [index, key]) => Array.from(element.firstChild._fullData?.at(index)[key] ?? [])"
    return figure(page, name).evaluate(script, [index, key])


def pixel(page, name, x, y):
    """Where a 2-D figure draws a position."""
    script = """(element, [x, y]) => {
        const { xaxis, yaxis } = element.firstChild._fullLayout, box = element.getBoundingClientRect();
        return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
    }"""
    return figure(page, name).evaluate(script, [x, y])


def drag(page, start, end, *, release=True):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    if release:
        page.mouse.up()


def upload(page, zone, name, data):
    """Drops a file on an Upload button."""
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator(f".upload[data-zone={zone}] input").set_input_files(file)


def chosen(page, side):
    """The name that a shape picker shows."""
    return menu(page, f"shape-{side}").input_value()


def menu(page, name):
    return page.locator(f"[class*=st-key-{name}-widget] [role=combobox]:visible")


def choose(page, name, option):
    menu(page, name).click()  # It scrolls first; a scroll would close the list.
    menu(page, name).fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path().read_bytes()


def notice(page, words):
    """The message in the tray that has these words, with its buttons."""
    found = page.locator("[class*=st-key-notice-]", has_text=words)
    found.wait_for()
    return found


def touch(page, *places):
    """One finger, down at the first place and up at the last."""
    session = page.context.new_cdp_session(page)
    kinds = ["touchStart"] + ["touchMove"] * (len(places) - 1)
    for kind, (x, y) in zip(kinds, places, strict=True):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def prompted(page, name):
    """Waits until a drag in that figure draws."""
    page.locator(f".figure[data-name='{name}'][data-prompt^=Draw]").wait_for()
