"""Any baseline, for one pair or for every pair."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from seint_core.baselines.catalogue import BASELINES, Baseline
from seint_core.baselines.cloud import Cloud, check_table
from seint_core.errors import ShapeError, check_choice, check_integer
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import check_memory
from seint_core.parallel import Progress
from seint_core.shapes import Shape, point_count, sample
from seint_core.shapes.frames import padded
from seint_core.shapes.units import common_unit, conversion

# Thinning and describing a shape, beside `Baseline.seconds`, so that progress moves evenly.
_SHAPE_SECONDS = 0.02


def distance(name: str, a: ShapeLike, b: ShapeLike, *, samples: int | None = None, seed: int = 0) -> float:
    """A baseline's distance between two shapes, in the first one's unit where both declare one.

    Args:
        name: A key of `BASELINES`.
        a, b: A Shape, a path, an (n, p) array or a trimesh object. Sizes and dimensions may differ.
        samples: How many points stand for a mesh or a larger cloud; the baseline's `points` if None.
        seed: For that sampling, and for whatever the baseline draws.
    """
    baseline, samples = _checked(name, samples, seed)
    shapes = as_shape(a, "the first shape"), as_shape(b, "the second shape")
    return baseline.compare(*_descriptions(baseline, shapes, samples, seed))


def matrix(
    name: str,
    clouds: Iterable[ShapeLike],
    *,
    samples: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> np.ndarray:
    """(N, N) distances, with each shape thinned and described once. See `distance` for the options.

    Entry (i, j) is `distance(name, clouds[i], clouds[j])` for i < j. It is mirrored below the diagonal,
    and the diagonal is zero. `progress(done, total)` counts steps of about equal cost; it may raise to stop.
    """
    baseline, samples = _checked(name, samples, seed)
    if isinstance(clouds, str) or not isinstance(clouds, Iterable):
        raise ShapeError(f"A matrix needs a list of shapes, not a {type(clouds).__name__}.")
    shapes = [as_shape(cloud, f"shape {index}") for index, cloud in enumerate(clouds)]
    if not shapes:
        raise ShapeError("There are no shapes to compare. Give at least one.")
    count = len(shapes)
    width = baseline.width * max(1, samples / baseline.points) + max(shape.dimension for shape in shapes)
    held = width * sum(point_count(shape, samples) for shape in shapes)
    check_memory(8 * (3 * count**2 + held), "Use fewer shapes or fewer samples.")

    shape_steps = math.ceil(_SHAPE_SECONDS / baseline.seconds)
    done, total = 0, count * shape_steps + math.comb(count, 2)

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        if progress is not None:
            progress(done, total)

    descriptions = []
    for description in _descriptions(baseline, shapes, samples, seed):
        descriptions.append(description)
        advance(shape_steps)
    result = np.full((count, count), np.nan)
    for members, vectors in _vector_groups(baseline, descriptions):
        result[np.ix_(members, members)] = baseline.compare_vectors(vectors, advance)
    for i, row in enumerate(result):
        for j in i + 1 + np.flatnonzero(np.isnan(row[i + 1 :])):
            row[j] = baseline.compare(descriptions[i], descriptions[j])
            advance(1)
        row[i], result[i + 1 :, i] = 0, row[i + 1 :]
    return result


def _checked(name: str, samples: int | None, seed: int) -> tuple[Baseline, int]:
    check_choice("The baseline", name, BASELINES)
    check_integer("seed", seed, 0)
    if samples is None:
        return BASELINES[name], BASELINES[name].points
    check_integer("samples", samples, 2)
    return BASELINES[name], samples


def _descriptions(baseline: Baseline, shapes: Sequence[Shape], samples: int, seed: int) -> Iterator[Any]:
    """In one dimension, and in the first unit that is declared."""
    if baseline.needs_table:
        # The least that any of them needs, before the time is spent on sampling.
        fewest = min(point_count(shape, samples) for shape in shapes)
        check_table(fewest, fewest // 2)
    dimension = max(shape.dimension for shape in shapes)
    units = common_unit(shape.units for shape in shapes) if baseline.sized else None
    for shape in shapes:
        measure = sample(shape.on(np), samples, seed).scaled(conversion(shape.units, units))
        points = np.ascontiguousarray(padded(measure.points, dimension))
        yield baseline.describe(Cloud(points, measure.weights), seed)


def _vector_groups(baseline: Baseline, descriptions: list[Any]) -> Iterator[tuple[list[int], np.ndarray]]:
    """The shapes whose descriptions are vectors of one shape, with those vectors stacked."""
    groups = defaultdict(list)
    for index, description in enumerate(descriptions):
        if (vector := baseline.vector(description)) is not None:
            groups[vector.shape].append(index)
    for shape, members in groups.items():
        # Made again rather than kept, which would hold every vector twice.
        vectors = (baseline.vector(descriptions[index]) for index in members)
        yield members, np.fromiter(vectors, (float, shape), len(members))
