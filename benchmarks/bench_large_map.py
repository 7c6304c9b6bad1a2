"""10,000 shapes on the Collection page: how long they take, and whether the page still answers."""

import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.generated import write_solids
from benchmarks.harness import family_megabytes, table
from tests.browser import chromium, figure, pixel, server, trace

SHAPES = 10_000
WATCH = """() => {
    window.longest = 0;
    new PerformanceObserver((list) => list.getEntries().forEach((task) => (longest = Math.max(longest, task.duration))))
        .observe({ type: "longtask" });
}"""


def rows(page, archive, process):
    def timed(action, selector):
        start = time.perf_counter()
        action()
        page.wait_for_selector(selector, state="attached")
        return f"{time.perf_counter() - start:.1f} s"

    figure(page, "map")
    page.evaluate(WATCH)
    send = page.locator(".upload[data-zone=files] input").set_input_files
    yield "Upload to the progress bar", timed(lambda: send(archive), "[data-testid=stProgress]")
    yield "From there to the map", timed(lambda: None, ".figure[data-name=map] canvas")
    place = pixel(page, "map", *(trace(page, "map", 0, axis)[5000] for axis in "xy"))
    yield (
        "A click to its shape",
        timed(lambda: page.mouse.click(*place), "[class*=st-key-member-b-widget] input[value='0.stl']"),
    )
    yield (
        "The heat map",
        timed(page.get_by_text("Heat map", exact=True).click, ".figure[data-name=heat-map] image"),
    )
    yield (
        "The 3-D map",
        timed(page.get_by_text("3-D", exact=True).click, ".figure[data-name=map] #scene canvas"),
    )
    yield "Longest that the browser was busy", f"{page.evaluate('longest') / 1000:.1f} s"
    yield "Server memory", f"{family_megabytes(process.pid):,.0f} MB"


def run(data):
    with tempfile.TemporaryDirectory() as folder, server() as (address, process), chromium() as browser:
        write_solids(Path(folder, "parts"), range(SHAPES))
        archive = shutil.make_archive(Path(folder, "parts"), "zip", Path(folder, "parts"))
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        page.set_default_timeout(900_000)
        page.goto(address + "/collection")
        table(f"{SHAPES:,} shapes on the Collection page", ["What", "Measured"], rows(page, archive, process))
