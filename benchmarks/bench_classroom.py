"""Thirty browser sessions on one server: all dragging without a pause, and then all using controls at random."""

import statistics
import time

import numpy as np
import psutil

from benchmarks import students
from benchmarks.harness import family_megabytes, table
from benchmarks.students import PATHS, SLIDERS, seat
from tests.browser import chromium, server

SESSIONS = 30
SEATING_SECONDS = 8


def lesson(title, places, start, seconds):
    """`start(page, number, path, begin)` sets a session going."""
    faults, memory = [], []
    with server() as (address, process), chromium() as browser:
        paths = [places[number % len(places)] for number in range(SESSIONS)]
        pages = [seat(browser, address + path, faults) for path in paths]
        begin = time.time() + SEATING_SECONDS
        for number, page in enumerate(pages):
            start(page, number, paths[number], begin)
        time.sleep(max(0, begin - time.time()))
        begun, idle = time.monotonic(), sum(psutil.Process(process.pid).cpu_times()[:4])
        while time.monotonic() - begun < seconds:
            pages[0].wait_for_timeout(1000)
            memory.append(family_megabytes(process.pid))
        cores = (sum(psutil.Process(process.pid).cpu_times()[:4]) - idle) / (time.monotonic() - begun)
        logs = [page.evaluate("log") for page in pages]

    def row(path):
        chosen = [log for log, at in zip(logs, paths, strict=True) if path in (at, "all")]
        waits = [one for log in chosen for one in log["seconds"]]
        errors = sum(len(log["errors"]) for log in chosen)
        return (
            path,
            len(waits),
            f"{statistics.median(waits):.2f} s",
            f"{np.percentile(waits, 95):.2f} s",
            errors,
        )

    header = ["Page", "Answers", "Median", "95th percentile", "Errors or no answer"]
    table(f"{SESSIONS} sessions {title} for {seconds} s", header, map(row, [*places, "all"]))
    print(
        "\nMost MB in each fifth of the time:", *(f"{part.max():,.0f}" for part in np.array_split(memory, 5))
    )
    print(f"The server kept {cores:.2f} cores busy, and the browser had the rest.")
    print(*{*faults, *(error for log in logs for error in log["errors"])}, sep="\n")


def all_dragging(seconds=60):
    def start(page, number, path, begin):
        students.start_dragging(page, number, SLIDERS[path], begin, seconds)

    lesson("dragging", list(SLIDERS), start, seconds)


def using_controls(seconds=120):
    lesson("using controls", PATHS, lambda page, number, *_: students.start(page, number, 4000), seconds)


def run(data):
    all_dragging()
    using_controls()
