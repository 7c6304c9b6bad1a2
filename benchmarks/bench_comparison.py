"""How often `compare` is right on fresh cases, real scans and real revisions, and its time beside Open3D's."""

import statistics
import time

import numpy as np
import trimesh

import seint_core as sc
from benchmarks import alignment_cases
from benchmarks.comparison_cases import KINDS, case, is_right, scan, turned
from benchmarks.comparison_data import Parting, RangeScans, pose_error, revisions
from benchmarks.harness import in_fresh_process, median_seconds, process_peak_megabytes, table
from seint_core.comparison import align, judge, score
from seint_core.polar import Options

SEEDS = range(300, 310)
TURNS = 3
# In RMS radii.
ALIGNED = 0.02


def run(data):
    table("Fresh cases", ["Kind", "Right", "Median seconds"], _fresh())
    if data is None:
        print("\nWithout --data, real scans and revisions are left out.")
    else:
        table("Range scans, in random poses", ["What", "Count"], _range_scans(data))
        table(
            "The pairs of range scans that overlap by a fifth or more. Times are mean seconds",
            ["Method", "Aligned", "Finding the pose", "Whole compare"],
            filter(None, (in_fresh_process(timed, data) for timed in (_our_times, _open3d_times))),
        )
        table("Revisions, with B turned", ["What", "Count"], _revisions(data))
    table("Meshes of 8,000 triangles, in seconds", ["Mesh", "A copy", "Stretched by 2 %"], _cylinders())
    table(
        "Two scans of five million points",
        ["Verdict", "Seconds", "Peak memory of the process"],
        [in_fresh_process(_heavy_scans)],
    )


def _timed(a, b):
    start = time.perf_counter()
    result = sc.compare(a, b)
    result.to_dict()
    return result, time.perf_counter() - start


def _fresh():
    total = 0
    for kind in KINDS:
        pairs = [case(kind, seed) for seed in SEEDS]
        results, seconds = zip(*(_timed(pair.a, pair.b) for pair in pairs), strict=True)
        right = sum(map(is_right, pairs, results))
        total += right
        yield kind, f"{right} of {len(SEEDS)}", f"{statistics.median(seconds):.2f}"
    yield "All", f"{total} of {len(SEEDS) * len(KINDS)}", "–"


def _counted(what, outcomes):
    return what, f"{sum(outcomes)} of {len(outcomes)}"


def _in_random_poses(a, b, true, rng):
    """For each pose, the result, and whether it laid `b` where the `true` pose does."""
    for _ in range(TURNS):
        motion = trimesh.transformations.random_rotation_matrix(rng.random(3))
        result = sc.compare(a, trimesh.transform_points(b, motion))
        yield result, pose_error(b, result.transform @ motion, true) < ALIGNED


def _range_scans(data):
    bunny, rng = RangeScans.read(data), np.random.default_rng(2027)
    on_mesh = [
        result
        for points, pose in zip(bunny.scans, bunny.poses, strict=True)
        for result, _ in _in_random_poses(bunny.mesh, points, pose, rng)
    ]
    yield _counted('Against the mesh: "partial"', [result.verdict == "partial" for result in on_mesh])
    yield "Median RMS deviation", f"{statistics.median(result.deviation.rms for result in on_mesh):.5f}"
    yield "Median coverage of the mesh", f"{statistics.median(result.coverage.a for result in on_mesh):.0%}"
    bumps = []
    for index in list(range(len(bunny.scans))) * TURNS:
        points, top = bunny.bumped(index, rng)
        regions = sc.compare(bunny.mesh, turned(points, rng)).regions
        bumps.append(bool(regions) and np.linalg.norm(regions[0].position - top) < 0.003)
    yield _counted("A planted bump is the first region", bumps)

    wide, narrow = (
        [
            outcome
            for a, b in pairs
            for outcome in _in_random_poses(bunny.scans[a], bunny.scans[b], bunny.pose(a, b), rng)
        ]
        for pairs in bunny.pairs()
    )
    yield _counted("Pairs that share a fifth: aligned", [is_aligned for _, is_aligned in wide])
    yield _counted('Pairs that share a fifth: "partial"', [result.verdict == "partial" for result, _ in wide])
    yield _counted("Right poses that are doubtful", [result.doubtful for result, ok in wide + narrow if ok])
    yield _counted(
        "Wrong poses that are doubtful", [result.doubtful for result, ok in wide + narrow if not ok]
    )
    unrelated = [sc.compare(a, b).verdict != "different" for a, b in _unrelated_views(data, bunny, rng)]
    yield _counted('Views of unrelated objects: anything but "different"', unrelated)


