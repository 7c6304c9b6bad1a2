"""The distances that a collection can be measured with. Each has a step for one shape and a step for all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from seint_core import baselines
from seint_core.collection.matrix import signature_matrix
from seint_core.collection.search import likeness
from seint_core.collection.tables import MatrixTable, Table, VectorTable
from seint_core.hilbert import invariant
from seint_core.parallel import Progress
from seint_core.polar import Options
from seint_core.polar.signature import sign
from seint_core.shapes import Shape, sample


@dataclass(frozen=True, kw_only=True)
class Distance:
    """One way to measure a collection.

    Attributes:
        title: What a menu calls it.
        about: What it measures, in one plain sentence.
        describe: What it keeps of one shape, under the options. Picklable, as is its result.
        table: From all the descriptions, their units, the options and a progress callback.
        options: The names of the options that bear on it.
        power: The power of a length that it is, under the options; 0 for a pure number.
        needs_surface: Whether a cloud of `samples` points would not do for the shape.
    """

    title: str
    about: str
    describe: Callable[[Shape, Options], Any] = field(repr=False)
    table: Callable[[Sequence[Any], Sequence[str | None], Options, Progress | None], Table] = field(
        repr=False
    )
    options: frozenset[str] = frozenset()
    power: Callable[[Options], float] = field(default=lambda _: 0, repr=False)
    needs_surface: bool = False

    def sees_size(self, options: Options) -> bool:
        return "size" in self.options and options.size == "keep"


def cloud_of(shape: Shape, samples: int | None, seed: int = 0) -> Shape:
    """The points that stand for a shape, as a shape."""
    measure = sample(shape.on(np), samples, seed)
    return Shape(measure.points, weights=measure.weights, name=shape.name, units=shape.units)


def _signatures(shape: Shape, options: Options) -> Any:
    return sign([shape], options, options.choose_backend([shape])).on(np)


def _geodesic_signatures(shape: Shape, options: Options) -> Any:
    return _signatures(shape, replace(options, ground="geodesic"))


def _signature_table(
    signatures: Sequence[Any], units: Sequence[str | None], options: Options, progress: Progress | None
) -> Table:
    return MatrixTable(signature_matrix(signatures, units, options, progress))


def _likeness(shape: Shape, _: Options) -> np.ndarray:
    return likeness.vector(shape)


def _diagram(shape: Shape, _: Options) -> invariant.InvariantMeasure:
    return invariant.diagram_measure(shape)


def _hilbert_table(measures: Sequence[Any], _units: object, _: Options, progress: Progress | None) -> Table:
    return MatrixTable(invariant.distances(measures, progress=progress))


def _baseline_cloud(name: str, shape: Shape, options: Options) -> Shape:
    baseline = baselines.BASELINES[name]
    cloud = cloud_of(shape, baseline.points, options.seed)
    if options.size == "keep" and baseline.sized:
        return cloud
    return replace(cloud, vertices=cloud.vertices / sample(cloud, None).rms_radius, units=None)


def _baseline_table(
    name: str, clouds: Sequence[Shape], _units: object, options: Options, progress: Progress | None
) -> Table:
    return MatrixTable(baselines.matrix(name, clouds, seed=options.seed, progress=progress))


_FIELD = frozenset({"references", "power", "size", "ground", "samples", "seed", "dtype", "backend"})

DISTANCES: dict[str, Distance] = {
    "seint": Distance(
        title="SEINT",
        about="How the shapes differ, however they are turned. It follows the references in the sidebar.",
        describe=_signatures,
        table=_signature_table,
        power=lambda options: options.power,
        options=_FIELD | {"reduce"},
    ),
    "seint-geodesic": Distance(
        title="SEINT, geodesic",
        about="SEINT with distances taken along the surface, so that bending a shape hardly changes it.",
        describe=_geodesic_signatures,
        table=_signature_table,
        power=lambda options: options.power,
        options=_FIELD - {"ground"} | {"reduce"},
        needs_surface=True,
    ),
    "likeness": Distance(
        title="Likeness",
        about="Made to tell kinds of shape apart, whatever their pose and size. Unrelated shapes are about 1 apart.",
        describe=_likeness,
        table=lambda vectors, *_: VectorTable(np.array(vectors, dtype=np.float64)),
        needs_surface=True,
    ),
    "hilbert-features": Distance(
        title="Hilbert Sinkhorn, on DcPTD",
        about="The Hilbert Sinkhorn divergence between the points' DcPTD values under all the references at once.",
        describe=invariant.feature_measure,
        table=_hilbert_table,
        options=_FIELD,
    ),
    "hilbert-diagrams": Distance(
        title="Hilbert Sinkhorn, on diagrams",
        about="The Hilbert Sinkhorn divergence between records of the shapes' tips and limbs, whatever their size.",
        describe=_diagram,
        table=_hilbert_table,
        needs_surface=True,
    ),
} | {
    name: Distance(
        title=baseline.title,
        about=baseline.about,
        describe=partial(_baseline_cloud, name),
        table=partial(_baseline_table, name),
        options=frozenset({"size", "seed"} if baseline.sized else {"seed"}),
        power=(lambda _: 1) if baseline.sized else (lambda _: 0),
    )
    for name, baseline in baselines.BASELINES.items()
}
