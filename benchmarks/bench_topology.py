"""A mesh's heat diagram, the pose-invariant matrices, and kernel matrices beside GUDHI's. All on the CPU."""

import numpy as np
import trimesh

from benchmarks.bench_hilbert import timed
from benchmarks.harness import median_seconds, table
from seint_core import Shape, gallery
from seint_core.hilbert.diagram_kernels import PHK, PSK, PSR, PSS, PWG, PWK
from seint_core.hilbert.invariant import diagram_measure, distances, feature_measure
from seint_core.topology import geodesic_diagrams, heat_signature

DIAGRAMS, FEATURES = 100, 30


def meshes():
    runner = gallery.get("runner")
    yield from (gallery.get("bracket"), runner, gallery.get("shell"))
    vertices, faces = runner.vertices, runner.faces
    for level in range(1, 5):
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)
        if level % 2 == 0:
            yield Shape(vertices, faces, name="runner, subdivided")


def mesh_row(shape):
    heat = heat_signature(shape)
    jobs = lambda: heat_signature(shape), heat.diagram, lambda: geodesic_diagrams(shape, shape.vertices[:100])
    return [shape.name, f"{len(shape.faces):,}", *(f"{median_seconds(job, 0.5):.3f}" for job in jobs)]


def collection_row(measure, shapes):
    seconds, measures = timed(lambda: [measure(shape) for shape in shapes])
    return [measure.__name__, f"{seconds:.2f}", f"{median_seconds(lambda: distances(measures)):.2f}"]


def gudhi_values(kernel, diagrams):
    """What `kernel.pairwise` gives, through GUDHI's kernels, whose Gaussian is a density on the line."""
    from gudhi import representations

    if isinstance(kernel, PSS):
        deviation = 2 * kernel.spread_ * kernel.time**0.5
        sums = representations.PersistenceScaleSpaceKernel(bandwidth=deviation).fit_transform(diagrams)
        return sums * deviation * (2 * np.pi) ** 0.5 / (8 * np.pi * kernel.time)
    deviation = kernel.spread_ * kernel.bandwidth / 2**0.5
    sums = representations.PersistenceWeightedGaussianKernel(
        bandwidth=deviation, weight=lambda pair: np.arctan((pair[1] - pair[0]) / kernel.scale_)
    ).fit_transform(diagrams)
    squares = np.add.outer(sums.diagonal(), sums.diagonal()) - 2 * sums
    return np.sqrt(squares.clip(0) * deviation * (2 * np.pi) ** 0.5)


def kernel_row(kernel, diagrams):
    ours = median_seconds(lambda: kernel.fit(diagrams))
    if not isinstance(kernel, PSS | PWG):
        return [type(kernel).__name__, f"{ours:.3f}", "", "", ""]
    gudhi_values(kernel, diagrams[:2])
    theirs, values = timed(lambda: gudhi_values(kernel, diagrams))
    difference = np.abs(values - kernel.values_).max() / values.max()
    return [
        type(kernel).__name__,
        f"{ours:.3f}",
        f"{theirs:.2f}",
        f"{theirs / ours:.0f}x",
        f"{difference:.0e}",
    ]


def run(data):
    header = ["Mesh", "Triangles", "Heat signature (s)", "Its diagram (s)", "100 geodesic diagrams (s)"]
    table("Diagrams from a mesh", header, map(mesh_row, meshes()))
    shapes = [gallery.get(name) for name in gallery.SOLIDS] + gallery.gallop(50 - len(gallery.SOLIDS))
    rows = (collection_row(measure, shapes) for measure in (diagram_measure, feature_measure))
    table(
        "Pose-invariant distances between 50 meshes", ["Step", "All shapes, in turn (s)", "Matrix (s)"], rows
    )
    diagrams = list(np.random.default_rng(0).random((DIAGRAMS, FEATURES, 2)).cumsum(axis=2))
    table(
        f"Kernel matrices of {DIAGRAMS} diagrams of {FEATURES} points",
        ["Kernel", "Ours (s)", "GUDHI (s)", "Ratio", "Largest difference, relative"],
        (kernel_row(kind(), diagrams) for kind in (PSS, PSR, PWG, PWK, PHK, PSK)),
    )
