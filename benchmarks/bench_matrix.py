"""A collection's distance matrix, beside the published recipe taken pair by pair."""

import itertools
import math
import time

import numpy as np

import seint_core as sc
from benchmarks.harness import in_fresh_process, median_seconds, peak_megabytes, table
from benchmarks.transcription import published_distance
from seint_core.backend import gpu_problem, keep_heap

POINTS = 1024


def clouds(count, points=POINTS):
    """Blobs, boxes and shells of many proportions."""
    random = np.random.default_rng(0)

    def one(kind):
        cloud = random.uniform(-1, 1, (points, 3)) if kind == 1 else random.normal(size=(points, 3))
        return (
            cloud / np.linalg.norm(cloud, axis=1, keepdims=True) if kind == 2 else cloud
        ) * random.uniform(0.2, 1, 3)

    return np.stack([one(index % 3) for index in range(count)])


def pair_seconds(power, kept):
    """The mean over 300 pairs. With its heap `kept`, glibc spares it most of its page faults."""
    keep_heap(2**25 * kept)
    some = clouds(25)
    support = sc.References.random(50, POINTS).support
    start = time.perf_counter()
    for x, y in itertools.combinations(some, 2):
        published_distance(x, y, support, power)
    return (time.perf_counter() - start) / math.comb(len(some), 2)


def matrix_row(count, power, dtype, backend):
    shapes, references = clouds(count), sc.References.random(50, POINTS)
    options = {"references": references, "power": power, "size": "ignore", "dtype": dtype, "backend": backend}
    seconds = median_seconds(lambda: sc.distance_matrix(shapes, **options))
    found = sc.distance_matrix(shapes, **options)
    pairs = [(i, j) for i in range(20) for j in found[i].argsort()[[1, 2, count // 2]]]
    error = max(abs(found[i, j] / sc.distance(shapes[i], shapes[j], **options) - 1) for i, j in pairs)
    return seconds, peak_megabytes(lambda: sc.distance_matrix(shapes, **options)), error


def recipe_rows():
    pair = {(power, kept): in_fresh_process(pair_seconds, power, kept) for power in (1, 2) for kept in (0, 1)}
    cases = [(100, 2, "float32", "numpy"), (1000, 2, "float32", "numpy"), (1000, 2, "float64", "numpy")]
    cases += [(4000, 2, "float32", "numpy"), (1000, 1, "float32", "numpy")]
    cases += [] if gpu_problem() else [(1000, 2, "float32", "cupy"), (1000, 1, "float32", "cupy")]
    for count, power, dtype, backend in cases:
        seconds, megabytes, error = in_fresh_process(matrix_row, count, power, dtype, backend)
        slow = [pair[power, kept] * math.comb(count, 2) for kept in (0, 1)]
        gains = [f"{total:,.0f} s, {total / seconds:,.0f}×" for total in slow]
        yield (
            f"{count:,}",
            power,
            f"{dtype}, {backend}",
            f"{seconds:.2f} s",
            f"{megabytes:,.0f} MB",
            *gains,
            f"{error:.0e}",
        )


def default_rows():
    random, same = np.random.default_rng(0), clouds(300)
    cases = {
        "300 clouds of 1,024 points": list(same),
        "the same in three sizes": [cloud[: random.choice([256, 512, 1024])] for cloud in same],
        "the same, each of its own size": [cloud[: 1024 - index] for index, cloud in enumerate(same)],
        "the same, weighted": [sc.Shape(cloud, weights=random.random(POINTS)) for cloud in same],
        "300 noisy copies of 3 clouds": [
            same[index % 3] + random.normal(0, 1e-3, (POINTS, 3)) for index in range(300)
        ],
        "24 meshes of 17,000 faces": sc.gallery.gallop(),
    }
    for name, shapes in cases.items():
        yield name, f"{median_seconds(lambda shapes=shapes: sc.distance_matrix(shapes)):.2f} s"


def run(data):
    header = [
        "Clouds",
        "Power",
        "Ours in",
        "Time",
        "Memory",
        "Pair by pair",
        "The same, heap kept",
        "Largest error",
    ]
    table("A matrix of clouds of 1,024 points, published recipe", header, recipe_rows())
    table("A matrix with the defaults", ["Collection", "Time"], default_rows())
