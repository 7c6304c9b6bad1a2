"""Searches for the reference that sets two shapes furthest apart: a step towards the paper's supremum."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seint_core.polar.metric import reference_distances
from seint_core.polar.options import Options
from seint_core.polar.references import References
from seint_core.shapes import Measure

_CANDIDATES = 96
_ROUNDS = 12


def most_telling(
    a: Measure, b: Measure, options: Options, start: Sequence[float]
) -> tuple[np.ndarray, float]:
    """The best reference found with as many atoms as `start`, and its distance, never below that of `start`.

    The distance has kinks and many peaks, but a hundred references cost little more than one, so
    this is a random search that narrows round its best few.
    """
    random = np.random.default_rng(options.seed)
    reach = max(float(measure.squared_radii.max()) for measure in (a, b)) ** 0.5
    shape = (_CANDIDATES, len(start))
    candidates = np.vstack([start, random.uniform(0, reach, shape)])
    for step in reach * np.geomspace(0.25, 0.003, _ROUNDS):
        references = References(candidates)
        distances = reference_distances(a, b, replace(options, references=references))
        best = references.support[np.argsort(-distances, kind="stable")[:4]]
        nearby = best[random.integers(len(best), size=_CANDIDATES)] + random.normal(0, step, shape)
        candidates = np.vstack([best, nearby.clip(0, reach)])
    return best[0], float(distances.max())
