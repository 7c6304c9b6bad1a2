"""How often a shape's nearest neighbour is of its own class. Every shape is turned, and size is ignored."""

import time

import numpy as np
from scipy.spatial.transform import Rotation

import seint_core as sc
from benchmarks.generated import scattered
from benchmarks.harness import stacked_meshes, table


def strangers_found(matrix, labels):
    """How often a shape that is put among those of one other class is the furthest from its nearest."""
    found = []
    for label in np.unique(labels):
        own = labels == label
        within, strangers = matrix[np.ix_(own, own)].min(axis=1), matrix[np.ix_(~own, own)]
        found.append(strangers.min(axis=1) >= np.minimum(within, strangers).max(axis=1))
    return np.concatenate(found).mean()


def rows(shapes, labels):
    recipe = {"references": sc.References.random(50, 1024), "power": 2, "size": "ignore"}
    methods = {
        "The published recipe, on 1,024 independent samples": lambda: sc.compare_all(
            [scattered(shape, 1024, seed) for seed, shape in enumerate(shapes)], **recipe
        ),
        "D2 histogram": lambda: sc.compare_all(shapes, distance="d2"),
        "SEINT, our defaults": lambda: sc.compare_all(shapes, size="ignore"),
        "Likeness": lambda: sc.compare_all(shapes, distance="likeness"),
        "SEINT, geodesic": lambda: sc.compare_all(shapes, ground="geodesic", size="ignore"),
    }
    for name, measure in methods.items():
        start = time.perf_counter()
        matrix = measure().matrix + np.diag(np.full(len(shapes), np.inf))
        seconds = time.perf_counter() - start
        shares = (labels[matrix.argmin(axis=1)] == labels).mean(), strangers_found(matrix, labels)
        yield name, *(f"{100 * share:.1f} %" for share in shares), f"{seconds:.1f} s"


def run(data):
    if data is None:
        print("\nThe retrieval benchmark needs --data.")
        return
    for name in "shrec11", "psb_parts":
        meshes = stacked_meshes(data / f"{name}.npz")
        turns = Rotation.random(len(meshes), rng=0)
        shapes = [
            sc.Shape(turn.apply(vertices), faces)
            for turn, (vertices, faces) in zip(turns, meshes, strict=True)
        ]
        labels = np.load(data / f"{name}.npz")["labels"]
        table(
            f"Nearest neighbour on {name}",
            ["Distance", "Right", "Odd one found", "Time"],
            rows(shapes, labels),
        )
