"""Every feature through every interface, on a small input, a usual one and ten times that."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import trimesh

import seint_core as sc
from benchmarks.generated import random_rotation, write_solids
from benchmarks.harness import (
    command,
    family_megabytes,
    in_fresh_process,
    median_seconds,
    process_peak_megabytes,
    table,
)
from seint_core.shapes.units import quantity
from tests.browser import chromium, figure, server

FACES = (2_000, 20_000, 200_000)
SHAPES = (10, 100, 1_000)
POINTS = (100, 1_000, 10_000)


def write_inputs(home, faces, shapes):
    """A lumpy ball; the same dented and turned; and a folder of random solids, also as a ZIP."""
    random, side = np.random.default_rng(faces), round((faces / 4) ** 0.5)
    ball = trimesh.creation.uv_sphere(count=[side, side])
    waves = np.sin(ball.vertices @ random.normal(0, 2.5, (3, 6)) + random.random(6)).sum(axis=1)
    lumpy = ball.vertices * (1 + 0.07 * waves[:, None]) * [1, 0.8, 0.6]
    dent = 1 - 0.1 * np.exp(-40 * ((ball.vertices - [1, 0, 0]) ** 2).sum(axis=1))
    trimesh.Trimesh(lumpy, ball.faces).export(home / "a.stl")
    trimesh.Trimesh(lumpy * dent[:, None] @ random_rotation(random), ball.faces).export(home / "b.stl")
    write_solids(home / "parts", range(20_000, 20_000 + shapes))
    shutil.make_archive(home / "parts", "zip", home / "parts")


def heat_diagram(path):
    from seint_core.topology import heat_signature

    return heat_signature(path).peaks()


def torch_step(x, y):
    import torch

    from seint_core.torch import SEINTLoss

    SEINTLoss()(torch.tensor(x, requires_grad=True), torch.tensor(y)).backward()


def library_calls(home, points):
    a, b, parts = home / "a.stl", home / "b.stl", home / "parts"
    x, y = np.random.default_rng(points).normal(size=(2, points, 3)) * [[[1, 2, 1]], [[2, 1, 3]]]
    return {
        "Read a mesh": partial(sc.load, a),
        "Distance": partial(sc.distance, a, b),
        "Geodesic distance": partial(sc.distance, a, b, ground="geodesic"),
        "Compare": lambda: sc.compare(a, b).regions,
        "Heat diagram": partial(heat_diagram, a),
        "Matrix and map": lambda: sc.compare_all(parts).map(),
        "Hilbert matrix": lambda: sc.compare_all(parts, distance="hilbert-diagrams").map(),
        "Index": partial(sc.Index, parts),
        "Search": lambda: sc.Index.open(home / "parts.seint").search(a),
        "Hilbert Sinkhorn": partial(sc.hilbert_sinkhorn, x, y),
        "Loss and gradient": partial(sc.loss_and_gradient, x, y),
        "PyTorch loss": partial(torch_step, x, y),
    }


def in_library(feature, home, small, points):
    """After one call on the small input, which pays for the imports."""
    library_calls(small, POINTS[0])[feature]()
    call, start = library_calls(home, points)[feature], time.perf_counter()
    call()
    return time.perf_counter() - start, process_peak_megabytes()


def in_page(browser, address, process, path, uploads, result):
    """From the choice of files until `result` is on the page."""
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.goto(address + path)
    figure(page, "atoms")
    page.wait_for_selector("[data-test-script-state=notRunning]", timeout=60_000)
    start, peak = time.perf_counter(), 0
    for zone, file in uploads.items():
        page.locator(f"[class*=st-key-file-{zone}-] input[type=file]").first.set_input_files(file)
    while not page.locator(f"[data-test-script-state=notRunning]:has({result})").count():
        page.wait_for_timeout(50 + 20 * (time.perf_counter() - start))
        peak = max(peak, family_megabytes(process.pid))
    seconds = time.perf_counter() - start
    page.context.close()
    return seconds, peak


def cells(results):
    for seconds, megabytes in results:
        spent = quantity(1000 * seconds, "ms", 2) if seconds < 0.1 else quantity(seconds, "s", 2)
        yield f"{spent}, {megabytes:,.0f} MB"


def rows(homes):
    commands = {
        ("Read a mesh", "faces"): lambda home: ["info", home / "a.stl"],
        ("Compare", "faces"): lambda home: ["compare", home / "a.stl", home / "b.stl"],
        ("Matrix and map", "shapes"): lambda home: ["matrix", home / "parts", "--map", home / "map.csv"],
        ("Index", "shapes"): lambda home: ["index", home / "parts", "--index", home / "parts.seint"],
        ("Search", "shapes"): lambda home: ["search", home / "a.stl", "--index", home / "parts.seint"],
    }
    for (feature, things), words in commands.items():
        yield feature, "command", things, *cells(command(*words(home)) for home in homes)
    sizes = ["faces"] * 5 + ["shapes"] * 4 + ["points"] * 3
    for feature, things in zip(library_calls(homes[0], 2), sizes, strict=True):
        timed = (
            in_fresh_process(in_library, feature, home, homes[0], n)
            for home, n in zip(homes, POINTS, strict=True)
        )
        yield feature, "library", things, *cells(timed)
    with server() as (address, process), chromium() as browser:
        visit = partial(in_page, browser, address, process)
        pairs = ({side: home / f"{side}.stl" for side in "ab"} for home in homes)
        yield (
            "Compare",
            "page",
            "faces",
            *cells(visit("/compare", pair, ".st-key-shape-b input[value='b.stl']") for pair in pairs),
        )
        folders = ({"files": home / "parts.zip"} for home in homes)
        shown = ".st-key-member-a-menu input[value='20000.stl']"
        yield (
            "Matrix and map",
            "page",
            "shapes",
            *cells(visit("/collection", files, shown) for files in folders),
        )


def start_rows(home):
    def python(code):
        return median_seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True), 3)

    compare = statistics.median(command("compare", home / "a.stl", home / "b.stl")[0] for _ in range(7))
    pairs = {
        ("`import seint_core`", "`import numpy`"): (python("import seint_core"), python("import numpy")),
        ("`seint compare`, 2,000 faces", "`import trimesh`"): (compare, python("import trimesh")),
    }
    for (ours, other), (mine, theirs) in pairs.items():
        yield ours, f"{mine:.2f} s", other, f"{theirs:.2f} s", f"{mine / theirs:.1f}"


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        homes = [Path(folder, size) for size in ("small", "usual", "large")]
        for home, faces, shapes in zip(homes, FACES, SHAPES, strict=True):
            home.mkdir()
            write_inputs(home, faces, shapes)
        table("Starting", ["What", "Time", "Beside", "Time", "Ratio"], start_rows(homes[0]))
        table("Every feature", ["Feature", "Through", "Size in", "Small", "Usual", "Ten times"], rows(homes))
