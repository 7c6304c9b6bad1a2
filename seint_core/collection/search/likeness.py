"""Likeness: the Euclidean distance between two shapes' vectors, whatever their pose and size."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seint_core.collection.search.descriptor import Recipe, descriptor
from seint_core.errors import OptionError
from seint_core.inputs import ShapeLike, as_shape

# Stored indexes name their projection, so a file in this folder is never changed or removed.
FOLDER = Path(__file__).with_name("projections")
PROJECTION = "likeness-1"


@dataclass(frozen=True, eq=False)
class Projection:
    """Turns descriptors into vectors. `python -m benchmarks.fit_likeness` makes one.

    Attributes:
        name: That of its file.
        digest: The SHA-256 of its file.
        recipe: How its descriptors are made.
        mean: (features,) of the shapes it was fitted on.
        axes: (features, dimensions), scaled so that those shapes are 1 apart in the root mean square.
    """

    name: str
    digest: str
    recipe: Recipe
    mean: np.ndarray
    axes: np.ndarray


@functools.cache
def load_projection(name: str = PROJECTION) -> Projection:
    files = {file.stem: file for file in FOLDER.glob("*.npz")}
    if name not in files:
        raise OptionError(f"This version has no projection called {name!r}. Update SEINT Studio.")
    with np.load(files[name], allow_pickle=False) as stored:
        counts = {key: stored[key].item() for key in ("samples", "spheres", "quantiles")}
        recipe = Recipe(**counts, widths=tuple(stored["widths"].tolist()))
        digest = hashlib.sha256(files[name].read_bytes()).hexdigest()
        return Projection(name, digest, recipe, stored["mean"], stored["axes"].astype(np.float64))


def find_projection(name: str, digest: str) -> Projection | None:
    """That very projection, if this version has it."""
    try:
        projection = load_projection(name)
    except OptionError:
        return None
    return projection if projection.digest == digest else None


def vector(shape: ShapeLike, *, projection: str = PROJECTION) -> np.ndarray:
    """(64,) float32. The same for a moved, turned, mirrored or scaled copy, to within the sampling noise."""
    fitted = load_projection(projection)
    features = descriptor(as_shape(shape), fitted.recipe).ravel()
    return ((features - fitted.mean) @ fitted.axes).astype(np.float32)
