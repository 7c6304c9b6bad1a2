"""Two distances between shapes that ignore pose: the divergence between diagrams, and between features.

Each shape becomes a small `InvariantMeasure` on its own, and `distances` compares them. Both kinds hold
logarithms, so one fixed bandwidth suits all shapes and a distance never depends on the rest of a collection.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from seint_core.backend import to_host
from seint_core.errors import SeintError
from seint_core.hilbert import hilbert_sinkhorn_matrix
from seint_core.inputs import ShapeLike, as_space
from seint_core.parallel import Progress
from seint_core.polar.features import measure_features
from seint_core.polar.metric import measures as sampled
from seint_core.polar.options import Options
from seint_core.shapes.units import common_unit, conversion
from seint_core.topology import heat_signature

BANDWIDTH = 1.0
EPSILON = 0.1
# A distance is a root, which magnifies the solver's error near zero.
_TOLERANCE = 1e-6
_PEAKS = 32
_HALVINGS = 6


@dataclass(frozen=True, eq=False)
class InvariantMeasure:
    """What stands for one shape.

    Attributes:
        kind: "diagram" or "features". Only measures of one kind can be compared.
        points: (k, p), at most 64 of them.
        weights: (k,) summing to 1.
        units: The shape's, where its size is part of the points.
    """

    kind: str
    points: np.ndarray
    weights: np.ndarray
    units: str | None = None


def diagram_measure(shape: ShapeLike) -> InvariantMeasure:
    """The highest peaks of the logarithm of the heat kernel signature, weighted by equation 21.

    Size and units are ignored, and so is any bending of a mesh that does not stretch it.
    """
    heat = heat_signature(shape)
    peaks = replace(heat, values=np.log(heat.values)).peaks().select(most=_PEAKS)
    return InvariantMeasure("diagram", *peaks.measure())


def feature_measure(shape: ShapeLike, options: Options | None = None) -> InvariantMeasure:
    """The shape's points as vectors of log DcPTD, one entry a reference, gathered into 64 equal groups.

    With `options.size` "keep", a copy twice as large is moved by log 2, and `distances` converts declared
    units. With "ignore" neither matters. `options.reduce` is not used, and the grounds "l1" and
    "linf" do change with pose.
    """
    options, shape = options or Options(), as_space(shape)
    found = measure_features(sampled([shape], options)[0], replace(options, size="ignore"))
    dcptd = to_host(found.dcptd).T.astype(np.float64)
    # A point that holds all the PTD is at distance zero from it, which has no logarithm.
    vectors = np.log(np.maximum(dcptd, 1e-3 * dcptd.mean())) / options.power
    if options.size == "keep":
        vectors += math.log(found.rms_radius)
    points = _group_means(vectors / math.sqrt(vectors.shape[1]), to_host(found.weights), _HALVINGS)
    units = shape.units if options.size == "keep" else None
    return InvariantMeasure("features", np.array(points), np.full(len(points), 1 / len(points)), units)


def _group_means(vectors: np.ndarray, masses: np.ndarray, halvings: int) -> list[np.ndarray]:
    """Halves the mass across its widest direction, again and again. A point on the cut is shared."""
    mean = masses @ vectors / masses.sum()
    if not halvings:
        return [mean]
    centred = vectors - mean
    axis = np.linalg.eigh((centred.T * masses) @ centred)[1][:, -1]
    order = np.argsort(centred @ axis)
    vectors, masses = vectors[order], masses[order]
    below = (masses.sum() / 2 - masses.cumsum() + masses).clip(0, masses)
    halves = below, masses - below
    return [mean for half in halves for mean in _group_means(vectors[half > 0], half[half > 0], halvings - 1)]


def distances(measures: Sequence[InvariantMeasure], *, progress: Progress | None = None) -> np.ndarray:
    """(N, N) roots of the debiased Hilbert Sinkhorn divergence: pure numbers from 0 to √2.

    A shape that declares no unit is taken to be in the first one that is declared.

    Args:
        measures: All from `diagram_measure`, or all from `feature_measure` with the same options.
        progress: Called with the pairs done and their total.

    Raises:
        ConvergenceError: A `SeintError`, if any pair did not converge.
    """
    if not len(measures):
        return np.zeros((0, 0))
    if not all(isinstance(measure, InvariantMeasure) for measure in measures):
        raise SeintError(
            "These are not measures. Pass each shape through diagram_measure or feature_measure."
        )
    if len({(measure.kind, measure.points.shape[1]) for measure in measures}) > 1:
        raise SeintError("These measures were made in different ways. Make them all alike.")
    unit = common_unit(measure.units for measure in measures)
    converted = [
        (one.points + math.log(conversion(one.units, unit)) / math.sqrt(one.points.shape[1]), one.weights)
        for one in measures
    ]
    divergences = hilbert_sinkhorn_matrix(
        converted, bandwidth=BANDWIDTH, epsilon=EPSILON, tolerance=_TOLERANCE, progress=progress
    )
    return np.sqrt(divergences.clip(0))
