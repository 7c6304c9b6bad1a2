"""SEINT as a loss: the squared distance and its gradient, for one pair of clouds or a padded batch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from seint_core import backend
from seint_core.backend import Array, block_elements, move, namespace
from seint_core.errors import OptionError, ShapeError
from seint_core.inputs import ShapeLike, as_shape
from seint_core.limits import check_memory, explained_memory
from seint_core.parallel import thread_count, thread_map
from seint_core.polar.clouds import Clouds
from seint_core.polar.dcptd import PolarField
from seint_core.polar.gradient import point_gradient
from seint_core.polar.metric import size_factor
from seint_core.polar.options import Options
from seint_core.shapes import Measure, Shape, sample
from seint_core.shapes.units import conversion
from seint_core.transport.line import Matching, Quantiles

# Clouds are taken this many cache blocks at a time: fewer, and Python's share of the time grows.
_BLOCKS = 4


@explained_memory()
def loss_and_gradient(
    x: ShapeLike,
    y: ShapeLike,
    *,
    x_mask: Array | None = None,
    y_mask: Array | None = None,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    **options: Any,
) -> tuple[float | Array, Array]:
    """The squared SEINT distance, and its gradient in the points of `x`.

    Args:
        x, y: One cloud, (n, p), or a padded batch, (B, n, p), in NumPy or CuPy; or a Shape, a path
            or a trimesh object. Counts and dimensions may differ. One cloud beside a batch is
            compared with each of its clouds. Only `y` may be a mesh.
        x_mask, y_mask: (n,) or (B, n), true for a real point. Padding may hold anything.
        x_weights, y_weights: (n,) or (B, n), zero or more.
        options: Those of `distance`, with two differences. Every point of a cloud is used, so
            `samples` is only for a mesh. `dtype` is that of `x` unless it is given.

    Returns:
        A float, or (B,) values for a batch; and the gradient of their sum, shaped like `x` and zero
        on padding. The arrays are CuPy's if `x` is or if `backend="cupy"`.

    Raises:
        ShapeError: If a cloud is empty or not finite, or the shapes of the arrays disagree.
        OptionError: If an option is not allowed, or the GPU asked for is missing.
    """
    settings = loss_options(**options)
    x, y = (source if _is_array(source) else as_shape(source, name) for name, source in (("x", x), ("y", y)))
    if isinstance(x, Shape) and x.faces is not None:
        raise ShapeError(
            "x is a mesh, and the points that stand for a mesh have no gradient. "
            "Give a cloud: its vertices, or sc.features(x).points."
        )
    units = x.units if isinstance(x, Shape) else None
    first = _clouds("x", x, x_mask, x_weights, settings, units)
    second = _clouds("y", y, y_mask, y_weights, settings, units)
    for name, source, clouds in ("x", x, first), ("y", y, second):
        is_mesh = isinstance(source, Shape) and source.faces is not None
        if not is_mesh and clouds.points.shape[1] > (options.get("samples") or math.inf):
            raise OptionError(
                f"The loss uses every point of a cloud, and {name} has more than samples={settings.samples}. "
                f"Leave samples out, or thin the cloud first: sc.features({name}, samples=…).points."
            )
    if "dtype" not in options and first.points.dtype == np.float64:
        settings = replace(settings, dtype="float64")
    values, (gradient, _) = losses(first, second, settings, (True, False))
    gradient = gradient if first.batched else gradient.sum(axis=0)
    gradient = gradient.astype(np.promote_types(first.points.dtype, np.float32), copy=False)
    xp = backend.of_answer(settings.backend, [first.points])
    return move(values, xp) if first.batched or second.batched else float(values[0]), move(gradient, xp)


def loss_options(**options: Any) -> Options:
    """A caller's keywords, once they are known to have a gradient."""
    if options.get("ground", "euclidean") != "euclidean":
        raise OptionError(f"The loss has a gradient only for ground='euclidean', not {options['ground']!r}.")
    return Options.of(**options)