def _unrelated_views(data, bunny, rng):
    """One side of each of some meshes, at the bunny's size, against a scan of the bunny and against the last."""
    views = []
    for shape in alignment_cases.meshes(data, every=6):
        mesh = trimesh.Trimesh(shape.vertices * 0.06 / alignment_cases.radius(shape), shape.faces)
        views.append(scan(mesh, rng, 60_000, 0.0001, facing=trimesh.unitize(rng.normal(size=3))))
    views = views[len(sc.gallery.SOLIDS) :]
    for index, view in enumerate(views):
        yield bunny.scans[index % len(bunny.scans)], view
        yield views[index - len(views) // 2], view


def _wide_pairs(data):
    bunny = RangeScans.read(data)
    for a, b in bunny.pairs()[0]:
        yield sc.Shape(bunny.scans[a]), sc.Shape(bunny.scans[b]), bunny.pose(a, b)


def _our_times(data):
    rows = []
    for a, b, true in list(_wide_pairs(data)) * 4:
        steps, start = {}, time.perf_counter()
        alignment = align(
            a, b, progress=lambda _, text, steps=steps: steps.update({text: time.perf_counter()})
        )
        result = judge(score(a, b, Options()), alignment)
        times = steps["Measuring the deviation"] - start, time.perf_counter() - start
        rows.append((pose_error(b.vertices, result.transform, true) < ALIGNED, *times))
    return _time_row("compare", rows)


def _open3d_times(data):
    try:
        from benchmarks.alignment_open3d import register
    except ImportError as error:
        print(f"Open3D is skipped ({error}). To run it too: pip install open3d", flush=True)
        return None
    rows = []
    for a, b, true in list(_wide_pairs(data)) * 4:
        start = time.perf_counter()
        transform = register(a, b)
        seconds = time.perf_counter() - start
        rows.append((pose_error(b.vertices, transform, true) < ALIGNED, seconds))
    return *_time_row("Open3D", rows), "–"


def _time_row(method, rows):
    """The first of four rounds warms up."""
    aligned, *times = zip(*rows[len(rows) // 4 :], strict=True)
    return *_counted(method, aligned), *(f"{statistics.mean(seconds):.2f}" for seconds in times)


def _revisions(data):
    rng, rows = np.random.default_rng(2027), []
    for name, a, b in revisions(data):
        moved = turned(b, rng)
        result, seconds = _timed(a, moved)
        filed, found = Parting.of(a, b), Parting.of(a, moved.apply_transform(result.transform))
        is_same = result.verdict == "same"
        faults = {
            '"same", though the surfaces part by over 0.1': is_same and found.largest > 0.1,
            "A change between copies": not is_same and filed.largest < 0.01,
            "Less together than as the files lie": found.together < filed.together - 0.02,
            "A base tolerance of 0.1 or more": result.tolerance >= 0.1,
        }
        for fault in filter(faults.get, faults):
            print(f"{name}: {fault}. {result.sentence}")
        rows.append((faults | {"Doubtful": result.doubtful}, seconds))
    for what in rows[0][0]:
        yield _counted(what, [outcomes[what] for outcomes, _ in rows])
    yield "Median seconds", f"{statistics.median(seconds for _, seconds in rows):.2f}"


def _cylinders():
    meshes = {
        "A torus": trimesh.creation.torus(20, 6, 80, 50),
        "A cylinder of 2,000 sides": trimesh.creation.cylinder(10, 40, sections=2000),
    }
    for name, mesh in meshes.items():
        others = [turned(mesh.copy().apply_scale([1, 1, z]), np.random.default_rng(2027)) for z in (1, 1.02)]
        yield name, *(f"{median_seconds(lambda a=mesh, b=b: sc.compare(a, b)):.2f}" for b in others)


def _heavy_scans():
    rng, ring = np.random.default_rng(2027), alignment_cases.heavy_mesh(300)
    ring = trimesh.Trimesh(ring.vertices, ring.faces)
    a, b = (np.concatenate([scan(ring, rng, 500_000, 0.02) for _ in range(10)]) for _ in "ab")
    result, seconds = _timed(a, turned(b, rng))
    return result.verdict, f"{seconds:.1f}", f"{process_peak_megabytes() / 1024:.2f} GB"
