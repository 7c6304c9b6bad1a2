"""The app in headless Chromium: how soon each page is usable, and how closely a drag is followed."""

import statistics
import time

from benchmarks.harness import family_megabytes, table
from tests.browser import chromium, figure, middle, pixel, server, trace

SECONDS = 2
DRAGS = 5
VISITS = 3
PAGES = {
    "Invariance": ("/", "dcptd"),
    "Learn": ("/learn", "lesson-2"),
    "Compare": ("/compare", "shape-b"),
    "Collection": ("/collection", "map"),
    "Hilbert": ("/hilbert", "convergence"),
    "Morph": ("/morph", "loss-curves"),
}
# An answer is a change in the numbers on the page. `lag` is from the release to the numbers for that position.
WATCH = """(chart) => {
    window.log = { answers: 0, redraws: 0 };
    let last;
    new MutationObserver(() => {
        const now = [...document.querySelectorAll(".reading")].map((one) => one.dataset.value).join();
        log.answers += now !== last;
        last = now;
    }).observe(document.body, { subtree: true, childList: true });
    document.querySelector(`.figure[data-name=${chart}]`).firstChild.on("plotly_react", () => log.redraws++);
    let released;
    for (const kind of ["pointerup", "keydown"]) addEventListener(kind, (e) => (released = e.timeStamp), true);
    addEventListener("answered", ({ detail }) => detail && !detail.held && (log.lag = performance.now() - released));
}"""
# A browser reports a real mouse once a frame, and so does this. Playwright's mouse waits several frames a move.
SWING = """async ([[x, y], [across, up], seconds]) => {
    const [target, start] = [document.elementFromPoint(x, y), performance.now()];
    const fire = (kind, angle) => target.dispatchEvent(new PointerEvent(kind, {
        bubbles: true, pointerId: 1, pointerType: "mouse",
        clientX: x + across * Math.sin(angle), clientY: y + up * Math.sin(2 * angle),
    }));
    for (let share = 0; share < 1; share = (performance.now() - start) / 1000 / seconds) {
        fire("pointermove", 2 * Math.PI * share);
        await new Promise(requestAnimationFrame);
    }
    fire("pointermove", 0.3);
    fire("pointerup", 0.3);
    log.seconds = (performance.now() - start) / 1000;
}"""


def open_page(browser, url, last_figure):
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    start = time.perf_counter()
    page.goto(url)
    figure(page, last_figure)
    return page, time.perf_counter() - start


def usable(browser, address):
    for name, (path, last_figure) in PAGES.items():
        times = []
        for _ in range(1 + VISITS):  # The first visit warms the server.
            page, first = open_page(browser, address + path, last_figure)
            page.goto("about:blank")
            start = time.perf_counter()
            page.goto(address + path)
            figure(page, last_figure)
            times.append((first, time.perf_counter() - start))
            page.context.close()
        yield name, *(f"{statistics.median(column):.1f} s" for column in zip(*times[1:], strict=True))


def handle(name, index, point):
    return lambda page: pixel(page, name, *(trace(page, name, index, axis)[point] for axis in "xy"))


GESTURES = {
    "Turning a mesh of 17,680 faces": (
        "/?a=shell&b=shell",
        "coordinates",
        lambda page: middle(figure(page, "shape-b")),
        (120, 90),
    ),
    "An atom, in the lesson": ("/learn?step=7&reference=17", "lesson-3", handle("atoms", -1, 0), (70, 0)),
    "An atom, on that mesh": (
        "/?a=shell&b=shell&change=stretch&reference=17",
        "dcptd",
        handle("atoms", -1, 0),
        (70, 0),
    ),
    "A point in the lesson": ("/learn?step=7", "lesson-3", handle("lesson-1", -2, 5), (30, 30)),
    "A point on Hilbert": ("/hilbert", "plan", handle("plan", -1, 5), (60, 60)),
}


def one_drag(page, grip, radii):
    """Holds the mouse down, swings it for SECONDS, and lets go in mid-movement near where it began."""
    page.wait_for_timeout(1500)
    page.mouse.move(*(centre := grip(page)))
    page.mouse.down()
    page.evaluate("log.answers = log.redraws = 0, log.lag = null")
    page.evaluate(SWING, [centre, radii, SECONDS])
    page.wait_for_function("log.lag !== null")
    log = page.evaluate("log")
    page.mouse.up()
    return log["answers"] / log["seconds"], log["redraws"] / log["seconds"], log["lag"]


def drags(browser, address):
    for name, (path, chart, grip, radii) in GESTURES.items():
        page, _ = open_page(browser, address + path, chart)
        page.evaluate(WATCH, chart)
        answers, redraws, lags = zip(*(one_drag(page, grip, radii) for _ in range(DRAGS)), strict=True)
        page.context.close()
        rates = (f"{statistics.median(counts):.0f}" for counts in (answers, redraws))
        yield name, *rates, f"{statistics.median(lags):.0f} ms", f"{max(lags):.0f} ms"


def key_lag(browser, address):
    page, _ = open_page(browser, address + "/morph", "loss-curves")
    page.evaluate(WATCH, "loss-curves")
    page.get_by_role("button", name="Replay").wait_for()
    page.get_by_label("Turn the target").focus()
    for _ in range(60):
        page.keyboard.press("ArrowRight")
    page.wait_for_url("**morph-turn=170")
    return page.evaluate("log.lag")


def run(data):
    with server() as (address, process), chromium() as browser:
        table(
            "Usable, on a warm server",
            ["Page", "Empty browser cache", "Second visit"],
            usable(browser, address),
        )
        header = ["Dragging", "Answers a second", "Redraws a second", "Last position, median", "Slowest"]
        table("Following the hand", header, drags(browser, address))
        print(
            f"\nThe last of 60 presses on Morph's slider was answered in {key_lag(browser, address):.0f} ms."
        )
        print(f"The server then held {family_megabytes(process.pid):.0f} MB.")