@explained_memory()
def losses(x: Clouds, y: Clouds, options: Options, wanted: Sequence[bool]) -> tuple[Array, list[Array]]:
    """(B,) squared distances and, for each side that is `wanted`, the (B, n, p) gradient of each.

    Both are NaN for a pair with a broken cloud.
    """
    if x.batched and y.batched and len(x) != len(y):
        raise ShapeError(
            f"x has {len(x)} clouds and y has {len(y)}. Give as many, or one (n, p) cloud for all."
        )
    count = max(len(x), len(y))
    sides = x.repeated(count), y.repeated(count)
    sizes = [side.points.shape[1:] for side in sides]
    operations = count * sum(options.operations(*size) for size in sizes)
    xp = backend.choose(options.backend, (x.points, y.points), operations)
    threads = thread_count(operations, xp)
    rows = options.references.count
    row_length = max(options.references.atoms, *(n for n, _ in sizes))
    most = max(1, (_BLOCKS if xp is np else 1) * block_elements(xp) // (rows * row_length))
    step = math.ceil(count / (threads * math.ceil(count / (most * threads))))
    working = min(count, step * threads) * 100 * row_length * (rows + max(p for _, p in sizes))
    check_memory(working + 16 * count * sum(n * p for n, p in sizes), "Use fewer points or references.", xp)
    options.check_time(max(n for n, _ in sizes), xp)

    backend.keep_heap(working)

    def work(start: int) -> list[Array]:
        return _part_losses([side.part(slice(start, start + step), xp) for side in sides], options, wanted)

    parts = thread_map(work, range(0, count, step), threads)
    results = [p[0] if len(p) == 1 or p[0] is None else xp.concatenate(p) for p in zip(*parts, strict=True)]
    for broken in (side.broken for side in sides if side.broken is not None):
        for result in (result for result in results if result is not None):
            result[move(broken, xp)] = math.nan
    return results[0], results[1:]


def _part_losses(sides: Sequence[Clouds], options: Options, wanted: Sequence[bool]) -> list[Array]:
    """The values, then each side's gradient or None."""
    xp = namespace(sides[0].points)
    measures = [Measure.of_batch(side.points, side.weights) for side in sides]
    fields = [PolarField(measure, options) for measure in measures]
    factors, scale = _relative_sizes(measures, options)

    def match(references: slice | Array, ranked: Sequence[bool]) -> Matching:
        def quantiles(side: int) -> Quantiles:
            field = fields[side]
            values = field.dcptd(references, factors[side].astype(field.dtype))
            if field.weights is not None and sides[side].even:
                return Quantiles.of_padded(values, field.weights > 0, ranked=ranked[side])
            return Quantiles.of(values, field.weights, ranked=ranked[side])

        return Matching(quantiles(0), quantiles(1))

    references: slice | Array = slice(None)
    if options.reduce == "max":
        # Only each cloud's worst reference has a gradient, so only that one needs to be ranked.
        squares = match(references, (False, False)).squared_distances()
        values, references = squares.max(axis=0), squares.argmax(axis=0)[None]
        matching = match(references, wanted) if any(wanted) else None
    else:
        matching = match(references, wanted)
        values = matching.squared_distances().mean(axis=0)

    def gradient(side: int) -> Array | None:
        if matching is None or not wanted[side]:
            return None
        pulls, size = matching.gradient(side), measures[side].rms_radius
        slopes = point_gradient(measures[side], fields[side], references, pulls, options)
        # A cloud with no extent has no direction to grow in.
        slopes *= (scale * (size > 0) / xp.where(size > 0, size, 1) / len(pulls))[:, None] * factors[side]
        return slopes.transpose(1, 2, 0)

    return [values.astype(xp.float64) * scale, gradient(0), gradient(1)]


def _relative_sizes(measures: Sequence[Measure], options: Options) -> tuple[list[Array], Array]:
    """Each side's (B, 1) factor for its DcPTD, and what then turns a squared distance into the user's unit."""
    xp = namespace(measures[0].coordinates)
    if options.size == "ignore":
        return [xp.ones((1, 1))] * 2, 1.0
    # Sizes enter relative to the larger one, so that float32 holds a cloud of any size.
    larger = xp.maximum(*(measure.rms_radius for measure in measures))
    size_factor(max(float(larger.max()), 1), options.power)
    unit = xp.where(larger > 0, larger, 1)
    return [(m.rms_radius / unit)[:, None] ** options.power for m in measures], larger ** (2 * options.power)


def _is_array(source: ShapeLike) -> bool:
    return isinstance(source, list | tuple) or hasattr(source, "ndim")


def _clouds(
    name: str, source: Any, mask: Array | None, weights: Array | None, options: Options, units: str | None
) -> Clouds:
    if isinstance(source, Shape):
        if weights is not None or (mask is not None and source.faces is not None):
            raise OptionError(
                f"{name} is a Shape, which carries its own weights. Give them to it, or pass arrays."
            )
        factor = conversion(source.units, units)
        if source.faces is None:
            source, weights = source.vertices * factor, source.weights
        else:
            measure = sample(source, options.samples, options.seed).scaled(factor)
            source, weights = measure.points, measure.weights
    clouds = Clouds.of(name, source, mask, weights)
    if clouds.broken is not None:
        which = f"{name}[{int(clouds.broken.argmax())}]" if clouds.batched else name
        raise ShapeError(
            f"{which} has NaN, infinite or enormous coordinates. Remove those points, or mask them."
        )
    return clouds
