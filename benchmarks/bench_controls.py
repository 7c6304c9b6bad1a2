"""How soon a control is answered on each page, for one user on a warm server."""

import numpy as np

from benchmarks import students
from benchmarks.harness import table
from tests.browser import chromium, server

SECONDS = 10


def rows(browser, address):
    for number, path in enumerate(students.PATHS):
        for _ in range(2):  # The first visit pays for the imports.
            page = students.seat(browser, address + path, [])
            students.start(page, number, 150)
            page.wait_for_timeout(1000 * SECONDS)
            seconds, signs = (np.array(page.evaluate(f"log.{name}")) for name in ("seconds", "signs"))
            page.context.close()
        shares = (f"{(times <= 0.3).mean():.0%}" for times in (seconds, signs))
        yield path, len(seconds), f"{np.median(seconds):.2f} s", *shares, f"{seconds.max():.2f} s"


def run(data):
    header = ["Page", "Answers", "Median", "Within 0.3 s", "Or showing progress by then", "Slowest"]
    with server() as (address, _), chromium() as browser:
        table("One user", header, rows(browser, address))
