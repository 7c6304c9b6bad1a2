"""The Hilbert Sinkhorn divergence beside POT and GeomLoss, at an L1 marginal error of 1e-3."""

import functools
import importlib.util
import time

import numpy as np

import seint_core as sc
from benchmarks.harness import in_fresh_process, median_seconds, process_peak_megabytes, table
from seint_core.backend import gpu_problem
from seint_core.hilbert import default_bandwidth
from seint_core.hilbert.options import Options

PAIRS = [(count, 0.1) for count in (100, 200, 500, 1000, 2000, 5000)] + [(100, 0.01), (1000, 0.01)]
# Points and `scaling`: its default, and one slow enough for about our marginal error.
GEOMLOSS_CASES = [(100, 0.5), (100, 0.9997), (500, 0.5), (500, 0.9997), (2000, 0.5)]
IMAGES = 200
BANDWIDTH = 2.0
AS_THE_PEERS = {"debias": False, "tolerance": 1e-3, "backend": "numpy"}
DEFAULTS = {"debias": True, "tolerance": Options.tolerance, "bandwidth": None}


def clouds(count):
    rng = np.random.default_rng(count)
    return rng.normal(size=(count, 3)), rng.normal(size=(count, 3)) * [1, 0.5, 1.5] + 0.5


def timed(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def quick(function):
    """Seconds: of one call if it is slow, else the median of several."""
    seconds, _ = timed(function)
    return seconds if seconds > 1 else median_seconds(function, 0.5)


def milliseconds(seconds):
    return f"{1e3 * seconds:,.{2 if seconds < 0.01 else 0}f}"


def on_gpu(call):
    return "no GPU" if gpu_problem() else milliseconds(median_seconds(lambda: call(backend="cupy")))


def our_call(count, epsilon):
    return functools.partial(
        sc.hilbert_sinkhorn, *clouds(count), bandwidth=BANDWIDTH, epsilon=epsilon, **AS_THE_PEERS
    )


def pair_row(count, epsilon):
    from benchmarks import hilbert_peers as peers

    call = our_call(count, epsilon)
    ours, default = quick(call), quick(lambda: call(**DEFAULTS))
    cells = []
    for theirs in peers.correct_pot_calls(*clouds(count), BANDWIDTH, epsilon).values():
        seconds = theirs and quick(theirs)
        cells += [milliseconds(seconds), f"{seconds / ours:.1f}x"] if theirs else ["wrong", ""]
    return f"{count:,}", epsilon, milliseconds(ours), *cells, milliseconds(default), on_gpu(call)


def geomloss_rows():
    import torch

    from benchmarks import hilbert_peers as peers

    devices = {"cpu": "numpy"} | ({"cuda": "cupy"} if torch.cuda.is_available() and not gpu_problem() else {})
    for device, backend in devices.items():
        for count, scaling in GEOMLOSS_CASES + [(5000, 0.5), (5000, 0.9997)] * (device == "cuda"):
            ours = quick(functools.partial(our_call(count, 0.1), backend=backend))
            call, error = peers.geomloss_call(*clouds(count), BANDWIDTH, 0.1, scaling, device)
            theirs = quick(call)
            times = map(milliseconds, (ours, theirs))
            yield f"{count:,}", device, *times, scaling, f"{error:.1e}", f"{theirs / ours:,.1f}x"


def usps_rows(data, epsilon):
    import ot

    from benchmarks import hilbert_peers as peers

    with np.load(data / "usps.npz") as usps:
        images = usps["train_images"][:IMAGES].reshape(IMAGES, -1).astype(float)
    images -= images.min()
    images /= images.sum(axis=1, keepdims=True)
    grid = np.indices((16, 16)).reshape(2, -1).T / 15
    bandwidth = default_bandwidth(images, support=grid)
    options = {"support": grid, "bandwidth": bandwidth, "epsilon": epsilon, **AS_THE_PEERS}
    call = functools.partial(sc.hilbert_sinkhorn_matrix, images, **options)
    ours, matrix = quick(call), peers.cost(grid, grid, bandwidth)
    yield epsilon, "Ours", f"{ours:.2f}", "", on_gpu(call)
    yield (
        epsilon,
        "Ours, default call",
        f"{quick(lambda: call(**DEFAULTS)):.2f}",
        "",
        "",
    )

    def problem(row, others):
        """POT divides by the weights, so blank pixels are dropped, which also makes it faster."""
        left, right = images[row] > 0, np.atleast_2d(images[others]).any(axis=0)
        given = images[row][left], np.ascontiguousarray(images[others].T[right]), matrix[np.ix_(left, right)]
        return given, peers.fewest_iterations(*given, epsilon)

    # Every so many pairs or rows are timed, and the time is scaled to all the pairs.
    pairs = np.transpose(np.triu_indices(IMAGES, 1))
    samples = {
        "POT, pair by pair": [problem(*pair) for pair in pairs[::100]],
        "POT, one to many": [problem(row, slice(row + 1, None)) for row in range(12, IMAGES, 25)],
    }
    for name, problems in samples.items():
        share = sum(b.size // len(b) for (_, b, _), _ in problems) / len(pairs)
        # float32 holds exp(−2 / epsilon) only for the larger epsilon.
        for dtype in ("float64", "float32") if epsilon >= 0.1 else ("float64",):
            cast = [([array.astype(dtype) for array in given], count) for given, count in problems]
            seconds = quick(
                lambda cast=cast: [peers.by_pot(ot.sinkhorn2, *given, epsilon, n) for given, n in cast]
            )
            yield epsilon, f"{name}, {dtype}", f"{seconds / share:.2f}", f"{seconds / share / ours:.1f}x", ""


def diagrams():
    rng = np.random.default_rng(0)
    measures = [(rng.exponential(size=(count, 2)), rng.random(count)) for count in rng.integers(20, 150, 200)]
    return sc.hilbert_sinkhorn_matrix(measures, backend="numpy")


def large_pair():
    return sc.hilbert_sinkhorn(*clouds(20_000), backend="numpy")


def sharp_pair():
    return sc.hilbert_sinkhorn(*clouds(1000), epsilon=1e-4, backend="numpy")


def whole_job(name, function):
    seconds, result = timed(function)
    peak = process_peak_megabytes()
    return name, f"{seconds:.1f}", f"{peak:,.0f}", "yes" if getattr(result, "converged", True) else "no"


def run(data):
    jobs = {
        "20,000 points a side, defaults": large_pair,
        "1,000 points a side, epsilon 1e-4": sharp_pair,
        "Matrix of 200 measures of 20 to 150 weighted points": diagrams,
    }
    header = ["Job", "Seconds", "Peak MB, whole process", "Converged"]
    table("Hilbert Sinkhorn: whole jobs", header, (in_fresh_process(whole_job, *job) for job in jobs.items()))
    header = [
        "Points",
        "Epsilon",
        "Ours (ms)",
        "POT, float64 (ms)",
        "Speed-up",
        "POT, float32 (ms)",
        "Speed-up",
    ]
    header += ["Ours, default call (ms)", "Ours, GPU (ms)"]
    table("Hilbert Sinkhorn: one pair, from the points", header, (pair_row(*case) for case in PAIRS))
    if data:
        rows = (row for epsilon in (0.1, 0.01) for row in usps_rows(data, epsilon))
        header = ["Epsilon", "Method", "Seconds", "Our speed-up", "GPU (ms)"]
        table(f"Hilbert Sinkhorn: a matrix of {IMAGES} USPS digits", header, rows)
    if importlib.util.find_spec("geomloss"):
        header = [
            "Points",
            "Device",
            "Ours (ms)",
            "GeomLoss (ms)",
            "Its scaling",
            "Its marginal error",
            "Speed-up",
        ]
        table("Hilbert Sinkhorn: beside GeomLoss, epsilon 0.1", header, geomloss_rows())
