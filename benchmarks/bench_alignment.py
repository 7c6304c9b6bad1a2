"""How often and how fast `compare` finds the pose, beside Open3D; small edits; million-face meshes."""

import statistics
import sys
import time
from collections import defaultdict

import numpy as np

import seint_core as sc
from benchmarks import alignment_cases as cases
from benchmarks.harness import in_fresh_process, process_peak_megabytes, table
from seint_core.comparison import align, compare, judge, score
from seint_core.polar import Options

SEED = 2027
# Open3D is run where a rigid motion is the answer.
RIGID = [name for name, (_, resized) in cases.CONDITIONS.items() if not resized]


def run(data):
    if data is None:
        print("\nWithout --data, only the gallery is aligned.")
    ours, theirs = in_fresh_process(_ours, data), in_fresh_process(_open3d, data)
    table(
        "Aligned to 0.5 % of the RMS radius, from a random pose. Times are median / mean seconds",
        [
            "B is",
            "Pairs",
            "Aligned",
            "Finding the pose",
            "With the deviation",
            "Whole compare",
            "Verdicts",
            "Open3D aligned",
            "Open3D time",
        ],
        [_row(name, ours[name], theirs.get(name)) for name in ours],
    )
    table(
        "Small edits, in a random pose",
        ["Edit", "Pairs", 'Called "same"', "Called anything but different"],
        _edits(data),
    )
    table(
        "Two meshes of a million triangles, unwelded and shuffled",
        ["B is", "Verdict", "Seconds", "Peak memory of the process"],
        (in_fresh_process(_heavy, change) for change in ("a copy", "dented", "another shape")),
    )


def _pairs(data, conditions):
    """Copies of every mesh in two poses; fewer meshes for the rest. Every process gets the same pairs."""
    for number, condition in enumerate(cases.CONDITIONS):
        shapes = cases.meshes(data) * 2 if condition == "a copy" else cases.meshes(data, every=2)
        for index, shape in enumerate(shapes if condition in conditions else []):
            yield condition, cases.pair(shape, condition, np.random.default_rng([SEED, number, index]))


def _ours(data):
    compare(sc.gallery.get("bracket"), sc.gallery.get("chair"))  # Imports are not timed.
    results = defaultdict(list)
    for condition, pair in _pairs(data, cases.CONDITIONS):
        steps = {}
        start = time.perf_counter()
        alignment = align(
            pair.a, pair.b, progress=lambda _, text, steps=steps: steps.update({text: time.perf_counter()})
        )
        result = judge(score(pair.a, pair.b, Options()), alignment)
        ends = steps["Measuring the deviation"], steps["Done"], time.perf_counter()
        results[condition].append(
            (cases.is_aligned(pair, result.transform), result.verdict, *(end - start for end in ends))
        )
    return results


def _open3d(data):
    try:
        from benchmarks.alignment_open3d import register
    except ImportError as error:
        print(f"\nOpen3D is skipped ({error}). To run it too: pip install open3d", flush=True)
        return {}
    register(sc.gallery.get("bracket"), sc.gallery.get("bracket"))
    results = defaultdict(list)
    for condition, pair in _pairs(data, RIGID):
        start = time.perf_counter()
        transform = register(pair.a, pair.b)
        seconds = time.perf_counter() - start
        results[condition].append((cases.is_aligned(pair, transform), seconds))
    return results


def _row(condition, ours, theirs):
    def spread(seconds):
        return f"{statistics.median(seconds):.2f} / {statistics.mean(seconds):.2f}"

    aligned, verdicts, *times = zip(*ours, strict=True)
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts)))
    rival = (
        [sum(ok for ok, _ in theirs), spread([seconds for _, seconds in theirs])] if theirs else ["–", "–"]
    )
    return [condition, len(ours), sum(aligned), *map(spread, times), counts, *rival]


def _edits(data):
    verdicts = defaultdict(list)
    for index, shape in enumerate(cases.meshes(data, every=7)):
        rng = np.random.default_rng([SEED, index])
        edits = dict(cases.small_edits(shape, rng))
        if index % 2 == 0:
            scans = dict(cases.scanned_edits(shape, rng))
            edits |= {
                f"{name}, scanned, with 100 strays": cases.with_strays(scans[name], rng) for name in scans
            }
        for name, edited in edits.items():
            verdicts[name].append(compare(shape, cases.moved(edited, rng)[0], samples=64).verdict)
    return [
        [name, len(found), found.count("same"), len(found) - found.count("different")]
        for name, found in verdicts.items()
    ]


def _heavy(change):
    a = cases.heavy_mesh()
    vertices = a.vertices * ([1, 0.6, 2] if change == "another shape" else 1)
    if change == "dented":
        vertices[np.linalg.norm(vertices - vertices[1234], axis=1) < 1.5] -= 0.5
    b, _ = cases.moved(sc.Shape(vertices, a.faces), np.random.default_rng(SEED))
    a, b = cases.unwelded(a), cases.unwelded(b)
    start = time.perf_counter()
    result = compare(a, b)
    result.to_dict()
    return change, result.verdict, f"{time.perf_counter() - start:.1f}", f"{_peak_bytes() / 2**30:.2f} GB"


def _peak_bytes():
    """Of the whole process, since libigl's memory is hidden from tracemalloc."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset

    return process_peak_megabytes() * 2**20
