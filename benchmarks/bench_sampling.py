"""The sampling noise: a mesh against the same surface in other triangles, turned."""

import numpy as np

import seint_core as sc
from benchmarks.harness import stacked_meshes, table
from tests.geometry import posed, remeshed, rms_radius


def row(name, shapes):
    rng = np.random.default_rng(7)
    turned = [sc.distance(shape, posed(shape, rng)) / rms_radius(shape) for shape in shapes]
    others = [sc.distance(shape, posed(remeshed(shape, rng), rng)) / rms_radius(shape) for shape in shapes]
    return name, len(shapes), f"{np.median(turned):.0e}", f"{np.median(others):.4f}", f"{max(others):.4f}"


def run(data):
    sets = {"Gallery": [sc.gallery.get(name) for name in sc.gallery.SOLIDS]}
    if data:
        sets["psb_parts"] = [sc.Shape(*mesh) for mesh in stacked_meshes(data / "psb_parts.npz")]
    header = ["Meshes", "Count", "Turned, median", "Remeshed and turned, median", "Largest"]
    table("Distance to itself, in RMS radii", header, (row(*entry) for entry in sets.items()))
